// CLBlast's calling convention.
#pragma once

#include <exception>

#include "common/queue_call.hpp"
#include "extensions.hpp"

namespace kiln::compat {

constexpr StatusCodes clblast_codes{.z = {-2038, -2037, -2036},
                                    .slot = {-2043, CL_INVALID_VALUE, -2042},
                                    .no_pack = -2041,  // the device is not in the database
                                    .bad_pack = CL_INVALID_BINARY,
                                    .no_double = -2044};

class ClblastCall final : public QueueCall {
 public:
  ClblastCall(kiln_dtype type, Arguments arguments) : QueueCall(type, 0, arguments, clblast_codes) {}

  using QueueCall::read;

  template <class Option>
    requires std::is_enum_v<Option>
  Option read(As<Option> option) {
    return choose(choices(option), next().integer - cblas_first(option));
  }

  ResultAmongElements read(As<ResultAmongElements>) {
    ResultAmongElements result{read(As<Result>{})};
    // An offset too large to double becomes a negative one, which is refused.
    if (is_complex(dtype) && __builtin_mul_overflow(result.offset, 2, &result.offset)) result.offset = -1;
    return result;
  }

  Scalars read(As<Scalars>) { return {next().pointer}; }
  StridedBatch read(As<StridedBatch>) { return {read(As<Matrix>{}), next().integer}; }

  Batch read(As<Batch>) {
    static_assert(sizeof(size_t) == sizeof(Index), "the caller's offsets are passed on as they are");
    void* buffer = next().pointer;
    const auto* offsets = static_cast<const Index*>(next().pointer);
    return {{buffer, 0, next().integer}, offsets};
  }

  Placement read(As<Placement>) {
    asks_for_workspace_ = true;
    return {{nullptr, next().integer, next().integer}};
  }

  kiln_window read(As<kiln_window>) {
    constexpr Index cross_correlation = 151;
    kiln_window window{.flip = choose(std::array{0, 1}, next().integer - cross_correlation)};
    window.channels = next().integer;
    for (Index* pair : {window.image, window.kernel, window.padding, window.stride, window.dilation}) {
      pair[0] = next().integer;
      pair[1] = next().integer;
    }
    return window;
  }

 private:
  // What is left is the queue, then the event or the place for the workspace's size, then perhaps a workspace.
  int begin() override {
    const auto* queue = static_cast<const cl_command_queue*>(next().pointer);
    if (!queue) return CL_INVALID_COMMAND_QUEUE;
    void* output = next().pointer;
    if (asks_for_workspace_) {
      native_.workspace_size = static_cast<size_t*>(output);
      return output ? begin_on({*queue}) : CL_INVALID_VALUE;
    }
    if (std::cmp_less(position_, arguments_.size())) native_.workspace = static_cast<cl_mem>(next().pointer);
    return begin_on({*queue, 0, nullptr, static_cast<cl_event*>(output)});
  }

  bool asks_for_workspace_ = false;
};

template <auto routine>
[[gnu::noinline]] int run(kiln_dtype dtype, Arguments arguments) try {
  ClblastCall call(dtype, arguments);
  return dispatch(call, routine);
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

}  // namespace kiln::compat
