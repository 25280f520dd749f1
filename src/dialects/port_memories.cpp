#include "dialects/port_memories.h"

#include <algorithm>

#include "circuit/names.h"
#include "support/text.h"
#include "units/basic.h"

namespace sluice::dialects {
namespace {

/// `NAME` for `NAME_ld0` or `NAME_st12`, by `infix`.
std::optional<std::string> memoryOfPort(std::string_view port, std::string_view infix) {
    const size_t at = port.rfind(infix);
    if (at == port.npos || at == 0 || !toNumber<uint32_t>(port.substr(at + infix.size())))
        return {};
    return std::string(port.substr(0, at));
}

/// Builds one memory unit. The unit of each port becomes a wire to or from it.
class Attachment {
public:
    Attachment(Circuit& circuit, std::string name)
        : circuit_(circuit), unit_{"memory", {}, std::move(name), circuit.location} {}

    void addLoad(const std::vector<std::string>& ports) {
        noteAddress(request(ports[0]), ports[0]);
        noteWord(answer(ports[1]), ports[1]);
        loadsWithDone_.push_back(ports.size() == 3);
        if (loadsWithDone_.back())
            addDone(ports[2]);
    }

    void addStore(const std::vector<std::string>& ports) {
        const Type first = request(ports[0]);
        const bool joined = ports.size() == 2;
        if (joined && !(first.is(Type::Kind::Tuple) && first.fields().size() == 2))
            reject(ports[0], "an address and a word", first);
        noteAddress(joined ? first.fields()[0] : first, ports[0]);
        noteWord(joined ? first.fields()[1] : request(ports[1]), ports[joined ? 0 : 1]);
        addDone(ports.back());
    }

    void finish(const PortMemory& ports) {
        if (findMemory(circuit_, unit_.name) || findPort(circuit_.arguments, unit_.name))
            fail(circuit_.location, "@{} has something else that is called {}", circuit_.name,
                 unit_.name);
        unit_.memory = circuit_.memories.add({.name = unit_.name,
                                              .type = Type::memref({Type::dynamicSize}, word_),
                                              .location = circuit_.location,
                                              .read = !ports.loads.empty(),
                                              .written = !ports.stores.empty(),
                                              .reach = uint64_t{1} << std::min(63U, addressBits_)});
        unit_.behaviour = units::portMemory(loadsWithDone_, ports.time);
        unit_.capacity.bandwidth = ports.bandwidth;
        circuit_.add(std::move(unit_));
    }

private:
    [[noreturn]] void reject(std::string_view port, std::string_view wanted,
                             const Type& type) const {
        fail(circuit_.location, "as a port of the memory {}, {} must carry {}, not {}", unit_.name,
             port, wanted, type.spelling());
    }

    void addDone(std::string_view port) {
        if (const Type done = answer(port); !done.is(Type::Kind::None))
            reject(port, "no data", done);
    }

    void noteAddress(const Type& type, std::string_view port) {
        if (!type.isIntegral() || type.limbs() > 1)
            reject(port, "an address", type);
        addressBits_ = std::max(addressBits_, type.width());
    }

    void noteWord(const Type& type, std::string_view port) {
        if (type.limbs() == 0 || !type.matches(word_))
            reject(port, word_.is(Type::Kind::Unknown) ? "a word" : word_.spelling(), type);
        word_ = type;
    }

    /// Takes a port out of its list. Gives its unit, and a new channel like the port's own.
    std::pair<UnitId, ChannelId> rewire(std::vector<Port>& ports, std::string_view name,
                                        std::string_view kind) {
        const auto port = std::ranges::find(ports, name, &Port::name);
        if (port == ports.end() || !port->unit)
            fail({}, "the memory {} needs the {} '{}'; {}", unit_.name, kind, name,
                 suggest(name, portNames(ports)));
        const UnitId unit = port->unit;
        Channel inner = circuit_.channels[circuit_.channelOf(*port)];
        inner.added = true;
        inner.use = {};
        ports.erase(port);
        circuit_.units[unit].behaviour = units::wire();
        return {unit, circuit_.channels.add(std::move(inner))};
    }

    Type request(std::string_view name) {
        const auto [wire, channel] = rewire(circuit_.results, name, "result");
        circuit_.units[wire].outputs = {channel};
        circuit_.channels[channel].from = {wire, 0};
        unit_.inputs.push_back(channel);
        return circuit_.channels[channel].type;
    }

    Type answer(std::string_view name) {
        const auto [wire, channel] = rewire(circuit_.arguments, name, "argument");
        circuit_.units[wire].inputs = {channel};
        circuit_.channels[channel].to = {wire, 0};
        unit_.outputs.push_back(channel);
        return circuit_.channels[channel].type;
    }

    Circuit& circuit_;
    Unit unit_;
    Type word_ = Type::unknown();
    unsigned addressBits_ = 0;
    std::vector<bool> loadsWithDone_;
};

} // namespace

PortMemories findPortMemories(const Circuit& circuit) {
    const auto hasArgument = [&](const std::string& name) {
        return std::ranges::count(circuit.arguments, name, &Port::name) > 0;
    };
    PortMemories found;
    for (const Port& result : circuit.results) {
        const std::string port = result.name.substr(0, result.name.rfind('.'));
        if (const auto name = memoryOfPort(port, "_ld");
            name && result.name == port + ".addr" && hasArgument(port + ".data")) {
            found[*name].loads.push_back({result.name, port + ".data"});
            if (hasArgument(port + ".done"))
                found[*name].loads.back().push_back(port + ".done");
        }
        if (const auto name = memoryOfPort(result.name, "_st");
            name && hasArgument(result.name + ".done"))
            found[*name].stores.push_back({result.name, result.name + ".done"});
    }
    return found;
}

void attachPortMemories(Circuit& circuit, const PortMemories& memories) {
    for (const auto& [name, ports] : memories) {
        Attachment memory(circuit, name);
        for (const auto& load : ports.loads)
            memory.addLoad(load);
        for (const auto& store : ports.stores)
            memory.addStore(store);
        memory.finish(ports);
    }
}

} // namespace sluice::dialects
