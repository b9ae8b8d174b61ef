// libkiln through its C interface, on the fake driver.
#include <gtest/gtest.h>

#include <cstring>
#include <limits>

#include "fake_driver.hpp"
#include "format/pack.hpp"
#include "support/files.hpp"
#include "test_pack.hpp"

namespace kiln::test {
namespace {

using format::ArgumentKind;
using format::Condition;
using format::Encoding;

constexpr std::int64_t no_max = std::numeric_limits<std::int64_t>::max();

// "large" takes f32 from m = 256, "small" any f32, and "double" any f64.
TestTarget blur_target(const std::string& large = "large") {
  const TestKernel fixed{"fixed", {pointer_argument, {ArgumentKind::Value, 4}}, {8, 4, 1}};
  const TestKernel free{"free", {{ArgumentKind::Local}}};
  const Condition f32(0, 0, 0), f64(1, 1, 0), from_256(256, no_max, 1);
  return {{{large, {fixed}}, {"small", {fixed, free}, {{"tile", 16}}}, {"double", {fixed}}},
          {{"blur", {{0, {f32, from_256}}, {1, {f32}}, {2, {f64}}}, {{"dtype", {"f32", "f64"}}, {"m"}}}}};
}

TestTarget built_for(const std::string& architecture, Encoding encoding = Encoding::Cubin) {
  TestTarget target = blur_target(architecture);
  target.name = target.architecture = architecture;
  target.encoding = encoding;
  return target;
}

std::string last_message() { return kiln_last_error()->message; }

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

class Loader : public testing::Test {
 protected:
  void SetUp() override { setenv("XDG_DATA_HOME", path("data").c_str(), 1); }

  void TearDown() override {
    for (const char* name : {"KILN_PACK_PATH", "KILN_LOG", "KILN_TRACE", "KILN_PREFER"}) unsetenv(name);
    library.reset();
    EXPECT_EQ(driver.live_objects, 3) << "only the fixture's own objects may remain";
    EXPECT_EQ(context.references, 1);
  }

  std::string path(const std::string& name) const { return folder / "café au lait" / name; }

