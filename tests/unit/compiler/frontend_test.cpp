#include "frontend/clang.hpp"
#include "frontend/source.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {
namespace {

const std::string kernel = "kernel void k(void) {}\n";

class Frontend : public InFolder {
 protected:
  // The file-scope enumerators that a compiler with these flags finds, or its complaint.
  static std::string seen(const std::string& text, Words flags = {}) {
    write_file("main.cl", text + '\n' + kernel);
    const Source source = read_source("main.cl", {"include"});
    flags.insert(flags.end(), {"-triple", "spir64"});
    try {
      Words names;
      for (const auto& constant : reflect(source.text, flags).constants) names.push_back(constant->name);
      return join(names);
    } catch (const SourceError& failure) {
      return source.locate(failure.what());
    }
  }
};

TEST_F(Frontend, ReflectsSignaturesSizesAndConstants) {
  const format::VariantT variant = reflect(R"(
    typedef float Real;
    typedef struct { char c; long l; } Pair;
    enum { tile = 4 * 4, below = -1 };
    kernel __attribute__((reqd_work_group_size(tile, 2, 1)))
    void k(global const Real* in, local uint4* scratch, constant int* table, Pair pair, float3 v, read_only image2d_t i) {
      local Real square[tile][tile];
      local short one;
    })",
                                           {"-triple", "spir64"});
  const format::KernelT& k = *variant.kernels.at(0);
  Words arguments;
  for (const auto& argument : k.arguments) {
    arguments.push_back(fmt::format("{} {} {}", EnumNameArgumentKind(argument->kind), argument->type, argument->size));
  }
  EXPECT_EQ(join(arguments),
            "Global const float* 0, Local uint4* 0, Constant int* 0, Value Pair 16, Value float3 16, Image __read_only "
            "image2d_t 0");
  EXPECT_EQ(k.work_group, (std::vector<std::uint32_t>{16, 2, 1}));
  EXPECT_EQ(k.local_memory, 16 * 16 * 4 + 2);
  ASSERT_EQ(variant.constants.size(), 2);
  EXPECT_EQ(variant.constants[1]->value, -1);
}

TEST_F(Frontend, ConditionsAreLeftForTheCompilerThatMeetsThem) {
  write_file("include/fast.h", "#pragma once\nenum { fast };");
  write_file("slow.h", "#ifndef SLOW\n#define SLOW\nenum { slow };\n#endif");
  const std::string text = "#ifdef DRIVER\n#include <fast.h>\n#else\n#include \"slow.h\"\n#endif\n";
  EXPECT_EQ(seen(text), "slow");
  EXPECT_EQ(seen(text, {"-DDRIVER"}), "fast");
  EXPECT_EQ(seen(text + "#include \"slow.h\"\n#include \"fast.h\"\n", {"-DDRIVER"}), "fast, slow");
}

TEST_F(Frontend, IncludesFollowThePreprocessorsRules) {
  write_file("a.h", "#ifndef A\n#define A\n#include \"b.h\"\nenum { NAME };\n#endif");
  write_file("b.h", "#ifndef B\n#define B\n#include \"a.h\"\nenum { b };\n#endif");
  EXPECT_EQ(seen("  #  include /* why */ \"a.h\" // circular\n#include \"a.h\""), "b, NAME");
  EXPECT_EQ(seen("#include \"a.h\"\n#undef A\n#define NAME again\n#include \"a.h\""), "b, NAME, again");
  EXPECT_EQ(seen("/*\n#include \"a.h\"\n*/\n#if 0\n#include <missing>\n#endif"), "");
}

TEST_F(Frontend, WhatCannotBeIncludedIsNamed) {
  write_file("self.h", "#include \"self.h\"");
  EXPECT_TRUE(mentions(seen("\n#include \"gone.h\""), {"main.cl:2:", "cannot find gone.h"}));
  EXPECT_TRUE(mentions(seen("#include \"self.h\""), {"includes itself"}));
  EXPECT_TRUE(mentions(seen("#define FILE \"self.h\"\n#include FILE"), {"main.cl:2:", "not a macro"}));
}

TEST_F(Frontend, ErrorsNameTheFileAndLineAsSaved) {
  write_file("include/dé tail.h", "\xEF\xBB\xBF\r\n\r\n_Static_assert(0, \"tiles\");\r\n");
  EXPECT_TRUE(mentions(seen("#include \"dé tail.h\""), {"include/dé tail.h:3:", "tiles"}));
  EXPECT_TRUE(mentions(seen("#if 0\n#include \"dé tail.h\"\n#endif\nwrong;"), {"main.cl:4:"}));
}

}  // namespace
}  // namespace kiln::compiler
