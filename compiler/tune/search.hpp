// The search that `kiln tune` and `kiln-device measure` both run. All timing is done by workers.
#pragma once

#include <functional>

#include "device/device.hpp"
#include "tune/journal.hpp"

namespace kiln::compiler {

// Gives a candidate's binary for the device, or throws Error if it cannot be had. Any thread may call it.
using Compile = std::function<Variant(const Study&, const Candidate&)>;

struct SearchSettings {
  Device device;
  Target base;  // built for the device: the present and reference variants, and the families that they need
  Compile compile;
  bool is_compiled = false;  // whether `compile` only looks binaries up
  unsigned jobs = 1;
  Clock::time_point deadline;
};

// Measures until the deadline, or until nothing is left to measure. Each record goes to the journal and the results.
void search(const std::vector<Study>& studies, const SearchSettings& settings, Journal& journal, Results& results);

// The time at which a budget such as 20s, 5m or 1h ends. Empty is the default budget.
Clock::time_point end_of_budget(const std::string& budget);

// The first device that `choice` gives and that can run the target, or that its sources are meant for.
Device device_for(const Target& target, const std::string& choice);

// Nothing if `compile` throws Error: a _Static_assert fails, the device is too small, or the compiler gives up.
std::optional<Variant> if_fit(const std::function<Variant()>& compile);

// Of a build of one candidate. It is an error if the build has left it out.
Variant only_variant(const Target& target);

}  // namespace kiln::compiler
