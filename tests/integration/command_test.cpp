// Runs kiln and kiln-device as a user does, on the machine's PoCL device.
#include <sys/resource.h>

#include <future>
#include <kiln/typed.hpp>
#include <set>

#include "commands.hpp"
#include "pack/frame.hpp"
#include "pack/read.hpp"
#include "support/device.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

const std::string every_route = "kiln pack demo --dtype f32 -t local,sm_90a,gfx1100 -o ";

TEST_F(Commands, PacksAreTheSameFromAnyFolderCacheOrNumberOfJobs) {
  output_of(every_route + "first.kiln -j1");
  fs::remove_all("cache");
  fs::create_directory("elsewhere");
  fs::rename("demo", "elsewhere/demo");
  const auto pack_to = [](const std::string& file) {
    return std::async(std::launch::async,
                      [=] { output_of("kiln pack elsewhere --dtype f32 -t local,sm_90a,gfx1100 -o " + file); });
  };
  for (const auto& at_once : {pack_to("second.kiln"), pack_to("third.kiln")}) at_once.wait();
  EXPECT_TRUE(read_file("first.kiln") == read_file("second.kiln"));
  EXPECT_TRUE(read_file("first.kiln") == read_file("third.kiln"));
}

TEST_F(Commands, DamagedCacheEntriesAreRebuiltAndSoundOnesAreUsed) {
  output_of(every_route + "first.kiln");
  bool cut = false;
  for (const Path& entry : files_under("cache", ".entry")) {
    std::string bytes = read_file(entry);
    bytes[bytes.size() / 2] ^= 1;
    write_file(entry, bytes.substr(0, (cut = !cut) ? 20 : bytes.size()));
  }
  output_of(every_route + "second.kiln");
  forbid_compiling();
  output_of(every_route + "third.kiln");
  EXPECT_TRUE(read_file("first.kiln") == read_file("second.kiln"));
  EXPECT_TRUE(read_file("first.kiln") == read_file("third.kiln"));
}

TEST_F(Commands, MissingToolsAndCrashesAreExplained) {
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo -t sm_80", {"PATH=", "KILN_PTXAS="}), {"ptxas", "nvidia-cuda-nvcc"}));
  fs::create_directory("drivers");
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo", {"OCL_ICD_VENDORS=drivers"}), {"no OpenCL device"}));
  forbid_compiling();
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo"), {"cannot compile demo/add.f32", "crashed (Segmentation fault)"}));
}

TEST_F(Commands, AVariantThatCannotRunIsRefusedWithTheReason) {
  const auto refusal = [](const std::string& parameters, const std::string& target) {
    write_file("table.toml", "inherit = 'gpu'\n[[rule]]\npattern = 'demo/add'\nparameters = {" + parameters + '}');
    return refusal_of("kiln pack demo --table table.toml -t " + target);
  };
  EXPECT_TRUE(mentions(refusal("group = 6", "local"), {"demo/add.f32.group=6", "demo/add.cl:7:", "multiple of four"}));
  EXPECT_TRUE(mentions(refusal("depth = 1000", "sm_80"), {"64000 bytes of local memory", "sm_80 has 49152"}));
  EXPECT_TRUE(mentions(refusal("depth = 10000000", "local"), {"640000000 bytes of local memory"}));
  EXPECT_TRUE(mentions(refusal("group = 2048", "gfx90a"), {"work-group of 2048", "allows 1024"}));
}

TEST_F(Commands, WhatABackEndCannotDoIsRefusedByName) {
  write_file("talk.cl",
             "kernel void k(global float4* x, image2d_t i) { printf(\"%d\", 1); *x = read_imagef(i, (int2)0); }");
  for (const std::string target : {"sm_80", "gfx1100"}) {
    EXPECT_TRUE(mentions(refusal_of("kiln pack talk.cl -t " + target), {"printf", "read_imagef"}));
  }
  write_file("two.cl", "kernel void k(global int* x\n#ifndef __SPIR__\n, int y\n#endif\n) {}");
  EXPECT_TRUE(mentions(refusal_of("kiln pack two.cl"), {"macros that only the driver defines"}));
}

TEST_F(Commands, MistakenLinesAreRefusedWithAdvice) {
  EXPECT_TRUE(mentions(refusal_of("kiln pakc"), {"did you mean \"pack\""}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack --traget local"), {"did you mean \"--target\""}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo -t gfx11000"), {"did you mean \"gfx1100\""}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo -cl-mad-enabled"), {"did you mean \"-cl-mad-enable\""}));
  EXPECT_TRUE(mentions(run("kiln pack demo -o demo/add.cl").output, {"would be overwritten"}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo --header demo/add.cl"), {"would be overwritten"}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo --deferred --install"), {"cannot load a deferred pack"}));
  EXPECT_TRUE(mentions(refusal_of("kiln pack demo -D GROUP=8"), {"GROUP is defined twice"}));
  EXPECT_EQ(read_file("demo/add.cl"), source);
}

