#include "tune/trials.hpp"

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <kiln/blas.hpp>
#include <random>

#include "device/opencl.hpp"
#include "format/identity.hpp"
#include "pack/read.hpp"
#include "support/error.hpp"
#include "tune/journal.hpp"
#include "tune/workload.hpp"

namespace kiln::compiler {
namespace {

constexpr std::size_t screening_pairs = 3, confirming_pairs = 15;
// A sample repeats the call for about this long, so that waiting for the device counts for little.
constexpr double sample_nanoseconds = 2e6, most_repeats = 64;
// Screening drops a slow candidate early if its samples take this long. Shorter ones are cheap, and too noisy.
constexpr double costly_nanoseconds = 2e7;
// A candidate hangs if a run takes a few seconds more than this many calls of the present variant.
constexpr double patience_seconds = 3, patience_calls = 200;
constexpr unsigned loading_seconds = 60;
constexpr double ragged_volume = 1 << 24;    // about the most that ragged sizes multiply to
constexpr std::int64_t guard_elements = 64;  // after each array, where nothing may be written

struct Wrong : Error {
  using Error::Error;
};

// A block of random numbers repeats, at a prime distance so that it lines up with no tile.
std::string random_bytes(const Array& array, unsigned seed) {
  constexpr std::int64_t period = 65521, largest_count = std::int64_t{1} << 34;
  if (array.count < 0 || array.count > largest_count) throw Error("a buffer cannot have {} elements", array.count);
  const Element& element = *array.element;
  const std::int64_t count = array.count + guard_elements;
  std::string bytes(count * element.bytes, '\0');
  std::mt19937 engine(seed);
  auto numbers = element.tolerance == 0 ? std::uniform_real_distribution<>(0, 100)
                                        : std::uniform_real_distribution<>(-array.scale, array.scale);
  for (std::int64_t i = 0; i < std::min(period, count); ++i) element.store(&bytes[i * element.bytes], numbers(engine));
  for (std::int64_t i = period; i < count; i += period) {
    std::memcpy(&bytes[i * element.bytes], bytes.data(), std::min(period, count - i) * element.bytes);
  }
  for (std::int64_t i = 0; array.diagonal_step > 0 && i < array.count; i += array.diagonal_step) {
    element.store(&bytes[i * element.bytes], 1);
  }
  return bytes;
}

// Empty if they agree.
std::string difference(const Array& array, const std::string& expected, const std::string& actual) {
  if (expected == actual) return "";
  const Element& element = *array.element;
  const std::size_t end = array.count * element.bytes;
  if (expected.substr(end) != actual.substr(end)) return "it is written past its end";
  if (element.tolerance == 0) return "its integers differ";
  double largest = 0;
  for (std::size_t i = 0; i < end; i += element.bytes) {
    if (const double size = std::abs(element.load(&expected[i])); std::isfinite(size))
      largest = std::max(largest, size);
  }
  for (std::size_t i = 0; i < end; i += element.bytes) {
    const double right = element.load(&expected[i]), got = element.load(&actual[i]);
    const bool agree = got == right || (std::isnan(got) && std::isnan(right));
    if (agree || std::abs(got - right) <= element.tolerance * largest) continue;
    return fmt::format("element {} is {:g}, and should be {:g}", i / element.bytes, got, right);
  }
  return "";
}

// Sizes that tiles do not divide: smaller than a tile, then whole tiles and a remainder.
std::vector<Numbers> ragged_sizes(const Numbers& sizes) {
  const std::int64_t longest = std::llround(std::pow(ragged_volume, 1.0 / std::max<std::size_t>(sizes.size(), 1)));
  Numbers small, large;
  std::int64_t odd = 3;
  for (const auto& [name, size] : sizes) {
    small[name] = std::min(size, odd);
    large[name] = size == 1 ? 1 : std::min(size, longest) / 2 * 2 + odd;
    odd += 2;
  }
  return {small, large};
}

class Runner {
 public:
  Runner(cl_device_id device, const Path& pack) : target(read_pack(pack).at(0)) {
    cl_int error = CL_SUCCESS;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error, "make a context");
    call.order.queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "make a queue");
    kiln::check(kiln_blas_open(context, device, pack.c_str(), &call.blas));
  }

  void prefer(const Candidate& candidate) const {
    kiln_library* library = kiln_blas_library(call.blas);
    const kiln_variant* variant = variant_named(library, candidate.name);
    kiln::check(kiln_load(variant));
    kiln_prefer(library, variant);
  }

  Target target;
  cl_context context;
  kiln_call call{};
};

// A problem's buffers on the device, and what the reference leaves in them.
class Bench {
 public:
  Bench(const Runner& runner, const Study& study, const Numbers& sizes)
      : runner_(runner),
        name_(problem_name(study.family, study.axes, sizes)),
        workload_(study.launch.kernel.empty() ? blas_workload(study, sizes)
                                              : launch_workload(study, sizes, runner.target)) {
    for (const Array& array : workload_.arrays) {
      std::string bytes = random_bytes(array, slots_.size());
      slots_.push_back({buffer_with(bytes), buffer_with(bytes), std::move(bytes)});
      buffers_.push_back(slots_.back().buffer.get());
    }
    time(study.reference, 1);
    for (Slot& slot : slots_) {
      std::string result = contents(slot);
      slot.is_output = result != slot.expected;
      slot.expected = std::move(result);
    }
  }

