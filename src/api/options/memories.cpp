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
        if (isGiven(settings.inputs) || isGiven(settings.caseInputs) ||
            std::ranges::count(settings.memoryLatencies, name, &ForPort<units::AnswerTime>::port) >
                0)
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
    for (const auto& [name, time, origin] : settings.memoryLatencies) {
        if (!chosen.contains(name))
            fail(origin, "--memory-latency: @{} has no memory '{}' behind ports; {}", circuit.name,
                 name, suggest(name, names));
        chosen[name].time = {time.least, time.most, time.least < time.most ? settings.seed : 0};
    }
    warnOfLooseDoneSignals(circuit, chosen, notes);
    return chosen;
}

} // namespace sluice::api