TEST_F(Commands, PtxKeepsPrecisionAndLaunchBounds) {
  write_file("include/groups.h", "enum { kiln_groups_per_unit = GROUPS };");
  write_file("k.cl", R"(#include <groups.h>
    kernel __attribute__((reqd_work_group_size(32, 4, 1))) void k(global float* x) { x[0] = sqrt(x[1]) / x[2]; })");
  const std::string line = "kiln pack k.cl -Iinclude -D GROUPS=3 -t sm_90a -v --emit-source out -o k.kiln";
  EXPECT_TRUE(mentions(output_of(line), {"registers", "spill"}));
  EXPECT_TRUE(
      mentions(read_file("out/sm_90a/k.ptx"), {".reqntid 32, 4, 1", ".minnctapersm 3", "sqrt.rn.f32", "div.rn.f32"}));
  EXPECT_TRUE(read_file("out/sm_90a/k.cubin") == decompress(read_pack("k.kiln")[0].variants[0].frame));
  output_of(line + " -cl-denorms-are-zero");
  EXPECT_TRUE(mentions(read_file("out/sm_90a/k.ptx"), {"ftz"}));
}

// Whether LLVM's leftovers miscompile a later variant depends on the allocator, so this checks the cure instead.
TEST_F(Commands, NoTwoVariantsShareACompilerProcess) {
  const char* named = std::getenv("KILN_PTXAS");
  write_file("ptxas", "#!/bin/sh\n[ $1 = --version ] || echo $PPID >>callers\nexec \"$REAL\" \"$@\"");
  fs::permissions("ptxas", fs::perms::owner_all);
  output_of("kiln pack demo -t sm_80 -j1 -o k.kiln",
            {"KILN_PTXAS=./ptxas", std::string("REAL=") + (named ? named : "ptxas")});
  const Words callers = split(read_file("callers"), '\n');
  EXPECT_EQ(std::set(callers.begin(), callers.end()).size(), 3);
}

// The offsets are those of `Hidden` in builtins/amd.cl, after one pointer. ROCm fills what the metadata lists.
TEST_F(Commands, AmdCodeObjectsListTheHiddenArgumentsThatTheyRead) {
  write_file("k.cl", "kernel void k(global ulong* x) { x[get_global_id(0)] = get_work_dim() + get_num_groups(0); }");
  output_of("kiln pack k.cl -t gfx942 --emit-source out -o k.kiln");
  const std::string assembly = join(split(join(split(read_file("out/gfx942/k.s"), '\n'), " "), ' '), " ");
  EXPECT_TRUE(mentions(
      assembly, {"amdhsa_code_object_version 5", "amdgcn-amd-amdhsa--gfx942", ".symbol: k.kd",
                 ": 8 .size: 4 .value_kind: hidden_block_count_x", ": 20 .size: 2 .value_kind: hidden_group_size_x",
                 ": 48 .size: 8 .value_kind: hidden_global_offset_x", ": 72 .size: 2 .value_kind: hidden_grid_dims"}));
}

TEST_F(Commands, PacksCanBeListedExplainedVerifiedAndMerged) {
  EXPECT_EQ(output_of("kiln pack demo -t sm_80 --dry-run"),
            "sm_80 demo/add.f32.group=64\nsm_80 demo/add.f32\nsm_80 demo/add.f64");
  output_of("kiln pack demo -t sm_80 --dtype f32 -o a.kiln");
  output_of("kiln pack demo -t sm_80,gfx1030 --dtype f64 -o b.kiln");
  EXPECT_TRUE(
      mentions(output_of("kiln merge a.kiln b.kiln -o a.kiln"), {"3 variants for sm_80, 1 variant for gfx1030"}));
  EXPECT_TRUE(mentions(output_of("kiln inspect a.kiln"), {"dtype = f32, n >= 1000 -> demo/add.f32.group=64",
                                                          "add(global double* x, double step), work-group 16x1x1"}));
  EXPECT_TRUE(mentions(output_of("kiln inspect a.kiln --json"), {R"("encoding": "cubin")", R"("local_memory": 256)"}));
  EXPECT_TRUE(mentions(output_of("kiln explain a.kiln -t sm_80 add dtype=f32 n=5"),
                       {"group=64: n = 5, needs n >= 1000", "chosen      demo/add.f32"}));
  EXPECT_TRUE(mentions(output_of("kiln explain a.kiln -t sm_80 add"),
                       {"assuming    dtype=f32", "group=64 if n >= 1000", "or else     demo/add.f32"}));
}

