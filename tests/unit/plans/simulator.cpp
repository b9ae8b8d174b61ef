#include "simulator.hpp"

#include <cstring>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace kiln::test {
namespace {

using blas::Buffer;
using blas::Launch;

// Memory is modelled in units of the smallest element, and an element's value lies in its first.
constexpr Index cell_bytes = 2, pixel_bytes = 16;

void expect(bool condition, const char* fault) {
  if (!condition) throw std::logic_error(fault);
}

template <class Type>
Type argument(const Launch& launch, std::size_t index) {
  expect(index < launch.arguments.size() && launch.arguments[index].value.size() == sizeof(Type),
         "a kernel's arguments are not those that the simulator knows");
  Type value;
  std::memcpy(&value, launch.arguments[index].value.data(), sizeof value);
  return value;
}

Value scalar(const Launch& launch, std::size_t index) { return static_cast<int>(argument<float>(launch, index)); }

}  // namespace

struct Simulator::Gemm {
  Gemm(const Simulator& simulator, const Launch& launch)
      : p(argument<Product>(launch, 0)),
        alpha(scalar(launch, 1)),
        beta(scalar(launch, 2)),
        a(simulator.operand(launch, 3, p.a)),
        b(simulator.operand(launch, 4, p.b)),
        c(simulator.operand(launch, 5, p.c)),
        partials{{nullptr, Buffer::Source::workspace},
                 blas::general_view(p.partials, 1, p.tile_m, Index{p.tile_m} * p.tile_n),
                 sizeof(float)} {}

  int rows(Corner corner) const { return std::min(p.tile_m, p.m - corner.row); }
  int cols(Corner corner) const { return std::min(p.tile_n, p.n - corner.col); }

  Product p;
  Value alpha, beta;
  Operand a, b, c, partials;
};

std::vector<Simulator::Cell>& Simulator::memory(Buffer buffer) {
  if (buffer.source == Buffer::Source::image) return images_.at(buffer.index);
  return buffer.source == Buffer::Source::workspace ? workspace_ : operands_[buffer.memory];
}

Simulator::Operand Simulator::operand(const Launch& launch, int buffer, const View& view) const {
  const Buffer named = launch.arguments[buffer].buffer;
  const Index size = blas::traits(view.flags & VIEW_WIDE ? KILN_F32 : dtype_).size;
  if (named.source != Buffer::Source::image) return {named, view, size};
  return {named, blas::general_view(0, 1, plan_->images()[named.index].width * pixel_bytes / size), size};
}

Simulator::Cell& Simulator::cell(const Operand& operand, Index item, Index row, Index col) {
  const Index at = position(operand.view, row, col) + item * operand.view.batch_stride;
  std::vector<Cell>& cells = memory(operand.buffer);
  expect(at >= 0 && (at + 1) * operand.element_size <= std::ssize(cells) * cell_bytes, "an access is out of bounds");
  return cells[at * operand.element_size / cell_bytes];
}

Value Simulator::read(const Operand& operand, Index item, Index row, Index col) {
  const View& view = operand.view;
  if (row - col == view.diagonal && (view.flags & VIEW_UNIT)) return 1;
  const bool stored = is_stored(view, row, col);
  if (!stored && !(view.flags & VIEW_MIRRORED)) return 0;
  const Cell& source =
      stored ? cell(operand, item, row, col) : cell(operand, item, col + view.diagonal, row - view.diagonal);
  expect(source.value.has_value(), "an element is read that holds no value");
  expect(source.writer != launch_, "an element is read that the same launch writes");
  return *source.value;
}

void Simulator::write(const Operand& operand, Index item, Index row, Index col, Value value) {
  Cell& target = cell(operand, item, row, col);
  expect(target.writable, "an element is written that is no output");
  expect(target.writer != launch_, "one launch writes an element twice");
  target = {value, true, launch_};
}

std::vector<Value> Simulator::read_rows(const Operand& operand, Index item, Index row, Index rows, Index col,
                                        Index count) {
  std::vector<Value> values(rows * count);
  for (Index i = 0; i < rows * count; ++i) values[i] = read(operand, item, row + i / count, col + i % count);
  return values;
}

void Simulator::define(const blas::Matrix& matrix, Index item, Index row, Index col, std::optional<Value> value,
                       bool writable) {
  const Index at = position(matrix.view, row, col) + item * matrix.view.batch_stride;
  const Index cells = blas::traits(dtype_).size / cell_bytes;
  std::vector<Cell>& buffer = memory(matrix.buffer);
  buffer.resize(std::max(std::ssize(buffer), (at + 1) * cells));
  buffer[at * cells] = {value, writable};
}

