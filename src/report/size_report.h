#pragma once

#include "analysis/sizing/sizing.h"
#include "sluice/results.h"

namespace sluice::report {

found::Sizing recordOf(const analysis::Sizing& sizing);
std::string summarise(const found::Sizing& sizing);

} // namespace sluice::report
