#include "analysis/waits.h"

#include <algorithm>

#include "analysis/cycles/state.h"
#include "support/text.h"

namespace sluice::analysis {

std::vector<Need> StuckUnits::unmetAtPorts() const {
    std::vector<Need> needs;
    for (const size_t result : hang_->results)
        if (const ChannelId channel = circuit_.channelOf(circuit_.results[result]);
            !isValid(channel))
            needs.push_back({channel, false});
    for (const size_t argument : hang_->arguments)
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

Blockage StuckUnits::blockageOfJoinedResults() const {
    Blockage blockage{{}, "takes no result until all are there"};
    for (const Port& port : circuit_.results)
        if (lacksToken(circuit_.channelOf(port)))
            blockage.needs.push_back({circuit_.channelOf(port), false});
    return blockage;
}

units::Answer StuckUnits::ownAnswer(Need need) const {
    const Pin pin = need.asked(circuit_);
    const units::Explain& explain = run_.model().hardware().insight().explainers[pin.unit];
    const auto value = [&](logic::Word word) { return run_.value(word); };
    return explain ? explain({!need.room, pin.number, value, run_.engine().state().slots})
                   : units::Answer();
}

std::string StuckUnits::stateOf(const Unit& unit, Need need) const {
    std::vector<std::string> held;
    for (const ChannelId output : unit.outputs)
        if (const std::vector<Limbs> tokens = heldFor(run_, output); !tokens.empty())
            held.push_back(spellTokens(tokens, circuit_.channels[output].type));
    if (unit.is(UnitRole::Buffer))
        return !need.room ? "is empty" : held.empty() ? "is full" : "is full with " + held[0];
    for (std::string& tokens : held)
        tokens += " inside";
    for (const ChannelId input : unit.inputs)
        if (isValid(input) && !isReady(input) &&
            circuit_.producer(input).role() != UnitRole::Source) {
            const Channel& channel = circuit_.channels[input];
            held.push_back(
                circuit_.nameOf(channel) +
                (channel.type.width()
                     ? " = " + spellTokens(std::array{valueIn(run_, input)}, channel.type)
                     : ""));
        }
    return held.empty() ? "holds nothing" : "holds " + listed(held);
}

Blockage StuckUnits::blockageOf(Need need) const {
    const Pin pin = need.asked(circuit_);
    const Unit& unit = circuit_.units[pin.unit];
    if (unit.is(UnitRole::Result) && circuit_.joinsOutputs)
        return blockageOfJoinedResults();
    if (!need.room && (unit.is(UnitRole::Fork) || unit.is(UnitRole::Unpack)) &&
        holdsLastToken(unit.inputs[0]))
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

    if (unit.is(UnitRole::Opaque)) {
        missing.insert(missing.end(), stalled.begin(), stalled.end());
        return {missing, "is opaque, so sluice is unsure what it needs"};
    }
    // A unit that is asked for room, and has a token that it cannot pass on, waits for that.
    if (need.room && !stalled.empty() && !answer.despiteStalls)
        return {stalled, answer.output ? answer.state : stateOf(unit, need)};

    const std::string state = answer.state.empty() ? stateOf(unit, need) : answer.state;
    if (!missing.empty())
        return {missing, state};
    return {stalled.empty() && unit.traits().lazy ? unready : stalled, state};
}

} // namespace sluice::analysis
