// im2col, col2im, and convolution as a product with the columns that im2col writes.
#include "../window/window.h"
#include "division.hpp"
#include "gemm.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

constexpr Family im2col_family{"im2col", 1};
constexpr Family col2im_family{"col2im", 1};
constexpr Family convolve_family{"convolve", 1};

// Columns for one product. They stay in a large cache, and still give every unit work.
constexpr Index least_piece_bytes = 8 << 20, piece_bytes_per_unit = 1 << 20;

Index checked_product(std::initializer_list<Index> sizes) {
  Index product = 1;
  for (const Index size : sizes) {
    require(size >= 0 && !__builtin_mul_overflow(product, size, &product), KILN_INVALID_SIZE, 0,
            "a count is negative, or too large");
  }
  return product;
}

// A window that is larger than the padded image still has one place, as in CLBlast.
Slide checked_slide(const kiln_window& window, int side) {
  Slide slide{window.image[side],   window.kernel[side], 0,
              window.padding[side], window.stride[side], window.dilation[side]};
  require(std::min(slide.pixels, slide.padding) >= 0, KILN_INVALID_SIZE, 0, "the image's size or padding is negative");
  require(std::min({slide.taps, slide.stride, slide.dilation}) >= 1, KILN_INVALID_SIZE, 0,
          "the window's size, stride or dilation is below 1");
  require(std::max({slide.taps, slide.stride, slide.dilation}) <= 1 << 30 &&
              std::max(slide.pixels, slide.padding) <= Index{1} << 48,
          KILN_INVALID_SIZE, 0, "the image or the window is too large");
  const Index spare = slide.pixels + 2 * slide.padding - (slide.taps - 1) * slide.dilation - 1;
  slide.outputs = slide.pixels == 0 ? 0 : std::max<Index>(spare, 0) / slide.stride + 1;
  return slide;
}

Window checked_window(const kiln_window* window) {
  require(window, KILN_INVALID_ARGUMENT, 0, "the window is null");
  return {checked_slide(*window, 0), checked_slide(*window, 1), window->channels, window->flip != 0};
}

// The slots of one call, which share a dtype.
class Slots {
 public:
  explicit Slots(const Operands& operands) : operands_(operands) {}

  Vector take(char name, const kiln_slot* given, std::initializer_list<Index> sizes) {
    const Vector slot = operands_.slot(name, given, checked_product(sizes));
    require(slot.dtype <= KILN_BF16 && slot.dtype == dtype_.value_or(slot.dtype), KILN_INVALID_ARGUMENT, name,
            "its dtype holds indices only, or is not that of the other operands");
    dtype_ = slot.dtype;
    return slot;
  }

  Vector images(char name, const kiln_slot* given, const Window& window, Index count = 1) {
    return take(name, given, {count, window.channels, window.down.pixels, window.across.pixels});
  }

  Vector columns(char name, const kiln_slot* given, const Window& window) {
    return take(name, given, {window.channels, channel_taps(window), window.down.outputs, window.across.outputs});
  }

 private:
  const Operands& operands_;
  std::optional<kiln_dtype> dtype_;
};

// Launches a kernel of templates/window over `lines` lines of `length` pixels.
template <class... Arguments>
void launch_over_lines(Plan& plan, const Family& family, kiln_dtype dtype, Index lines, Index length,
                       const Arguments&... arguments) {
  if (lines == 0 || length == 0) return;
  const Variant variant = plan.select(family, {axis(dtype)});
  const Index items = variant.constant("item_is_line") ? lines : lines * length;
  const Pieces pieces = cut_vector(plan, variant, items);
  plan.launch(variant, family.name, {pieces.count}, items, pieces.length, arguments...);
}

// Each image of the batch gets a matrix with a row for each output, from those of `first_line` on.
void plan_im2col(Plan& plan, const Window& window, const Vector& images, Index first_line, const Matrix& columns) {
  if (columns.empty()) return;
  const Index lines = columns.rows / window.across.outputs;
  launch_over_lines(plan, im2col_family, images.dtype, columns.batch * window.channels * lines, window.across.outputs,
                    window, images.buffer, images.run.offset, columns.buffer, columns.view.offset, first_line, lines,
                    columns.view.col_stride);
}

Matrix as_matrices(const Vector& data, Index rows, Index cols, Index batch_stride, Index batch) {
  return {data.buffer, data.dtype, rows, cols, general_view(data.run.offset, 1, rows, batch_stride), batch};
}

