// From the caller's descriptors to operands.
#include <bit>

#include "core/failure.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

// Sizes are held to max_size first, so sums of their products with any stride or offset fit this type.
using Wide = __int128;
constexpr Index max_size = Index{1} << 48;

constexpr unsigned triangle_flags = KILN_LOWER | KILN_UPPER;
constexpr unsigned mirror_flags = KILN_SYMMETRIC | KILN_HERMITIAN;
constexpr unsigned known_flags = 2 * KILN_PACKED - 1;

// The memory of one item of an operand: `count` runs of `length` elements, each `step` after the last.
struct Footprint {
  Wide length = 0, count = 0, step = 0;

  Wide extent() const { return (count - 1) * step + length; }

  // Whether an item that starts `distance` >= 0 later shares an element with this one.
  bool overlaps(Index distance) const {
    if (distance >= extent()) return false;
    if (count == 1) return true;
    const auto period = static_cast<Index>(step);
    const Index run = distance / period, shift = distance % period;
    return shift < length || (period - shift < length && run + 1 < count);
  }

  // Whether items whose starts are spread this far all begin and end a run within one step.
  bool interleaves(Wide spread) const { return spread + length <= step; }
};

struct Described {
  char name;
  cl_mem buffer;
  kiln_dtype dtype;
  Index offset;
  Footprint footprint;

  bool empty() const { return footprint.length == 0 || footprint.count == 0; }
};

void check_size(char name, Index size) {
  require(0 <= size && size <= max_size, KILN_INVALID_SIZE, name, "a size is negative, or above 2^48");
}

void check_dtype(char name, const kiln_dtype& dtype, kiln_dtype last) {
  const auto number = std::bit_cast<unsigned>(dtype);  // C lets any integer through
  require(number <= last, KILN_INVALID_ARGUMENT, name, "the dtype is not one that this operand can have");
}

template <class Value>
Value buffer_info(char name, cl_mem buffer, cl_mem_info query) {
  Value value{};
  const cl_int error = clGetMemObjectInfo(buffer, query, sizeof value, &value, nullptr);
  require(error != CL_INVALID_MEM_OBJECT, KILN_INVALID_BUFFER, name, "the buffer is not valid");
  check_opencl(error, "clGetMemObjectInfo");
  return value;
}

// Items start from `first` to `last` elements after the operand's offset.
void check_buffer(cl_context context, const Described& operand, Wide first = 0, Wide last = 0) {
  const char name = operand.name;
  require(operand.offset + first >= 0, KILN_INVALID_SIZE, name, "the offset is negative");
  const Wide end = operand.offset + last + operand.footprint.extent();
  require(end <= max_size, KILN_BUFFER_TOO_SMALL, name, "it reaches past the end of any buffer");
  require(operand.footprint.step <= max_size, KILN_INVALID_STRIDE, name, "a stride is above 2^48");
  if (!context) return;
  const Index needed = static_cast<Index>(end) * traits(operand.dtype).size;
  const Index size = buffer_size(context, name, operand.buffer);
  if (size < needed) {
    refuse(KILN_BUFFER_TOO_SMALL, name, text("it needs ", needed, " bytes, and its buffer has ", size).c_str());
  }
}

void require_apart(const Described& operand, Index distance) {
  require(!operand.footprint.overlaps(distance), KILN_INVALID_STRIDE, operand.name, "outputs of the batch overlap");
}

void check_strided(cl_context context, const Described& operand, Access access, Index batch, Index stride) {
  if (operand.empty() || batch == 0) return;
  require(stride >= 0, KILN_INVALID_STRIDE, operand.name, "the batch stride is negative");
  const Wide spread = Wide{batch - 1} * stride;
  check_buffer(context, operand, 0, spread);
  if (access == Access::read) return;
  const Index neighbours = operand.footprint.interleaves(spread) ? std::min<Index>(batch, 2) : batch;
  for (Index i = 1; i < neighbours && i * stride < operand.footprint.extent(); ++i) require_apart(operand, i * stride);
}

