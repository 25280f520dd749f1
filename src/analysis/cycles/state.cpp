#include "analysis/cycles/state.h"

#include "support/literal.h"
#include "support/text.h"

namespace sluice::analysis {

namespace {

using units::dynamatic::PlainQueue;

void addHeld(Run& run, const units::Contents& contents, std::vector<Limbs>& tokens) {
    const Type& type = run.circuit().channels[contents.channel].type;
    engine::State& state = run.engine().editInputs();
    for (const units::HeldToken& held : contents.get({state.slots, state.arrays})) {
        const auto data = LimbSpan(held.value).subspan(contents.firstLimb, type.limbs());
        Limbs& token = tokens.emplace_back(data.begin(), data.end());
        if (type.width() % 64 != 0) // a speculator's mark lies above the data
            token.back() &= maskOf(type.width() % 64);
    }
}

std::string whatLoadAwaits(const PlainQueue& queue, const PlainQueue::Load& load) {
    if (load.hasLeft)
        return "older loads to leave";
    if (load.hasData)
        return "its consumer";
    if (!load.hasAddress)
        return "its address";
    if (load.searches && load.suspects > 0)
        return fmt::format("the {} of store {}",
                           queue.stores[load.suspects - 1].hasAddress ? "data" : "address",
                           load.suspects - 1);
    if (load.hasCopied)
        return "the copy of a store's data";
    return load.mayRead ? "its turn at the memory" : "the memory's answer";
}

std::string whatStoreAwaits(const PlainQueue& queue, size_t position) {
    const PlainQueue::Store& store = queue.stores[position];
    const size_t next = queue.wrote ? 1 : 0;
    if (position < next)
        return "";
    if (!store.hasAddress || !store.hasData)
        return store.hasAddress ? "its data"
               : store.hasData  ? "its address"
                                : "its address and its data";
    if (position > next)
        return fmt::format("store {} to be written", position - 1);
    for (size_t i = 0; !queue.offersWrite && i < store.olderLoads; ++i)
        if (const auto& load = queue.loads[i];
            !load.hasData && (!load.hasAddress || load.address == store.address))
            return fmt::format("the {} of load {}", load.hasAddress ? "data" : "address", i);
    return "its turn at the memory";
}

QueueState stateOfQueue(Run& run, const units::QueueOrder& order) {
    const Circuit& circuit = run.circuit();
    const Unit& unit = circuit.units[order.unit];
    QueueState state{order.unit, {}};
    std::array<std::vector<UnitId>, 2> ops; // by port, of the loads and of the stores
    for (const auto& group : order.groups)
        for (const auto& [writes, address, output] : group.accesses) {
            const UnitId op = accessBehind(circuit, unit.inputs[address]);
            ops.at(writes ? 1 : 0).push_back(op ? op : order.unit);
            state.word =
                circuit.channels[writes ? unit.inputs[address + 1] : unit.outputs[output]].type;
        }
    const auto known = [](bool has, uint64_t value) {
        return has ? std::optional(value) : std::nullopt;
    };
    const PlainQueue queue = order.read(run.engine().state().slots);
    for (const auto& load : queue.loads)
        state.loads.push_back(
            {ops[0][load.port], known(load.hasAddress && !load.hasLeft, load.address),
             known(load.hasData && !load.hasLeft, load.data), whatLoadAwaits(queue, load)});
    for (const auto& store : queue.stores)
        state.stores.push_back({ops[1][store.port], known(store.hasAddress, store.address),
                                known(store.hasData, store.data),
                                whatStoreAwaits(queue, state.stores.size())});
    return state;
}

} // namespace

std::string_view nameOf(Flow flow) {
    constexpr std::array names{"idle", "accept", "stall", "transfer"};
    return names.at(static_cast<size_t>(flow));
}

Flow flowIn(Run& run, ChannelId channel) {
    const units::Link& link = run.model().hardware().link(channel);
    return flowOf(run.value(link.valid) != 0, run.value(link.ready) != 0);
}

Limbs valueIn(Run& run, ChannelId channel) {
    return run.limbs(run.model().hardware().link(channel).data);
}

std::vector<Held> heldIn(Run& run) {
    std::vector<Held> all;
    IdVector<ChannelId, size_t> positions(run.circuit().channels.size(), SIZE_MAX);
    for (const units::Contents& contents : run.model().hardware().insight().contents) {
        if (size_t& position = positions[contents.channel]; position == SIZE_MAX) {
            position = all.size();
            all.push_back({contents.channel, {}});
        }
        addHeld(run, contents, all[positions[contents.channel]].tokens);
    }
    return all;
}

std::vector<Limbs> heldFor(Run& run, ChannelId channel) {
    std::vector<Limbs> tokens;
    const auto unitOf = [&](const units::Contents& contents) {
        return run.circuit().channels[contents.channel].from.unit;
    };
    for (const units::Contents& contents :
         std::ranges::equal_range(run.model().hardware().insight().contents,
                                  run.circuit().channels[channel].from.unit, std::less(), unitOf))
        if (contents.channel == channel)
            addHeld(run, contents, tokens);
    return tokens;
}

std::vector<QueueState> queuesIn(Run& run) {
    std::vector<QueueState> all;
    std::ranges::transform(run.model().hardware().insight().queues, std::back_inserter(all),
                           std::bind_front(stateOfQueue, std::ref(run)));
    return all;
}

std::vector<RegisterState> registersIn(Run& run) {
    std::vector<RegisterState> all;
    size_t position = 0; // among those of its unit
    for (const auto& [unit, word] : run.model().hardware().insight().registers) {
        position = !all.empty() && all.back().unit == unit ? position + 1 : 0;
        all.push_back(
            {unit, run.circuit().units[unit].rtl->registers[position].name, run.value(word)});
    }
    return all;
}

std::string spellTokens(std::span<const Limbs> tokens, const Type& type) {
    constexpr size_t mostShown = 8;
    if (type.is(Type::Kind::None))
        return counted(tokens.size(), "token");
    std::string text;
    for (const Limbs& token : tokens.first(std::min(tokens.size(), mostShown)))
        text += (text.empty() ? "" : ", ") + clip(formatLiteral(token, type));
    return tokens.size() > mostShown
               ? fmt::format("{} and {} more", text, grouped(tokens.size() - mostShown))
               : text;
}

} // namespace sluice::analysis
