#include "api/options/port_plans.h"

#include <algorithm>

#include "circuit/edit.h"
#include "circuit/names.h"
#include "circuit/reach.h"
#include "sluice/random.h"
#include "support/text.h"

namespace sluice::api {

namespace {

PortPlan& planOf(const Circuit& circuit, Stimulus& stimulus, const std::string& name,
                 const Origin& origin) {
    const auto argument = findPort(circuit.arguments, name);
    const auto result = findPort(circuit.results, name);
    // A position, or an argument that is returned as it is, can name one of each.
    if (argument && (!result || circuit.arguments[*argument].name == name) &&
        circuit.arguments[*argument].unit)
        return stimulus.arguments[*argument];
    if (result)
        return stimulus.results[*result];

    std::vector<std::string> names = portNames(circuit.arguments);
    std::ranges::copy(portNames(circuit.results), std::back_inserter(names));
    fail(origin, "@{} has no port '{}'; {}", circuit.name, name, suggest(name, names));
}

/// A channel that ends at an output is that output.
uint32_t placeOfChannel(const Circuit& circuit, ChannelId channel, const Origin& origin,
                        Stimulus& stimulus) {
    if (roomOn(circuit, channel) == RoomOn::Never)
        fail(origin, "--pause: the timing of {} is part of a protocol, so it cannot be paused",
             circuit.nameOf(circuit.channels[channel]));
    channel = behindAddedBuffers(circuit, channel);
    const auto result =
        std::ranges::find(circuit.results, circuit.channels[channel].to.unit, &Port::unit);
    if (result != circuit.results.end())
        return stimulus.arguments.size() + (result - circuit.results.begin());
    const size_t gate = std::ranges::find(stimulus.gates, channel) - stimulus.gates.begin();
    if (gate == stimulus.gates.size())
        stimulus.gates.push_back(channel);
    return stimulus.ports() + gate;
}

/// Whether only control arguments that never stop, and sources, lie before an output. Gives one of
/// those arguments.
const Port* endlessArgumentBehind(const Circuit& circuit, const Stimulus& stimulus,
                                  const Port& result) {
    const auto feeds = unitsThatFeed(circuit, {&result.unit, 1});
    const Port* found = nullptr;
    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        const Port& port = circuit.arguments[i];
        if (!port.unit || !feeds[port.unit])
            continue;
        if (stimulus.arguments[i].tokens != PortPlan::endless)
            return nullptr;
        found = &port;
    }
    for (const UnitId id : circuit.units.ids())
        if (feeds[id] &&
            (circuit.units[id].is(UnitRole::Branch) || circuit.units[id].is(UnitRole::Opaque)))
            return nullptr; // it may run dry after all
    return found;
}

/// An output that only such arguments feed can never be drained.
void limitEndlessOutputs(const Circuit& circuit, uint64_t calls, Stimulus& stimulus) {
    if (std::ranges::count(stimulus.arguments, PortPlan::endless, &PortPlan::tokens) == 0)
        return;
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        const Port& result = circuit.results[i];
        PortPlan& plan = stimulus.results[i];
        const Port* cause = plan.tokens == PortPlan::endless
                                ? endlessArgumentBehind(circuit, stimulus, result)
                                : nullptr;
        if (cause && result.carriesData())
            fail(cause->location,
                 "--drain would never end: the control argument {0} is always valid, and so is "
                 "{1}; pass --tokens {0}={2}",
                 cause->name, result.name, calls);
        if (cause)
            plan.tokens = calls;
    }
}

void refuseSecondCall(const Circuit& circuit, const Stimulus& stimulus) {
    const auto once = std::ranges::find_if(circuit.units,
                                           [](const Unit& unit) { return unit.traits().endsOnce; });
    uint64_t calls = PortPlan::endless;
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        if (circuit.arguments[i].type.is(Type::Kind::None))
            calls = std::min(calls, stimulus.arguments[i].tokens);
    if (once != circuit.units.end() && calls > 1 && calls != PortPlan::endless)
        refuse(once->location,
               "{} can be called only once, and this run has {}: only a reset readies a queue for "
               "another call. Make a run for each",
               circuit.nameOf(*once), counted(calls, "call"));
}

} // namespace

void planPorts(const Circuit& circuit, const RunOptions& options, uint64_t calls,
               const std::vector<bool>& hasValue, Stimulus& stimulus) {
    const bool drains = options.drain || !options.openPorts.empty();
    for (PortPlan& plan : stimulus.results)
        plan.tokens = drains ? PortPlan::endless : calls;
    for (const std::string& port : options.openPorts)
        planOf(circuit, stimulus, port, {}).open = true;
    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        PortPlan& plan = stimulus.arguments[i];
        plan.tokens = plan.open                          ? (hasValue[i] ? 1 : 0)
                      : circuit.arguments[i].alwaysValid ? PortPlan::endless
                                                         : calls;
    }
    for (const auto& [port, tokens, origin] : options.tokens) {
        PortPlan& plan = planOf(circuit, stimulus, port, origin);
        plan.tokens = tokens;
        plan.chosen = true;
    }
    setStalls(circuit, options.stalls, options.seed, stimulus);
    addPauses(circuit, circuit, options.pauses, stimulus);

    if (options.drain && options.openPorts.empty())
        limitEndlessOutputs(circuit, calls, stimulus);
    refuseSecondCall(circuit, stimulus);
}

void addPauses(const Circuit& ofPorts, const Circuit& ofChannels,
               std::span<const ForPort<CycleSpans>> pauses, Stimulus& stimulus) {
    std::optional<ChannelIndex> index;
    for (const auto& [name, spans, origin] : pauses) {
        if (!index && !isPort(ofPorts, name))
            index.emplace(ofChannels);
        std::vector<uint32_t> places;
        if (isPort(ofPorts, name) ||
            (!index->find(name) && name.find_first_of("%:#/") == std::string::npos)) {
            const PortPlan* plan = &planOf(ofPorts, stimulus, name, origin);
            for (uint32_t place = 0; place < stimulus.ports(); ++place)
                if (plan == &stimulus.planAt(place))
                    places.push_back(place);
        } else {
            for (const ChannelId channel : channelsForRoom(ofChannels, *index, name))
                places.push_back(placeOfChannel(ofChannels, channel, origin, stimulus));
        }
        for (const uint32_t place : places)
            for (const auto& [first, end] : spans)
                stimulus.pauses.push_back({place, first, end});
    }
}

void setStalls(const Circuit& circuit, std::span<const ForPort<Stall>> stalls, uint64_t seed,
               Stimulus& stimulus) {
    for (const auto& [port, stall, origin] : stalls) {
        PortPlan& plan = planOf(circuit, stimulus, port, origin);
        plan.pattern = stall.pattern;
        plan.dice.reset();

        // A port's draws depend on its place, and not on the name by which the option calls it.
        const auto placeIn = [&](const std::vector<PortPlan>& plans) {
            return std::ranges::find_if(plans,
                                        [&](const PortPlan& other) { return &other == &plan; }) -
                   plans.begin();
        };
        const std::string topic =
            fmt::format("stall {} {}", placeIn(stimulus.arguments), placeIn(stimulus.results));
        if (stall.share)
            plan.dice = {Random(seed, topic).next(), static_cast<uint64_t>(*stall.share * 0x1p64)};
    }
}

} // namespace sluice::api
