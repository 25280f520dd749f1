#include "dialects/adjust.h"

#include "circuit/edit.h"
#include "circuit/names.h"
#include "support/text.h"
#include "units/basic.h"
#include "units/dynamatic.h"

namespace sluice::dialects {
namespace {

struct KnobWords {
    std::string_view option;
    std::string_view owner;
};

KnobWords wordsFor(Knob knob) {
    return knob == Knob::Slots     ? KnobWords{"slots", "buffer whose slots can vary"}
           : knob == Knob::Latency ? KnobWords{"latency", "arithmetic op"}
                                   : KnobWords{"lsq-depth", "queue"};
}

[[noreturn]] void noSuchUnit(const Circuit& circuit, const UnitSetting& setting) {
    std::vector<std::string> names;
    for (const Unit& unit : circuit.units)
        if (unit.traits().knob == setting.knob && !unit.added)
            names.push_back(circuit.nameOf(unit));
    for (const auto table : {units::integerOps(), units::realOps()})
        for (const units::ArithmeticOp& row :
             setting.knob == Knob::Latency ? table : table.first(0))
            names.emplace_back(row.name);
    const auto [option, owner] = wordsFor(setting.knob);
    fail({}, "--{}: there is no {} '{}'; {}", option, owner, setting.unit,
         suggest(setting.unit, names));
}

void turnKnob(Unit& unit, const UnitSetting& setting) {
    const uint32_t value = setting.value[0];
    if (setting.knob == Knob::Slots && unit.kind == UnitKind::Buffer && value == unit.slots)
        return;
    if (unit.traits().knob != setting.knob)
        fail(unit.location, "--{}: '{}' ({}) is no {}{}", wordsFor(setting.knob).option, unit.op,
             setting.unit, wordsFor(setting.knob).owner,
             setting.knob == Knob::Slots ? "; --room adds slots to a channel" : "");
    if (value == 0 && unit.kind == UnitKind::Buffer && unit.room != Room::Removable)
        fail(unit.location, "--{}: {} breaks a path, and so needs at least 1",
             wordsFor(setting.knob).option, setting.unit);
    unit.setting = setting.value;
    for (size_t i = 0; setting.knob == Knob::Depths && i < 2; ++i)
        unit.depths.at(i) = std::max(unit.leastDepths.at(i), setting.value.at(i));
    if (setting.knob != Knob::Slots)
        return;
    unit.slots = value;
    if (value == 0)
        unit.behaviour.equations = units::wire;
}

/// The uses that a channel leads to through the forks and buffers that sluice has added.
void findUses(const Circuit& circuit, ChannelId channel, UnitId user,
              std::vector<ChannelId>& uses) {
    if (circuit.channels[channel].to.unit == user)
        uses.push_back(channel);
    else if (circuit.consumer(channel).added)
        for (const ChannelId next : circuit.consumer(channel).outputs)
            findUses(circuit, next, user, uses);
}

std::vector<ChannelId> channelsNamed(const Circuit& circuit, const ChannelIndex& index,
                                     std::string_view name) {
    // Both halves of CHANNEL:UNIT may have colons of their own.
    for (size_t colon = name.find(':'); colon != name.npos && !index.find(name);
         colon = name.find(':', colon + 1)) {
        const ChannelId channel = index.find(name.substr(0, colon));
        if (!channel)
            continue;
        std::vector<ChannelId> uses;
        for (const UnitId id : circuit.units.ids())
            if (!circuit.units[id].added &&
                circuit.nameOf(circuit.units[id]) == name.substr(colon + 1))
                findUses(circuit, channel, id, uses);
        if (uses.empty())
            fail(circuit.producer(channel).location, "--room: no unit '{}' uses {}",
                 name.substr(colon + 1), name.substr(0, colon));
        return uses;
    }
    return {index.require(name, {})};
}

Unit roomOf(BufferSpelling spelling, uint64_t slots) {
    Unit buffer =
        spelling == BufferSpelling::CirctStages ? units::delay(slots) : units::idealRoom(slots);
    if (spelling == BufferSpelling::Dynamatic || spelling == BufferSpelling::OlderDynamatic)
        buffer.behaviour = units::fifo(slots, units::dynamatic::breaksNothing);
    buffer.slots = slots;
    return buffer;
}

} // namespace

void applyUnitSettings(Circuit& circuit, const BuildOptions& options) {
    for (const UnitSetting& setting : options.unitSettings) {
        const UnitId unit = findUnit(circuit, setting.unit);
        if (!unit)
            noSuchUnit(circuit, setting);
        turnKnob(circuit.units[unit], setting);
    }
}

void showUnsigned(Circuit& circuit) {
    const auto change = [](auto& all) {
        for (auto& typed : all)
            typed.type = typed.type.shownUnsigned();
    };
    change(circuit.arguments);
    change(circuit.results);
    change(circuit.channels);
    change(circuit.memories);
}

void addChosenRoom(Circuit& circuit, const BuildOptions& options) {
    if (options.room.empty())
        return;
    const ChannelIndex index(circuit);
    for (const auto& [name, slots] : options.room)
        for (const ChannelId channel : channelsNamed(circuit, index, name)) {
            if (roomOn(circuit, channel) == RoomOn::Never)
                fail(circuit.producer(channel).location,
                     "--room: the timing of {} is part of a protocol, so it can have no buffer",
                     name);
            if (slots > 0)
                addBuffer(circuit, channel, roomOf(circuit.bufferSpelling, slots));
        }
}

} // namespace sluice::dialects
