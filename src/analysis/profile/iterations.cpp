#include "analysis/profile/iterations.h"

#include <algorithm>

namespace sluice::analysis {
namespace {

std::span<const ChannelId> dataInputs(const Unit& unit) {
    return std::span(unit.inputs).subspan(unit.kind == UnitKind::Mux ? 1 : 0);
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
        Gate& gate = gates.emplace_back(
            Gate{id, unit.kind == UnitKind::Merge ? unit.inputs : unit.outputs, {}});
        for (size_t i = 0; i < model.size() && !loop.backEdges.empty(); ++i)
            if (std::ranges::count(loop.backEdges, model[i]) == 0)
                gate.entries.push_back(dataInputs(unit)[i]);
    }
    return gates;
}

} // namespace

std::pair<logic::Bit, logic::Bit> Gate::attach(units::Hardware& hardware) const {
    const auto anyOf = [&](const std::vector<ChannelId>& ids) {
        logic::Bit any = hardware.logic().bit(false);
        for (const ChannelId id : ids)
            any = any | hardware.link(id).transfer;
        return any;
    };
    const logic::Bit passes = anyOf(channels);
    const logic::Flag held = hardware.logic().flag(entries.empty()); // a plain ring starts entered
    const logic::Bit entered = held | anyOf(entries);
    held.next(entered & !passes);
    return {passes, passes & entered};
}

IterationMeter::IterationMeter(units::Hardware& hardware, const Loop& loop, logic::Word now) {
    logic::Builder& logic = hardware.logic();
    for (Gate& gate : gatesOf(hardware.circuit(), loop)) {
        // The gaps of a run of the loop add up to its last step less its first.
        const auto [passes, first] = gate.attach(hardware);
        const logic::Register last = logic.newRegister(logic::Role::Data, 64);
        const logic::Register closed = logic.newRegister(logic::Role::Data, 64);
        last.load(passes, now);
        closed.load(first, closed + last - now);
        hardware.keep(last);
        hardware.keep(closed);
        meters_.push_back(
            {std::move(gate), logic.count(first), logic.count(passes & !first), last, closed});
    }
}

Iterations IterationMeter::read(Run& run) const {
    const std::vector<Tally>& tallies = run.engine().settleTallies();
    const uint64_t entries = tallies[meters_[0].firsts].count;
    Iterations slowest;
    for (const auto& [gate, firsts, laters, last, closed] : meters_) {
        const Tally& later = tallies[laters];
        const Iterations own{gate,        tallies[firsts].count + later.count,
                             later.count, run.value(closed) + run.value(last),
                             later.first, later.last};
        // One that is entered far more often has its inputs the other way round.
        if (slowest.gaps == 0 ||
            (own.cycles > slowest.cycles && tallies[firsts].count <= entries + 1))
            slowest = own;
    }
    return slowest;
}

} // namespace sluice::analysis
