#pragma once

#include "api/options/settings.h"
#include "report/report.h"
#include "sluice/files.h"

namespace sluice::api {

/// A case file that repeats a run and expects its outcome. It has every value itself, so it does
/// not depend on other files or on random numbers.
/// Large arrays go to `.npy` files beside it.
void writeCase(const report::Report& report, const Settings& settings,
               const std::filesystem::path& path, OutputGroup& files);

} // namespace sluice::api
