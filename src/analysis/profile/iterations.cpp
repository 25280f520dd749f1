#include "analysis/profile/iterations.h"

#include <algorithm>
#include <utility>

namespace sluice::analysis {
namespace {

constexpr uint64_t longGap = 1024;

/// Of an even number of them, the mean of the two in the middle.
double medianOf(const std::map<uint64_t, uint64_t>& counts, uint64_t total) {
    const auto at = [&](uint64_t position) {
        for (const auto& [value, count] : counts)
            if (std::exchange(position, position - count) < count)
                return static_cast<double>(value);
        return 1.0;
    };
    return (at((total - 1) / 2) + at(total / 2)) / 2;
}

std::span<const ChannelId> dataInputs(const Unit& unit) {
    return std::span(unit.inputs).subspan(unit.is(UnitRole::Mux) ? 1 : 0);
}

/// A companion of the header has its back edges in the same places.
std::vector<Gate> gatesOf(const Circuit& circuit, const Loop& loop) {
    const auto model = dataInputs(circuit.units[loop.header]);
    std::vector<UnitId> units{loop.header};
    units.insert(units.end(), loop.companions.begin(), loop.companions.end());
    std::vector<Gate> gates;
    for (const UnitId id : units) {
        const Unit& unit = circuit.units[id];
        if (dataInputs(unit).size() != model.size())
            continue;
        Gate& gate =
            gates.emplace_back(Gate{id, unit.is(UnitRole::Merge) ? unit.inputs : unit.outputs, {}});
        for (size_t i = 0; i < model.size() && !loop.backEdges.empty(); ++i)
            if (std::ranges::count(loop.backEdges, model[i]) == 0)
                gate.entries.push_back(dataInputs(unit)[i]);
    }
    return gates;
}

} // namespace

std::pair<logic::Bit, logic::Word> Gate::attach(units::Hardware& hardware) const {
    const auto anyOf = [&](const std::vector<ChannelId>& ids) {
        logic::Bit any = hardware.logic().bit(false);
        for (const ChannelId id : ids)
            any = any | hardware.link(id).transfer;
        return any;
    };
    const logic::Bit passes = anyOf(channels);
    // As control, this would multiply the states that the engine keeps. A plain ring starts
    // entered.
    const uint64_t plain = entries.empty() ? 1 : 0;
    const logic::Register held = hardware.logic().newRegister(logic::Role::Data, 1, {&plain, 1});
    const logic::Bit enters = anyOf(entries);
    held.load(enters | passes, !passes);
    return {passes, logic::Word(passes) & (held | enters)};
}

IterationMeter::IterationMeter(units::Hardware& hardware, const Loop& loop, logic::Word now) {
    logic::Builder& logic = hardware.logic();
    for (Gate& gate : gatesOf(hardware.circuit(), loop)) {
        // The gaps of a run of the loop add up to its last step less its first.
        const auto [passes, first] = gate.attach(hardware);
        const logic::Register last = logic.newRegister(logic::Role::Data, 64);
        const logic::Register closed = logic.newRegister(logic::Role::Data, 64);
        const logic::Register runs = logic.newRegister(logic::Role::Data, 64);
        last.load(passes, now);
        closed.load(passes, select(first, closed + last - now, closed));
        runs.load(passes, runs + resize(first, 64));
        const logic::Register wasFirst = logic.newRegister(logic::Role::Data, 1);
        const logic::Register firstGaps = logic.newRegister(logic::Role::Data, 64);
        const logic::Register firstCycles = logic.newRegister(logic::Role::Data, 64);
        const logic::Word second = wasFirst & ~first;
        wasFirst.load(passes, first);
        firstGaps.load(passes, firstGaps + resize(second, 64));
        firstCycles.load(passes, select(second, firstCycles + now - last, firstCycles));

        for (const logic::Word word : {last, closed, runs, firstGaps, firstCycles})
            hardware.keep(word);
        const Histogram shortGaps(hardware, longGap);
        const auto longGaps = std::make_shared<std::map<uint64_t, uint64_t>>();
        const logic::Word gap = now - last;
        const logic::Word isShort = below(gap, longGap);
        shortGaps.add(passes, gap, resize(isShort & ~first, 64));
        hardware.report(
            passes & decide(~(isShort | first)), {gap},
            [longGaps](units::Record&, uint64_t, LimbSpan values) { ++(*longGaps)[values[0]]; });
        meters_.push_back({std::move(gate), logic.count(passes), runs, last, closed, firstGaps,
                           firstCycles, shortGaps, longGaps});
    }
}

Iterations IterationMeter::read(Run& run) const {
    const uint64_t entries = run.value(meters_[0].runs);
    Iterations slowest;
    for (const auto& [gate, tally, runs, last, closed, firstGaps, firstCycles, shortGaps,
                      longGaps] : meters_) {
        const Tally passed = run.engine().settleTallies()[tally];
        Iterations own{gate,
                       passed.count,
                       passed.count - run.value(runs),
                       run.value(closed) + run.value(last),
                       passed.first,
                       passed.last};
        std::map<uint64_t, uint64_t> lengths = *longGaps;
        for (uint64_t length = 0; const uint64_t count : shortGaps.read(run))
            lengths[length++] = count;
        own.median = medianOf(lengths, own.gaps);
        // The second iteration may wait for a pipeline to fill. If none waits after that, nothing
        // limits the loop.
        const uint64_t later = own.gaps - run.value(firstGaps);
        if (later > 0 && own.cycles - run.value(firstCycles) == later)
            own.cycles = own.gaps;
        // One that is entered far more often has its inputs the other way round.
        if (slowest.gaps == 0 || (own.cycles > slowest.cycles && run.value(runs) <= entries + 1))
            slowest = own;
    }
    return slowest;
}

} // namespace sluice::analysis
