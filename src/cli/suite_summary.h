#pragma once

#include "reply.h"
#include "sluice/suite.h"

namespace sluice::cli {

/// What is printed as a case ends.
std::string lineOf(const CaseResult& result);
/// Gives the reply its totals and its keys.
void sumUp(const std::vector<CaseResult>& results, const std::optional<SuiteChange>& change,
           Reply& reply);

} // namespace sluice::cli
