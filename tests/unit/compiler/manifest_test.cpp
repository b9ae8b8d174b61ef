#include "manifest/expand.hpp"
#include "pack/destination.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {
namespace {

const std::string head = "family = 'scale'\nsource = 'k.cl'\n";
const std::string choices = "[axes]\norder = ['row', 'col']\ndtype = ['f32', 'f64']\n[parameters]\ntile = [8, 16]\n";

class Manifests : public InFolder {
 protected:
  Manifests() {
    write_file("s/k.cl", "");
    write_file("s/plain.toml", head + choices);
    write_file("tables/gpu.toml", "[match]\ntype = 'gpu'\n");
  }

  const Expansion& expand_with(const std::string& rules, const Selection& selection = {}) {
    write_file("chip.toml", "inherit = 'gpu'\n" + rules);
    patterns_.clear();
    for (const Path& file : files_under("s", ".toml")) patterns_.push_back(read_pattern(file));
    return expansion_ = expand(patterns_, {"other/pattern"}, read_table("chip.toml", "tables"), selection);
  }
  std::string variants(const std::string& rules, const Selection& selection = {}) {
    return join(names_of(expand_with(rules, selection).instances), " ");
  }
  std::string refusal(const std::string& rules) {
    return failure_of([&] { expand_with(rules); });
  }

 private:
  std::vector<Pattern> patterns_;
  Expansion expansion_;
};

const std::string rule = "[[rule]]\npattern = 's/plain'\n";
const std::string large_rows = rule + "when = { order = 'row', n = { min = 9 } }\nparameters = { tile = 32 }\n";

TEST_F(Manifests, RulesExpandOverOpenAxesAndPrecedeFallbacks) {
  EXPECT_EQ(variants(large_rows),
            "s/plain.row.f32.tile=32 s/plain.row.f64.tile=32 "
            "s/plain.row.f32 s/plain.row.f64 s/plain.col.f32 s/plain.col.f64");
  const std::vector<Condition> conditions{{"order", "row"}, {"dtype", "f32"}, {"n", "", 9}};
  EXPECT_TRUE(expand_with(large_rows).rules.front().conditions == conditions);
}

TEST_F(Manifests, OwnRulesPrecedeInheritedOnesThenThoseOfManifests) {
  write_file("s/plain.toml", head + "[parameters]\ntile = 1\n[[rule]]\nwhen = { n = 2 }\nparameters = { tile = 2 }");
  write_file("s/cpu_only.toml", head + "fallback = ['cpu']\n[[rule]]\nwhen = { n = 5 }");
  write_file("tables/gpu.toml", "[match]\ntype = 'gpu'\n" + rule + "parameters = { tile = 3 }");
  EXPECT_EQ(variants(rule + "parameters = { tile = 4 }\n[[rule]]\npattern = 'other/pattern'"),
            "s/plain.tile=4 s/plain.tile=3 s/plain.tile=2 s/plain");
}

TEST_F(Manifests, ThePrologueDefinesEveryChoice) {
  EXPECT_TRUE(mentions(prologue(expand_with(large_rows).instances[1], {100, 64, 16}, false),
                       {"ORDER_ROW 1\n", "ORDER_COL 0\n", "DTYPE_F32 0\n", "DTYPE_F64 1\n", "TILE 32\n", "KILN_CPU 0\n",
                        "KILN_LOCAL_MEMORY 100\n", "KILN_MAX_WORK_GROUP 64\n", "KILN_VECTOR_BYTES 16\n"}));
}

TEST_F(Manifests, SelectionKeepsDtypesFamiliesAndTheirHelpers) {
  write_file("s/helper.toml", "family = 'scale_edge'\nsource = 'k.cl'");
  write_file("s/stranger.toml", "family = 'scaler'\nsource = 'k.cl'");
  EXPECT_EQ(variants("", {.families = {"scale"}, .dtypes = {"f64"}}), "s/helper s/plain.row.f64 s/plain.col.f64");
  EXPECT_TRUE(mentions(failure_of([&] { variants("", {.dtypes = {"f33"}}); }), {"did you mean \"f32\""}));
}

TEST_F(Manifests, ATraceKeepsItsVariantsAndTheirFallbacks) {
  EXPECT_EQ(variants(large_rows, {.trace = {"s/plain.row.f64.tile=32"}}), "s/plain.row.f64.tile=32 s/plain.row.f64");
  EXPECT_EQ(variants("", {.trace = {"s/plain.col.f32.tile=99", "from/another.pack"}}), "s/plain.col.f32");
}

TEST_F(Manifests, MistakesInATableNameTheLineAndTheLikelyWord) {
  EXPECT_TRUE(mentions(refusal("[[rule]]\npattern = 's/plane'"), {"chip.toml:3:", "did you mean \"s/plain\""}));
  EXPECT_TRUE(mentions(refusal(rule + "wen = {}"), {"chip.toml:4:", "did you mean \"when\""}));
  EXPECT_TRUE(mentions(refusal(rule + "when = { dtpye = 'f32' }"), {"chip.toml:4:", "did you mean \"dtype\""}));
  EXPECT_TRUE(mentions(refusal(rule + "when = { dtype = 'F32' }"), {"chip.toml:4:", "did you mean \"f32\""}));
  EXPECT_TRUE(mentions(refusal(rule + "when = { dtype = 32 }"), {"chip.toml:4:", "is an axis"}));
  EXPECT_TRUE(mentions(refusal(rule + "when = { n = { mni = 1 } }"), {"chip.toml:4:", "min"}));
  EXPECT_TRUE(mentions(refusal(rule + "when = { n = { min = 2, max = 1 } }"), {"chip.toml:4:", "above its max"}));
  EXPECT_TRUE(mentions(refusal(rule + "parameters = { tiles = 1 }"), {"chip.toml:4:", "did you mean \"tile\""}));
  EXPECT_TRUE(mentions(refusal(rule + "parameters = { tile = '8' }"), {"chip.toml:4:", "whole number"}));
  EXPECT_TRUE(mentions(refusal("[limits]\nlocal_memory = -1"), {"chip.toml:3:", "from 1 to"}));
  EXPECT_TRUE(mentions(refusal("[limits"), {"chip.toml:2:"}));
  write_file("tables/chip.toml", "\ninherit = 'gpuu'");
  EXPECT_TRUE(mentions(failure_of([] { read_table("tables/chip.toml", "tables"); }), {"chip.toml:2:", "mean \"gpu\""}));
}

TEST_F(Manifests, MistakesInAManifestNameTheLine) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, Words>>{
           {"famly = 'scale'", {"plain.toml:1:", "did you mean \"family\""}},
           {"family = 'scale'", {"needs a family and a source"}},
           {"family = 'scale'\nsource = 'gone.cl'", {"plain.toml:2:", "s/gone.cl"}},
           {"source = '" + std::string(300, 'k') + "'", {"plain.toml:1:", "there is no file"}},
           {head + "[axes]\ndtype = []", {"plain.toml:4:", "from 1 to"}},
           {head + "[axes]\ndtype = ['a', 'a']", {"plain.toml:4:", "twice"}},
           {head + "[axes]\ndtype = [\"a 1\\n#error\"]", {"plain.toml:4:", "letters, digits"}},
           {head + "facts = ['rows']\n[[rule]]\nwhen = { row = 1 }", {"plain.toml:5:", "did you mean \"rows\""}},
           {std::string("\xFF\xFE"
                        "f\0",
                        4),
            {"UTF-16"}}}) {
    write_file("s/plain.toml", text);
    EXPECT_TRUE(mentions(refusal(""), words));
  }
}