TEST_F(Commands, VerifyNamesWhatIsHurtInEachPack) {
  output_of("kiln pack demo -t gfx1030 -o sound.kiln");
  const std::vector<Variant> variants = read_pack("sound.kiln")[0].variants;
  std::string bytes = read_file("sound.kiln");
  write_file("cut.kiln", bytes.substr(0, bytes.find(variants[1].frame) + 1));
  bytes[bytes.find(variants[0].frame)] ^= 1;
  write_file("flipped.kiln", bytes);
  const Outcome outcome = run("kiln verify flipped.kiln cut.kiln sound.kiln");
  EXPECT_EQ(outcome.failure, "exited with status 1");
  EXPECT_EQ(outcome.output,
            "sound.kiln is intact: gfx1030\n"
            "kiln: cannot use flipped.kiln: it is damaged\n"
            "  demo/add.f32.group=64 for gfx1030: the binary is damaged\n"
            "kiln: cannot use cut.kiln: it has been cut short or added to\n"
            "  demo/add.f32 for gfx1030: it is cut short\n"
            "  demo/add.f64 for gfx1030: it is cut short");
}

TEST_F(Commands, ADeferredPackBuildsIntoWhatLocalGives) {
  output_of("kiln pack demo --deferred -o demo.deferred");
  output_of("kiln-device build demo.deferred --install");
  output_of("kiln pack demo -o local.kiln");
  EXPECT_TRUE(read_file("data/kiln/packs/demo.kiln") == read_file("local.kiln"));
  EXPECT_TRUE(mentions(output_of("kiln explain add dtype=f64 n=1"), {"data/kiln/packs/demo.kiln", "demo/add.f64"}));
  const Target deferred = read_pack("demo.deferred").front();
  EXPECT_FALSE(find_named(deferred.variants, "demo/add.f32")->needs_double);
  EXPECT_TRUE(find_named(deferred.variants, "demo/add.f64")->needs_double);
}

TEST_F(Commands, InstallingFollowsTheDriver) {
  const std::string install = "kiln pack demo/ --install";
  edit_description(R"(s/"has_double": true/"has_double": false/)");
  EXPECT_TRUE(mentions(output_of(install), {"data/kiln/packs/demo.kiln: 2 variants"}));
  EXPECT_TRUE(mentions(output_of(install), {"is current"}));
  edit_description(R"(s/"driver_version": "/&upgraded /)");
  EXPECT_TRUE(mentions(output_of(install), {"demo.kiln: 3 variants"}));
  EXPECT_TRUE(read_pack("data/kiln/packs/demo.kiln")[0].compatibility.driver_version.starts_with("upgraded"));
}

TEST_F(Commands, DevicesAreChosenByKindNumberOrName) {
  edit_description(R"(s/"device_name": "/&Abacus 4090 /)");
  for (const std::string choice : {"CPU", "0", "aBaCuS", "4090"}) {
    EXPECT_TRUE(mentions(output_of("kiln pack demo --dry-run --device " + choice), {"local demo/add.f32"}));
  }
  for (const std::string choice : {"slide-rule", "40"}) {
    EXPECT_TRUE(mentions(refusal_of("kiln pack demo --device " + choice), {"names no device", "\n  0: Abacus"}));
  }
}

TEST_F(Commands, ALocalNvidiaDeviceGetsCubins) {
  edit_description(R"(s/"architecture": ""/"architecture": "sm_90"/; s/"type": "cpu"/"type": "gpu"/)");
  EXPECT_TRUE(mentions(output_of("kiln pack demo -o k.kiln"), {"3 variants for sm_90a"}));
}

TEST_F(Commands, TheTypedHeaderTakesOnlyTheRightArguments) {
  write_file(
      "new.cl",
      "typedef struct { int a, b; } Pair;\nkernel void delete(global int* class, local int* l, Pair p, float3 v) {}");
  output_of("kiln pack demo new.cl -t gfx1100 -o k.kiln --header my-kernels.hpp --embed");
  write_file("use.cpp", R"(
    #include "my-kernels.hpp"
    template <auto method, class... T>
    constexpr bool takes = std::is_invocable_v<decltype(method), my_kernels::NewKernels, kiln_order, kiln_range, T...>;
    template <class... T>
    constexpr bool adds = requires(my_kernels::AddKernels kernels, T... values) { kernels.add({}, {}, values...); };
    using kiln::typed::LocalBytes;
    struct Pair { int a, b; };
    constexpr auto erase = &my_kernels::NewKernels::delete_;
    static_assert(takes<erase, cl_mem, LocalBytes, Pair, cl_float3>);
    static_assert(!takes<erase, cl_mem, int, Pair, cl_float3> && !takes<erase, cl_mem, LocalBytes, long, cl_float3>);
    static_assert(!takes<erase, int*, LocalBytes, Pair, cl_float3> && !takes<erase, cl_mem, LocalBytes, Pair, cl_int4>);
    static_assert(adds<cl_mem, float> && adds<cl_mem, double> && !adds<cl_mem, int> && !adds<cl_mem>);
    static_assert(my_kernels::pack_size == SIZE);
  )");
  const Outcome outcome = run_program({CXX_COMPILER, "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", "-I",
                                       KILN_HEADERS, fmt::format("-DSIZE={}", fs::file_size("k.kiln")), "use.cpp"});
  EXPECT_EQ(outcome.failure, "") << outcome.output;
}

