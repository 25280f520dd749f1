#include "simulation/aftermath.h"

#include <algorithm>

#include "support/text.h"

namespace sluice {
namespace {

/// A circuit gets more cycles for each token that its inputs still have, but not without bound.
constexpr uint64_t patiencePerToken = 16;
constexpr uint64_t mostPatience = uint64_t{1} << 26;

bool allDead(const Outlook& outlook) {
    return std::ranges::count(outlook.dead, false) == 0;
}

/// Gives whether the circuit came to rest. Each stretch is twice as long as the one before.
bool runToRest(Run& run, uint64_t patience) {
    const Testbench& testbench = run.model().testbench();
    engine::Engine& engine = run.engine();
    const engine::State& state = engine.state();
    Ports ports = run.ports();
    uint64_t allowed = patience;
    for (size_t i = 0; i < testbench.inlets.size(); ++i)
        allowed = std::min(mostPatience, allowed + patiencePerToken * ports.left(state, i));

    const std::vector<bool>& counts = run.model().stateRegisters();
    for (uint64_t stretch = 1; stretch <= allowed && run.record().faults.empty(); stretch *= 2) {
        const Limbs before(state.slots.begin(), state.slots.begin() + std::ssize(counts));
        const uint64_t start = state.cycle;
        while (state.cycle < start + stretch) {
            if (run.experiment().supervision.pulse)
                run.experiment().supervision.pulse(run.cycles());
            engine.advance(std::min(start + stretch, ports.suppliedUntil()));
            ports.refill(engine);
        }
        if (state.slots[testbench.timer.busyUntil.index] > start)
            continue;
        // Most circuits are simply frozen by now, which is cheaper to see than to forecast.
        Limbs after(state.slots.begin(), state.slots.begin() + std::ssize(counts));
        after[testbench.timer.step.index] = before[testbench.timer.step.index];
        if (after == before || allDead(forecast(run.model(), engine)))
            return true;
    }
    return false;
}

/// Outputs that have given, or still offer, more tokens since the run ended at step `end`.
void warnOfSurplus(Run& run, uint64_t end, Aftermath& aftermath) {
    const Circuit& circuit = run.circuit();
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        const Port& port = circuit.results[i];
        const PortPlan& plan = run.stimulus().results[i];
        if (!port.carriesData() || plan.chosen || plan.tokens == PortPlan::endless)
            continue;
        const auto& said = run.record().warnings;
        const auto dropped =
            std::ranges::find(said, run.model().testbench().outlets[i].surplusTag,
                              [](const auto& warning) { return warning.first.second; });
        const ChannelId channel = circuit.channelOf(port);
        const bool surplus = dropped == said.end()
                                 ? run.value(run.model().hardware().link(channel).valid) != 0
                                 : dropped->first.first >= end;
        if ((!surplus && dropped == said.end()) || endlessChannels(circuit)[channel])
            continue;
        aftermath.surplus.push_back(i);
        if (surplus)
            aftermath.warnings.push_back(
                warningAt(port.location,
                          "{} has more tokens than the {} that the run waits for; "
                          "if that is meant, see --tokens and --drain",
                          port.name, grouped(plan.tokens)));
    }
}

Aftermath afterFinishing(Run& run, uint64_t patience) {
    const Testbench& testbench = run.model().testbench();
    const uint64_t end = run.steps();
    const uint64_t length = run.length();
    run.startTimer();
    run.engine().edit().slots[testbench.finished.index] = 1;
    Aftermath aftermath;
    if (runToRest(run, patience))
        aftermath.still = std::max(
            length, run.cyclesIn(run.engine().state().slots[testbench.timer.busyUntil.index]));
    for (const auto& [when, warning] : run.record().warnings)
        if (when.first >= end && testbench.isLateStore(when.second))
            aftermath.warnings.push_back(warning);
    warnOfSurplus(run, end, aftermath);
    const UnitId faulty = run.faultyUnit();
    aftermath.failsLate = faulty && run.circuit().units[faulty].traits().asserts;
    if (aftermath.failsLate)
        aftermath.warnings.push_back(run.record().faults.begin()->second);
    return aftermath;
}

} // namespace

Aftermath runOn(Run& run, uint64_t patience) {
    if (run.status() == Status::Finished && !run.circuit().callsOut)
        return afterFinishing(run, patience);
    if (run.status() != Status::Deadlock || !allDead(run.hang()))
        return {};
    uint64_t still = 0;
    for (const Tally& tally : run.transfers())
        still = std::max(still, tally.count ? run.cyclesIn(tally.last + 1) : 0);
    return {still, {}};
}

IdVector<ChannelId, bool> endlessChannels(const Circuit& circuit) {
    IdVector<ChannelId, bool> endless(circuit.channels.size());
    std::vector<UnitId> found;
    for (const UnitId id : circuit.units.ids())
        if (circuit.units[id].is(UnitRole::Source))
            found.push_back(id);
    for (const Port& port : circuit.arguments)
        if (port.alwaysValid)
            found.push_back(port.unit);
    IdVector<UnitId, size_t> endlessInputs(circuit.units.size());
    for (size_t i = 0; i < found.size(); ++i)
        for (const ChannelId channel : circuit.units[found[i]].outputs) {
            endless[channel] = true;
            if (const UnitId next = circuit.channels[channel].to.unit;
                ++endlessInputs[next] == circuit.units[next].inputs.size())
                found.push_back(next);
        }
    return endless;
}

bool hasComeToRest(Run& run) {
    const Outlook outlook = forecast(run.model(), run.engine());
    const IdVector<ChannelId, bool> endless = endlessChannels(run.circuit());
    for (const ChannelId id : run.circuit().channels.ids())
        if (!outlook.dead[id] && !endless[id])
            return false;
    return true;
}

std::vector<ChannelId> leftoverTokens(Run& run) {
    const Circuit& circuit = run.circuit();
    const IdVector<ChannelId, bool> endless = endlessChannels(circuit);
    const auto isOffered = [&](ChannelId id) {
        return run.value(run.model().hardware().link(id).valid) != 0;
    };
    std::vector<ChannelId> left;
    for (const ChannelId id : circuit.channels.ids()) {
        // A ring has its first tokens back when it is idle, and other units only pass an offer on.
        const Unit& unit = circuit.producer(id);
        const bool holds =
            unit.is(UnitRole::Buffer)
                ? unit.initialTokens == 0
                : unit.role() != UnitRole::Memory && std::ranges::none_of(unit.inputs, isOffered);
        if (holds && !endless[id] && isOffered(id))
            left.push_back(id);
    }
    return left;
}

} // namespace sluice
