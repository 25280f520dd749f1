#include "analysis/waits.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::analysis {

std::vector<Need> StuckUnits::unmetAtPorts() const {
    std::vector<Need> needs;
    for (const size_t result : run_.hang().results)
        if (const ChannelId channel = circuit_.channelOf(circuit_.results[result]);
            !isValid(channel))
            needs.push_back({channel, false});
    for (const size_t argument : run_.hang().arguments)
        if (const ChannelId channel = circuit_.channelOf(circuit_.arguments[argument]);
            isValid(channel))
            needs.push_back({channel, true});
    return needs;
}

bool StuckUnits::holdsLastToken(ChannelId channel) const {
    const auto& arguments = circuit_.arguments;
    const auto port =
        std::ranges::find(arguments, circuit_.channels[channel].from.unit, &Port::unit);
    return port != arguments.end() && isValid(channel) &&
           run_.ports().left(run_.engine().state(), port - arguments.begin()) == 1;
}

Excuse StuckUnits::excuseOfJoinedResults() const {
    Excuse excuse{{}, "takes no result until all are there"};
    for (const Port& port : circuit_.results)
        if (lacksToken(circuit_.channelOf(port)))
            excuse.needs.push_back({circuit_.channelOf(port), false});
    return excuse;
}

units::Answer StuckUnits::ownAnswer(Need need) const {
    const Pin pin = need.asked(circuit_);
    const units::Explain& explain = run_.model().hardware().insight().explainers[pin.unit];
    const auto value = [&](logic::Word word) { return run_.value(word); };
    return explain ? explain({!need.room, pin.number, value, run_.engine().state().slots})
                   : units::Answer();
}

std::string StuckUnits::stateOf(const Unit& unit, Need need) const {
    if (unit.kind == UnitKind::Buffer)
        return need.room ? "is full" : "is empty";
    std::vector<std::string> held;
    for (const ChannelId input : unit.inputs)
        if (isValid(input) && !isReady(input) && circuit_.producer(input).kind != UnitKind::Source)
            held.push_back(circuit_.nameOf(circuit_.channels[input]));
    return held.empty() ? "holds nothing" : "holds " + listed(held);
}

Excuse StuckUnits::excuseFor(Need need) const {
    const Pin pin = need.asked(circuit_);
    const Unit& unit = circuit_.units[pin.unit];
    if (unit.kind == UnitKind::Result && circuit_.joinsOutputs)
        return excuseOfJoinedResults();
    if (!need.room && unit.kind == UnitKind::Fork && holdsLastToken(unit.inputs[0]))
        return {}; // room for its other outputs would bring no further token

    // A unit may narrow down which of its ports matter. Otherwise all of that lane do.
    const units::Answer answer = ownAnswer(need);
    const units::Lane lane =
        answer.output ? units::Lane{{}, {*answer.output}}
                      : run_.model().hardware().insight().laneOf(circuit_, pin, !need.room);
    std::vector<Need> missing;
    for (const size_t input : answer.inputs.empty() ? lane.inputs : answer.inputs)
        if (input < unit.inputs.size() && lacksToken(unit.inputs[input]))
            missing.push_back({unit.inputs[input], false});
    std::vector<Need> stalled; // outputs with a token that is not taken
    std::vector<Need> unready; // and those that have no token either
    for (const size_t output : lane.outputs)
        if (const ChannelId channel = unit.outputs[output];
            lacksRoom(channel) && channel != need.channel)
            (isValid(channel) ? stalled : unready).push_back({channel, true});

    // A unit that is asked for room, and has a token that it cannot pass on, waits for that.
    const bool namesInputs = unit.kind == UnitKind::Memory && !answer.inputs.empty();
    if (need.room && !stalled.empty() && !namesInputs)
        return {stalled, answer.output ? answer.state : stateOf(unit, need)};

    const std::string state = answer.state.empty() ? stateOf(unit, need) : answer.state;
    if (!missing.empty())
        return {missing, state};
    return {stalled.empty() && unit.traits().lazy ? unready : stalled, state};
}

} // namespace sluice::analysis