TEST_F(Commands, NamesAndValuesStayText) {
  const std::string name = "a\"b\\*{}?\?(;$(touch${IFS}x)`touch${IFS}x`#'";
  write_file(name + ".cl", "_Static_assert(sizeof WORD == sizeof \"`touch x`\" + 5, \"\");\nkernel void k(void) {}");
  output_of("kiln pack " + name + ".cl -DWORD=\"`touch${IFS}x`\" -t local,sm_80 --header k.hpp --embed -o " + name);
  EXPECT_FALSE(fs::exists("x"));
  EXPECT_EQ(read_pack(name)[0].rules[0].family, name);
  EXPECT_TRUE(mentions(read_file("k.hpp"), {R"(library, "a\"b\\*{}\?\?(;$(touch)"}));
  const Outcome outcome = run_program({CXX_COMPILER, "-std=c++17", "-fsyntax-only", "-I", KILN_HEADERS, "k.hpp"});
  EXPECT_EQ(outcome.failure, "") << outcome.output;
  for (const std::string value : {"1\n#error", "1\\"}) {
    EXPECT_TRUE(mentions(refusal_of("kiln pack demo -DA=" + value), {"on one line"}));
  }
}

TEST_F(Commands, TenTimesTheVariantsOfTheBlasArePackedAndSelected) {
  std::string text = "family = 'k'\nsource = 'k.cl'\n[axes]\n";
  for (const char axis : {'a', 'b', 'c', 'd', 'e', 'f'}) text += axis + std::string(" = ['w', 'x', 'y', 'z']\n");
  write_file("many/k.toml", text);
  write_file("many/k.cl", "kernel void k(void) {}");
  EXPECT_TRUE(mentions(output_of("kiln pack many --deferred -t gpu -o k.kiln"), {"4096 variants"}));
  EXPECT_TRUE(mentions(output_of("kiln explain k.kiln k a=z b=z c=z d=z e=z f=y"), {"chosen      many/k.z.z.z.z.z.y"}));
}

// Every program that has been started and waited for adds to this.
long page_faults_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

TEST_F(Commands, NoLaunchStartsAProgram) {
  output_of("kiln pack demo --dtype f32 -o k.kiln");
  setenv("POCL_CACHE_DIR", fs::absolute("driver-cache").c_str(), 1);
  const test::Device device("cpu");
  test::DeviceMemory memory(device);
  std::vector<float> x(200000);
  const test::Buffer buffer = memory.allocate(x.size() * sizeof(float));
  memory.write(buffer, 0, x.data(), x.size() * sizeof(float));

  const long before = page_faults_of_children();
  const Library library = open_library(device.context(), device.id(), "k.kiln");
  const typed::Selected add(library.get(), "add", 1, {{"dtype", "f32"}, {"n", nullptr, 1000}});
  for (const kiln_range& range : {kiln_range{1, {64}}, {1, {131072}}, {1, {64}, {}, {32}}, {1, {131072}, {}, {32}}}) {
    add.launch("add", {memory.queue()}, range, {typed::Value<cl_mem>(test::as_mem(buffer)), typed::Value<float>(1.0f)});
  }
  memory.read(buffer, 0, x.data(), x.size() * sizeof(float));
  memory.finish();
  EXPECT_EQ(page_faults_of_children(), before);
  EXPECT_EQ((std::vector{x[0], x[32], x[64], x[96], x[131072], x[131104]}), (std::vector<float>{2, 4, 3, 2, 1, 0}));

  const char* text = "kernel void k(void) {}";
  const Owned<cl_program, clReleaseProgram> program(
      clCreateProgramWithSource(device.context(), 1, &text, nullptr, nullptr));
  std::size_t size = 0;
  clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  EXPECT_GT(page_faults_of_children(), before) << "the count misses the driver's linker, and so proves nothing";
}

}  // namespace
}  // namespace kiln::compiler
