#include "circuit/circuit.h"

namespace sluice {

std::string Circuit::qualified(ScopeId scope, std::string_view local) const {
    std::string path(local);
    for (; scopes[scope].parent; scope = scopes[scope].parent)
        path.insert(0, scopes[scope].name + "/");
    return path;
}

std::vector<ChannelAlias> Circuit::channelNames() const {
    std::vector<ChannelAlias> names;
    for (const ChannelId id : channels.ids())
        if (!channels[id].added)
            names.push_back({channels[id].name, channels[id].scope, id});
    names.insert(names.end(), aliases.begin(), aliases.end());
    return names;
}

uint64_t Circuit::slots() const {
    uint64_t total = 0;
    for (const Unit& unit : units)
        total += unit.capacity.slots;
    return total;
}

uint64_t Circuit::entries() const {
    uint64_t sum = 0;
    for (const Unit& unit : units)
        sum += unit.capacity.depths[0] + unit.capacity.depths[1];
    return sum;
}

uint64_t Circuit::bits() const {
    uint64_t total = 0;
    for (const Unit& unit : units)
        if (unit.capacity.slots > 0)
            total += uint64_t{unit.capacity.slots} * channels[unit.outputs[0]].type.wires();
    return total;
}

uint64_t Circuit::bitsOfEntry(const Unit& queue) const {
    // One in front of a controller has the array only through that.
    for (const ChannelId output : queue.memory ? std::vector<ChannelId>() : queue.outputs)
        if (const Unit& next = consumer(behindAddedBuffers(*this, output)); next.memory)
            return bitsOfEntry(next);
    if (!queue.memory)
        return 0;
    const Type& array = memories[queue.memory].type;
    const bool isSized = std::ranges::count(array.shape(), Type::dynamicSize) == 0;
    return array.element().wires() + (isSized ? bitsToIndex(wordsIn(array.shape())) : 32);
}

uint64_t Circuit::queueBits() const {
    uint64_t total = 0;
    for (const Unit& unit : units)
        if (const uint64_t entries = unit.capacity.depths[0] + unit.capacity.depths[1])
            total += entries * bitsOfEntry(unit);
    return total;
}

UnitId Circuit::add(Unit unit) {
    const UnitId id = units.add(std::move(unit));
    const Unit& added = units[id];
    for (uint32_t i = 0; i < added.outputs.size(); ++i)
        channels[added.outputs[i]].from = {id, i};
    for (uint32_t i = 0; i < added.inputs.size(); ++i)
        if (added.inputs[i])
            channels[added.inputs[i]].to = {id, i};
    return id;
}

void Circuit::attach(ChannelId channel, Pin to) {
    channels[channel].to = to;
    units[to.unit].inputs[to.number] = channel;
}

ChannelId behindAddedBuffers(const Circuit& circuit, ChannelId channel) {
    while (circuit.consumer(channel).isAddedBuffer())
        channel = circuit.consumer(channel).outputs[0];
    return channel;
}

UnitId accessBehind(const Circuit& circuit, ChannelId channel) {
    // Units of one input can form a ring, so the walk is bounded.
    for (size_t steps = 0; steps < circuit.units.size(); ++steps) {
        const Unit& unit = circuit.producer(channel);
        if (unit.is(UnitRole::Load) || unit.is(UnitRole::Store))
            return circuit.channels[channel].from.unit;
        if (unit.inputs.size() != 1 || unit.is(UnitRole::Memory))
            break;
        channel = unit.inputs[0];
    }
    return {};
}

} // namespace sluice
