#include "analysis/profile.h"

#include <algorithm>
#include <utility>

namespace sluice::analysis {

std::string_view nameOf(LimitKind kind) {
    constexpr std::array names{"none", "recurrence", "memory", "buffering"};
    return names.at(static_cast<size_t>(kind));
}

void Profiler::HeaderMeter::settle() {
    // Buffers fill during the first iterations, so the sample is taken deep into a run of the loop.
    constexpr uint64_t deepEnough = 128;
    constexpr uint64_t soon = 4096; // iterations
    for (; !cameBack.empty() && !left.empty(); cameBack.pop_front(), left.pop_front()) {
        const bool continues = cameBack.front() && loop.iterations > 0;
        streak = continues ? streak + 1 : 0;
        entered = continues ? entered : left.front();
        gaps += continues ? 1 : 0;
        gapCycles += continues ? left.front() - previous : 0;
        // Finding the limit runs up to the sample again, so a late one must be much deeper.
        const uint64_t wanted = loop.iterations < soon ? longestStreak + 1 : 2 * longestStreak + 1;
        if (streak >= wanted && streak <= deepEnough) {
            longestStreak = streak;
            loop.sampleStart = entered;
            loop.sampleStep = streak > 2 ? previous : left.front(); // the last may be the exit
        }
        previous = left.front();
        ++loop.iterations;
    }
}

void Profiler::attachLoop(units::Hardware& hardware, HeaderMeter& meter) {
    const Loop& loop = meter.loop.loop;
    const Unit& header = hardware.circuit().units[loop.header];
    const logic::Bit leaves = hardware.link(header.outputs[0]).transfer;
    logic::Bit enters = hardware.logic().bit(false);
    logic::Bit returns = enters;
    for (size_t i = header.kind == UnitKind::Mux ? 1 : 0; i < header.inputs.size(); ++i)
        enters = enters | hardware.link(header.inputs[i]).transfer;
    for (const ChannelId edge : loop.backEdges)
        returns = returns | hardware.link(edge).transfer;
    if (loop.backEdges.empty())
        enters = returns = leaves;
    hardware.report(enters | leaves, {enters, returns, leaves},
                    [&meter](units::Record&, uint64_t step, LimbSpan bits) {
                        if (bits[0])
                            meter.cameBack.push_back(bits[1] != 0);
                        if (bits[2])
                            meter.left.push_back(step);
                        meter.settle();
                    });
}

void Profiler::attach(units::Hardware& hardware) {
    occupancy_.attach(hardware);
    for (const units::Gauge& gauge : hardware.insight().gauges)
        hardware.keep(gauge.value);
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
    for (Loop& loop : findProgramLoops(hardware.circuit()))
        attachLoop(hardware, headers_.emplace_back(HeaderMeter{{std::move(loop)}}));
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
    // A hang, or the end of a drain, is found some time after it began. What was stuck was stuck
    // for all that time too.
    const uint64_t extra = run.cycles() - run.length();
    for (const ChannelId id : circuit.channels.ids()) {
        const bool offered = run.value(run.model().hardware().link(id).valid);
        const uint64_t transfers = tallies[tallies_[id][0]].count;
        uint64_t stalls = tallies[tallies_[id][1]].count;
        stalls -= std::min(stalls, offered ? extra : 0);
        profile.channels.add({transfers, stalls,
                              steps - extra - std::min(steps - extra, transfers + stalls),
                              offered});
    }
    profile.activity.resize(
        std::min<size_t>(profile.activity.size(), (steps - extra) / profile.cyclesPerSpan + 1));
    for (const UnitId id : circuit.units.ids())
        if (circuit.units[id].kind == UnitKind::Buffer && !circuit.units[id].added)
            profile.levels.push_back(
                {id, "token", occupancy_.highest[id], occupancy_.atTheEnd[id]});
    for (const auto& [unit, label, value] : run.model().hardware().insight().gauges)
        profile.levels.push_back({unit, label, run.value(value)});

    for (size_t i = 0; const auto& [right, wrong, dropped] : guessTallies_) {
        Guesses& guesses = profile.guesses[i++];
        guesses = {guesses.speculator, tallies[right].count, tallies[wrong].count,
                   tallies[dropped].count};
    }
    for (HeaderMeter& meter : headers_) {
        meter.loop.ii =
            meter.gaps ? static_cast<double>(meter.gapCycles) / static_cast<double>(meter.gaps) : 1;
        if (meter.gaps > 0)
            profile.loops.push_back(std::move(meter.loop));
    }
    std::ranges::stable_sort(profile.loops, std::greater(),
                             [](const LoopProfile& p) { return std::pair(p.iterations, p.ii); });
}

} // namespace sluice::analysis
