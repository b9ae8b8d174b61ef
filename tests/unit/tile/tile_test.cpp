// The tile library by itself. After each step, every byte of global memory, local memory and the image must match a
// model on the host. Usage: kiln-tile-test PACK [DEVICE]
#include <gtest/gtest.h>

#include <cstring>

#include "core/failure.hpp"
#include "operand.hpp"
#include "step.h"
#include "support/device.hpp"
#include "support/number.hpp"

namespace kiln::test {
namespace {

using blas::general_view;

const char* pack_path = "";
const char* device_choice = "";

constexpr std::array<Index, 2> widths{2055, 2777};
constexpr std::array<Index, 4> offsets{17, 27, 55, 86};
constexpr std::size_t image_width = 200, image_height = 72, pixel_bytes = 16;

// Numbers that all differ, from each other and from those of other memories.
class Model {
 public:
  Model(kiln_dtype dtype, Index count, Index first) : dtype_(dtype), bytes_(count * about(dtype).bytes) {
    for (Index i = 0; i < count; ++i) set(i, Number(first + i, -i));
  }

  Number get(Index i) const { return load(dtype_, &bytes_.at(i * about(dtype_).bytes)); }
  void set(Index i, Number value) { store(dtype_, value, &bytes_.at(i * about(dtype_).bytes)); }
  std::vector<std::byte>& bytes() { return bytes_; }

 private:
  kiln_dtype dtype_;
  std::vector<std::byte> bytes_;
};

struct Memories {
  Model global, local, image;
};

class Tiles : public testing::TestWithParam<kiln_dtype> {
 protected:
  void SetUp() override {
    const kiln_fact fact{"dtype", blas::traits(dtype).name, 0};
    const kiln_problem problem{"tile", 1, &fact, 1};
    const kiln_variant* variant = nullptr;
    check(kiln_select(library.get(), &problem, 0, &variant));
    kernel = kiln_variant_kernel(variant, "take_step");
  }

  Owned<cl_mem, clReleaseMemObject> make_image() {
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, image_width, image_height};
    cl_int error = CL_SUCCESS;
    cl_mem image =
        clCreateImage(device.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, start.image.bytes().data(), &error);
    check_opencl(error, "clCreateImage");
    return Owned<cl_mem, clReleaseMemObject>(image);
  }

  Memories run(const Step& step) {
    Memories result = start;
    auto &global = result.global.bytes(), &local = result.local.bytes();
    memory.write(data, 0, global.data(), global.size());
    memory.write(mirror, 0, local.data(), local.size());
    const auto source = make_image(), destination = make_image();
    const std::array buffers{as_mem(data), as_mem(mirror), source.get(), destination.get()};
    std::vector<kiln_argument> arguments{{sizeof step, &step}};
    for (const cl_mem& buffer : buffers) arguments.push_back({sizeof buffer, &buffer});
    const kiln_order order{memory.queue()};
    const kiln_range range{1, {GROUP}};
    check(kiln_launch(kernel, &order, &range, arguments.data(), arguments.size()));

    memory.read(data, 0, global.data(), global.size());
    memory.read(mirror, 0, local.data(), local.size());
    const std::array<std::size_t, 3> origin{}, region{image_width, image_height, 1};
    check_opencl(clEnqueueReadImage(memory.queue(), destination.get(), CL_TRUE, origin.data(), region.data(), 0, 0,
                                    result.image.bytes().data(), 0, nullptr, nullptr),
                 "clEnqueueReadImage");
    return result;
  }

  void expect_result(const Step& step, Memories expected) {
    Memories actual = run(step);
    const auto same = [](Model& a, Model& b) {
      return !std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size());
    };
    EXPECT_TRUE(same(actual.global, expected.global));
    EXPECT_TRUE(same(actual.local, expected.local));
    EXPECT_TRUE(same(actual.image, expected.image));
  }

  static Index local_position(const Step& step, int row, int col) {
    return step.local_offset + (step.local_transposed ? row * step.local_pitch + col : col * step.local_pitch + row);
  }

  Index padded_line(const Step& step) const {
    return round_up(step.image_transposed ? step.rows : step.cols, per_pixel);
  }

  Index image_position(const Step& step, int line, int along) const {
    const Index pixel = (step.image_y + line / step.image_fold) * image_width + step.image_x;
    return pixel * per_pixel + line % step.image_fold * padded_line(step) + along;
  }

  Memories after_copy(const Step& step) const {
    Memories end = start;
    if (step.action == GLOBAL_TO_IMAGE || step.action == LOCAL_TO_IMAGE) {
      for (int line = 0; line < (step.image_transposed ? step.cols : step.rows); ++line) {
        for (int along = 0; along < padded_line(step); ++along) end.image.set(image_position(step, line, along), 0);
      }
    }
    for (int row = 0; row < step.rows; ++row) {
      for (int col = 0; col < step.cols; ++col) {
        const Index far = position(step.view, row, col), near = local_position(step, row, col);
        const Index pixel = step.image_transposed ? image_position(step, col, row) : image_position(step, row, col);
        const bool inside = row < step.rest_rows && col < step.rest_cols;
        switch (step.action) {
          case GLOBAL_TO_LOCAL: end.local.set(near, inside ? start.global.get(far) : 0); break;
          case LOCAL_TO_GLOBAL: end.global.set(far, inside ? start.local.get(near) : start.global.get(far)); break;
          case GLOBAL_TO_IMAGE: end.image.set(pixel, start.global.get(far)); break;
          case LOCAL_TO_IMAGE: end.image.set(pixel, start.local.get(near)); break;
          case IMAGE_TO_GLOBAL: end.global.set(far, start.image.get(pixel)); break;
          case IMAGE_TO_LOCAL: end.local.set(near, start.image.get(pixel)); break;
          default: end.local.set(near, 0);
        }
      }
    }
    return end;
  }

