// Runs the kernels in kernels/ from a pack and from the driver's own build of their source, and compares.
//   kiln-differential [GoogleTest options] PACK KERNEL_FOLDER [DEVICE]
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <kiln/typed.hpp>
#include <map>

#include "math_reference.hpp"
#include "support/device.hpp"

namespace kiln::test {
namespace {

using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Program = Owned<cl_program, clReleaseProgram>;
using Arguments = std::vector<kiln_argument>;

class Bench {
 public:
  Bench(const char* pack, const char* folder, const char* choice)
      : device_(choice), memory_(device_), library_(open_library(device_.context(), device_.id(), pack)) {
    std::filesystem::current_path(folder);
  }

  template <class T>
  Buffer upload(const std::vector<T>& values) {
    Buffer buffer = memory_.allocate(values.size() * sizeof(T));
    memory_.write(buffer, 0, values.data(), values.size() * sizeof(T));
    memory_.finish();
    return buffer;
  }

  // What the kernel writes from the pack, and from source. Its first two arguments are its output and its input.
  template <class T>
  std::pair<std::vector<T>, std::vector<T>> run_both(const char* family, const char* name, const kiln_range& range,
                                                     std::size_t outputs, const std::vector<T>& inputs,
                                                     const Arguments& more) {
    const Buffer input = upload(inputs);
    const auto run = [&](const Kernel& kernel) {
      std::vector<T> results(outputs);
      const Buffer output = upload(results);
      const cl_mem buffers[] = {as_mem(output), as_mem(input)};
      Arguments all{{sizeof(cl_mem), &buffers[0]}, {sizeof(cl_mem), &buffers[1]}};
      all.insert(all.end(), more.begin(), more.end());
      launch(kernel.get(), range, all);
      memory_.read(output, 0, results.data(), outputs * sizeof(T));
      memory_.finish();
      return results;
    };
    return {run(typed::Selected(library_.get(), family, 1, {}).create_kernel(name)), run(from_source(family, name))};
  }

 private:
  void launch(cl_kernel kernel, const kiln_range& range, const Arguments& arguments) const {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      check_opencl(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value), "clSetKernelArg");
    }
    check_opencl(clEnqueueNDRangeKernel(memory_.queue(), kernel, range.dimensions, range.offset, range.global,
                                        range.local[0] ? range.local : nullptr, 0, nullptr, nullptr),
                 "clEnqueueNDRangeKernel");
  }

  Kernel from_source(const std::string& family, const char* name) {
    cl_int error = CL_SUCCESS;
    Program& program = programs_[family];
    if (!program) {
      std::ifstream file(family + ".cl");
      const std::string source(std::istreambuf_iterator<char>(file), {});
      const char* text = source.c_str();
      program.reset(clCreateProgramWithSource(device_.context(), 1, &text, nullptr, &error));
      check_opencl(clBuildProgram(program.get(), 0, nullptr, "-w -I.", nullptr, nullptr), "clBuildProgram");
    }
    Kernel kernel(clCreateKernel(program.get(), name, &error));
    check_opencl(error, "clCreateKernel");
    return kernel;
  }

  Device device_;
  DeviceMemory memory_;
  Library library_;
  std::map<std::string, Program> programs_;
};

Bench* bench = nullptr;

std::vector<cl_uint> random_words(std::size_t count) {
  std::vector<cl_uint> words(count);
  std::ranges::generate(words, std::mt19937(count));
  return words;
}

void expect_same(const char* name, const kiln_range& range, const Arguments& more = {}) {
  constexpr std::size_t words_an_item = 32;
  std::size_t items = 1;
  for (cl_uint i = 0; i < range.dimensions; ++i) items *= range.global[i];
  const auto [packed, built] =
      bench->run_both("features", name, range, items * words_an_item, random_words(4 * items), more);
  ASSERT_NE(built, std::vector<cl_uint>(built.size())) << name << " wrote nothing";
  const std::size_t at = std::ranges::mismatch(packed, built).in1 - packed.begin();
  ASSERT_EQ(at, packed.size()) << name << ": item " << at / words_an_item << ", word " << at % words_an_item << " is "
                               << packed[at] << " from the pack and " << built[at] << " from source";
}

