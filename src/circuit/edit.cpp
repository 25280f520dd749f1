#include "circuit/edit.h"

namespace sluice {
namespace {

std::optional<RoomOn> objectionTo(const Circuit& circuit, ChannelId channel) {
    if (circuit.channels[channel].fixed)
        return RoomOn::Never;
    if (circuit.consumer(channel).is(UnitRole::Sink))
        return RoomOn::Useless;
    return {};
}

} // namespace

UnitId interpose(Circuit& circuit, ChannelId channel, Unit pattern,
                 std::span<const Pin> consumers) {
    const Unit& producer = circuit.producer(channel);
    pattern.name = producer.name;
    pattern.location = producer.location;
    pattern.scope = producer.scope;
    pattern.added = true;
    pattern.inputs = {channel};
    for (const Pin consumer : consumers) {
        Channel farSide = circuit.channels[channel];
        farSide.added = true;
        pattern.outputs.push_back(circuit.channels.add(std::move(farSide)));
        circuit.attach(pattern.outputs.back(), consumer);
    }
    return circuit.add(std::move(pattern));
}

RoomOn roomOn(const Circuit& circuit, ChannelId channel) {
    if (const auto objection = objectionTo(circuit, channel))
        return *objection;
    const UnitId access = accessBehind(circuit, channel);
    return access && circuit.units[access].traits().pairsOutputs ? RoomOn::Together
                                                                 : RoomOn::Freely;
}

UnitId addBuffer(Circuit& circuit, ChannelId channel, const Unit& buffer) {
    const Pin consumer = circuit.channels[channel].to;
    return interpose(circuit, channel, buffer, {&consumer, 1});
}

void addBuffers(Circuit& circuit, const Unit& buffer,
                const std::function<bool(ChannelId)>& wanted) {
    for (const ChannelId channel : circuit.channels.ids())
        if (wanted(channel))
            addBuffer(circuit, channel, buffer);
}

void addRoomEverywhere(Circuit& circuit, const Unit& buffer) {
    addBuffers(circuit, buffer, [&](ChannelId id) { return !objectionTo(circuit, id); });
}

} // namespace sluice
