// A long stream is sized on its first tokens. What that finds must then keep pace with the roomy
// circuit over the rest; if it does not, the search starts again on more.

#include <algorithm>

#include "analysis/sizing/search.h"

namespace sluice::analysis {
namespace {

constexpr uint64_t firstPrefix = 8192;
/// Each prefix is so many times the one before, and the whole stream at least so many times the
/// last.
constexpr uint64_t prefixGrowth = 8;

/// The case with about so many tokens of its longest stream, if that leaves out most of them. An
/// output that takes what comes is cut short by its inputs.
std::optional<SizingCase> shortened(const SizingCase& whole, uint64_t tokens) {
    Stimulus stimulus = *whole.stimulus;
    const bool drains =
        std::ranges::count(stimulus.results, PortPlan::endless, &PortPlan::tokens) > 0;
    std::vector<PortPlan*> streams;
    for (PortPlan& plan : drains ? stimulus.arguments : stimulus.results)
        if (!drains || (plan.tokens != PortPlan::endless && plan.tokens > 1))
            streams.push_back(&plan);
    const uint64_t longest =
        streams.empty() ? 0 : std::ranges::max(streams, {}, &PortPlan::tokens)->tokens;
    if (longest < prefixGrowth * tokens)
        return {};
    const uint64_t divisor = longest / tokens;
    for (PortPlan* plan : streams) {
        if (const WordSpan values = plan->limbs(); drains && values.size() >= plan->tokens)
            plan->values = std::make_shared<Words>(
                values.bytes(),
                values.subspan(0, values.size() / plan->tokens * (plan->tokens / divisor)));
        plan->tokens /= divisor;
    }
    SizingCase part = whole;
    part.stimulus = std::make_shared<Stimulus>(std::move(stimulus));
    return part;
}

/// Takes the steps of the search. Gives the file with all the room that helps, in ideal buffers.
Candidate searchSlots(SlotSearch& search, const SizingGoal& goal, Sizing& result) {
    addRoom(search);
    Candidate roomy = search.best;
    result.incurable = !roomy.result.finished();
    if (result.incurable)
        return roomy;
    search.allow(goal.target);
    trimRoom(search, !search.rewriter().addsLatency());
    narrowRoom(search);
    if (search.rewriter().addsLatency())
        useStages(search, goal.target);
    if (!search.best.result.finished())
        return roomy;
    preferFile(search);
    // A bound function is asked only about the given data.
    if (!search.trials().base().circuit().callsOut) {
        result.shuffled = tryOtherData(search, roomy.slots, goal.seed);
        result.fragile = !tryOtherTimings(search, roomy.slots, goal.seed);
        search.standard.others.clear();
    }
    search.publish();
    if (goal.front)
        result.front = findFront(search);
    return roomy;
}

bool holdsForTheRest(const SlotSearch& search, const Candidate& onPrefix,
                     std::span<const SizingCase> whole, Sizing& result) {
    std::array<Measurement, 2> known; // the roomy circuit, and the file
    search.trials().inOrder(
        known.size(),
        [&](const Trials& own, size_t i) {
            return i == 0 ? measure(search.variant(own, onPrefix.slots, true), whole, {})
                          : measure(own.base(), whole, {.timesHangs = true});
        },
        [&](size_t i, Measurement measured) {
            return (known.at(i) = std::move(measured)).finished();
        });
    const auto& [roomy, before] = known;
    if (!roomy.finished())
        return false;
    const uint64_t bound = roomy.figures.cycles + result.after.cycles -
                           std::min(result.after.cycles, onPrefix.result.figures.cycles);
    const Measurement sized =
        measure(search.variant(search.trials(), search.best.slots, false), whole, {{&bound, 1}});
    result.simulations += 3;
    if (!sized.finished() || sized.values != (before.finished() ? before : roomy).values ||
        (before.finished() && before.figures.cycles < sized.figures.cycles))
        return false;
    result.before = before.figures;
    result.after = sized.figures;
    result.prefix = 0;
    return true;
}

/// The experiment, with a pulse that also tells of the progress.
Experiment reporting(Experiment file, const SizingGoal& goal, const Sizing& result) {
    if (goal.progress)
        file.supervision.pulse = [&, pulse = file.supervision.pulse](uint64_t cycles) {
            if (pulse)
                pulse(cycles);
            if (result.simulations > 0)
                goal.progress(result.simulations, result.after);
        };
    return file;
}

} // namespace

void sizeBuffers(const Experiment& file, const Rewriter& rewriter,
                 std::span<const SizingCase> cases, const SizingGoal& goal, Sizing& result) {
    const Trials trials(reporting(file, goal, result));
    for (uint64_t tokens = firstPrefix; cases.size() == 1 && !goal.target && !goal.front;
         tokens *= prefixGrowth) {
        const auto part = shortened(cases[0], tokens);
        if (!part)
            break;
        result.prefix = tokens;
        SlotSearch search(trials, rewriter, {&*part, 1}, true, result);
        const Candidate roomy = searchSlots(search, goal, result);
        if (result.after.status != Status::Finished)
            break;
        if (holdsForTheRest(search, roomy, cases, result))
            return;
    }
    result.prefix = 0;
    SlotSearch search(trials, rewriter, cases, false, result);
    searchSlots(search, goal, result);
}

} // namespace sluice::analysis
