// What CLBlast and clBLAS share: operands in OpenCL buffers, a caller's queue, and most status codes.
#pragma once

#include "call.hpp"
#include "handles.hpp"

namespace kiln::compat {

// The status codes on which the two libraries differ.
struct StatusCodes {
  struct ForOperand {
    int invalid_buffer, invalid_step, too_small;
  };
  ForOperand z, slot;
  int no_pack, bad_pack, no_double;
};

constexpr int status_not_implemented = -1024;

// The library's code for this thread's last failure. A code cannot say how to get a pack, so the first failure of
// each such kind is also printed.
int failure_code(const StatusCodes& codes, char operand = 0);

class QueueCall : public Call {
 public:
  Index read(As<Index>) { return next().integer; }
  kiln_scalar read(As<kiln_scalar>) { return next().number; }
  double read(As<double>) { return next().number.re; }
  Vector read(As<Vector>) { return {{next().pointer, next().integer, next().integer}}; }
  Matrix read(As<Matrix>) { return {{next().pointer, next().integer, next().integer}}; }
  Packed read(As<Packed>) { return {{next().pointer, next().integer}}; }
  Slot read(As<Slot>) { return {{next().pointer, next().integer}}; }
  Result read(As<Result>) { return {{next().pointer, next().integer}}; }

 protected:
  QueueCall(kiln_dtype type, int index_base, Arguments arguments, const StatusCodes& codes)
      : Call(type, index_base, arguments), codes_(codes) {}
  ~QueueCall() = default;

  template <class Option, size_t count>
  Option choose(const std::array<Option, count>& options, Index index) {
    if (static_cast<size_t>(index) < count) return options[index];
    has_invalid_value_ = true;
    return options[0];
  }

  int begin_on(const kiln_order& order);
  int end(kiln_status status) override;

  bool has_invalid_value_ = false;

 private:
  char callers_name(char native_name) const;
  bool device_lacks_dtype() const;

  const StatusCodes& codes_;
  cl_device_id device_ = nullptr;
  Handle handle_;
};

inline cl_int context_of(cl_command_queue queue, cl_context& context) {
  return clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr);
}

}  // namespace kiln::compat
