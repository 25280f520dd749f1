#include "dialects/adjust.h"

#include "circuit/edit.h"
#include "circuit/names.h"
#include "support/text.h"
#include "units/arithmetic.h"
#include "units/edits.h"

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

void turnKnob(Circuit& circuit, UnitId id, const UnitSetting& setting) {
    const Unit& unit = circuit.units[id];
    const uint32_t value = setting.value[0];
    if (setting.knob == Knob::Slots && unit.is(UnitRole::Buffer) && value == unit.capacity.slots)
        return;
    if (unit.traits().knob != setting.knob)
        fail(unit.location, "--{}: '{}' ({}) is no {}{}", wordsFor(setting.knob).option, unit.op,
             setting.unit, wordsFor(setting.knob).owner,
             setting.knob == Knob::Slots ? "; --room adds slots to a channel" : "");
    if (value == 0 && unit.is(UnitRole::Buffer) && unit.capacity.room != Room::Removable)
        fail(unit.location, "--{}: {} breaks a path, and so needs at least 1",
             wordsFor(setting.knob).option, setting.unit);
    units::applyEdit(circuit, units::TurnKnob{id, setting.value});
}

} // namespace

void applyUnitSettings(Circuit& circuit, const BuildOptions& options) {
    for (const UnitSetting& setting : options.unitSettings) {
        const UnitId unit = findUnit(circuit, setting.unit);
        if (!unit)
            noSuchUnit(circuit, setting);
        turnKnob(circuit, unit, setting);
    }
}

void warnOfIdleOptions(Circuit& circuit, const BuildOptions& options) {
    const auto expect = [&](bool given, const std::string& option, std::string_view lack) {
        if (given && !circuit.appliedOptions.contains(option))
            circuit.notes.push_back(
                warningAt({}, "--{} applies to nothing: @{} {}", option, circuit.name, lack));
    };
    for (const auto& [op, latency] : options.latencies)
        expect(true, "latency " + op, "has no such op");
    for (const Linked& linked : options.links)
        expect(true, "link " + linked.source->name(), "uses no function of that file");
    const bool usesRtl =
        std::ranges::any_of(circuit.units, [](const Unit& unit) { return unit.rtl != nullptr; });
    expect(!usesRtl && !options.rtlFiles.empty(), "rtl",
           "has no op or external function with the name of one of those modules");
    expect(!circuit.hasRtl && options.knownOps.value_or("builtin") != "builtin", "units",
           "has no RTL at hand");
    expect(options.queueDepths.has_value(), "lsq-depth", "has no load-store queue");
    expect(options.verilog.has_value(), "hdl", "is not from Dynamatic");
    expect(options.transparentFifos.has_value(), "fifo", "is not in CIRCT's present dialect");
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
        for (const ChannelId channel : channelsForRoom(circuit, index, name)) {
            if (roomOn(circuit, channel) == RoomOn::Never)
                fail(circuit.producer(channel).location,
                     "--room: the timing of {} is part of a protocol, so it can have no buffer",
                     name);
            if (slots > 0)
                units::applyEdit(circuit,
                                 units::AddBuffer{channel, slots, units::AddBuffer::Kind::OfFile});
        }
}

} // namespace sluice::dialects
