#include "analysis/tokens/provenance.h"

#include <algorithm>
#include <bit>

namespace sluice::analysis {
namespace {

/// A unit of speculation holds no more tokens than this.
constexpr uint64_t furthestCopy = 1024;

bool isWriteOf(const units::QueueOrder::Access& access) {
    return access.writes;
}

} // namespace

uint64_t Provenance::stepOf(Token token) {
    const auto event = history_.event(token);
    return event ? event->step : history_.steps();
}

std::optional<Token> Provenance::handedOn(Token token) {
    const Channel& channel = circuit_.channels[token.channel];
    const Unit& unit = circuit_.units[channel.from.unit];
    const units::Insight& insight = history_.insight();
    const auto repeated = insight.repeats.find({channel.from.unit, channel.from.number});
    const bool holdsNothing = unit.kind == UnitKind::Wire || unit.kind == UnitKind::Store;
    const bool handsOn =
        repeated != insight.repeats.end() || holdsNothing || unit.kind == UnitKind::Buffer ||
        (unit.kind == UnitKind::Fork && circuit_.channels[unit.inputs[0]].type == channel.type);
    if (!handsOn || token.number < unit.initialTokens)
        return {};
    const ChannelId input =
        unit.inputs[repeated != insight.repeats.end()
                        ? repeated->second
                        : insight.laneOf(circuit_, channel.from, true).inputs[0]];
    // Some of those can repeat or lose a token, so only the time tells which it was.
    return holdsNothing ? tokenAt(input, stepOf(token))
                        : Token{input, token.number - unit.initialTokens};
}

Making Provenance::makerOf(Token token) {
    while (const auto earlier = handedOn(token))
        token = *earlier;
    // A wrapper has an op compute for it, whose result is its last input.
    const Unit& unit = circuit_.producer(token.channel);
    const bool wraps = unit.kind == UnitKind::Operator && unit.traits().steers &&
                       !unit.traits().speculates && !circuit_.channels[token.channel].fixed;
    return {circuit_.channels[wraps ? unit.inputs.back() : token.channel].from.unit, token};
}

Provenance::Origin Provenance::originOf(const Making& making, bool withControl) {
    Origin origin = making.stored.empty() ? originOfToken(making.token) : Origin{making.stored};
    const bool isConstant = circuit_.units[making.unit].traits().constant;
    std::erase_if(origin.tokens, [&](Token token) {
        return !withControl && (isConstant || circuit_.channels[token.channel].type.width() == 0);
    });
    return origin;
}

Provenance::Origin Provenance::originOfToken(Token token) {
    const Pin pin = circuit_.channels[token.channel].from;
    const Unit& unit = circuit_.units[pin.unit];
    if (token.number < unit.initialTokens)
        return {.remark = "there from the start"};
    switch (unit.kind) {
    case UnitKind::Argument: return {.remark = "an input"};
    case UnitKind::Mux: return throughMux(unit, token);
    case UnitKind::Merge: return throughMerge(unit, token);
    case UnitKind::Memory: return throughMemory(token);
    case UnitKind::Branch:
        return {{tokenAt(unit.inputs[0], stepOf(token)), tokenAt(unit.inputs[1], stepOf(token))}};
    default: break;
    }
    if (unit.traits().speculates)
        return throughSpeculation(unit, token);

    Origin origin;
    for (const size_t input : history_.insight().laneOf(circuit_, pin, true).inputs)
        origin.tokens.push_back({unit.inputs[input], token.number});
    if (unit.kind == UnitKind::Load && origin.tokens.size() == 1)
        if (const Making word = makerOf(origin.tokens[0]);
            circuit_.units[word.unit].kind == UnitKind::Memory)
            return throughMemory(word.token);
    if (const auto condition =
            unit.traits().chooses ? history_.event(origin.tokens[0]) : std::nullopt)
        origin.tokens.erase(origin.tokens.begin() + (condition->value[0] ? 2 : 1));
    return origin;
}

Provenance::Origin Provenance::throughMux(const Unit& unit, Token token) {
    const Token select{unit.inputs[0], token.number};
    const auto event = history_.event(select);
    if (!event)
        return {};
    const size_t count = unit.inputs.size() - 1;
    const size_t index = event->value.empty() ? 0 : event->value[0] & (std::bit_ceil(count) - 1);
    return index < count ? Origin{{select, tokenAt(unit.inputs[1 + index], event->step)}}
                         : Origin{{select}};
}

Provenance::Origin Provenance::throughMerge(const Unit& unit, Token token) {
    History::Weights inputs;
    for (const ChannelId input : unit.inputs)
        inputs.emplace_back(History::streamOf(input), 1);
    Origin origin;
    if (const auto found = history_.find(inputs, token.number))
        origin.tokens = {{{static_cast<uint32_t>(found->first.stream)}, found->first.number}};
    for (const ChannelId input : unit.inputs) // the run may end before the winner is taken
        if (const Token last = tokenAt(input, history_.steps());
            origin.tokens.empty() && history_.event(last))
            origin.tokens = {last};
    if (!origin.tokens.empty())
        origin.remark =
            fmt::format("input {} came", circuit_.channels[origin.tokens[0].channel].to.number);
    return origin;
}

Provenance::Origin Provenance::throughSpeculation(const Unit& unit, Token token) {
    const auto own = history_.event(token);
    const ChannelId input = unit.inputs.back();
    if (!own || circuit_.channels[input].type != circuit_.channels[token.channel].type)
        return {};
    const uint64_t latest = tokenAt(input, own->step).number;
    for (uint64_t back = 0; back <= std::min(latest, furthestCopy); ++back)
        if (const auto other = history_.event({input, latest - back});
            other && other->offered <= own->step && other->value == own->value)
            return {{{input, latest - back}}, {}, "the latest token of that value"};
    return {.remark = "a guess"};
}

Provenance::Origin Provenance::readOf(std::vector<Token> address, MemoryId memory, uint64_t offset,
                                      uint64_t step, int rank) {
    Origin origin{std::move(address), storeAt(history_.lastWrite(memory, offset, step, rank))};
    origin.remark = fmt::format("{}[{}]{}", circuit_.nameOf(circuit_.memories[memory]), offset,
                                origin.store ? "" : ", as it was at the start");
    return origin;
}

Provenance::Origin Provenance::throughMemory(Token token) {
    const Pin pin = circuit_.channels[token.channel].from;
    const Unit& unit = circuit_.units[pin.unit];
    if (const units::QueueOrder* queue = queueOf(pin.unit))
        return throughQueue(*queue, token);

    const units::Lane lane = history_.insight().laneOf(circuit_, pin, true);
    for (size_t i = 0; const units::AccessPort& port : history_.insight().accesses) {
        const History::Stream stream = history_.streamOfAccess(i++);
        if (port.pin.unit != pin.unit || lane.inputs.empty() || port.pin.number != lane.inputs[0])
            continue;
        const auto access = history_.event(stream, token.number);
        std::vector<Token> inputs;
        inputs.reserve(lane.inputs.size());
        for (const size_t input : lane.inputs)
            inputs.push_back(tokenAt(unit.inputs[input], access ? access->step : history_.steps()));
        if (!access || port.writes || circuit_.channels[token.channel].type.width() == 0)
            return {inputs};
        return readOf(std::move(inputs), port.memory, access->value[0], access->step, port.rank);
    }
    return {};
}

const units::QueueOrder* Provenance::queueOf(UnitId unit) const {
    const auto& queues = history_.insight().queues;
    const auto found = std::ranges::find(queues, unit, &units::QueueOrder::unit);
    return found == queues.end() ? nullptr : &*found;
}

History::Weights Provenance::storesOf(const units::QueueOrder& queue) const {
    History::Weights weights;
    for (const auto& [input, accesses] : queue.groups)
        weights.emplace_back(History::streamOf(circuit_.units[queue.unit].inputs[input]),
                             std::ranges::count_if(accesses, isWriteOf));
    return weights;
}

/// A queue's stores are numbered in program order, which is that of their groups.
std::optional<Making> Provenance::storeOfQueue(const units::QueueOrder& queue, uint64_t index) {
    const auto found = history_.find(storesOf(queue), index);
    if (!found)
        return {};
    auto [place, within] = *found;
    const std::vector<ChannelId>& inputs = circuit_.units[queue.unit].inputs;
    for (const auto& [input, accesses] : queue.groups)
        for (const auto& access : accesses)
            if (History::streamOf(inputs[input]) == place.stream && access.writes &&
                within-- == 0) {
                const Token data{inputs[access.address + 1], place.number};
                const UnitId store = accessBehind(circuit_, data.channel);
                return Making{store ? store : queue.unit,
                              data,
                              {{inputs[access.address], place.number}, data}};
            }
    return {};
}

/// A load gets the word of the last store before it in program order, in flight or not.
Provenance::Origin Provenance::throughQueue(const units::QueueOrder& queue, Token token) {
    const Unit& unit = circuit_.units[queue.unit];
    const size_t output = circuit_.channels[token.channel].from.number;
    for (const auto& [input, accesses] : queue.groups) {
        const auto load = std::ranges::find_if(accesses, [&](const auto& access) {
            return !access.writes && access.output == output;
        });
        if (load == accesses.end())
            continue;
        const Token address{unit.inputs[load->address], token.number};
        const auto event = history_.event(address);
        const uint64_t offset = event && !event->value.empty() ? event->value[0] : 0;
        const uint64_t allocated = stepOf({unit.inputs[input], token.number});
        uint64_t older = std::count_if(accesses.begin(), load, isWriteOf);
        for (const auto& [stream, weight] : storesOf(queue))
            older += weight * history_.countBefore(stream, allocated);

        const MemoryId memory =
            unit.memory ? unit.memory : circuit_.consumer(unit.outputs.back()).memory;
        if (!memory)
            return {{address}};
        for (uint64_t back = 1; back <= std::min(older, queue.storeDepth); ++back)
            if (const auto store = storeOfQueue(queue, older - back))
                if (const auto at = history_.event(store->stored[0]);
                    at && (at->value.empty() ? 0 : at->value[0]) == offset)
                    return {
                        {address},
                        store,
                        fmt::format("{}[{}]", circuit_.nameOf(circuit_.memories[memory]), offset)};
        return readOf({address}, memory, offset, stepOf(address) + 1, INT32_MIN);
    }
    return {};
}

std::optional<Making> Provenance::storeAt(std::optional<History::Place> write) {
    if (!write)
        return {};
    const units::AccessPort& port = history_.insight().accesses[history_.accessOf(write->stream)];
    const Unit& unit = circuit_.units[port.pin.unit];
    for (const UnitId id :
         {port.pin.unit, circuit_.channels[unit.inputs[port.pin.number]].from.unit})
        if (const units::QueueOrder* queue = queueOf(id))
            return storeOfQueue(*queue, write->number);

    const auto event = history_.event(write->stream, write->number);
    const uint64_t step = event ? event->step : history_.steps();
    Making store{port.op, tokenAt(unit.inputs[port.dataInput], step)};
    for (const size_t input : history_.insight().laneOf(circuit_, port.pin, false).inputs)
        if (input != port.dataInput)
            store.stored.push_back(tokenAt(unit.inputs[input], step));
    store.stored.push_back(store.token);
    return store;
}

std::optional<Making> Provenance::lastStore(MemoryId memory, uint64_t offset) {
    return storeAt(history_.lastWrite(memory, offset, history_.steps(), INT32_MIN));
}

} // namespace sluice::analysis