  bool has_output() const { return std::ranges::any_of(slots_, &Slot::is_output); }

  // Throws Wrong if the candidate leaves anything but what the reference does. Comparing is outside the time limit.
  void verify(const Candidate& candidate, unsigned time_limit) const {
    alarm(time_limit);
    time(candidate, 1);
    alarm(0);
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const std::string fault = difference(workload_.arrays[i], slots_[i].expected, contents(slots_[i]));
      if (!fault.empty()) throw Wrong("buffer {} of {}: {}", i, name_, fault);
    }
  }

  // In nanoseconds a call, as the host sees it, starting from the first contents of the buffers.
  std::int64_t time(const Candidate& candidate, int repeats) const {
    cl_command_queue queue = runner_.call.order.queue;
    runner_.prefer(candidate);
    for (const Slot& slot : slots_) {
      if (!slot.is_output) continue;
      check(clEnqueueCopyBuffer(queue, slot.start.get(), slot.buffer.get(), 0, 0, slot.expected.size(), 0, nullptr,
                                nullptr),
            "copy a buffer");
    }
    check(clFinish(queue), "copy a buffer");
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < repeats; ++i) workload_.run(runner_.call, candidate, buffers_);
    check(clFinish(queue), "run it");
    return std::max<std::int64_t>(1, std::chrono::nanoseconds(Clock::now() - start).count() / repeats);
  }

 private:
  using Buffer = Owned<cl_mem, clReleaseMemObject>;
  struct Slot {
    Buffer start, buffer;
    std::string expected;
    bool is_output = false;
  };

  Buffer buffer_with(std::string& bytes) const {
    cl_int error = CL_SUCCESS;
    Buffer buffer(clCreateBuffer(runner_.context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), &error));
    check(error, "make the buffers of " + name_);
    return buffer;
  }

  std::string contents(const Slot& slot) const {
    std::string bytes(slot.expected.size(), '\0');
    check(clEnqueueReadBuffer(runner_.call.order.queue, slot.buffer.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                              nullptr, nullptr),
          "read a buffer");
    return bytes;
  }

  const Runner& runner_;
  std::string name_;
  Workload workload_;
  std::vector<Slot> slots_;
  std::vector<cl_mem> buffers_;
};

// A problem at its own sizes and at ragged ones.
class Examination {
 public:
  Examination(const Runner& runner, const Study& study, const Problem& measured)
      : problem(measured), runner_(runner), bench_(runner, study, problem.sizes) {
    if (!bench_.has_output()) throw Error("{} writes nothing for {}", study.reference.name, problem.name);
    for (const Numbers& sizes : ragged_sizes(problem.sizes)) ragged_.emplace_back(runner, study, sizes);
    double present_time = INFINITY;
    for (int call = 0; call < 3; ++call) present_time = std::min<double>(present_time, bench_.time(problem.present, 1));
    repeats_ = std::clamp(sample_nanoseconds / present_time, 1.0, most_repeats);
    time_limit_ = patience_seconds + patience_calls * present_time / 1e9;
  }

  void run(const Candidate& candidate, Stage stage, Record& record) const try {
    alarm(loading_seconds);
    runner_.prefer(candidate);
    for (const Bench& bench : ragged_) bench.verify(candidate, time_limit_);
    bench_.verify(candidate, time_limit_);
    for (std::size_t pair = 1; pair <= (stage == Stage::screen ? screening_pairs : confirming_pairs); ++pair) {
      alarm(time_limit_);
      // Whichever goes second may find the device warmer, so they take turns.
      if (pair % 2 == 0) record.present_times.push_back(bench_.time(problem.present, repeats_));
      record.times.push_back(bench_.time(candidate, repeats_));
      if (pair % 2 == 1) record.present_times.push_back(bench_.time(problem.present, repeats_));
      const bool is_costly = static_cast<double>(record.times.back()) * repeats_ > costly_nanoseconds;
      if (stage == Stage::screen && is_costly && record.ratio() > 1 + 1.0 / (pair * pair)) break;
    }
    record.status = "ok";
  } catch (const std::runtime_error& failure) {
    record.status = dynamic_cast<const Wrong*>(&failure) ? "wrong" : "failed";
    record.detail = failure.what();
    record.times = record.present_times = {};
  }

  const Problem& problem;

 private:
  const Runner& runner_;
  Bench bench_;
  std::vector<Bench> ragged_;
  int repeats_;
  unsigned time_limit_;
};

}  // namespace

void run_trials(unsigned device, const Path& folder, const Path& journal) {
  const Session session = read_session(folder / "session.json");
  cl_device_id id = all_devices().at(device);
  const format::DeviceIdentity identity = format::identify(id);
  const Runner runner(id, folder / "job.kiln");
  std::optional<Examination> examination;
  for (const auto& [problem, candidate] : session.trials) {
    if (!examination || examination->problem.name != problem.name) examination.emplace(runner, session.study, problem);
    Record record{identity,       problem.name,         candidate.name,
                  candidate.hash, problem.present.hash, stage_name(session.stage),
                  "crashed"};
    write_file(folder / "running", encode_record(record));
    examination->run(candidate, session.stage, record);
    alarm(0);
    std::filesystem::remove(folder / "running");
    append_record(journal, record);
    // Releasing what a wrong kernel has written over could crash.
    if (!record.is_ok()) std::_Exit(0);
  }
}

}  // namespace kiln::compiler
