#include "operand.hpp"

#include <stdexcept>

namespace kiln::test {
namespace {

// Lower-case letters are the dimensions of a matrix, after transposition, or of a vector. The rest size slots.
Index dimension(const Case& c, char letter) {
  const kiln_window& w = c.window;
  const Index image = w.channels * w.image[0] * w.image[1];
  const Index patch = w.channels * w.kernel[0] * w.kernel[1];
  switch (letter) {
    case 'm': return c.m;
    case 'n': return c.n;
    case 'k': return c.k;
    case 'o': return c.side == 'L' ? c.m : c.n;
    case 'p': return c.transa == 'N' ? c.m : c.n;
    case 'q': return c.transa == 'N' ? c.n : c.m;
    case 'I': return image;
    case 'J': return image * c.n;
    case 'K': return patch * c.m;
    case 'L': return patch * window_places(w, 0) * window_places(w, 1);
    case 'R': return c.m * c.n * window_places(w, 0) * window_places(w, 1);
    default: return letter - '0';
  }
}

kiln_dtype dtype_of(const Case& c, const Parameter& parameter) {
  if (!parameter.written) return c.dtype;
  switch (c.routine->operation) {
    case Operation::nrm2:
    case Operation::asum: return about(c.dtype).real;
    case Operation::rotg: return parameter.name == "c" ? about(c.dtype).real : c.dtype;
    case Operation::dsdot: return KILN_F64;
    case Operation::find: return c.index_bits == 64 ? KILN_U64 : KILN_U32;
    default: return c.routine->pattern.ends_with("_f32") ? KILN_F32 : c.dtype;
  }
}

char transposition(const Case& c, char name) {
  if (name == 'a' || (name == 'b' && c.routine->operation == Operation::syr2k)) return c.transa;
  return name == 'b' ? c.transb : 'N';
}

unsigned matrix_flags(const Case& c, char name) {
  const Routine& routine = *c.routine;
  unsigned flags = c.row_major ? KILN_ROW_MAJOR : 0;
  if (transposition(c, name) != 'N') flags |= KILN_TRANSPOSE;
  if (transposition(c, name) == 'C') flags |= KILN_CONJUGATE;
  const bool rank_k = routine.operation == Operation::syrk || routine.operation == Operation::syr2k;
  if (name != (rank_k ? 'c' : 'a')) return flags;
  if (routine.find("uplo")) flags |= c.uplo == 'L' ? KILN_LOWER : KILN_UPPER;
  if (c.diag == 'U') flags |= KILN_UNIT_DIAGONAL;
  return flags | (routine.flags & ~KILN_CONJUGATE);
}

void shape_matrix(const Case& c, Index pad, Operand& o) {
  o.flags = matrix_flags(c, o.name);
  if (o.flags & KILN_TRANSPOSE) std::swap(o.rows, o.cols);
  const bool banded = o.flags & KILN_BANDED;
  const bool triangle = o.flags & (KILN_LOWER | KILN_UPPER);
  o.below = !banded ? o.rows : triangle ? c.k : c.kl;
  o.above = !banded ? o.cols : triangle ? c.k : c.ku;
  if (o.flags & KILN_LOWER) o.above = 0;
  if (o.flags & KILN_UPPER) o.below = 0;
  o.ld = pad + (banded ? o.below + o.above + 1 : std::max<Index>(1, c.row_major ? o.cols : o.rows));
}

// The elements from the start of one item to its last stored one.
Index extent(const Operand& o) {
  if (o.rows <= 0 || o.cols <= 0) return 0;
  if (o.kind != Operand::matrix) return (o.rows - 1) * std::abs(o.inc) + 1;
  return o.position(0, std::min(o.rows, o.cols + o.below) - 1, std::min(o.cols, o.rows + o.above) - 1) - o.offset + 1;
}

Operand make_operand(const Case& c, const Parameter& parameter, std::size_t index) {
  const std::string& shape = parameter.shape;
  Operand o{.name = parameter.name[0], .dtype = dtype_of(c, parameter), .read = parameter.read, .inc = 1};
  o.kind = shape.size() == 2 ? Operand::matrix : std::islower(shape[0]) ? Operand::vector : Operand::slot;
  o.written = parameter.written && (c.routine->operation != Operation::gemv || (c.m != 0 && c.n != 0));
  o.rows = o.below = dimension(c, shape[0]);
  o.cols = o.kind == Operand::matrix ? dimension(c, shape[1]) : 1;
  o.offset = c.offset[index];
  if (o.kind == Operand::matrix) shape_matrix(c, c.pad[index], o);
  if (o.kind == Operand::vector) {
    o.inc = c.inc[index];
    if (o.name == (c.routine->operation == Operation::dot ? 'x' : 'y')) o.flags = c.routine->flags & KILN_CONJUGATE;
  }
  const Index one = extent(o);
  o.batch = c.batch;
  o.batch_stride = c.gap[index] < 0 ? 0 : one + c.gap[index];
  o.reversed = c.routine->batching == Batching::listed && index != 1;
  o.count = std::max<Index>(1, o.offset + std::max<Index>(0, o.batch - 1) * o.batch_stride + one + c.tail[index]);
  return o;
}

}  // namespace

Index Operand::position(Index item, Index row, Index col) const {
  const Index start = offset + item_offset(item);
  if (kind != matrix) return start + (inc < 0 ? row - (rows - 1) : row) * inc;
  // A row-major matrix is stored as its transpose would be by columns.
  const bool by_rows = flags & KILN_ROW_MAJOR;
  if (by_rows) std::swap(row, col);
  if (flags & KILN_BANDED) return start + (by_rows ? below : above) + row - col + col * ld;
  if (!(flags & KILN_PACKED)) return start + row + col * ld;
  const bool upper = static_cast<bool>(flags & KILN_UPPER) != by_rows;
  return start + row + (upper ? col * (col + 1) / 2 : col * (2 * rows - col - 1) / 2);
}

std::vector<Operand> operands_of(const Case& c) {
  std::vector<Operand> operands;
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind == Parameter::operand) operands.push_back(make_operand(c, parameter, operands.size()));
  }
  return operands;
}

std::size_t index_of(const std::vector<Operand>& operands, char name) {
  const auto found = std::ranges::find(operands, name, &Operand::name);
  if (found == operands.end()) throw std::logic_error(std::string("there is no operand ") + name);
  return found - operands.begin();
}

Index window_places(const kiln_window& w, int axis) {
  const Index reach = w.dilation[axis] * (w.kernel[axis] - 1) + 1;
  if (w.image[axis] == 0) return 0;
  return std::max<Index>(0, w.image[axis] + 2 * w.padding[axis] - reach) / std::max<Index>(1, w.stride[axis]) + 1;
}

}  // namespace kiln::test
