#include "report/waveform/choice.h"

#include <unordered_set>

#include "circuit/names.h"

namespace sluice::report {

namespace {

std::vector<WaveChoice::Level>
levelsAround(const Circuit& circuit, std::span<const ChannelAlias> names, bool withOccupancy) {
    std::vector<WaveChoice::Level> levels;
    const IdVector<UnitId, bool> touched = unitsAt(circuit, names);
    for (const UnitId id : circuit.units.ids()) {
        const Unit& unit = circuit.units[id];
        if (unit.added || !touched[id])
            continue;
        for (size_t i = 0; unit.rtl && i < unit.rtl->registers.size(); ++i)
            levels.push_back({id, unit.rtl->registers[i].name, i});
        if (withOccupancy && unit.is(UnitRole::Buffer))
            levels.push_back({id, "token", {}});
        for (const std::string_view of : {"load", "store"})
            if (withOccupancy && unit.capacity.depths[0] > 0)
                levels.push_back({id, of, {}});
    }
    return levels;
}

void makeIdentifiers(WaveChoice& choice, WaveChoice::InScope& scope) {
    std::unordered_set<std::string> taken{"clock", "cycle"};
    for (WaveChoice::Name& name : scope.names) {
        std::string& own = name.identifier = identifierOf(name.written);
        while (taken.contains(own) || taken.contains(own + "_valid") ||
               taken.contains(own + "_ready") || taken.contains(own + "_spec"))
            own += '_';
        taken.insert({own, own + "_valid", own + "_ready"});
        if (choice.typeOf(name.channel).hasMark())
            taken.insert(own + "_spec");
    }
    for (const size_t position : scope.levels) {
        auto& [unit, of, reg, own] = choice.levels[position];
        own = identifierOf(
            fmt::format("{}_{}{}", choice.circuit.units[unit].name, of, reg ? "" : "s"));
        while (!taken.insert(own).second)
            own += '_';
    }
}

} // namespace

WaveChoice::WaveChoice(const Circuit& of, const WaveformSettings& settings)
    : circuit(of), scopes(of.scopes.size()),
      first(settings.window.firstCycle ? settings.window.firstCycle + of.leadIn : 0),
      end(settings.window.lastCycle + of.leadIn + 1) {
    const std::vector<ChannelAlias> names =
        chooseChannels(circuit, settings.channels, "--vcd-channels");
    IdVector<ChannelId, size_t> positions(circuit.channels.size(), SIZE_MAX);
    for (const auto& [name, scope, channel] : names) {
        if (positions[channel] == SIZE_MAX) {
            positions[channel] = channels.size();
            channels.push_back(channel);
        }
        scopes[scope].names.push_back({positions[channel], "", name});
    }
    levels = levelsAround(circuit, names, settings.occupancy || settings.window.around);
    for (size_t i = 0; i < levels.size(); ++i)
        scopes[circuit.units[levels[i].unit].scope].levels.push_back(i);
    for (const ScopeId id : circuit.scopes.ids()) {
        makeIdentifiers(*this, scopes[id]);
        if (const ScopeId parent = circuit.scopes[id].parent)
            scopes[parent].children.push_back(id);
    }
}

} // namespace sluice::report
