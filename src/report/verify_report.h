#pragma once

#include "analysis/verify/search.h"
#include "report/results.h"

namespace sluice::report {

/// All but the finding's options.
found::Verification recordOf(const verify::Question& question, const verify::Verification& result);

/// What has failed, and how to see it. Empty if nothing has.
std::string differencesOf(const Verified& verified);
std::string summarise(const Verified& verified);

} // namespace sluice::report
