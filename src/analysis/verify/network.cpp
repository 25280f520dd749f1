#include "analysis/verify/network.h"

#include <algorithm>
#include <set>

namespace sluice::verify {

Network::Network(const Model& model)
    : circuit(model.circuit()), insight(model.hardware().insight()),
      producers_(circuit.channels.size()), consumers_(circuit.channels.size()),
      mayFault_(circuit.units.size()) {
    for (const auto& [id, passage] : insight.passages) {
        const Unit& unit = circuit.units[id];
        if (unit.isImported() || !passage.lane)
            continue;
        Way& way = ways.emplace_back(Way{passage, id});
        for (const size_t pin : passage.lane->inputs)
            way.ins.push_back(unit.inputs[pin]);
        for (const size_t pin : passage.lane->outputs)
            way.outs.push_back(unit.outputs[pin]);
    }
    for (const Way& way : ways) {
        for (const ChannelId channel : way.ins)
            consumers_[channel] = &way;
        for (const ChannelId channel : way.outs)
            producers_[channel] = &way;
    }
    for (const auto& [tag, unit] : insight.faults)
        mayFault_[unit] = true;
}

/// Whether it stays ready until it gets a token, and minds no offer that is withdrawn.
bool Network::isSteady(const Way* way) const {
    return way && (way->kind == Kind::Turn || unitOf(*way).is(UnitRole::Sink) ||
                   (unitOf(*way).is(UnitRole::Buffer) && way->holds() && !way->shrinks));
}

/// The passage in which all outputs of this one end, if they have the same buffers on their way.
const Network::Way* Network::meetingInStep(const Way& way) const {
    const auto isBuffer = [&](const Way* next) {
        return next && (unitOf(*next).is(UnitRole::Buffer) || unitOf(*next).is(UnitRole::Wire));
    };
    const auto timingOf = [&](const Way* buffer) {
        const Unit& unit = unitOf(*buffer);
        return std::tuple(buffer->room, buffer->latency, buffer->shrinks, unit.initialTokens,
                          unit.traits().breaksReady);
    };
    std::vector<const Way*> first;
    for (const ChannelId out : way.outs) {
        std::vector<const Way*> path{consumer(out)};
        while (isBuffer(path.back()))
            path.push_back(consumer(path.back()->outs[0]));
        if (!path.back() || path.back()->ins.size() != way.outs.size() ||
            !unitOf(*path.back()).is(UnitRole::Memory))
            return nullptr;
        if (first.empty())
            first = path;
        if (path.back() != first.back() || !std::ranges::equal(path, first, {}, timingOf, timingOf))
            return nullptr;
    }
    return first.back();
}

std::vector<Obstacle> Network::obstacles(bool anyBuffers) const {
    std::vector<Obstacle> all;
    for (const UnitId id : circuit.units.ids()) {
        const Unit& unit = circuit.units[id];
        const auto lacks = [](const auto& channels, const auto& wayAt) {
            return std::ranges::any_of(channels, [&](ChannelId at) { return !wayAt[at]; });
        };
        if (!unit.is(UnitRole::Argument) && !unit.is(UnitRole::Result) &&
            (lacks(unit.inputs, consumers_) || lacks(unit.outputs, producers_)))
            all.push_back({id, unit.isImported() ? "is imported, so it may be able to tell the time"
                                                 : "may be able to tell the time"});
    }

    std::set<const Way*> fedInStep;
    for (const Way& way : ways) {
        using enum units::Passage::InStep;
        if (way.inStep == Outputs) {
            // Room is only ever put on all outputs of a store alike.
            const bool stays = !anyBuffers || unitOf(way).traits().pairsOutputs;
            const Way* meeting = stays ? meetingInStep(way) : nullptr;
            fedInStep.insert(meeting);
            if (!meeting)
                all.push_back({way.unit, "repeats tokens unless its outputs are taken together"});
        }
        const auto isUnsteady = [&](ChannelId out) { return !isSteady(consumer(out)); };
        if (unitOf(way).traits().lazy &&
            (anyBuffers || std::ranges::count_if(way.outs, isUnsteady) > 1))
            all.push_back({way.unit, "can withdraw an offer"});
    }
    for (const Way& way : ways)
        if (way.inStep == units::Passage::InStep::Inputs && !fedInStep.contains(&way))
            all.push_back({way.unit, "loses tokens unless an address and its word come together"});

    for (const units::AccessPort& port : insight.accesses)
        if (port.ordered && std::ranges::any_of(insight.accesses, [&](const auto& other) {
                return other.memory == port.memory && other.pin.unit != port.pin.unit;
            }))
            all.push_back({port.pin.unit, "shares its array with another unit"});
    return all;
}

} // namespace sluice::verify
