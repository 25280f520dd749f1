#include "api/options/port_plans.h"

#include <algorithm>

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

    if (options.drain && options.openPorts.empty())
        limitEndlessOutputs(circuit, calls, stimulus);
    refuseSecondCall(circuit, stimulus);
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
