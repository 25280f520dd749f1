#pragma once

#include "io/report.h"

namespace sluice::io {

/// A case file that repeats a run and expects its outcome. It has every value itself, so it does
/// not depend on other files or on random numbers.
std::string writeCase(const Report& report, const Settings& settings);

} // namespace sluice::io
