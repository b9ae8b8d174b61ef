// Plans a product whose operands are staged in images, in steps that fit the images and the workspace.
#include "gemm_problem.hpp"

namespace kiln::blas {
namespace {

void stage(Plan& plan, Variant variant, const Matrix& operand, Buffer image) {
  const Groups groups{divide_up(operand.rows, variant.constant("stage_rows")),
                      divide_up(operand.cols, variant.constant("stage_depth"))};
  plan.launch(variant, "stage", groups, operand.view, static_cast<int>(operand.rows), static_cast<int>(operand.cols),
              operand.buffer, image);
}

}  // namespace

bool plan_through_images(Plan& plan, Variant variant, const GemmProblem& problem) {
  if (problem.c.batch > 1 || problem.has_items() || problem.has_triangular_input()) return false;

  const kiln_dtype dtype = problem.a.dtype;
  const Index pixel = pixel_bytes / traits(dtype).size;
  Index a_width = std::min(divide_up(problem.m(), pixel), plan.machine().image_width);
  Index b_width = std::min(divide_up(problem.n(), pixel), plan.machine().image_width);
  Index height = std::min(problem.k(), plan.machine().image_height);
  if (height == 0) return false;
  while ((a_width + b_width) * height * pixel_bytes > plan.image_room()) {
    Index& longest = height > pixel * std::max(a_width, b_width) ? height : a_width > b_width ? a_width : b_width;
    if (longest <= variant.constant("stage_depth")) return false;
    longest = divide_up(longest, 2);
  }

  const Buffer a_image = plan.image(a_width, height), b_image = plan.image(b_width, height);
  for (Index k = 0; k < problem.k(); k += height) {
    const GemmProblem layer = problem.depths(k, std::min(height, problem.k() - k));
    for (Index col = 0; col < problem.n(); col += b_width * pixel) {
      const GemmProblem panel = layer.cols(col, std::min(b_width * pixel, problem.n() - col));
      stage(plan, variant, panel.b, b_image);
      for (Index row = 0; row < problem.m(); row += a_width * pixel) {
        const GemmProblem step = panel.rows(row, std::min(a_width * pixel, problem.m() - row));
        stage(plan, variant, step.a, a_image);
        const Product product = tiled_product(plan, variant, step);
        plan.launch(variant, "multiply", {product.tasks}, product, Number(dtype, step.alpha), Number(dtype, step.beta),
                    a_image, b_image, step.c.buffer);
      }
    }
  }
  return true;
}

}  // namespace kiln::blas
