#include "analysis/tokens/provenance.h"

#include <algorithm>

namespace sluice::analysis {
namespace {

using Rule = units::Lineage::Rule;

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
    if (lineageOf(token).rule != Rule::Copied ||
        token.number < circuit_.producer(token.channel).initialTokens)
        return {};
    const Origin origin = operandsOf(token);
    return origin.tokens.empty() ? std::nullopt : std::optional(origin.tokens[0]);
}

Maker Provenance::makerOf(Token token) {
    while (const auto earlier = handedOn(token))
        token = *earlier;
    const auto via = lineageOf(token).computedVia;
    return {circuit_.channels[via ? circuit_.producer(token.channel).inputs[*via] : token.channel]
                .from.unit,
            token};
}

Provenance::Origin Provenance::originOf(const Maker& made, bool withControl) {
    Origin origin = made.stored.empty() ? originOfToken(made.token) : Origin{made.stored};
    const bool isConstant = circuit_.units[made.unit].traits().constant;
    std::erase_if(origin.tokens, [&](Token token) {
        return !withControl && (isConstant || circuit_.channels[token.channel].type.width() == 0);
    });
    return origin;
}

Provenance::Origin Provenance::originOfToken(Token token) {
    const Unit& unit = circuit_.producer(token.channel);
    if (token.number < unit.initialTokens)
        return {.remark = "there from the start"};
    if (unit.is(UnitRole::Argument))
        return {.remark = "an input"};
    switch (lineageOf(token).rule) {
    case Rule::Opaque: break;
    case Rule::Copied:
    case Rule::Computed: return operandsOf(token);
    case Rule::Loaded: {
        Origin origin = operandsOf(token);
        const Token word = makerOf(origin.tokens.at(0)).token;
        return circuit_.producer(word.channel).is(UnitRole::Memory) ? originOfToken(word) : origin;
    }
    case Rule::Read: return throughMemory(token);
    case Rule::Queued:
        return throughQueue(*queueOf(circuit_.channels[token.channel].from.unit), token);
    case Rule::Recalled: return recalled(token);
    }
    return {.remark = "sluice cannot see through this unit"};
}

Provenance::Origin Provenance::operandsOf(Token token) {
    const Unit& unit = circuit_.producer(token.channel);
    const units::Lineage& lineage = lineageOf(token);
    const auto firing = lineage.fires ? history_.firing(token) : std::nullopt;
    if (lineage.fires && !firing)
        return {};
    const auto operand = [&](size_t input) {
        return firing ? tokenAt(unit.inputs[input], firing->step)
                      : Token{unit.inputs[input], token.number - unit.initialTokens};
    };
    Origin origin;
    std::ranges::transform(lineage.inputs, std::back_inserter(origin.tokens), operand);
    if (!lineage.choices.empty() && firing->value[0] < lineage.choices.size()) {
        const size_t chosen = lineage.choices[firing->value[0]].first;
        origin.tokens.push_back(operand(chosen));
        if (unit.is(UnitRole::Merge))
            origin.remark = fmt::format("input {} came", chosen);
    }
    return origin;
}

Provenance::Origin Provenance::recalled(Token token) {
    const auto own = history_.event(token);
    const ChannelId input = circuit_.producer(token.channel).inputs[lineageOf(token).inputs[0]];
    if (!own)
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
    const UnitId id = circuit_.channels[token.channel].from.unit;
    const std::vector<size_t>& inputs = lineageOf(token).inputs;
    const auto& ports = history_.insight().accesses;
    const auto port = std::ranges::find_if(ports, [&](const units::AccessPort& other) {
        return other.pin.unit == id && other.pin.number == inputs[0];
    });
    const auto access = history_.event(history_.streamOfAccess(port - ports.begin()), token.number);
    std::vector<Token> address;
    address.reserve(inputs.size());
    for (const size_t input : inputs)
        address.push_back(
            tokenAt(circuit_.units[id].inputs[input], access ? access->step : history_.steps()));
    if (!access)
        return {address};
    return readOf(std::move(address), port->memory, access->value[0], access->step, port->rank);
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
std::optional<Maker> Provenance::storeOfQueue(const units::QueueOrder& queue, uint64_t index) {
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
                return Maker{store ? store : queue.unit,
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

std::optional<Maker> Provenance::storeAt(std::optional<History::Place> write) {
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
    Maker store{port.op, tokenAt(unit.inputs[port.dataInput], step)};
    for (const size_t input : history_.insight().laneOf(circuit_, port.pin, false).inputs)
        if (input != port.dataInput)
            store.stored.push_back(tokenAt(unit.inputs[input], step));
    store.stored.push_back(store.token);
    return store;
}

std::optional<Maker> Provenance::lastStore(MemoryId memory, uint64_t offset, uint64_t before) {
    return storeAt(
        history_.lastWrite(memory, offset, std::min(before, history_.steps()), INT32_MIN));
}

} // namespace sluice::analysis
