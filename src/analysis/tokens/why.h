#pragma once

#include "analysis/tokens/provenance.h"

namespace sluice::analysis {

/// One value on the way to another.
struct Step {
    UnitId unit;
    Token token;
    uint64_t step = 0;
    Limbs value = {};
    std::vector<size_t> from = {}; ///< positions of other steps
    std::string remark = {};
    bool cut = false; ///< it has sources that were not followed
};

/// No answer has more steps than this.
constexpr size_t mostSteps = 20'000;

/// How a value came about, breadth first, and no more than `depth` steps away from it.
std::vector<Step> explainValue(History& history, const Maker& what, uint64_t depth);

} // namespace sluice::analysis
