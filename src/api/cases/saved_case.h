#pragma once

#include "api/options/settings.h"
#include "report/report.h"

namespace sluice::api {

/// A case file that repeats a run and expects its outcome. It has every value itself, so it does
/// not depend on other files or on random numbers.
std::string writeCase(const report::Report& report, const Settings& settings);

} // namespace sluice::api