Value Simulator::element(const blas::Matrix& matrix, Index item, Index row, Index col) {
  return read({matrix.buffer, matrix.view, blas::traits(dtype_).size}, item, row, col);
}

void Simulator::copy(const Launch& launch) {
  const Operand from = operand(launch, 0, argument<View>(launch, 1)),
                to = operand(launch, 2, argument<View>(launch, 3));
  const Index rows = argument<Index>(launch, 4), cols = argument<Index>(launch, 5);
  const Value alpha = scalar(launch, 6);
  const Index tiles = divide_up(rows, argument<int>(launch, 7)) * divide_up(cols, argument<int>(launch, 8));
  expect(launch.groups.x % tiles == 0, "the groups of a copy do not make whole items");
  for (Index item = 0; item < launch.groups.x / tiles; ++item) {
    for (Index i = 0; i < rows * cols; ++i) {
      write(to, item, i % rows, i / rows, alpha == 0 ? 0 : alpha * read(from, item, i % rows, i / rows));
    }
  }
}

void Simulator::stage(const Launch& launch) {
  const Operand from = operand(launch, 3, argument<View>(launch, 0)), image = operand(launch, 4, {});
  const Index rows = std::min<Index>(argument<int>(launch, 1), launch.groups.x * launch.variant.constant("stage_rows"));
  const Index depth =
      std::min<Index>(argument<int>(launch, 2), launch.groups.y * launch.variant.constant("stage_depth"));
  expect(rows <= image.view.col_stride, "an operand is wider than its image");
  for (Index i = 0; i < rows * depth; ++i) write(image, 0, i % rows, i / rows, read(from, 0, i % rows, i / rows));
}

void Simulator::update(const Gemm& gemm, Corner corner, int row, int col, Value sum) {
  row += corner.row, col += corner.col;
  if (!is_stored(gemm.c.view, row, col)) return;
  const Value old = gemm.beta == 0 ? 0 : read(gemm.c, corner.item, row, col);
  write(gemm.c, corner.item, row, col, gemm.alpha * sum + gemm.beta * old);
}

// The layout of a prepared A is the variant's own business, so here it only takes up its room.
void Simulator::prepare(const Launch& launch) {
  const auto p = argument<Product>(launch, 0);
  expect(launch.groups.x == p.tile_rows * divide_up(p.k, launch.variant.constant("tile_k")), "a block is not prepared");
  const Index bytes = launch.groups.x * launch.variant.constant("prepared_bytes");
  expect(p.prepared + bytes <= std::ssize(workspace_) * cell_bytes, "a prepared A is out of bounds");
  prepared_ = std::span(workspace_).subspan(p.prepared / cell_bytes, bytes / cell_bytes);
  std::ranges::fill(prepared_, Cell{});
}

void Simulator::multiply(const Launch& launch) {
  const Gemm gemm(*this, launch);
  const Product& p = gemm.p;
  expect(launch.groups.x == p.tasks || launch.variant.constant("persistent", 0) != 0, "a task has no group");
  expect(p.k == 0 || prepared_.empty() != launch.variant.has_kernel("prepare"),
         "A is not prepared as the variant needs");
  const std::string_view variant = kiln_variant_name(launch.variant.get());
  const bool symmetrised = variant.starts_with("gemm/any") && argument<int>(launch, 9) != 0;
  for (unsigned task = 0; task < p.tasks; ++task) {
    const bool sliced = task >= p.whole_tiles;
    const unsigned partial = task - p.whole_tiles;
    const Corner corner = tile_corner(p, sliced ? p.whole_tiles + partial / p.slices : task);
    const int rows = gemm.rows(corner), cols = gemm.cols(corner);
    expect(rows > 0 && cols > 0, "a tile lies outside the problem");
    const Index k = gemm.alpha == 0 ? 0 : p.k, slice = partial % p.slices;
    const Index first = sliced ? k * slice / p.slices : 0, depth = (sliced ? k * (slice + 1) / p.slices : k) - first;
    std::vector<Value> sums(rows * cols);
    const auto add_product = [&](const Operand& left, const Operand& right) {
      const auto a = read_rows(left, corner.item, corner.row, rows, first, depth);
      const auto b = read_rows(right, corner.item, corner.col, cols, first, depth);
      for (int i = 0; i < rows * cols; ++i) {
        const Value* a_row = a.data() + i % rows * depth;
        sums[i] = std::inner_product(a_row, a_row + depth, b.data() + i / rows * depth, sums[i]);
      }
    };
    add_product(gemm.a, gemm.b);
    if (symmetrised) add_product(gemm.b, gemm.a);
    for (int i = 0; i < rows * cols; ++i) {
      const int row = i % rows, col = i / rows;
      sliced ? write(gemm.partials, partial, row, col, sums[i]) : update(gemm, corner, row, col, sums[i]);
    }
  }
  std::ranges::fill(std::exchange(prepared_, {}), Cell{std::nullopt, true});
  if (variant.starts_with("gemm/image") || launch.arguments[8].buffer == Buffer{}) return;

  const unsigned tiles = (p.tasks - p.whole_tiles) / p.slices;
  expect(launch.variant.constant("slice_bytes_in_flight", 0) != 0, "a variant that cannot add slices is asked to");
  expect(Index{tiles} * TILE_COUNTERS <= blas::max_counters, "a tile has no counters");
  Launch adding = launch;
  adding.groups.x = tiles;
  ++launch_;
  gather(adding);
}

