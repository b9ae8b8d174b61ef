// clBLAS's helpers that allocate, move and fill matrices.
#include <algorithm>
#include <array>
#include <optional>

#include "common/entry_point.hpp"
#include "exported.hpp"

namespace kiln::compat {
namespace {

// A size or a position: along the contiguous direction, and across it.
struct Pair {
  Pair(clblasOrder order, size_t row, size_t col)
      : along(order == clblasRowMajor ? col : row), across(order == clblasRowMajor ? row : col) {}
  size_t along, across;
};

// Where a block starts in a matrix.
template <class Memory>
struct Place {
  Memory memory;
  size_t offset, ld;
  Pair matrix, start;
};

using Triple = std::array<size_t, 3>;

// The bytes of a matrix, unless its leading dimension is too small or no address space could hold it.
std::optional<size_t> bytes_of(Pair matrix, size_t ld, size_t element_size, size_t offset = 0) {
  size_t bytes = 0;
  if (ld < matrix.along || __builtin_mul_overflow(ld, matrix.across, &bytes) ||
      __builtin_add_overflow(bytes, offset, &bytes) || __builtin_mul_overflow(bytes, element_size, &bytes)) {
    return std::nullopt;
  }
  return bytes;
}

// The block that is moved or filled, and when.
struct Transfer {
  Pair size;
  size_t element_size;
  kiln_order order;

  bool empty() const { return size.along == 0 || size.across == 0; }
  Triple region() const { return {size.along * element_size, size.across, 1}; }
  size_t pitch(const auto& place) const { return place.ld * element_size; }
  Triple origin(const auto& place) const {
    return {(place.offset + place.start.along) * element_size, place.start.across, 0};
  }

  bool fits(const auto& place) const {
    const auto inside = [](size_t start, size_t count, size_t end) { return start <= end && count <= end - start; };
    return bytes_of(place.matrix, place.ld, element_size, place.offset) &&
           inside(place.start.along, size.along, place.matrix.along) &&
           inside(place.start.across, size.across, place.matrix.across);
  }
};

cl_int enqueue_nothing(const kiln_order& order) {
  return clEnqueueMarkerWithWaitList(order.queue, order.wait_count, order.wait_list, order.event);
}

template <class From, class To>
cl_int enqueue_move(const Transfer& transfer, const Place<From>& a, const Place<To>& b) {
  if (!transfer.fits(a) || !transfer.fits(b)) return clblasInvalidValue;
  if (transfer.empty()) return enqueue_nothing(transfer.order);
  const auto [queue, wait_count, wait_list, event] = transfer.order;
  const Triple from = transfer.origin(a), to = transfer.origin(b), region = transfer.region();
  if constexpr (!std::is_same_v<From, cl_mem>) {
    return clEnqueueWriteBufferRect(queue, b.memory, CL_FALSE, to.data(), from.data(), region.data(), transfer.pitch(b),
                                    0, transfer.pitch(a), 0, a.memory, wait_count, wait_list, event);
  } else if constexpr (!std::is_same_v<To, cl_mem>) {
    return clEnqueueReadBufferRect(queue, a.memory, CL_FALSE, from.data(), to.data(), region.data(), transfer.pitch(a),
                                   0, transfer.pitch(b), 0, b.memory, wait_count, wait_list, event);
  } else {
    return clEnqueueCopyBufferRect(queue, a.memory, b.memory, from.data(), to.data(), region.data(), transfer.pitch(a),
                                   0, transfer.pitch(b), 0, wait_count, wait_list, event);
  }
}

// OpenCL fills only contiguous memory. So this fills the block's last line, which shows that the buffer holds the
// block before anything is written, and then doubles the filled part by copying.
cl_int enqueue_fill(const Transfer& transfer, const Place<cl_mem>& a, const void* element) {
  if (!transfer.fits(a)) return clblasInvalidValue;
  if (transfer.empty()) return enqueue_nothing(transfer.order);
  const auto [queue, wait_count, wait_list, event] = transfer.order;
  const size_t lines = transfer.size.across;
  const auto last_lines = [&](size_t count) {
    Place<cl_mem> part = a;
    part.start.across += lines - count;
    return part;
  };

  size_t filled = transfer.size.along == a.ld ? lines : 1;
  const Triple origin = transfer.origin(last_lines(filled));
  cl_event latest = nullptr;
  cl_int error =
      clEnqueueFillBuffer(queue, a.memory, element, transfer.element_size, origin[0] + origin[1] * transfer.pitch(a),
                          filled * transfer.region()[0], wait_count, wait_list, &latest);
  while (error == CL_SUCCESS && filled < lines) {
    cl_event previous = latest;
    const Event released(previous);
    Transfer copy{transfer.size, transfer.element_size, {queue, 1, &previous, &latest}};
    copy.size.across = std::min(filled, lines - filled);
    error = enqueue_move(copy, last_lines(filled), last_lines(filled + copy.size.across));
    filled += copy.size.across;
  }
  if (error != CL_SUCCESS) return error;
  if (!event) return clReleaseEvent(latest);
  *event = latest;
  return CL_SUCCESS;
}

// Enqueues a transfer and waits for it.
template <class Enqueue, class... Arguments>
clblasStatus complete(Enqueue enqueue, Arguments... arguments) {
  cl_event event = nullptr;
  if (const clblasStatus status = enqueue(arguments..., &event)) return status;
  const Event released(event);
  return static_cast<clblasStatus>(clWaitForEvents(1, &event));
}

// The three shapes of a transfer, with the parameters that clBLAS.h gives them.

template <class From, class To>
clblasStatus move_block(CLBLAS_MOVE_BLOCK(From, To), cl_event* event) {
  return static_cast<clblasStatus>(
      enqueue_move<From, To>({{order, rows, cols}, element_size, {queue, wait_count, wait_list, event}},
                             {a, a_offset, lda, {order, a_rows, a_cols}, {order, a_row, a_col}},
                             {b, b_offset, ldb, {order, b_rows, b_cols}, {order, b_row, b_col}}));
}

template <class From, class To>
clblasStatus move_matrix(CLBLAS_MOVE_MATRIX(From, To), cl_event* event) {
  return move_block(order, element_size, a, a_offset, lda, rows, cols, 0, 0, b, b_offset, ldb, rows, cols, 0, 0, rows,
                    cols, queue, wait_count, wait_list, event);
}

template <class From, class To>
clblasStatus move_vector(CLBLAS_MOVE_VECTOR(From, To), cl_event* event) {
  return move_matrix(clblasColumnMajor, n, 1, element_size, a, a_offset, n, b, b_offset, n, queue, wait_count,
                     wait_list, event);
}

clblasStatus fill_block(CLBLAS_FILL(CLBLAS_BLOCK(cl_mem, size_t, a)), cl_event* event) {
  return static_cast<clblasStatus>(
      enqueue_fill({{order, rows, cols}, element_size, {queue, wait_count, wait_list, event}},
                   {a, a_offset, lda, {order, a_rows, a_cols}, {order, a_row, a_col}}, element));
}

clblasStatus fill_matrix(CLBLAS_FILL(CLBLAS_MATRIX(a)), cl_event* event) {
  return fill_block(order, element_size, a, a_offset, lda, rows, cols, 0, 0, rows, cols, element, queue, wait_count,
                    wait_list, event);
}

clblasStatus fill_vector(CLBLAS_FILL_VECTOR, cl_event* event) {
  return fill_matrix(clblasColumnMajor, element_size, a, a_offset, n, n, 1, element, queue, wait_count, wait_list,
                     event);
}

cl_mem refused(cl_int status, cl_int* error) {
  if (error) *error = status;
  return nullptr;
}

}  // namespace
}  // namespace kiln::compat

