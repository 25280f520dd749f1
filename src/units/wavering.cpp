#include "units/wavering.h"

#include "circuit/reach.h"

namespace sluice::units {
namespace {

void watch(Hardware& hardware, UnitId id, ChannelId input) {
    logic::Builder& logic = hardware.logic();
    const Link& in = hardware.link(input);
    Bit anyTakes = logic.bit(false);
    for (const ChannelId output : hardware.circuit().units[id].outputs)
        anyTakes = anyTakes | hardware.link(output).transfer;
    const Flag partly = logic.flag();
    partly.next(in.valid & (partly | anyTakes) & !in.ready);

    Bit changed = logic.bit(false);
    const logic::Register first = logic.newRegister(logic::Role::Data, in.data.width);
    if (Rules* rules = hardware.rules())
        rules->partlyTaken.push_back({input, partly, first});
    if (in.data.width > 0) {
        first.load((!partly) & anyTakes & !in.ready, in.data);
        changed = !decide(equal(first, in.data));
    }
    hardware.warn(
        id, partly & ((!in.valid) | changed),
        "has given a token to some outputs, and then its stalled input changes or is "
        "withdrawn, so the outputs get different tokens; a buffer before it prevents that");
}

} // namespace

void watchWaveringOffers(Hardware& hardware) {
    const Circuit& circuit = hardware.circuit();
    const auto wavers = [](const Unit& unit) {
        return unit.traits().wavers && (unit.role() != UnitRole::Merge || unit.inputs.size() > 1);
    };
    // A buffer steadies an offer, and of a memory's outputs only the words change.
    const auto carriesOn = [&](ChannelId id) {
        return circuit.consumer(id).role() != UnitRole::Buffer &&
               (circuit.producer(id).role() != UnitRole::Memory ||
                circuit.channels[id].type.width() > 0);
    };
    std::vector<UnitId> origins;
    for (const UnitId id : circuit.units.ids())
        if (wavers(circuit.units[id]))
            origins.push_back(id);
    if (origins.empty())
        return;
    const auto reached = unitsReached(circuit, origins, Direction::Downstream, carriesOn);
    for (const ChannelId id : circuit.channels.ids())
        if (const Channel& channel = circuit.channels[id];
            reached[channel.from.unit] && carriesOn(id) && circuit.consumer(id).traits().splits &&
            circuit.consumer(id).outputs.size() > 1)
            watch(hardware, channel.to.unit, id);
}

} // namespace sluice::units
