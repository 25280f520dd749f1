#include "units/edits.h"

#include <algorithm>

#include "circuit/edit.h"
#include "units/basic.h"
#include "units/dynamatic.h"

namespace sluice::units {
namespace {

/// A copy that its consumer takes late must not hold up those who got that token before.
constexpr uint64_t roomForCopies = 256;

void makeEdit(Circuit& circuit, const TurnKnob& edit) {
    Unit& unit = circuit.units[edit.unit];
    Capacity& capacity = unit.capacity;
    unit.setting = edit.value;
    for (size_t i = 0; unit.traits().knob == Knob::Depths && i < 2; ++i)
        capacity.depths.at(i) = std::max(capacity.leastDepths.at(i), edit.value.at(i));
    if (unit.traits().knob != Knob::Slots)
        return;
    capacity.slots = edit.value[0];
    if (capacity.slots == 0)
        unit.behaviour.equations = wire().equations;
}

void makeEdit(Circuit& circuit, const SetBandwidth& edit) {
    circuit.units[edit.unit].capacity.bandwidth = edit.bandwidth;
}

Unit roomOf(BufferSpelling spelling, uint64_t slots) {
    Unit room = spelling == BufferSpelling::CirctStages ? delay(slots) : idealRoom(slots);
    if (spelling == BufferSpelling::Dynamatic || spelling == BufferSpelling::OlderDynamatic)
        room.behaviour = fifo(slots, dynamatic::breaksNothing);
    room.capacity.slots = slots;
    return room;
}

void makeEdit(Circuit& circuit, const AddBuffer& edit) {
    const auto [channel, slots, kind] = edit;
    if (kind != AddBuffer::Kind::OfFile) {
        addBuffer(circuit, channel,
                  kind == AddBuffer::Kind::Ideal ? idealRoom(slots) : delay(slots));
        return;
    }
    // A buffer of the file has a channel on either side, and each has the depth that all have.
    const bool depthComesAfter = circuit.consumer(channel).isAddedBuffer();
    const UnitId room = addBuffer(circuit, channel, roomOf(circuit.bufferSpelling, slots));
    if (circuit.channelDepth > 0)
        addBuffer(circuit, depthComesAfter ? channel : circuit.units[room].outputs[0],
                  idealRoom(circuit.channelDepth));
}

void makeEdit(Circuit& circuit, const AddRoomEverywhere& edit) {
    addRoomEverywhere(circuit, idealRoom(edit.slots));
}

void makeEdit(Circuit& circuit, const Rewrite& edit) {
    circuit = edit.rewriter->load(edit.rewriter->text(edit.slots, edit.ideal));
}

void makeEdit(Circuit& circuit, const Replace& edit) {
    circuit.units[edit.unit].behaviour = edit.behaviour;
}

void makeEdit(Circuit& circuit, const SwapInputs& edit) {
    const std::vector<ChannelId> inputs = circuit.units[edit.unit].inputs;
    circuit.attach(inputs[edit.one], {edit.unit, edit.other});
    circuit.attach(inputs[edit.other], {edit.unit, edit.one});
}

void makeEdit(Circuit& circuit, const Reconnect& edit) {
    const auto [unit, number] = edit.input;
    interpose(circuit, circuit.units[unit].inputs[number], {"sink", sink()}, {});
    interpose(circuit, edit.source, {"fork", dynamatic::fork()},
              std::array{circuit.channels[edit.source].to, edit.input});
    // The stage keeps the new way from closing a combinational loop.
    addBuffer(circuit, circuit.units[unit].inputs[number], delay(1));
    addBuffer(circuit, circuit.units[unit].inputs[number], idealRoom(roomForCopies));
}

void makeEdit(Circuit& circuit, const Substitute& edit) {
    const auto equations = [values = edit.values](Wiring& unit) {
        const Link& in = unit.in();
        const size_t count = values->size() / in.data.limbs();
        const logic::Array table = unit.logic().array(count, in.data.width, *values);
        const logic::Register next = unit.logic().newRegister(logic::Role::Data, 64);
        next.load(in.transfer, logic::select(equal(next, count - 1), next, next + next.like(1)));
        unit.out().offer(in.valid, unit.out().marked(table[next], in.mark()));
        in.accept(unit.out().ready);
    };
    addBuffer(circuit, edit.channel, {"substitute", {UnitRole::Opaque, equations}});
}

} // namespace

void applyEdit(Circuit& circuit, const Edit& edit) {
    std::visit([&](const auto& one) { makeEdit(circuit, one); }, edit);
}

Circuit edited(const Circuit& circuit, const Edits& edits) {
    const bool rewritten = !edits.empty() && std::holds_alternative<Rewrite>(edits[0]);
    Circuit changed = rewritten ? Circuit() : circuit;
    for (const Edit& edit : edits)
        applyEdit(changed, edit);
    return changed;
}

} // namespace sluice::units