namespace compat = kiln::compat;

// The blocking and the Async form. The count is that of the blocking form's parameters.
#define TRANSFER(name, count, ...)                                                                           \
  clblasStatus clblas##name(KILN_PARAMETERS(count, decltype(clblas##name))) {                                \
    return compat::complete(__VA_ARGS__, KILN_ARGUMENTS(count));                                             \
  }                                                                                                          \
  clblasStatus clblas##name##Async(KILN_PARAMETERS(count, decltype(clblas##name##Async)), cl_event* event) { \
    return __VA_ARGS__(KILN_ARGUMENTS(count), event);                                                        \
  }
#define MOVES(shape, count, move)                                  \
  TRANSFER(Write##shape, count, compat::move<const void*, cl_mem>) \
  TRANSFER(Read##shape, count, compat::move<cl_mem, void*>)        \
  TRANSFER(Copy##shape, count, compat::move<cl_mem, cl_mem>)

MOVES(Vector, 9, move_vector)
MOVES(Matrix, 13, move_matrix)
MOVES(SubMatrix, 21, move_block)
TRANSFER(FillVector, 8, compat::fill_vector)
TRANSFER(FillMatrix, 11, compat::fill_matrix)
TRANSFER(FillSubMatrix, 15, compat::fill_block)

clblasStatus clblasMatrixSizeInfo(CLBLAS_SHAPE, size_t padding, size_t* ld, size_t* bytes) {
  const compat::Pair matrix(order, rows, cols);
  const auto size = compat::bytes_of(matrix, matrix.along + padding, element_size);
  if (!size) return clblasInvalidValue;
  if (ld) *ld = matrix.along + padding;
  if (bytes) *bytes = *size;
  return clblasSuccess;
}

cl_mem clblasCreateMatrixWithLd(cl_context context, CLBLAS_SHAPE, size_t ld, size_t* bytes, cl_int* error) {
  const auto size = compat::bytes_of({order, rows, cols}, ld, element_size);
  if (!size) return compat::refused(clblasInvalidValue, error);
  if (bytes) *bytes = *size;
  return clCreateBuffer(context, CL_MEM_READ_WRITE, *size, nullptr, error);
}

cl_mem clblasCreateMatrix(cl_context context, CLBLAS_SHAPE, size_t padding, size_t* ld, size_t* bytes, cl_int* error) {
  const size_t padded = compat::Pair(order, rows, cols).along + padding;
  if (ld) *ld = padded;
  return clblasCreateMatrixWithLd(context, order, rows, cols, element_size, padded, bytes, error);
}

cl_mem clblasCreateMatrixFromHost(cl_context context, CLBLAS_SHAPE, size_t ld, void* host, size_t host_offset,
                                  size_t host_ld, CLBLAS_QUEUE, cl_int* error) {
  kiln::Owned<cl_mem, clReleaseMemObject> buffer(
      clblasCreateMatrixWithLd(context, order, rows, cols, element_size, ld, nullptr, error));
  if (!buffer) return nullptr;
  const clblasStatus status = clblasWriteMatrix(order, rows, cols, element_size, host, host_offset, host_ld,
                                                buffer.get(), 0, ld, queue, wait_count, wait_list);
  return status == clblasSuccess ? buffer.release() : compat::refused(status, error);
}
