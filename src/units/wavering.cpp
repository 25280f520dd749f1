#include "units/wavering.h"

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
    if (in.data.width > 0) {
        const logic::Register first = logic.newRegister(logic::Role::Data, in.data.width);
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
    std::vector<UnitId> waiting;
    IdVector<UnitId, bool> reached(circuit.units.size());
    for (const UnitId id : circuit.units.ids())
        if (circuit.units[id].wavers) {
            reached[id] = true;
            waiting.push_back(id);
        }
    while (!waiting.empty()) {
        const Unit& unit = circuit.units[waiting.back()];
        waiting.pop_back();
        for (const ChannelId channel : unit.outputs) {
            const UnitId next = circuit.channels[channel].to.unit;
            const Unit& consumer = circuit.units[next];
            if (unit.kind == UnitKind::Memory && circuit.channels[channel].type.width() == 0)
                continue; // only the words of a memory change
            if ((consumer.kind == UnitKind::Fork || consumer.op == "sync") &&
                consumer.outputs.size() > 1 && !consumer.wavers)
                watch(hardware, next, channel);
            if (consumer.kind != UnitKind::Buffer && !reached[next]) {
                reached[next] = true;
                waiting.push_back(next);
            }
        }
    }
}

} // namespace sluice::units