TEST_F(Manifests, AByteOrderMarkAndWindowsLineEndsChangeNothing) {
  const std::string clean = variants("");
  write_file("s/plain.toml", "\xEF\xBB\xBF" + join(split(head + choices, '\n'), "\r\n"));
  EXPECT_EQ(variants(""), clean);
}

TEST_F(Manifests, WhatIsPastALimitIsRefusedBeforeAnyVariantIsMade) {
  const auto with_keys = [&](const std::string& table, int count, const std::string& value) {
    std::string text = head + '[' + table + "]\n";
    for (int i = 0; i < count; ++i) text += "key" + std::to_string(i) + " = " + value + '\n';
    write_file("s/plain.toml", text);
    return refusal("");
  };
  EXPECT_TRUE(mentions(with_keys("axes", 32, "['a', 'b', 'c', 'd']"), {"limit of 16384"}));
  EXPECT_EQ(with_keys("axes", 32, "'a'"), "no failure");
  EXPECT_TRUE(mentions(with_keys("axes", 33, "'a'"), {"limit of 32 facts"}));
  EXPECT_EQ(with_keys("parameters", 1024, "1"), "no failure");
  EXPECT_TRUE(mentions(with_keys("parameters", 1025, "1"), {"plain.toml:3:", "1024 keys"}));
  write_file("s/plain.toml", head + std::string(max_text_size, ' '));
  EXPECT_TRUE(mentions(refusal(""), {"limit of 16 MiB"}));
  write_file("s/plain.toml", join(Words(200000, "a"), ".") + " = 1");
  EXPECT_TRUE(mentions(refusal(""), {"over 1024 dots"}));
}

TEST_F(Manifests, ATableOfTheFirstVersionGivesItsRules) {
  const Path folder = KILN_FIXTURES "/tuning";
  const std::vector patterns{read_pattern(folder / "demo/twice.toml")};
  const Expansion expansion = expand(patterns, {}, read_table(folder / "version-1.toml", "tables"), {});
  EXPECT_EQ(join(names_of(expansion.instances)), "demo/twice.way=1, demo/twice");
}

TEST_F(Manifests, ATableWithNoMatchOfItsOwnIsGivenToNoDevice) {
  write_file("tables/base.toml", "inherit = 'gpu'");
  EXPECT_EQ(table_for({.type = "gpu"}, "tables").name, "gpu");
  EXPECT_EQ(names_of(resolve_targets({.targets = {"local"}, .tables = "tables", .deferred = true})), Words{"gpu"});
}

TEST_F(Manifests, TablesCannotInheritInACircle) {
  write_file("tables/gpu.toml", "inherit = 'other'");
  write_file("tables/other.toml", "inherit = 'gpu'");
  EXPECT_TRUE(mentions(refusal(""), {"in a circle"}));
}

}  // namespace
}  // namespace kiln::compiler