bool sees_image_as_it_is(Slide slide) { return slide.taps == 1 && slide.stride == 1 && slide.padding == 0; }

// A piece is several whole images, or some lines of one. Returns false if the workspace cannot hold one line.
bool convolve_in_pieces(Plan& plan, const Window& window, const Vector& images, const Matrix& kernels,
                        const Matrix& results) {
  const Index size = traits(images.dtype).size, length = window.across.outputs, depth = kernels.rows;
  const Index liked_bytes = std::max(least_piece_bytes, piece_bytes_per_unit * plan.machine().compute_units);
  const Index lines_that_fit =
      std::max<Index>(std::min(liked_bytes, plan.workspace_left() / 2) / size / depth / length, 1);
  const Index lines = cut(window.down.outputs, divide_up(window.down.outputs, lines_that_fit), 1).length;
  const Index batch = std::clamp<Index>(lines_that_fit / window.down.outputs, 1, results.batch);
  const Index pitch = round_up(lines * length, 16 / size), image_size = window.channels * channel_pixels(window);
  const Scratch scratch(plan, images.dtype, checked_product({pitch, depth, batch}));
  if (!scratch) return false;
  for (Index image = 0; image < results.batch; image += batch) {
    const Index count = std::min(batch, results.batch - image);
    for (Index line = 0; line < window.down.outputs; line += lines) {
      const Index rows = std::min(lines, window.down.outputs - line) * length;
      const Matrix columns = scratch.matrix(rows, depth, pitch, count);
      plan_im2col(plan, window, images.part(image * image_size, count * image_size), line, columns);
      plan_gemm(plan, 1, columns, kernels.items(image, count), 0,
                results.items(image, count).block(line * length, 0, rows, results.cols));
    }
  }
  return true;
}

void plan_convolution(Plan& plan, const Window& window, const Vector& images, const Matrix& kernels,
                      const Matrix& results) {
  if (results.empty()) return;
  if (window.channels == 0 || (sees_image_as_it_is(window.down) && sees_image_as_it_is(window.across))) {
    const Matrix columns = as_matrices(images, results.rows, kernels.rows, results.rows * kernels.rows, results.batch);
    return plan_gemm(plan, 1, columns, kernels, 0, results);
  }
  if (convolve_in_pieces(plan, window, images, kernels, results)) return;
  launch_over_lines(plan, convolve_family, images.dtype, results.batch * results.cols * window.down.outputs,
                    window.across.outputs, window, results.cols, images.buffer, images.run.offset, kernels.buffer,
                    kernels.view.offset, results.buffer, results.view.offset);
}

}  // namespace
}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_im2col(const kiln_call* call, const kiln_window* window, const kiln_slot* image,
                        const kiln_slot* columns) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Window checked = checked_window(window);
    Slots slots(operands);
    const Vector from = slots.images('a', image, checked), to = slots.columns('b', columns, checked);
    if (to.size == 0) return;
    plan_im2col(plan, checked, from, 0,
                as_matrices(to, channel_outputs(checked), checked.channels * channel_taps(checked), 0, 1));
  });
}

kiln_status kiln_col2im(const kiln_call* call, const kiln_window* window, const kiln_slot* columns,
                        const kiln_slot* image) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Window checked = checked_window(window);
    Slots slots(operands);
    const Vector from = slots.columns('a', columns, checked), to = slots.images('b', image, checked);
    launch_over_lines(plan, col2im_family, to.dtype, checked.channels * checked.down.pixels, checked.across.pixels,
                      checked, from.buffer, from.run.offset, to.buffer, to.run.offset);
  });
}

kiln_status kiln_convgemm(const kiln_call* call, const kiln_window* window, int64_t kernel_count, int64_t image_count,
                          const kiln_slot* images, const kiln_slot* kernels, const kiln_slot* results) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Window checked = checked_window(window);
    Slots slots(operands);
    const Index outputs = checked_product({checked.down.outputs, checked.across.outputs});
    const Index depth = checked_product({checked.channels, channel_taps(checked)});
    const Vector from = slots.images('a', images, checked, image_count);
    const Vector taps = slots.take('b', kernels, {depth, kernel_count});
    const Vector to = slots.take('c', results, {outputs, kernel_count, image_count});
    plan_convolution(plan, checked, from, as_matrices(taps, depth, kernel_count, 0, image_count),
                     as_matrices(to, outputs, kernel_count, outputs * kernel_count, image_count));
  });
}
