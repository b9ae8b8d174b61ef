// The parts of a run.
#pragma once

#include "session.hpp"

namespace kiln::test {

// The listed cases that the session has chosen, on at most `threads` threads.
void check_listed(Session& session, const std::vector<Case>& cases, Index threads);
// Every chosen routine in all its forms and in each kind of case, under the pack's own rules.
void check_routines(Session& session);
// Every chosen variant of the pack, forced over the cases that can reach it.
void check_variants(Session& session);
// These cases with one variant forced.
void check_forced(Session& session, const std::string& variant, const std::vector<Case>& cases);
// Contexts that come and go, and threads that share a handle.
void check_lifetimes(Session& session);

}  // namespace kiln::test
