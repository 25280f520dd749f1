#include "api/options/memories.h"

#include <algorithm>

#include "dialects/port_memories.h"
#include "support/text.h"

namespace sluice::api {

dialects::PortMemories chooseMemories(const Circuit& circuit, const Settings& settings,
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
    return chosen;
}

} // namespace sluice::api
