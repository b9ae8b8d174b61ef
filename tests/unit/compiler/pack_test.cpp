#include "device/device.hpp"
#include "pack/frame.hpp"
#include "pack/merge.hpp"
#include "pack/read.hpp"
#include "pack/write.hpp"
#include "support/cache.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {
namespace {

using Packs = InFolder;

// Each variant has a rule on a size, and a binary that is its first letter.
Target target_of(const std::string& architecture, const Words& variants) {
  Target target{.name = architecture, .encoding = format::Encoding::Cubin, .machine_code = true};
  target.compatibility.architecture = architecture;
  for (const std::string& name : variants) {
    Variant& variant = target.variants.emplace_back();
    variant.name = name;
    variant.frame = compress(name.substr(0, 1), Effort::quickest);
    target.rules.push_back({"family", 2, {{"dtype", "f32"}, {"n", "", name.back()}}, name});
  }
  return target;
}

TEST_F(Packs, ReadingAndWritingAgainGivesTheSameBytes) {
  const std::string bytes = encode_pack({target_of("sm_80", {"a1", "a2", "b"}), target_of("sm_90", {"b"})});
  write_file("pack", bytes);
  EXPECT_EQ(encode_pack(read_pack("pack")), bytes);
  EXPECT_EQ(open_pack("pack").index().blobs()->size(), 2) << "equal binaries are stored once";
}

TEST_F(Packs, EveryFlippedBitAndEveryCutIsNoticed) {
  const std::string bytes = encode_pack({target_of("sm_80", {"a", "b"})});
  const auto is_refused = [](const std::string& damaged) {
    std::filesystem::remove("pack");  // replacing a file makes some file systems write to the disk
    write_file("pack", damaged);
    return failure_of([] { read_pack("pack"); }).starts_with("cannot use pack");
  };
  EXPECT_FALSE(is_refused(bytes));
  EXPECT_TRUE(is_refused(bytes + '\0'));
  for (std::size_t size = 0; size < bytes.size(); ++size) ASSERT_TRUE(is_refused(bytes.substr(0, size))) << size;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] ^= 1 << bit % 8;
    ASSERT_TRUE(is_refused(damaged)) << bit;
  }
}

TEST_F(Packs, AFamilyHasOneContractAndAFactOneKind) {
  Target target = target_of("sm_80", {"a", "b"});
  target.rules[1].contract = 3;
  EXPECT_TRUE(mentions(failure_of([&] { encode_pack({target}); }), {"contract 2", "contract 3"}));
  target.rules[1] = {"family", 2, {{"n", "large"}}, "b"};
  EXPECT_TRUE(mentions(failure_of([&] { encode_pack({target}); }), {"both as an axis and as a size"}));
}

TEST_F(Packs, MergingKeepsASharedFallbackLast) {
  std::vector<Target> targets{target_of("sm_80", {"a", "z"})};
  merge_target(targets, target_of("sm_80", {"b", "z"}));
  merge_target(targets, target_of("sm_90", {"c"}));
  ASSERT_EQ(names_of(targets), (Words{"sm_80", "sm_90"}));
  EXPECT_TRUE(targets[0].rules == target_of("sm_80", {"a", "b", "z"}).rules);

  Target other = target_of("sm_80", {"a"});
  other.variants[0].frame = compress("other code", Effort::quickest);
  EXPECT_TRUE(mentions(failure_of([&] { merge_target(targets, other); }), {"different code for a"}));
}

TEST_F(Packs, ADeviceGetsTheMostSpecificRecipe) {
  std::vector<format::RecipeT> recipes(6);
  for (const int cpu : {0, 1, 2, 5}) recipes[cpu].device_type = "cpu";
  for (const int gpu : {3, 4}) recipes[gpu].device_type = "gpu";
  recipes[0].vector_bytes = 32;
  recipes[2].vector_bytes = recipes[5].vector_bytes = 64;
  recipes[5].local_memory = 1000;
  recipes[4].architecture = "sm_90";
  EXPECT_EQ(best_recipe(recipes, {.type = "cpu", .limits = {.vector_bytes = 16}}), 1);
  EXPECT_EQ(best_recipe(recipes, {.type = "cpu", .limits = {.vector_bytes = 32}}), 0);
  EXPECT_EQ(best_recipe(recipes, {.type = "cpu", .limits = {.vector_bytes = 64}}), 2);
  EXPECT_EQ(best_recipe(recipes, {.type = "cpu", .limits = {.local_memory = 1000, .vector_bytes = 64}}), 5);
  EXPECT_EQ(best_recipe(recipes, {.identity = {"sm_90"}, .type = "gpu"}), 4);
  EXPECT_EQ(best_recipe(recipes, {.identity = {"sm_100"}, .type = "gpu"}), 3);
}

TEST_F(Packs, TheCacheDropsWhatWasUsedLongestAgo) {
  const Cache cache("cache");
  for (const char* key : {"old", "used"}) cache.store(key, {std::string(1000, 'x'), ""});
  for (const Path& entry : files_under("cache", ".entry"))
    std::filesystem::last_write_time(entry, std::filesystem::last_write_time(entry) - std::chrono::hours(1));
  EXPECT_EQ(cache.find("used"), (Words{std::string(1000, 'x'), ""}));
  cache.trim(1500);
  EXPECT_TRUE(cache.find("used"));
  EXPECT_FALSE(cache.find("old"));
}

TEST_F(Packs, OnlyLeftoversThatAreOldAndUnusedAreRemoved) {
  const TemporaryFolder in_use;
  const std::string name = in_use.path().filename();
  std::filesystem::rename(in_use.path(), name);
  for (const std::string& file : {name + "old/log", name + "new", std::string("kiln-master/notes")})
    write_file(file, "");
  for (const std::string& old : {name, name + "old", std::string("kiln-master")})
    std::filesystem::last_write_time(old, std::filesystem::last_write_time(old) - std::chrono::hours(2));
  remove_leftovers(".");
  EXPECT_FALSE(std::filesystem::exists(name + "old"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 3);
}

}  // namespace
}  // namespace kiln::compiler