  const kiln_dtype dtype = GetParam();
  const Index per_pixel = pixel_bytes / about(dtype).bytes;
  Memories start{{dtype, 66 * widths.back(), 1'000'000},
                 {dtype, LOCAL_NUMBERS, 1},
                 {dtype, static_cast<Index>(image_width* image_height) * per_pixel, 10'000}};
  const Device device{device_choice};
  DeviceMemory memory{device};
  const Buffer data = memory.allocate(start.global.bytes().size()),
               mirror = memory.allocate(start.local.bytes().size());
  const Library library = open_library(device.context(), device.id(), pack_path);
  const kiln_kernel* kernel = nullptr;
};

TEST_P(Tiles, CopiesMoveTheTileAndNothingElse) {
  int turn = 0;
  for (int action = GLOBAL_TO_LOCAL; action <= ZERO_LOCAL; ++action) {
    for (const int rows : {GROUP - 1, GROUP, GROUP + 1}) {
      for (const int cols : {1, 64, 65}) {
        // Bit 0 transposes the source, and bit 1 the destination.
        for (int flips = 0; flips < 4; ++flips, ++turn) {
          const bool from_global = action == GLOBAL_TO_LOCAL || action == GLOBAL_TO_IMAGE;
          const bool from_local = action == LOCAL_TO_GLOBAL || action == LOCAL_TO_IMAGE;
          const bool flip_local = flips & (from_local ? 1 : 2);
          const bool flip_image = flips & (from_global || from_local ? 2 : 1);
          const View view = general_view(offsets[turn / 5 % 4], 1, widths[turn / 3 % 2]);
          const Step step{flips & (from_global ? 1 : 2) ? transposed(view) : view,
                          action,
                          rows,
                          cols,
                          rows - (turn % 5 == 0),
                          cols - (turn % 7 == 0),
                          7,
                          (flip_local ? cols : rows) + 1,
                          flip_local,
                          2,
                          1,
                          1 + turn % 3,
                          flip_image};
          SCOPED_TRACE(text("action ", action, ", ", rows, " x ", cols, ", flips ", flips));
          expect_result(step, after_copy(step));
        }
      }
    }
  }
}

TEST_P(Tiles, AResultIsUpdatedWholeAndAtAnEdgeOrDiagonal) {
  constexpr int rows = GROUP * SUM_ROWS;
  View lower = general_view(0, 1, 2048);
  lower.lowest = 0;
  for (const View& view : {general_view(16, 1, 2048), general_view(17, 1, 2055), general_view(86, 1, 2777), lower}) {
    for (const int missing : {0, 1}) {
      for (const int beta : {0, 3}) {
        Step step{view, UPDATE_RESULT, rows, SUM_COLS, rows - 5 * missing, SUM_COLS - missing, 7, rows};
        step.beta = beta;
        Memories expected = start;
        for (int i = 0; i < step.rest_rows * step.rest_cols; ++i) {
          const int row = i % step.rest_rows, col = i / step.rest_rows;
          const Index far = position(view, row, col);
          const Number sum = start.local.get(local_position(step, row, col));
          if (is_stored(view, row, col))
            expected.global.set(far, 2.0 * sum + double(beta) * start.global.get(far) + Number());
        }
        SCOPED_TRACE(text("offset ", view.offset, ", missing ", missing, ", beta ", beta));
        expect_result(step, expected);
      }
    }
  }
}

TEST_P(Tiles, ATileKnowsWhatItTouches) {
  constexpr int rows = 3, cols = 2;
  for (int turn = 0; turn < 4 * 8; ++turn) {
    View whole = general_view(0, 1, 100);
    (turn & 1 ? whole.lowest : whole.highest) = 0;
    whole.flags = turn & 2 ? VIEW_UNIT : 0;
    const Step step{moved(whole, turn / 4, 4), CLASSIFY, rows, cols, rows + 1 - turn % 3, cols + 1 - turn / 3 % 3};
    int stored = 0, plain = 0;
    for (int i = 0; i < rows * cols; ++i) {
      const int row = turn / 4 + i % rows, col = 4 + i / rows;
      stored += is_stored(whole, row, col);
      plain += is_stored(whole, row, col) && (whole.flags == 0 || row != col);
    }
    Memories expected = start;
    expected.local.set(0, step.rest_rows < rows || step.rest_cols < cols);
    expected.local.set(1, plain < rows * cols);
    expected.local.set(2, stored == 0);
    SCOPED_TRACE(turn);
    expect_result(step, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Dtypes, Tiles, testing::Values(KILN_F32, KILN_F64, KILN_C32, KILN_C64));

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) kiln::test::pack_path = argv[1];
  if (argc > 2) kiln::test::device_choice = argv[2];
  return RUN_ALL_TESTS();
}