void check_listed(cl_context context, const Described& operand, Access access, std::span<const Index> offsets) {
  if (operand.empty() || offsets.empty()) return;
  require(offsets.data(), KILN_INVALID_ARGUMENT, operand.name, "the array of offsets is null");
  const auto [first, last] = std::ranges::minmax(offsets);
  check_buffer(context, operand, first, last);
  if (access == Access::read) return;

  std::vector<Index> sorted;
  if (!std::ranges::is_sorted(offsets)) {
    sorted.assign(offsets.begin(), offsets.end());
    std::ranges::sort(sorted);
    offsets = sorted;
  }
  const std::size_t neighbours = operand.footprint.interleaves(last - first) ? 2 : offsets.size();
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const std::size_t end = std::min(offsets.size(), i + neighbours);
    for (std::size_t j = i + 1; j < end && offsets[j] - offsets[i] < operand.footprint.extent(); ++j) {
      require_apart(operand, offsets[j] - offsets[i]);
    }
  }
}

void check_structure(char name, const kiln_matrix& matrix) {
  const unsigned flags = matrix.flags, triangle = flags & triangle_flags;
  const bool known = (flags & ~known_flags) == 0;
  const auto at_most_one = [flags](unsigned group) { return (flags & group & ((flags & group) - 1)) == 0; };
  const bool one_of_each = at_most_one(triangle_flags) && at_most_one(mirror_flags | KILN_UNIT_DIAGONAL) &&
                           at_most_one(KILN_BANDED | KILN_PACKED);
  require(known && one_of_each, KILN_INVALID_ARGUMENT, name, "its flags are unknown, or contradict each other");
  require(triangle || !(flags & (mirror_flags | KILN_UNIT_DIAGONAL | KILN_PACKED)), KILN_INVALID_ARGUMENT, name,
          "its flags need KILN_LOWER or KILN_UPPER");
  require(!triangle || matrix.rows == matrix.cols, KILN_INVALID_SIZE, name, "a triangle must be square");
}

// The same memory, described as the column-major storage of the transpose.
kiln_matrix as_column_major(kiln_matrix matrix) {
  if (!(matrix.flags & KILN_ROW_MAJOR)) return matrix;
  std::swap(matrix.rows, matrix.cols);
  std::swap(matrix.below, matrix.above);
  matrix.flags ^= KILN_ROW_MAJOR | KILN_TRANSPOSE | (matrix.flags & triangle_flags ? triangle_flags : 0);
  return matrix;
}

// Fills in the view's strides and band for a column-major matrix that is not empty.
Footprint lay_out(char name, const kiln_matrix& matrix, View& view) {
  const Index rows = matrix.rows, cols = matrix.cols, ld = matrix.ld;
  if (matrix.flags & KILN_PACKED) {
    view.col_stride = matrix.flags & KILN_LOWER ? rows : 0;
    view.col_bend = matrix.flags & KILN_LOWER ? -1 : 1;
    return {Wide{rows} * (rows + 1) / 2, 1, 0};
  }
  if (!(matrix.flags & KILN_BANDED)) {
    require(ld >= rows, KILN_INVALID_STRIDE, name, "the leading dimension is too small");
    view.col_stride = ld;
    return {rows, cols, ld};
  }
  const Index below = matrix.flags & KILN_UPPER ? 0 : matrix.below;
  const Index above = matrix.flags & KILN_LOWER ? 0 : matrix.above;
  check_size(name, below);
  check_size(name, above);
  require(ld > below + above, KILN_INVALID_STRIDE, name, "the leading dimension is too small for the band");
  require(!__builtin_add_overflow(view.offset, above, &view.offset), KILN_BUFFER_TOO_SMALL, name,
          "it reaches past the end of any buffer");
  view.col_stride = ld - 1;
  view.lowest = -above;
  view.highest = below;
  const Index last_col = std::min(cols - 1, rows - 1 + above), last_row = std::min(rows - 1, last_col + below);
  return {Wide{last_col} * (ld - 1) + above + last_row + 1, 1, ld};
}

std::pair<Matrix, Described> describe(char name, const kiln_matrix* given) {
  require(given, KILN_INVALID_ARGUMENT, name, "the descriptor is null");
  check_dtype(name, given->dtype, KILN_BF16);
  check_size(name, given->rows);
  check_size(name, given->cols);
  check_structure(name, *given);

  const kiln_matrix stored = as_column_major(*given);
  const unsigned flags = stored.flags;
  const bool empty = stored.rows == 0 || stored.cols == 0;
  View view = general_view(empty ? 0 : stored.offset, 1, 1);
  if (flags & KILN_LOWER) view.lowest = 0;
  if (flags & KILN_UPPER) view.highest = 0;
  if (flags & mirror_flags) view.flags |= VIEW_MIRRORED;
  if (flags & KILN_UNIT_DIAGONAL) view.flags |= VIEW_UNIT;
  if ((flags & KILN_HERMITIAN) && is_complex(stored.dtype)) view.flags |= VIEW_HERMITIAN;
  const Footprint footprint = empty ? Footprint{} : lay_out(name, stored, view);

  Matrix matrix{{stored.buffer}, stored.dtype, stored.rows, stored.cols, view};
  if (flags & KILN_TRANSPOSE) matrix = matrix.transposed();
  if (flags & KILN_CONJUGATE) matrix = matrix.conjugated();
  return {matrix, {name, stored.buffer, stored.dtype, stored.offset, footprint}};
}

