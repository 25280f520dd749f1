// A long stream is sized on its first tokens. What that finds must then keep pace with the roomy
// circuit over the rest; if it does not, the search starts again on more.

#include <algorithm>

#include "analysis/sizing/trial.h"

namespace sluice::analysis {
namespace {

constexpr uint64_t firstPrefix = 8192;
/// Each prefix is so many times the one before, and the whole stream at least so many times the
/// last.
constexpr uint64_t prefixGrowth = 8;

/// The case with no more than so many tokens of each output, if that leaves out most of them.
std::optional<SizingCase> shortened(const SizingCase& whole, uint64_t tokens) {
    const std::vector<PortPlan>& results = whole.experiment.stimulus->results;
    if (results.empty() || std::ranges::any_of(results, [&](const PortPlan& plan) {
            return plan.tokens == PortPlan::endless || plan.tokens < prefixGrowth * tokens;
        }))
        return {};
    Stimulus stimulus = *whole.experiment.stimulus;
    for (PortPlan& plan : stimulus.results)
        plan.tokens = tokens;
    SizingCase part = whole;
    part.experiment.stimulus = std::make_shared<Stimulus>(std::move(stimulus));
    return part;
}

bool holdsForTheRest(const Rewriter& rewriter, std::span<const SizingCase> whole, Sizing& result) {
    const Trial roomy = Trial::of(rewriter.load(result.roomy), whole, {}, false);
    if (!roomy.finished())
        return false;
    const uint64_t bound = roomy.figures.cycles + result.after.cycles -
                           std::min(result.after.cycles, result.roomyCycles);
    const Trial sized = Trial::of(rewriter.load(result.text), whole, {&bound, 1}, false);
    const Trial before = Trial::of(whole[0].experiment.circuit(), whole, {}, false, true);
    result.simulations += 3;
    if (!sized.finished() || sized.values != (before.finished() ? before : roomy).values ||
        (before.finished() && before.figures.cycles < sized.figures.cycles))
        return false;
    result.before = before.figures;
    result.after = sized.figures;
    result.prefix = 0;
    return true;
}

} // namespace

void sizeBuffers(const Rewriter& rewriter, std::span<const SizingCase> cases,
                 const SizingGoal& goal, Sizing& result) {
    for (uint64_t tokens = firstPrefix; cases.size() == 1 && !goal.target && !goal.front;
         tokens *= prefixGrowth) {
        const auto part = shortened(cases[0], tokens);
        if (!part)
            break;
        result.prefix = tokens;
        searchSlots(rewriter, {&*part, 1}, goal, true, result);
        if (result.after.status != Status::Finished)
            break;
        if (holdsForTheRest(rewriter, cases, result))
            return;
    }
    result.prefix = 0;
    searchSlots(rewriter, cases, goal, false, result);
}

} // namespace sluice::analysis
