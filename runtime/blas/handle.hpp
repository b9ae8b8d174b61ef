#pragma once

#include <atomic>

#include "plan.hpp"
#include "workspace.hpp"

struct kiln_blas {
  kiln::Library library;  // it retains the context
  cl_context context = nullptr;
  kiln::blas::Machine machine;
  Index largest_buffer = UNBOUNDED;
  std::atomic<Index> workspace_bound = Index{512} << 20;
  kiln::blas::WorkspacePool pool;
  kiln::blas::TableCache tables;
};