Described describe(char name, const kiln_vector* given) {
  require(given, KILN_INVALID_ARGUMENT, name, "the descriptor is null");
  check_dtype(name, given->dtype, KILN_BF16);
  check_size(name, given->size);
  require((given->flags & ~KILN_CONJUGATE) == 0, KILN_INVALID_ARGUMENT, name, "a vector's only flag is KILN_CONJUGATE");
  const Wide step = given->stride < 0 ? -Wide{given->stride} : given->stride;
  const Index distinct = step == 0 ? std::min<Index>(given->size, 1) : given->size;
  return {name, given->buffer, given->dtype, given->offset, {1, distinct, step}};
}

Vector as_vector(const kiln_vector& given, bool empty) {
  const bool conjugate = (given.flags & KILN_CONJUGATE) && is_complex(given.dtype);
  if (empty) return {{given.buffer}, given.dtype, given.size, {0, 1}, conjugate};
  const Index first = given.offset - std::min<Index>(given.stride, 0) * (given.size - 1);
  return {{given.buffer}, given.dtype, given.size, {first, given.stride}, conjugate};
}

}  // namespace

Index buffer_size(cl_context context, char name, cl_mem buffer) {
  require(buffer, KILN_INVALID_BUFFER, name, "the buffer is null");
  require(buffer_info<cl_context>(name, buffer, CL_MEM_CONTEXT) == context, KILN_INVALID_BUFFER, name,
          "the buffer belongs to another context");
  require(buffer_info<cl_mem_object_type>(name, buffer, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER, KILN_INVALID_BUFFER, name,
          "it is an image, not a buffer");
  return static_cast<Index>(buffer_info<std::size_t>(name, buffer, CL_MEM_SIZE));
}

Matrix Operands::matrix(char name, const kiln_matrix* matrix, Access access, Index batch) const {
  auto [result, described] = describe(name, matrix);
  check_size(name, batch);
  result.batch = batch;
  result.view.batch_stride = batch > 1 && !result.empty() ? matrix->batch_stride : 0;
  check_strided(context_, described, access, batch, result.view.batch_stride);
  return result;
}

Matrix Operands::matrices(char name, const kiln_matrix* matrix, Access access, std::span<const Index> offsets) const {
  const auto [result, described] = describe(name, matrix);
  check_listed(context_, described, access, offsets);
  return result;
}

Vector Operands::vector(char name, const kiln_vector* vector) const {
  const Described described = describe(name, vector);
  if (!described.empty()) check_buffer(context_, described);
  return as_vector(*vector, described.empty());
}

Vector Operands::vectors(char name, const kiln_vector* vector, Access access, std::span<const Index> offsets) const {
  const Described described = describe(name, vector);
  check_listed(context_, described, access, offsets);
  return as_vector(*vector, described.empty() || offsets.empty());
}

Vector Operands::slot(char name, const kiln_slot* slot, Index count) const {
  require(slot, KILN_INVALID_ARGUMENT, name, "the descriptor is null");
  check_dtype(name, slot->dtype, KILN_U64);
  check_size(name, count);
  if (count > 0) check_buffer(context_, {name, slot->buffer, slot->dtype, slot->offset, {count, 1, 0}});
  return {{slot->buffer}, slot->dtype, count, {slot->offset, 1}};
}

Scalar scalar(kiln_dtype dtype, kiln_scalar value) {
  const double imaginary = is_complex(dtype) ? value.im : 0;
  if (traits(dtype).real == KILN_F64) return {value.re, imaginary};
  return {static_cast<float>(value.re), static_cast<float>(imaginary)};
}

void refuse(kiln_status status, char operand, const char* message) {
  throw Error(status, operand ? text("operand ", operand, ": ", message) : message, operand);
}

}  // namespace kiln::blas
