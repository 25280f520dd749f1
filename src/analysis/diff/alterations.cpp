#include "analysis/diff/alterations.h"

#include <algorithm>

namespace sluice::analysis {

ChannelId Alterations::twinByProducer(ChannelId channel) const {
    const auto [unit, output] = bad_.channels[channel].from;
    return twinOf(unit) ? good_.units[twinOf(unit)].outputs[output] : ChannelId{};
}

ChannelId Alterations::twinByConsumer(ChannelId channel) const {
    const auto [unit, input] = bad_.channels[channel].to;
    return twinOf(unit) && input < good_.units[twinOf(unit)].inputs.size()
               ? good_.units[twinOf(unit)].inputs[input]
               : ChannelId{};
}

bool Alterations::isNew(UnitId id) const {
    const Unit& unit = bad_.units[id];
    return !twinOf(id) && !isPlumbing(unit) && !unit.is(UnitRole::Resize) &&
           !unit.is(UnitRole::Source);
}

bool Alterations::hasOtherOp(UnitId id) const {
    const Unit& unit = bad_.units[id];
    return twinOf(id) && (unit.op != good_.units[twinOf(id)].op ||
                          unit.text.detail != good_.units[twinOf(id)].text.detail);
}

bool Alterations::hasOtherWidths(UnitId id) const {
    if (!twinOf(id))
        return false;
    const auto widthIn = [](const Circuit& circuit) {
        return [&](ChannelId channel) { return circuit.channels[channel].type.width(); };
    };
    const Unit& unit = bad_.units[id];
    const Unit& twin = good_.units[twinOf(id)];
    return !std::ranges::equal(unit.inputs, twin.inputs, {}, widthIn(bad_), widthIn(good_)) ||
           !std::ranges::equal(unit.outputs, twin.outputs, {}, widthIn(bad_), widthIn(good_));
}

/// Changes of width count only where both have twins.
bool Alterations::comesFromTwin(ChannelId good, ChannelId bad) const {
    const Pin one = sourceOf(good_, good, Resizes::Kept);
    const Pin other = sourceOf(bad_, bad, Resizes::Kept);
    if (one.unit && other.unit && inBad(one.unit) && twinOf(other.unit) &&
        good_.channels[good].type == bad_.channels[bad].type)
        return areTwins(one, other);
    return areTwins(sourceOf(good_, good, Resizes::PassedOver),
                    sourceOf(bad_, bad, Resizes::PassedOver));
}

bool Alterations::isRewired(ChannelId input) const {
    const ChannelId twin = twinByConsumer(input);
    const UnitId source = sourceOf(bad_, input, Resizes::PassedOver).unit;
    return twin && source && twinOf(source) && !comesFromTwin(twin, input);
}

bool Alterations::isRewired(UnitId id) const {
    return std::ranges::any_of(bad_.units[id].inputs,
                               [&](ChannelId input) { return isRewired(input); });
}

bool Alterations::none() const {
    for (const UnitId id : bad_.units.ids())
        if ((!twinOf(id) && !isPlumbing(bad_.units[id])) || hasOtherOp(id) || hasOtherWidths(id) ||
            isRewired(id))
            return false;
    return true;
}

units::Edits Alterations::undoing(UnitId id) const {
    if (!twinOf(id))
        return {};
    const Unit& twin = good_.units[twinOf(id)];
    const auto fits = [&](ChannelId good, ChannelId bad) {
        const Type& one = good_.channels[good].type;
        const Type& other = bad_.channels[bad].type;
        return one == other && one.hasMark() == other.hasMark();
    };
    std::vector<ChannelId> inputs = bad_.units[id].inputs;
    if (inputs.size() != twin.inputs.size() ||
        !std::ranges::equal(twin.outputs, bad_.units[id].outputs, fits))
        return {};

    units::Edits edits;
    std::vector<bool> rewired;
    rewired.reserve(inputs.size());
    for (const ChannelId input : inputs)
        rewired.push_back(isRewired(input));
    for (uint32_t i = 0; i < inputs.size(); ++i)
        for (uint32_t other = 0; rewired[i] && other < inputs.size(); ++other)
            if (rewired[other] && fits(twin.inputs[i], inputs[other]) &&
                comesFromTwin(twin.inputs[i], inputs[other])) {
                edits.emplace_back(units::SwapInputs{id, i, other});
                std::swap(inputs[i], inputs[other]);
                rewired[i] = false;
            }
    for (uint32_t i = 0; i < inputs.size(); ++i) {
        const auto [source, output] = sourceOf(good_, twin.inputs[i], Resizes::Kept);
        if (rewired[i] && source && inBad(source))
            edits.emplace_back(
                units::Reconnect{{id, i}, inputs[i] = bad_.units[inBad(source)].outputs[output]});
        if (!fits(twin.inputs[i], inputs[i]))
            return {};
    }
    if (!twin.is(UnitRole::Memory))
        edits.emplace_back(units::Replace{id, twin.behaviour});
    return edits;
}

} // namespace sluice::analysis