void Simulator::gather(const Launch& launch) {
  const Gemm gemm(*this, launch);
  const Product& p = gemm.p;
  for (unsigned tile = 0; tile < launch.groups.x; ++tile) {
    const Corner corner = tile_corner(p, p.whole_tiles + tile);
    for (int i = 0; i < gemm.rows(corner) * gemm.cols(corner); ++i) {
      const int row = i % gemm.rows(corner), col = i / gemm.rows(corner);
      Value sum = 0;
      for (unsigned slice = 0; slice < p.slices; ++slice) sum += read(gemm.partials, tile * p.slices + slice, row, col);
      update(gemm, corner, row, col, sum);
    }
  }
}

// A solve takes the diagonal to be one.
void Simulator::apply_triangle(const Launch& launch, bool solve) {
  const Operand a = operand(launch, 5, argument<View>(launch, 0)), b = operand(launch, 6, argument<View>(launch, 1));
  const bool by_columns = launch.name == std::string_view("solve_columns");
  const Index m = by_columns ? argument<Index>(launch, 2) : argument<int>(launch, 2), n = argument<Index>(launch, 3);
  const Value alpha = scalar(launch, 4);
  expect(by_columns || launch.variant.constant("any_order", 0) != 0 || m <= launch.variant.constant("order"),
         "a block is too large for its kernel");
  expect(by_columns || launch.variant.constant("shares_columns", 0) != 0 ||
             launch.groups.x == divide_up(n, launch.variant.constant("columns")),
         "the groups do not match the columns");
  std::optional<Operand> sums;
  if (solve && !by_columns && blas::is_narrow(dtype_) && launch.arguments[8].buffer != Buffer{}) {
    sums = {launch.arguments[8].buffer, argument<View>(launch, 7), sizeof(float)};
    expect(sums->view.col_stride == 1 && sums->view.row_stride >= round_up(n, 32), "the sums' rows are not padded");
  }
  const Operand columns{b.buffer, transposed(b.view), b.element_size};
  for (Index item = 0; item < (by_columns ? launch.groups.x / n : launch.groups.y); ++item) {
    const auto triangle = read_rows(a, item, 0, m, 0, m);
    for (Index col = 0; col < n; ++col) {
      auto x = read_rows(columns, item, col, 1, 0, m);
      for (Index row = 0; row < m; ++row) x[row] = alpha * x[row] - (sums ? read(*sums, item, row, col) : 0);
      for (Index step = 0; step < m; ++step) {
        const Index row = a.view.lowest == 0 ? step : m - 1 - step;
        const Value sum = std::inner_product(x.begin(), x.end(), &triangle[row * m], Value{0});
        if (solve) x[row] += x[row] - sum;
        write(b, item, row, col, solve ? x[row] : sum);
      }
    }
  }
}

void Simulator::run(const blas::Plan& plan) {
  plan_ = &plan;
  const Cell blank{std::nullopt, true};
  workspace_.assign(plan.scratch_bytes() / cell_bytes, blank);
  for (const auto& [width, height] : plan.images()) {
    expect(width <= plan.machine().image_width && height <= plan.machine().image_height, "an image is too large");
    images_.emplace_back(width * height * pixel_bytes / cell_bytes, blank);
  }
  for (const Launch& launch : plan.launches()) {
    const std::string_view kernel = launch.name, variant = kiln_variant_name(launch.variant.get());
    if (kernel == "copy") {
      copy(launch);
    } else if (kernel == "stage") {
      stage(launch);
    } else if (kernel == "prepare") {
      prepare(launch);
    } else if (kernel == "multiply") {
      multiply(launch);
    } else if (kernel == "gather") {
      gather(launch);
    } else {
      expect(kernel == "apply" || kernel == "solve_columns", "the simulator does not know a kernel");
      apply_triangle(launch, variant.starts_with("trsm"));
    }
    ++launch_;
  }
}

}  // namespace kiln::test
