#include "analysis/deadlock.h"
#include "analysis/trials.h"
#include "circuit/edit.h"

namespace sluice::analysis {
namespace {

/// If so many slots on a channel do not help, fewer are not tried.
constexpr uint64_t amplestRoom = 4096;
/// A cured run goes further than the one that hung: this many times, and some cycles more.
constexpr uint64_t timesFurther = 4;
constexpr uint64_t cyclesFurther = 100'000;
/// It gets this many more for each token that its ports have to pass.
constexpr uint64_t cyclesPerToken = 16;
/// All trials together may take about as long as this many cycles, which is a few seconds.
constexpr uint64_t cyclesForCures = 300'000'000;
/// To compile a unit takes about as long as this many cycles.
constexpr uint64_t cyclesPerUnit = 1000;
constexpr uint64_t mostCureTrials = 40;

uint64_t cyclesToAllow(const Run& hung) {
    uint64_t tokens = 0;
    for (const auto* plans : {&hung.stimulus().arguments, &hung.stimulus().results})
        for (const PortPlan& plan : *plans)
            tokens = std::max(tokens, plan.tokens == PortPlan::endless ? 0 : plan.tokens);
    return timesFurther * hung.cycles() + cyclesFurther +
           std::min(cyclesForCures, cyclesPerToken * tokens);
}

} // namespace

void findShortResults(const Run& hung, Deadlock& deadlock) {
    const auto isJoin = [&](const Wait& wait) {
        return hung.circuit().units[wait.unit].is(UnitRole::Result);
    };
    if (!hung.circuit().joinsOutputs || !deadlock.ring ||
        std::ranges::none_of(deadlock.waits, isJoin) || !hung.experiment().repeats())
        return;
    Circuit unjoined = hung.circuit();
    unjoined.joinsOutputs = false;
    if (Run run(hung.experiment().on(std::move(unjoined)));
        run.runToEnd(cyclesToAllow(hung)) == Status::Deadlock && hasRunDry(run))
        for (const size_t result : run.hang().results)
            deadlock.shortResults.emplace_back(result, run.record().deliveries[result].tokens);
}

void seekCure(const Run& hung, Deadlock& deadlock) {
    if (!hung.experiment().repeats())
        return;
    const Circuit& circuit = hung.circuit();
    const uint64_t cycles = cyclesToAllow(hung);
    const auto endWith = [&](const Trials& trials, ChannelId channel, uint64_t slots) {
        return Run(trials.with({units::AddBuffer{channel, slots}})).runToEnd(cycles);
    };
    std::vector<ChannelId> stalled;
    for (const Wait& wait : deadlock.waits)
        if (wait.forRoom && roomOn(circuit, wait.channel) == RoomOn::Freely)
            stalled.push_back(wait.channel);
    const Budget budget(std::min(
        mostCureTrials, 1 + cyclesForCures / (cycles + cyclesPerUnit * circuit.units.size())));
    deadlock.triedAll = stalled.size() <= budget.left();

    const Trials trials(hung.experiment());
    trials.inOrder(
        std::min<uint64_t>(stalled.size(), budget.left()),
        [&](const Trials& own, size_t i) { return endWith(own, stalled[i], amplestRoom); },
        [&](size_t i, Status status) {
            deadlock.triedAll &= status != Status::Limit;
            if (status == Status::Finished)
                deadlock.cure = stalled[i];
            return !deadlock.cure;
        });
    if (!deadlock.cure)
        return;
    const auto doublings =
        trials.firstThat(bitsToIndex(amplestRoom), [&](const Trials& own, size_t i) {
            return endWith(own, deadlock.cure, uint64_t{1} << i) == Status::Finished;
        });
    deadlock.cureSlots = doublings ? uint64_t{1} << *doublings : amplestRoom;
}

} // namespace sluice::analysis
