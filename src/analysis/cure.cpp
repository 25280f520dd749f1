#include "analysis/deadlock.h"
#include "circuit/edit.h"
#include "units/buffers.h"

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

void seekCure(const Run& hung, Deadlock& deadlock) {
    if (!hung.experiment().repeats())
        return;
    const Circuit& circuit = hung.circuit();
    const uint64_t cycles = cyclesToAllow(hung);
    const auto endWith = [&](ChannelId channel, uint64_t slots) {
        Circuit changed = circuit;
        addBuffer(changed, channel, units::idealRoom(slots));
        return Run(hung.experiment().on(std::move(changed))).runToEnd(cycles);
    };

    uint64_t trials = std::min(
        mostCureTrials, 1 + cyclesForCures / (cycles + cyclesPerUnit * circuit.units.size()));
    deadlock.triedAll = true;
    for (const Wait& wait : deadlock.waits) {
        if (!wait.forRoom || roomOn(circuit, wait.channel) != RoomOn::Freely)
            continue;
        const Status status = trials > 0 ? endWith(wait.channel, amplestRoom) : Status::Limit;
        trials -= std::min<uint64_t>(trials, 1);
        deadlock.triedAll &= status != Status::Limit;
        if (status != Status::Finished)
            continue;
        deadlock.cure = wait.channel;
        deadlock.cureSlots = 1;
        while (deadlock.cureSlots < amplestRoom &&
               endWith(wait.channel, deadlock.cureSlots) != Status::Finished)
            deadlock.cureSlots *= 2;
        return;
    }
}

} // namespace sluice::analysis
