#include "api/options/memories.h"

#include <algorithm>

#include "circuit/reach.h"
#include "dialects/port_memories.h"
#include "support/text.h"

namespace sluice::api {

namespace {

/// A control argument that seems to say when a load has answered, by its name or by its place.
const Port* doneSignalOf(const Circuit& circuit, const std::string& data,
                         const dialects::PortMemories& all) {
    const auto isTaken = [&](const std::string& name) {
        return std::ranges::any_of(all, [&](const auto& memory) {
            const auto ends = [&](const std::vector<std::string>& port) {
                return port.back() == name;
            };
            return std::ranges::any_of(memory.second.loads, ends) ||
                   std::ranges::any_of(memory.second.stores, ends);
        });
    };
    const std::string stem = data.substr(0, data.find_last_of("_.") + 1);
    const auto used = unitsThatAreUsed(circuit);
    const std::vector<Port>& ports = circuit.arguments;
    for (size_t i = 0; i < ports.size(); ++i) {
        const Port& port = ports[i];
        const bool follows = i > 0 && i + 1 < ports.size() && ports[i - 1].name == data;
        const bool named = lowerCase(port.name).find("done") != std::string::npos ||
                           (!stem.empty() && port.name.starts_with(stem));
        if (port.type.is(Type::Kind::None) && used[port.unit] && (follows || named) &&
            !isTaken(port.name))
            return &port;
    }
    return nullptr;
}

void warnOfLooseDoneSignals(const Circuit& circuit, const dialects::PortMemories& all,
                            std::vector<Diagnostic>& warnings) {
    for (const auto& [name, memory] : all)
        for (const std::vector<std::string>& load : memory.loads)
            if (const Port* done = load.size() == 2 ? doneSignalOf(circuit, load[1], all) : nullptr)
                warnings.push_back(
                    warningAt(done->location,
                              "{0} is offered at once, and not when {1} answers; if it says that a "
                              "load is done, pass --load-port {1}={2},{3},{0}",
                              done->name, name, load[0], load[1]));
}

} // namespace

dialects::PortMemories chooseMemories(const Circuit& circuit, const RunOptions& settings,
                                      std::vector<Diagnostic>& notes) {
    dialects::PortMemories chosen = settings.portMemories;
    std::vector<std::string> names;
    for (const auto& [name, ports] : dialects::findPortMemories(circuit)) {
        const auto isGiven = [&, &name = name](const auto& inputs) {
            return std::ranges::count(inputs, name, &Named::name) > 0;
        };
        names.push_back(name);
        const auto isTimed = [&, &name = name](const auto& options) {
            return std::ranges::any_of(options,
                                       [&](const auto& option) { return option.port == name; });
        };
        if (isGiven(settings.inputs) || isGiven(settings.caseInputs) ||
            isTimed(settings.memoryLatencies) || isTimed(settings.memoryLimits))
            chosen.try_emplace(name, ports);
        else if (!chosen.contains(name))
            notes.push_back(
                noteAt(circuit.location,
                       "the array {0} has become ports, which stay plain ones; --in {0}=V,V,... or "
                       "--memory-latency {0}=1 puts a memory behind them",
                       name));
    }
    for (const auto& [name, ports] : settings.portMemories)
        names.push_back(name);
    const auto memoryFor = [&](std::string_view option,
                               const auto& given) -> dialects::PortMemory& {
        if (!chosen.contains(given.port))
            fail(given.origin, "--{}: @{} has no memory '{}' behind ports; {}", option,
                 circuit.name, given.port, suggest(given.port, names));
        return chosen[given.port];
    };
    for (const auto& latency : settings.memoryLatencies) {
        const auto [least, most, unused] = latency.value;
        memoryFor("memory-latency", latency).time = {least, most, least < most ? settings.seed : 0};
    }
    for (const auto& limit : settings.memoryLimits) {
        Bandwidth& bandwidth = memoryFor("memory", limit).bandwidth;
        bandwidth.*limit.value.first = limit.value.second;
        if (limit.value.first == &Bandwidth::interval)
            bandwidth.banks = std::max(bandwidth.banks, 1U);
    }
    warnOfLooseDoneSignals(circuit, chosen, notes);
    return chosen;
}

} // namespace sluice::api