  std::string write(const std::string& name, const Bytes& bytes) const {
    compiler::write_file(path(name), {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    return path(name);
  }

  kiln_status open_path(const char* file) {
    kiln_library* opened = nullptr;
    const kiln_status status = kiln_open(&context, &device, file, &opened);
    library.reset(opened);
    return status;
  }

  kiln_status open(const Bytes& pack) { return open_path(write("blur.kiln", pack).c_str()); }

  // The variant's name, or the status.
  std::string select(const char* dtype, std::int64_t m, std::size_t skip = 0, std::uint32_t contract = 1) {
    const std::array<kiln_fact, 3> facts{{{"m", nullptr, m}, {"unknown", "ignored", 0}, {"dtype", dtype, 0}}};
    const kiln_problem problem{"blur", contract, facts.data(), facts.size()};
    const kiln_status status = kiln_select(library.get(), &problem, skip, &variant);
    return status == KILN_OK ? kiln_variant_name(variant) : std::to_string(status);
  }

  kiln_status launch(const char* kernel, kiln_range range, std::vector<kiln_argument> arguments) {
    const kiln_order order{&queue};
    return kiln_launch(kiln_variant_kernel(variant, kernel), &order, &range, arguments.data(), arguments.size());
  }

  compiler::TemporaryFolder folder;
  _cl_device_id device;
  _cl_context context;
  _cl_command_queue queue{true};
  _cl_mem buffer{&context, 64};
  Library library;
  const kiln_variant* variant = nullptr;
  const Bytes blur = make_pack({blur_target()});
  const std::string no_variant = std::to_string(KILN_NO_VARIANT);
};

TEST_F(Loader, TheFirstRuleThatFitsWins) {
  library = open_library(&context, &device, blur.data(), blur.size());
  EXPECT_EQ(select("f32", 256), "large");
  EXPECT_EQ(select("f32", 255), "small");
  EXPECT_EQ(kiln_variant_constant(variant, "tile", -1), 16);
  EXPECT_EQ(kiln_variant_constant(variant, "til", -1), -1);
  EXPECT_EQ(select("f64", 256), "double");
  EXPECT_EQ(select("f32", 256, 1), "small");
  EXPECT_EQ(select("f32", 256, 2), no_variant);
  EXPECT_EQ(select("f3", 256), no_variant);
  EXPECT_TRUE(contains(last_message(), "blur m=256 unknown=ignored dtype=f3"));
  EXPECT_EQ(select(nullptr, 256), no_variant) << "a number is no value of an axis";
}

TEST_F(Loader, APreferenceOverridesSizesButNotAxes) {
  setenv("KILN_PREFER", "arg", 1);
  ASSERT_EQ(open(blur), KILN_OK);
  EXPECT_EQ(select("f32", 1), "large");
  EXPECT_EQ(select("f64", 1), "double");
  kiln_prefer(library.get(), kiln_variant_at(library.get(), 1));
  EXPECT_EQ(select("f32", 1000), "small");
  EXPECT_EQ(select("f32", 1000, 1), "large");
  kiln_prefer(library.get(), nullptr);
  EXPECT_EQ(select("f32", 1000), "large");
}

TEST_F(Loader, TheLogSaysWhatWasPassedOver) {
  setenv("KILN_LOG", "1", 1);
  ASSERT_EQ(open(blur), KILN_OK);
  testing::internal::CaptureStderr();
  select("f32", 64);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "kiln: blur m=64 unknown=ignored dtype=f32 -> small; passed over large (m = 64, needs m >= 256)\n");
}

TEST_F(Loader, TheTraceNamesEachProblemAndVariantOnce) {
  setenv("KILN_TRACE", path("trace").c_str(), 1);
  ASSERT_EQ(open(blur), KILN_OK);
  for (const int m : {1, 1000, 2, 1}) select("f32", m);
  ASSERT_EQ(kiln_load(kiln_variant_at(library.get(), 2)), KILN_OK);
  EXPECT_EQ(compiler::read_file(path("trace")),
            "blur m=1 unknown=ignored dtype=f32\nsmall\nblur m=1000 unknown=ignored dtype=f32\nlarge\n"
            "blur m=2 unknown=ignored dtype=f32\ndouble\n");
}

TEST_F(Loader, WithNoFitTheErrorSaysWhatToBuild) {
  TestTarget other_driver = built_for("sm_90", Encoding::Driver);
  other_driver.driver_version = "535";
  EXPECT_EQ(open(make_pack({built_for("sm_80"), built_for("gfx1100"), other_driver})), KILN_NO_PACK);
  EXPECT_EQ(last_message(), "no pack fits \"Fake GPU\" (sm_90)\n  " + path("blur.kiln") +
                                " holds: sm_80, gfx1100, sm_90 (535)\n"
                                "  build one: kiln pack --target sm_90a -o blas-sm_90a.kiln");
  EXPECT_EQ(open_path(path("missing").c_str()), KILN_NO_PACK);
}

TEST(Compatibility, FollowsWhatNvidiaDriversLoad) {
  const auto fit = [](const char* built, Encoding encoding, const char* chip) {
    const Bytes bytes = make_pack({built_for(built, encoding)});
    return format::fit(*format::Pack(bytes).index().targets()->Get(0), {chip});
  };
  EXPECT_GT(fit("sm_86", Encoding::Cubin, "sm_86"), fit("sm_80", Encoding::Cubin, "sm_86"));
  EXPECT_GT(fit("sm_80", Encoding::Cubin, "sm_86"), fit("sm_86", Encoding::Ptx, "sm_86"));
  EXPECT_GT(fit("sm_90a", Encoding::Cubin, "sm_90"), fit("sm_90", Encoding::Cubin, "sm_90"));
  EXPECT_GT(fit("sm_75", Encoding::Ptx, "sm_120"), 0);
  EXPECT_GT(fit("gfx90a", Encoding::AmdCodeObject, "gfx90a"), 0);
  EXPECT_EQ(fit("sm_80", Encoding::Cubin, "sm_90"), 0);
  EXPECT_EQ(fit("sm_86", Encoding::Cubin, "sm_80"), 0);
  EXPECT_EQ(fit("sm_100a", Encoding::Cubin, "sm_103"), 0);
  EXPECT_EQ(fit("sm_90a", Encoding::Ptx, "sm_100"), 0);
  EXPECT_EQ(fit("sm_90", Encoding::Cubin, ""), 0);
  EXPECT_EQ(fit("sm_90", Encoding::Source, "sm_90"), 0);
}

TEST_F(Loader, AnEarlierPlaceWinsAndThenTheBetterFit) {
  write("data/kiln/packs/user.kiln", make_pack({built_for("sm_90a")}));
  write("listed/a.kiln", make_pack({built_for("sm_75", Encoding::Ptx)}));
  write("listed/b.kiln", make_pack({built_for("sm_90")}));
  write("listed/damaged.kiln", Bytes(100));
  setenv("KILN_PACK_PATH", (":" + path("missing") + ":" + path("listed")).c_str(), 1);
  ASSERT_EQ(open_path(nullptr), KILN_OK);
  EXPECT_EQ(select("f32", 256, 0), "sm_90");
  EXPECT_EQ(select("f32", 256, 2), "sm_75");
  EXPECT_EQ(select("f32", 256, 4), "sm_90a");
}

TEST_F(Loader, TheWorkingFolderIsNotSearched) {
  write("here.kiln", blur);
  setenv("KILN_PACK_PATH", "::", 1);
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(path(""));
  const bool found = open_path(nullptr) == KILN_OK && select("f32", 1) == "small";
  std::filesystem::current_path(before);
  EXPECT_FALSE(found);
}

TEST_F(Loader, ATargetOpensByNameAndCannotLoad) {
  const std::string two = write("two.kiln", make_pack({built_for("sm_80"), built_for("gfx1100")}));
  kiln_library* opened = nullptr;
  EXPECT_EQ(kiln_open_target(two.c_str(), "sm_90", &opened), KILN_NO_PACK);
  ASSERT_EQ(kiln_open_target(two.c_str(), "gfx1100", &opened), KILN_OK);
  library.reset(opened);
  EXPECT_EQ(select("f32", 256), "gfx1100");
  EXPECT_EQ(kiln_load(variant), KILN_INVALID_ARGUMENT);
}

TEST_F(Loader, ABinaryLoadsOnFirstUseAndValuesAreSetWhenTheyChange) {
  driver.programs_made.set(0);
  driver.arguments_set.set(0);
  ASSERT_EQ(open(blur), KILN_OK);
  select("f32", 1);
  EXPECT_EQ(driver.programs_made, 0);
  cl_mem memory = &buffer;
  for (const int value : {5, 5, 6}) {
    ASSERT_EQ(launch("fixed", {2, {16, 8}, {}, {0, 3}}, {{sizeof memory, &memory}, {sizeof value, &value}}), KILN_OK);
    EXPECT_EQ(queue.commands.back().arguments, (std::vector<long>{buffer.serial, value}));
  }
  EXPECT_EQ(driver.programs_made, 1);
  EXPECT_EQ(driver.arguments_set, 5);
  EXPECT_EQ(queue.commands.back().local, (std::array<std::size_t, 3>{8, 4, 0}));
  EXPECT_EQ(queue.commands.back().offset, (std::array<std::size_t, 3>{0, 3, 0}));
}

TEST_F(Loader, AWrongLaunchIsRefused) {
  ASSERT_EQ(open(blur), KILN_OK);
  select("f32", 1);
  const int value = 1;
  const kiln_argument null_buffer{sizeof(cl_mem), nullptr}, number{sizeof value, &value};
  EXPECT_EQ(launch("fixed", {2, {8, 4}}, {null_buffer}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("fixed", {2, {8, 4}}, {number, number}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("fixed", {2, {8, 4}}, {null_buffer, {2, &value}}), KILN_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(last_message(), "argument 1 is type name, and was given 2 bytes"));
  EXPECT_EQ(launch("fixed", {2, {8, 4}, {4, 4}}, {null_buffer, number}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("fixed", {1, {8}}, {null_buffer, number}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("free", {4, {8}}, {{16, nullptr}}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("free", {1, {8}}, {{(48 << 10) + 1, nullptr}}), KILN_INVALID_ARGUMENT);
  EXPECT_EQ(launch("absent", {1, {8}}, {}), KILN_INVALID_ARGUMENT);
  EXPECT_TRUE(queue.commands.empty());
  EXPECT_EQ(launch("free", {1, {8}}, {{48 << 10, nullptr}}), KILN_OK);
}

// How many of the three variants load, or -1 if the pack is refused.
int count_loadable(_cl_context& context, const Bytes& pack) {
  _cl_device_id device;
  kiln_library* opened = nullptr;
  if (kiln_open_memory(&context, &device, pack.data(), pack.size(), &opened) == KILN_BAD_PACK) return -1;
  const Library library(opened);
  driver.programs_made.set(0);
  int loaded = 0;
  for (int i = 0; i < 3; ++i) loaded += kiln_load(kiln_variant_at(opened, i)) == KILN_OK;
  EXPECT_EQ(driver.programs_made, loaded) << "a damaged binary reached the driver";
  return loaded;
}

TEST_F(Loader, EveryFlippedBitAndCutIsNoticedAndCostsOnlyWhatItHurts) {
  const std::size_t blobs_start = blur.size() - format::Pack(blur).header().blobs_size;
  for (std::size_t bit = 0; bit < 8 * blur.size(); ++bit) {
    Bytes damaged = blur;
    damaged[bit / 8] ^= std::byte{1} << bit % 8;
    ASSERT_EQ(count_loadable(context, damaged), bit / 8 < blobs_start ? -1 : 2) << "bit " << bit;
  }
  for (std::size_t size = 1; size < blur.size(); ++size) {
    const int loaded = count_loadable(context, Bytes(blur.data(), blur.data() + size));
    ASSERT_TRUE(size < blobs_start ? loaded == -1 : 0 <= loaded && loaded < 3) << "cut to " << size;
  }
}

TEST_F(Loader, AVariantThatFailsIsPassedOverAndLogged) {
  setenv("KILN_LOG", "1", 1);
  ASSERT_EQ(open(make_pack({blur_target("refused")})), KILN_OK);
  testing::internal::CaptureStderr();
  EXPECT_EQ(select("f32", 256), "refused");
  EXPECT_EQ(kiln_load(variant), KILN_OPENCL_ERROR);
  EXPECT_EQ(kiln_last_error()->opencl_error, CL_INVALID_BINARY);
  EXPECT_EQ(select("f32", 256), "small");
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(contains(log, "kiln: cannot load refused from "));
  EXPECT_TRUE(contains(log, "-> small; passed over refused (it failed to load)"));
}

TEST_F(Loader, APackMayBeReplacedOrCutWhileOpen) {
  ASSERT_EQ(open(blur), KILN_OK);
  std::filesystem::rename(path("blur.kiln"), path("old.kiln"));
  write("blur.kiln", Bytes(10));
  EXPECT_EQ(kiln_load(kiln_variant_at(library.get(), 0)), KILN_OK);
  std::filesystem::resize_file(path("old.kiln"), 0);
  EXPECT_EQ(select("f64", 1), "double");
  EXPECT_EQ(kiln_load(variant), KILN_BAD_PACK);
  EXPECT_EQ(select("f64", 1), std::to_string(KILN_BAD_PACK));
  EXPECT_TRUE(contains(last_message(), "cut short"));
  EXPECT_EQ(select("f32", 256), "large");
}

// The file holds blur_target, as format version 1.0 stores it. It is never written again.
TEST_F(Loader, APackOfTheFirstFormatVersionStillWorks) {
  ASSERT_EQ(open_path(KILN_FIXTURES "/packs/version-1.kiln"), KILN_OK);
  EXPECT_EQ(select("f32", 256), "large");
  EXPECT_EQ(select("f32", 255), "small");
  EXPECT_EQ(kiln_variant_constant(variant, "tile", -1), 16);
  const int value = 1;
  ASSERT_EQ(launch("fixed", {2, {8, 4}}, {{sizeof(cl_mem), nullptr}, {sizeof value, &value}}), KILN_OK);
  EXPECT_EQ(queue.commands.back().name, "small.fixed");
}

TEST_F(Loader, ANewerFormatIsRefusedWithTheReason) {
  const auto open_edited = [&](auto edit) {
    format::Header header = format::Pack(blur).header();
    edit(header);
    header.header_hash = format::header_hash(header);
    Bytes pack = blur;
    std::memcpy(pack.data(), &header, sizeof header);
    return open(pack) == KILN_BAD_PACK ? last_message() : "opened";
  };
  EXPECT_TRUE(contains(open_edited([](auto& header) { header.major = 2; }), "format version 2"));
  EXPECT_TRUE(contains(open_edited([](auto& header) { header.features = 8; }), "feature bit 3"));
  EXPECT_TRUE(contains(open_edited([](auto& header) { header.index_size = 1ULL << 40; }), "limit"));
  EXPECT_EQ(open_edited([](auto& header) { header.minor = 9; }), "opened");
  EXPECT_EQ(select("f32", 1, 0, 2), std::to_string(KILN_BAD_PACK));
  EXPECT_TRUE(contains(last_message(), "calling contract 1, not 2"));
}

TEST_F(Loader, APackPastALimitIsRefusedWhenItIsOpened) {
  TestTarget many_facts = blur_target(), many_variants = blur_target();
  many_facts.families[0].facts.resize(format::max_facts + 1);
  EXPECT_EQ(open(make_pack({many_facts})), KILN_BAD_PACK);
  EXPECT_TRUE(contains(last_message(), "more than 32 facts"));
  many_variants.variants.resize(format::max_variants + 1);
  EXPECT_EQ(open(make_pack({many_variants})), KILN_BAD_PACK);
  EXPECT_TRUE(contains(last_message(), "over 65536 variants"));

  const format::Pack sound(blur);
  const format::Blob& blob = *sound.index().blobs()->Get(0);
  const format::Blob huge(blob.offset(), blob.stored_size(), format::max_binary_size + 1, blob.hash());
  Bytes pack = blur;
  std::memcpy(std::ranges::search(pack, std::as_bytes(std::span(&blob, 1))).data(), &huge, sizeof huge);
  const auto index = std::span(pack).subspan(sizeof(format::Header), sound.header().index_size);
  const format::Header header = format::make_header(index, sound.header().blobs_size);
  std::memcpy(pack.data(), &header, sizeof header);
  EXPECT_EQ(open(pack), KILN_BAD_PACK);
  EXPECT_TRUE(contains(last_message(), "larger than the limit of 268435456 bytes"));
}

TEST_F(Loader, AnIndexThatRefersToNothingIsRefused) {
  for (const TestRule& rule : {TestRule{3}, TestRule{0, {Condition(0, 0, 2)}}, TestRule{0, {Condition(0, 2, 0)}}}) {
    TestTarget target = blur_target();
    target.families[0].rules.push_back(rule);
    EXPECT_EQ(open(make_pack({target})), KILN_BAD_PACK);
    EXPECT_TRUE(contains(last_message(), "does not exist"));
  }
}

}  // namespace
}  // namespace kiln::test
