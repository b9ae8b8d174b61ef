#include "execute.hpp"

#include <future>

namespace kiln::test {
namespace {

// A drop-in's own tests hold it to the codes of its original. Here it need only refuse.
void check_status(const Case& c, const Library& library, int status) {
  const bool native = dynamic_cast<const Native*>(&library) != nullptr;
  if (native ? status == c.status : (status == 0) == (c.status == KILN_OK)) return;
  throw Mismatch(status == 0 ? "it was not refused" : "it failed: " + library.explain(status));
}

void call_plainly(const Trial& trial, Library& library, const Buffers& buffers) {
  const Call call = library.bind(trial.problem(), buffers, {});
  check_status(trial.problem(), library, call());
  library.memory().finish();
}

void call_twice(const Trial& trial, Library& library, const Buffers& buffers) {
  call_plainly(trial, library, buffers);
  const Snapshot first = trial.download(library.memory(), buffers);
  trial.restore_outputs(library.memory(), buffers);
  call_plainly(trial, library, buffers);
  if (trial.download(library.memory(), buffers) != first) throw Mismatch("a second call gave other bits");
}

// A user event that is set on request, or else after a while, so that a routine that waits for it fails and goes on.
class Gate {
 public:
  explicit Gate(const Device& device) {
    cl_int status = CL_SUCCESS;
    cl_event event = clCreateUserEvent(device.context(), &status);
    check_opencl(status, "clCreateUserEvent");
    event_ = {event, clReleaseEvent};
    keeper_ = std::async(std::launch::async, [event, request = request_.get_future()] {
      const bool asked = request.wait_for(std::chrono::seconds(20)) == std::future_status::ready;
      check_opencl(clSetUserEventStatus(event, CL_COMPLETE), "clSetUserEventStatus");
      return asked;
    });
  }

  cl_event event() const { return event_.get(); }
  // False if it was too late.
  bool open() {
    request_.set_value();
    return keeper_.get();
  }

 private:
  Event event_;
  std::future<bool> keeper_;
  std::promise<void> request_;  // is destroyed first, which also releases the keeper
};

// The operands reach their buffers, on another queue, only after the call has returned. So a kernel that ignores the
// wait list reads NaN, and results are read on a third queue as soon as the call's event says so.
Buffers call_held(const Trial& trial, Library& library, const Device& device, const Buffers& staged) {
  Memory& memory = library.memory();
  const Buffers buffers = trial.allocate_spoiled(memory);
  const bool unordered = trial.problem().order == Order::unordered;
  const Queue feeder = device.make_queue();
  const Queue queue = device.make_queue(unordered ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  Gate gate(device);
  cl_event closed = gate.event();
  std::vector<cl_event> arrivals(buffers.size());
  std::vector<Event> owned;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    check_opencl(clEnqueueCopyBuffer(feeder.get(), as_mem(staged[i]), as_mem(buffers[i]), 0, 0,
                                     trial.operands()[i].bytes(), 1, &closed, &arrivals[i]),
                 "clEnqueueCopyBuffer");
    owned.emplace_back(arrivals[i], clReleaseEvent);
  }

  cl_event done = nullptr;
  const kiln_order order = {queue.get(), static_cast<cl_uint>(arrivals.size()), arrivals.data(), &done};
  const Call call = library.bind(trial.problem(), buffers, order);
  const int status = call();
  cl_int progress = CL_QUEUED;
  if (done) {
    owned.emplace_back(done, clReleaseEvent);
    progress = ask<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }
  if (!gate.open()) throw Mismatch("the call waited on the host");
  check_opencl(clFlush(feeder.get()), "clFlush");
  check_status(trial.problem(), library, status);
  if (!done) throw Mismatch("it gave no event");
  if (progress == CL_COMPLETE) throw Mismatch("its event completed before those that it waits for");
  check_opencl(clWaitForEvents(1, &done), "clWaitForEvents");
  return buffers;
}

}  // namespace

void execute(const Case& c, Library& library, const Device& device, Index effort) {
  const Trial trial(c, true);
  Buffers buffers = trial.upload(library.memory());
  switch (c.order) {
    case Order::plain: call_plainly(trial, library, buffers); break;
    case Order::twice: call_twice(trial, library, buffers); break;
    case Order::held:
    case Order::unordered: buffers = call_held(trial, library, device, buffers); break;
  }
  trial.check(library.memory(), buffers, effort);
}

}  // namespace kiln::test
