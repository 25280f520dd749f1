#pragma once

#include "api/options/settings.h"
#include "report/report.h"
#include "sluice/files.h"

namespace sluice::api {

/// The text of a case file that repeats a run. It expects the run's outcome, or else what is
/// `unmet`. It has every value itself, so it does not depend on other files or on random numbers.
/// Large arrays go to `.npy` files beside it.
std::string caseOf(const report::EndedRun& report, const RunOptions& options,
                   const Expectation* unmet, const std::filesystem::path& path, OutputFiles& files);

} // namespace sluice::api
