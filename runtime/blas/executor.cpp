// Runs a plan: loads its kernels, finds its memory, and only then enqueues.
#include "core/failure.hpp"
#include "handle.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

constexpr std::size_t max_arguments = 64;

// False if a variant turns out to be unusable. Selection then leaves it out.
bool load_kernels(const Plan& plan) {
  for (const Launch& launch : plan.launches()) {
    const kiln_status status = kiln_load(launch.variant.get());
    if (status == KILN_BAD_PACK || (status == KILN_OPENCL_ERROR && !is_shortage(kiln_last_error()->opencl_error))) {
      return false;
    }
    check(status);
  }
  return true;
}

bool is_in_order(cl_command_queue queue) {
  const auto properties = ask<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

kiln_range range_of(const Launch& launch) {
  kiln_range range{3};
  kiln_kernel_work_group(launch.kernel, range.local);
  const std::array groups{launch.groups.x, launch.groups.y, launch.groups.z};
  for (int i = 0; i < 3; ++i) range.global[i] = groups[i] * std::max<std::size_t>(range.local[i], 1);
  return range;
}

class Execution {
 public:
  Execution(const kiln_call& call, const Plan& plan, Index bound)
      : call_(call),
        plan_(plan),
        bound_(bound),
        workspace_(call.workspace),
        // One launch with no workspace has nothing to be ordered with.
        in_order_((plan.launches().size() == 1 && plan.workspace_bytes() == 0) || is_in_order(call.order.queue)) {}

  // False if workspace cannot be had. Nothing has then been enqueued that touches an operand.
  bool run() {
    if (!take_workspace() || !make_images()) return false;
    for (const auto& table : plan_.tables()) tables_.push_back(call_.blas->tables.upload(call_.blas->context, table));

    kiln_order order = first_order();
    OwnedEvent previous;
    cl_event wait = nullptr;
    for (const Launch& launch : plan_.launches()) {
      const bool first = &launch == &plan_.launches().front(), last = &launch == &plan_.launches().back();
      cl_event event = nullptr;
      const bool needs_event = last ? call_.order.event || (!in_order_ && !lease_.empty()) : !in_order_;
      order.event = needs_event ? &event : nullptr;
      const kiln_status status = enqueue(launch, order);
      if (status != KILN_OK && first && plan_.workspace_bytes() > 0 && is_shortage(kiln_last_error()->opencl_error)) {
        return false;
      }
      check(status);
      previous.reset(wait = event);
      order = {order.queue, in_order_ ? 0U : 1U, &wait};
    }
    finish(std::move(previous));
    return true;
  }

 private:
  bool take_workspace() {
    if (workspace_ || plan_.scratch_bytes() == 0) return true;
    lease_ = call_.blas->pool.take(call_.blas->context, call_.order, in_order_, plan_.scratch_bytes(), bound_);
    if (lease_.empty()) return false;
    workspace_ = lease_.front().memory.get();
    if (lease_.front().last_use) prerequisites_.push_back(std::move(lease_.front().last_use));
    return !plan_.uses_counters() || lease_.front().counters || make_counters();
  }

  bool make_counters() {
    constexpr std::size_t bytes = max_counters * sizeof(std::uint32_t);
    cl_int error = CL_SUCCESS;
    OwnedMemory counters(clCreateBuffer(call_.blas->context, CL_MEM_READ_WRITE, bytes, nullptr, &error));
    if (is_shortage(error)) return false;
    check_opencl(error, "clCreateBuffer");
    if (!commit(call_.order.queue, counters.get(), CL_MEM_OBJECT_BUFFER, bytes, new_prerequisite())) return false;
    lease_.front().counters = std::move(counters);
    return true;
  }

  OwnedEvent* new_prerequisite() { return in_order_ ? nullptr : &prerequisites_.emplace_back(); }

  bool make_images() {
    for (const ImageSize& size : plan_.images()) {
      const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
      const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, std::size_t(size.width), std::size_t(size.height)};
      cl_int error = CL_SUCCESS;
      OwnedMemory image(clCreateImage(call_.blas->context, CL_MEM_READ_WRITE, &format, &shape, nullptr, &error));
      if (is_shortage(error)) return false;
      check_opencl(error, "clCreateImage");
      if (!commit(call_.order.queue, image.get(), shape.image_type, pixel_bytes, new_prerequisite())) return false;
      images_.push_back(std::move(image));
    }
    return true;
  }

  kiln_order first_order() {
    if (prerequisites_.empty()) return call_.order;
    waits_.assign(call_.order.wait_list, call_.order.wait_list + call_.order.wait_count);
    for (const OwnedEvent& event : prerequisites_) waits_.push_back(event.get());
    return {call_.order.queue, static_cast<cl_uint>(waits_.size()), waits_.data()};
  }

  cl_mem resolve(const Buffer& buffer) const {
    switch (buffer.source) {
      case Buffer::Source::workspace: return workspace_;
      case Buffer::Source::counters: return lease_.front().counters.get();
      case Buffer::Source::table: return tables_[buffer.index].get();
      case Buffer::Source::image: return images_[buffer.index].get();
      default: return buffer.memory;
    }
  }

  kiln_status enqueue(const Launch& launch, const kiln_order& order) const {
    require_argument(launch.arguments.size() <= max_arguments, "a kernel has too many arguments");
    std::array<cl_mem, max_arguments> buffers;
    std::array<kiln_argument, max_arguments> arguments;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const auto& [buffer, value] = launch.arguments[i];
      buffers[i] = resolve(buffer);
      arguments[i] =
          value.empty() ? kiln_argument{sizeof(cl_mem), &buffers[i]} : kiln_argument{value.size(), value.data()};
    }
    const kiln_range range = range_of(launch);
    return kiln_launch(launch.kernel, &order, &range, arguments.data(), launch.arguments.size());
  }

  // A call that fails never gets here, so its block is dropped and not reused.
  void finish(OwnedEvent last) {
    if (!lease_.empty() && !in_order_) {
      check_opencl(clRetainEvent(last.get()), "clRetainEvent");
      lease_.front().last_use.reset(last.get());
      lease_.front().had_wait_list = call_.order.wait_count > 0;
    }
    if (!lease_.empty()) call_.blas->pool.give_back(std::move(lease_), bound_);
    if (call_.order.event) *call_.order.event = last.release();
  }

  const kiln_call& call_;
  const Plan& plan_;
  Index bound_;
  cl_mem workspace_;
  bool in_order_;
  WorkspacePool::Lease lease_;
  std::vector<OwnedMemory> tables_, images_;
  std::vector<OwnedEvent> prerequisites_;  // of the memory, on an out-of-order queue
  std::vector<cl_event> waits_;
};