const kiln_range line{1, {256}, {64}};

TEST(Differential, WorkItemFunctions) {
  expect_same("work_items", {1, {96}, {32}});
  expect_same("work_items", {2, {12, 10}, {4, 5}, {7, 1000}});
  expect_same("work_items", {3, {4, 6, 8}, {2, 3, 4}, {1, 20, 300}});
}

// A driver may cut such a grid into several launches.
TEST(Differential, MoreThan65535GroupsInALaterDimension) {
  expect_same("work_items", {2, {1, 140000}, {1, 2}, {0, 5}});
  expect_same("work_items", {3, {1, 1, 70000}, {1, 1, 1}});
}

TEST(Differential, WorkGroupChosenByTheDriver) { expect_same("any_group", {2, {35, 6}, {}, {3, 0}}); }

TEST(Differential, RequiredWorkGroupAndACallToAKernel) {
  expect_same("fixed_group", {2, {16, 8}, {8, 4}});
  expect_same("fixed_group", {2, {16, 8}, {8, 4}, {5, 9}});
}

TEST(Differential, LocalArguments) { expect_same("local_arguments", line, {{67, nullptr}, {64 * 16, nullptr}}); }

TEST(Differential, ConstantArguments) {
  const Buffer first = bench->upload(random_words(256)), second = bench->upload(random_words(20));
  const cl_mem buffers[] = {as_mem(first), as_mem(second)};
  expect_same("constant_arguments", line, {{sizeof(cl_mem), &buffers[0]}, {sizeof(cl_mem), &buffers[1]}});
}

TEST(Differential, ValuesAndStructs) {
  const std::vector<cl_uint> words = random_words(32);
  Arguments values;
  for (const std::size_t size : {1, 48, 2, 16, 4, 8, 64}) values.push_back({size, &words[values.size()]});
  expect_same("values", line, values);
}

TEST(Differential, Atomics) { expect_same("atomics", line); }
TEST(Differential, IntegersAndConversions) { expect_same("integers", line); }

// A result must be within OpenCL's bound, or else be what the driver itself gives.
template <class Real>
void expect_accurate(const char* name) {
  const std::vector<Real> inputs = math_inputs<Real>(3471);
  const std::size_t count = inputs.size() / 3;
  const cl_int rows = expected_rows<Real>(0, 0, 0).size();
  const auto [packed, built] =
      bench->run_both("math", name, {1, {count}, {32}}, count * rows, inputs, {{sizeof rows, &rows}});
  std::vector<bool> failed(rows);
  for (std::size_t i = 0; i < count; ++i) {
    const Real x = inputs[3 * i], y = inputs[3 * i + 1], n = inputs[3 * i + 2];
    const std::vector<Expected> expected = expected_rows<Real>(x, y, static_cast<int>(n));
    for (cl_int row = 0; row < rows; ++row) {
      const Real result = packed[i * rows + row];
      const long double error = error_of(result, expected[row].value);
      if (failed[row] || error <= expected[row].allowed_error || error_of(result, built[i * rows + row]) == 0) continue;
      failed[row] = true;
      ADD_FAILURE() << expected[row].expression << " with x = " << x << ", y = " << y << ", n = " << n << " is "
                    << result << ", which is " << error << " units from " << expected[row].value;
    }
  }
}

TEST(Differential, FloatMath) { expect_accurate<float>("in_float"); }
TEST(Differential, DoubleMath) { expect_accurate<double>("in_double"); }

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) try {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: kiln-differential PACK KERNEL_FOLDER [gpu | cpu | DEVICE_NAME]\n";
    return 2;
  }
  kiln::test::Bench bench(std::filesystem::absolute(argv[1]).c_str(), argv[2], argc == 4 ? argv[3] : "");
  kiln::test::bench = &bench;
  return RUN_ALL_TESTS();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
