#pragma once

#include "support/files.hpp"

namespace kiln::compiler {

// The worker of a search. It makes the trials of session.json in the folder with the variants of job.kiln, appends a
// record for each to the journal, and stops after one that is not ok. While a candidate runs, the file `running` holds
// the trial's record, and SIGALRM ends the process if it takes too long.
void run_trials(unsigned device, const Path& folder, const Path& journal);

}  // namespace kiln::compiler
