#include "analysis/profile/profile.h"

#include "simulation/aftermath.h"

#include <algorithm>
#include <utility>

namespace sluice::analysis {

namespace {

std::vector<SolvedCycle> solvedCyclesOf(const Circuit& circuit, const Loop& loop) {
    std::vector<SolvedCycle> own;
    const Unit& header = circuit.units[loop.header];
    std::ranges::copy_if(circuit.solvedCycles, std::back_inserter(own),
                         [&](const SolvedCycle& cycle) {
                             return header.scope == ScopeId{0} && cycle.header >= 0 &&
                                    cycle.header == header.text.block;
                         });
    return own;
}

} // namespace

std::string_view nameOf(LimitKind kind) {
    constexpr std::array names{"none",      "recurrence",  "memory",
                               "buffering", "environment", "select"};
    return names.at(static_cast<size_t>(kind));
}

void Profiler::attach(units::Hardware& hardware) {
    occupancy_.attach(hardware);
    for (const units::Gauge& gauge : hardware.insight().gauges) {
        hardware.keep(gauge.value);
        queueLevels_.emplace_back(hardware, gauge.capacity + 1)
            .add(hardware.logic().bit(true), gauge.now, hardware.logic().constant(1, 64));
    }
    for (const ChannelId id : hardware.circuit().channels.ids()) {
        const units::Link& link = hardware.link(id);
        tallies_.add({hardware.logic().count(link.transfer),
                      hardware.logic().count(link.valid & !link.ready)});
    }
    logic::Builder& logic = hardware.logic();
    for (const auto& [unit, right, wrong, dropped] : hardware.insight().guessers) {
        profile.guesses.push_back({unit});
        guessTallies_.push_back({logic.count(right), logic.count(wrong), logic.count(dropped)});
    }
    const logic::Register now = logic.newRegister(logic::Role::Data, 64);
    now.next(now + now.like(1));
    for (const Loop& loop : findProgramLoops(hardware.circuit()))
        loops_.emplace_back(loop, IterationMeter(hardware, loop, now));
}

void Profiler::look(Run& run) {
    constexpr size_t mostSpans = 200; // the bars of a timeline that fit a page
    const std::vector<Tally>& tallies = run.engine().settleTallies();
    uint64_t total = 0;
    for (const auto& [transfers, stalls] : tallies_)
        total += tallies[transfers].count;
    std::vector<uint64_t>& activity = profile.activity;
    activity.push_back(total - std::exchange(transfersSoFar_, total));
    if (activity.size() < mostSpans)
        return;
    for (size_t i = 0; i < mostSpans / 2; ++i)
        activity[i] = activity[2 * i] + activity[2 * i + 1];
    activity.resize(mostSpans / 2);
    profile.cyclesPerSpan *= 2;
}

void Profiler::finish(Run& run) {
    const Circuit& circuit = run.circuit();
    const uint64_t steps = run.engine().state().cycle;
    if (steps > profile.activity.size() * profile.cyclesPerSpan)
        look(run);
    occupancy_.finish(run);
    const std::vector<Tally>& tallies = run.engine().settleTallies();
    const IdVector<ChannelId, bool> endless = endlessChannels(circuit);
    for (const ChannelId id : circuit.channels.ids()) {
        const bool offered = run.value(run.model().hardware().link(id).valid);
        const uint64_t transfers = tallies[tallies_[id][0]].count;
        const uint64_t stalls = tallies[tallies_[id][1]].count;
        profile.channels.add({transfers, stalls, steps - transfers - stalls, endless[id], offered});
    }
    for (const UnitId id : circuit.units.ids())
        if (circuit.units[id].is(UnitRole::Buffer) && !circuit.units[id].added)
            profile.levels.push_back({id, "token", occupancy_.highest[id], occupancy_.atTheEnd[id],
                                      circuit.units[id].capacity.slots, occupancy_.histograms[id]});
    for (size_t i = 0; const units::Gauge& gauge : run.model().hardware().insight().gauges) {
        Level level{gauge.unit, gauge.label,    run.value(gauge.value),
                    0,          gauge.capacity, queueLevels_[i++].read(run)};
        while (level.histogram.size() > level.highest + 1 && level.histogram.back() == 0)
            level.histogram.pop_back();
        profile.levels.push_back(std::move(level));
    }

    for (size_t i = 0; const auto& [right, wrong, dropped] : guessTallies_) {
        Guesses& guesses = profile.guesses[i++];
        guesses = {guesses.speculator, tallies[right].count, tallies[wrong].count,
                   tallies[dropped].count};
    }
    for (const auto& [loop, meter] : loops_)
        if (const Iterations iterations = meter.read(run); iterations.gaps > 0)
            profile.loops.push_back({loop, iterations, {}, solvedCyclesOf(circuit, loop)});
    std::ranges::stable_sort(profile.loops, std::greater(), [](const LoopProfile& p) {
        return std::pair(p.iterations.count, p.iterations.cycles);
    });
    profile.steps = steps;
}

} // namespace sluice::analysis
