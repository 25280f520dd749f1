#include "analysis/cycles/hindrance.h"

#include <set>
#include <utility>

#include "analysis/cycles/state.h"
#include "analysis/waits.h"

namespace sluice::analysis {

namespace {

/// Why a need is not met, if the reason lies in the unit that is asked and in no other.
std::string ownReason(Run& run, Need need) {
    const Circuit& circuit = run.circuit();
    const UnitId id = need.asked(circuit).unit;
    const Unit& unit = circuit.units[id];
    if (const auto port = std::ranges::find(circuit.arguments, id, &Port::unit);
        port != circuit.arguments.end())
        return run.ports().left(run.engine().state(), port - circuit.arguments.begin()) > 0
                   ? "is held back by the testbench"
                   : "has no token left";
    if (unit.is(UnitRole::Result) && !circuit.joinsOutputs)
        return "is held back by the testbench";
    if (unit.traits().ordersAccesses)
        return "waits as its entries say";
    if (const auto held = need.room ? std::vector<Limbs>() : heldFor(run, need.channel);
        !held.empty())
        return fmt::format("has {} on the way",
                           spellTokens(held, circuit.channels[need.channel].type));
    return "";
}

Blockage blockageNow(Run& run, const StuckUnits& units, Need need) {
    std::string reason = ownReason(run, need);
    return reason.empty() ? units.blockageOf(need) : Blockage{{}, std::move(reason)};
}

/// Nobody has asked this unit for anything, so its own ports say what it should be doing.
Blockage firstBlockage(Run& run, const Unit& unit, const StuckUnits& units) {
    const auto first = [&](const std::vector<ChannelId>& channels, Flow flow) {
        const auto found =
            std::ranges::find(channels, flow, std::bind_front(flowIn, std::ref(run)));
        return found == channels.end() ? ChannelId() : *found;
    };
    if (const ChannelId input = first(unit.inputs, Flow::Stall))
        return blockageNow(run, units, {input, true});
    if (const ChannelId output = first(unit.outputs, Flow::Stall))
        return {{{output, true}}, ""};
    if (first(unit.outputs, Flow::Transfer) ||
        (unit.outputs.empty() && first(unit.inputs, Flow::Transfer)))
        return {{}, "fires in this cycle"};
    return unit.outputs.empty() ? Blockage{{{unit.inputs[0], false}}, ""}
                                : blockageNow(run, units, {unit.outputs[0], false});
}

} // namespace

Hindrance hindranceOf(Run& run, UnitId unit) {
    const Circuit& circuit = run.circuit();
    const StuckUnits units(run);
    Hindrance hindrance{.last = unit};
    std::set<std::pair<ChannelId, bool>> seen;
    for (Blockage blockage = firstBlockage(run, circuit.units[unit], units);;) {
        if (blockage.needs.empty()) {
            hindrance.end = blockage.state.empty() || blockage.state.starts_with("holds")
                                ? "lacks nothing at its ports, so it is busy or has done its part"
                                : blockage.state;
            return hindrance;
        }
        const Need next = blockage.needs[0];
        if (!seen.emplace(next.channel, next.room).second) {
            hindrance.end = "closes a ring of waits";
            return hindrance;
        }
        for (const Need need :
             std::span(blockage.needs).first(seen.size() == 1 ? blockage.needs.size() : 1))
            hindrance.waits.push_back({hindrance.last, need.room, need.channel,
                                       need.asked(circuit).unit,
                                       std::exchange(blockage.state, "")});
        hindrance.last = next.asked(circuit).unit;
        blockage = blockageNow(run, units, next);
    }
}

} // namespace sluice::analysis
