#include <algorithm>

#include "analysis/diff/pairing.h"
#include "circuit/names.h"
#include "support/text.h"

namespace sluice::analysis {
namespace {

/// For each of the names in `wanted`, a position in `names`. A number is no name.
std::vector<size_t> positionsByName(const std::vector<std::string>& wanted,
                                    const std::vector<std::string>& names) {
    std::vector<size_t> positions(wanted.size(), SIZE_MAX);
    std::vector<bool> taken(names.size());
    for (size_t i = 0; i < wanted.size(); ++i)
        for (size_t at = 0;
             at < names.size() && positions[i] == SIZE_MAX && !toNumber<uint64_t>(wanted[i]); ++at)
            if (!taken[at] && names[at] == wanted[i])
                taken[positions[i] = at] = true;
    size_t next = 0;
    for (size_t& position : positions)
        for (; position == SIZE_MAX; ++next)
            position = taken[next] ? position : next;
    return positions;
}

[[noreturn]] void refuseOther(const Circuit& bad, std::string_view what) {
    fail(bad.location,
         "@{} has other {} than the good circuit, so the two cannot have the same inputs", bad.name,
         what);
}

void alignPorts(const std::vector<Port>& wanted, std::vector<Port>& ports, const Circuit& bad,
                std::string_view what) {
    if (wanted.size() != ports.size())
        refuseOther(bad, what);
    const auto namesOf = [](const std::vector<Port>& all) {
        std::vector<std::string> names;
        std::ranges::transform(all, std::back_inserter(names), &Port::name);
        return names;
    };
    std::vector<Port> aligned;
    for (const size_t position : positionsByName(namesOf(wanted), namesOf(ports)))
        aligned.push_back(ports[position]);
    if (!std::ranges::equal(wanted, aligned, {}, &Port::type, &Port::type))
        refuseOther(bad, what);
    ports = std::move(aligned);
}

/// An array argument goes by the place that it has now.
std::vector<std::string> keysOfMemories(const Circuit& circuit) {
    std::vector<std::string> keys = memoryNames(circuit);
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        if (const MemoryId memory = circuit.arguments[i].memory)
            keys[memory.index] = fmt::format("argument {}", i);
    return keys;
}

void alignMemories(const Circuit& good, Circuit& bad) {
    if (good.memories.size() != bad.memories.size())
        refuseOther(bad, "memories");
    IdVector<MemoryId, Memory> aligned;
    IdVector<MemoryId, MemoryId> moved(bad.memories.size());
    for (const size_t position : positionsByName(keysOfMemories(good), keysOfMemories(bad))) {
        const MemoryId id{static_cast<uint32_t>(position)};
        moved[id] = aligned.add(bad.memories[id]);
    }
    if (!std::ranges::equal(good.memories, aligned, {}, &Memory::type, &Memory::type))
        refuseOther(bad, "memories");
    bad.memories = std::move(aligned);
    const auto renumber = [&](auto& all) {
        for (auto& user : all)
            user.memory = user.memory ? moved[user.memory] : user.memory;
    };
    renumber(bad.units);
    renumber(bad.arguments);
}

} // namespace

Circuit withPortsOf(const Circuit& good, Circuit bad) {
    alignPorts(good.arguments, bad.arguments, bad, "arguments");
    alignPorts(good.results, bad.results, bad, "results");
    alignMemories(good, bad);
    return bad;
}

} // namespace sluice::analysis
