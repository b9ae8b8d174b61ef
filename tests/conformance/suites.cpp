#include "suites.hpp"

#include <future>

#include "generator.hpp"
#include "listed.hpp"

namespace kiln::test {
namespace {

// One round of each routine. A kind that is listed twice is drawn twice.
constexpr std::array round_of_kinds = {Kind::plain,    Kind::plain,    Kind::full,    Kind::aligned, Kind::deep,
                                       Kind::empty,    Kind::unread,   Kind::unread,  Kind::special, Kind::special,
                                       Kind::integers, Kind::identity, Kind::extreme, Kind::extreme, Kind::twice,
                                       Kind::ordered,  Kind::refused,  Kind::starved, Kind::distant};

void check_routine(Session& session, TypedRoutine typed, Library& library) {
  const auto [routine, dtype] = typed;
  const Settings& settings = session.settings();
  Generator generator(session.seed_for(routine->name(dtype)), settings.largest);
  for (Index round = 0; round < settings.depth; ++round) {
    for (const Case& c : generator.every_form(*routine, dtype)) session.check(c, library);
    for (const Kind kind : round_of_kinds) {
      if (const auto c = generator.draw(*routine, dtype, kind)) session.check(*c, library);
    }
  }
  for (const Case& c : accuracy_cases(*routine, dtype, settings.largest)) session.check(c, library);
}

// Deep cases, since those use the workspace that a handle pools.
void check_some(Session& session, Library& library, const Device& device, const std::string& name) {
  Generator generator(session.seed_for(name), session.settings().largest);
  for (Index i = 0; i < 8 * session.settings().depth; ++i) {
    const auto [routine, dtype] = generator.random().pick(session.chosen());
    auto c = generator.draw(*routine, dtype, Kind::deep);
    if (!c) continue;
    c->workspace = -1;  // the bound belongs to the handle
    session.check(*c, library, device);
  }
}

void check_shared_handle(Session& session, const Device& device) {
  const Native shared(device, session.settings().pack);
  constexpr int thread_count = 6;
  std::array<std::future<void>, thread_count> threads;
  for (int i = 0; i < thread_count; ++i) {
    threads[i] = std::async(std::launch::async, [&, i] {
      Native library(device, shared);
      check_some(session, library, device, "thread" + std::to_string(i));
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace

void check_listed(Session& session, const std::vector<Case>& cases, Index threads) {
  std::vector<Session::Job> jobs;
  for (const Case& c : cases) {
    if (session.is_chosen(c)) jobs.emplace_back([&](Library& library) { session.check(c, library); });
  }
  session.run(jobs, threads);
}

void check_routines(Session& session) {
  std::vector<Session::Job> jobs;
  for (const TypedRoutine typed : session.chosen()) {
    jobs.emplace_back([&session, typed](Library& library) { check_routine(session, typed, library); });
  }
  session.run(jobs, session.settings().threads);
}

void check_lifetimes(Session& session) {
  const Settings& settings = session.settings();
  for (const std::string round : {"first", "second"}) {
    const std::array devices = {Device(settings.device), Device(settings.device)};
    const std::array libraries = {open_kiln(settings.interface, devices[0], settings.pack),
                                  open_kiln(settings.interface, devices[1], settings.pack)};
    for (const int turn : {0, 1, 0}) check_some(session, *libraries[turn], devices[turn], round);
  }
  if (settings.interface == "native" && settings.threads > 1) check_shared_handle(session, session.device());
}

}  // namespace kiln::test
