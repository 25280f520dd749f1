#pragma once

#include "analysis/tokens/why.h"
#include "sluice/results.h"

namespace sluice::report {

/// `%x@3`
std::string nameOfToken(const Circuit& circuit, analysis::Token token);
/// A value, or "a token" for one without data.
std::string spelled(LimbSpan value, const Type& type);
/// `%x@3 = 7`
std::string equation(const Circuit& circuit, const analysis::Step& step);
/// The line of a unit's op, without the attributes and types that would hide what it says.
std::string quoteOp(const Unit& unit);

/// The steps as a tree, with their lines. Unless it is to be `whole`, it fits a screen, and does
/// not follow conditions. `again` says how to ask for the token `{}`.
std::string drawSteps(const Circuit& circuit, std::span<const analysis::Step> steps, bool whole,
                      std::string_view again);
std::vector<found::Step> recordOf(const Circuit& circuit, std::span<const analysis::Step> steps);

} // namespace sluice::report