void check_call(const kiln_call* call) {
  require_argument(call && call->blas, "the call or its handle is null");
  if (call->workspace_size) return;
  require_argument(call->blas->context, "a handle with no device can only be asked about workspace");
  if (!call->order.queue) throw Error(KILN_INVALID_ARGUMENT, "the queue is null", 0, CL_INVALID_COMMAND_QUEUE);
  if (call->order.wait_count > 0 && !call->order.wait_list) {
    throw Error(KILN_INVALID_ARGUMENT, "the wait list is null", 0, CL_INVALID_EVENT_WAIT_LIST);
  }
}

Index workspace_bound(const kiln_call& call) {
  if (!call.workspace) return std::min<Index>(call.blas->workspace_bound, call.blas->largest_buffer);
  return buffer_size(call.blas->context, 'w', call.workspace);
}

// Planners leave a margin, so a bound of just what a plan uses may lead to another, slower plan.
Index sufficient_workspace(const kiln_blas& blas, const PlannerReference& planner, Index bound) {
  const auto outline = [&](Index limit) {
    Plan plan(blas.library.get(), blas.machine, limit);
    planner(plan, Operands(nullptr));
    return std::pair(plan.workspace_bytes(), plan.launches().size());
  };
  const auto wanted = outline(bound);
  Index size = wanted.first;
  while (0 < size && size < bound && outline(size) != wanted) size += divide_up(size, 8);
  return std::min(size, bound);
}

// An empty problem still takes its place in the order.
void mark(const kiln_order& order) {
  if (!order.event && order.wait_count == 0) return;
  const cl_event* waits = order.wait_count > 0 ? order.wait_list : nullptr;
  check_opencl(clEnqueueMarkerWithWaitList(order.queue, order.wait_count, waits, order.event),
               "clEnqueueMarkerWithWaitList");
}

}  // namespace

kiln_status run_planner(const kiln_call* call, const PlannerReference& planner) noexcept {
  return guarded([&] {
    check_call(call);
    kiln_blas& blas = *call->blas;
    if (call->workspace_size) {
      *call->workspace_size = sufficient_workspace(blas, planner, workspace_bound(*call));
      return;
    }
    for (Index bound = workspace_bound(*call);;) {
      Plan plan(blas.library.get(), blas.machine, bound, call->workspace == nullptr);
      planner(plan, Operands(blas.context));
      if (plan.launches().empty()) return mark(call->order);
      if (!load_kernels(plan)) continue;
      if (Execution(*call, plan, bound).run()) return;
      require(bound > 0, KILN_OUT_OF_MEMORY, 0, "the device is out of memory");
      blas.pool.clear();
      bound = 0;
    }
  });
}

}  // namespace kiln::blas
