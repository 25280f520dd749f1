#include "analysis/diff/skeleton.h"

namespace sluice::analysis {
namespace {

bool isPassedOver(const Unit& unit, Resizes resizes) {
    return isPlumbing(unit) || (resizes == Resizes::PassedOver && unit.is(UnitRole::Resize));
}

} // namespace

bool isPlumbing(const Unit& unit) {
    return unit.is(UnitRole::Fork) || unit.is(UnitRole::Sink) ||
           (unit.is(UnitRole::Buffer) && unit.initialTokens == 0) ||
           (unit.is(UnitRole::Wire) && unit.inputs.size() == 1);
}

Pin sourceOf(const Circuit& circuit, ChannelId channel, Resizes resizes) {
    for (size_t steps = 0; steps < circuit.units.size(); ++steps) {
        if (!isPassedOver(circuit.producer(channel), resizes))
            return circuit.channels[channel].from;
        channel = circuit.producer(channel).inputs[0];
    }
    return {};
}

Skeleton::Skeleton(const Circuit& whole, Resizes resizes)
    : circuit(whole), neighbours(whole.units.size()) {
    for (const UnitId id : circuit.units.ids()) {
        const Unit& unit = circuit.units[id];
        if (isPassedOver(unit, resizes))
            continue;
        units.push_back(id);
        for (uint32_t input = 0; input < unit.inputs.size(); ++input)
            if (const auto [source, output] = sourceOf(circuit, unit.inputs[input], resizes);
                source) {
                neighbours[id].push_back({source, true, output, input});
                neighbours[source].push_back({id, false, output, input});
            }
    }
}

} // namespace sluice::analysis
