#include "analysis/verify/causal_order.h"

#include <algorithm>
#include <utility>

namespace sluice::verify {
namespace {

using Is = Event::Is;

constexpr uint32_t unsettled = UINT32_MAX;
constexpr uint32_t beingSettled = UINT32_MAX - 1;
constexpr size_t mostNumbersInClocks = size_t{1} << 25;

/// Those among which a passage chooses.
std::span<const ChannelId> choicesOf(const Network::Way& way) {
    using enum Network::Kind;
    return way.kind == Branch  ? way.outs
           : way.kind == Mux   ? std::span(way.ins).subspan(1)
           : way.kind == Merge ? way.ins
                               : std::span<const ChannelId>();
}

} // namespace

CausalOrder::CausalOrder(const Network& network, const Recording& recording, bool anyBuffers)
    : network_(network), recording_(recording), anyBuffers_(anyBuffers),
      takenIn_(recording.transfers.size()), givenIn_(recording.transfers.size()) {
    for (const ChannelId id : network.circuit.channels.ids()) {
        offers_.add({{id}, {}, {}});
        transfers_.add({{id}, {}, {}});
        leaders_.add(id);
    }
    for (const Network::Way& way : network.ways) {
        followChoices(way);
        if (!anyBuffers)
            joinTransfers(way);
    }
}

void CausalOrder::followChoices(const Network::Way& way) {
    const std::vector<Turn>& turns = choices_.emplace_back(turnsOf(recording_, choicesOf(way)));
    for (uint64_t firing = 0; firing < turns.size(); ++firing)
        (way.kind == Network::Kind::Branch ? givenIn_ : takenIn_)[turns[firing].channel].push_back(
            firing);
}

void CausalOrder::joinTransfers(const Network::Way& way) {
    if (way.kind != Network::Kind::Join || way.holds() ||
        (way.outs.size() != 1 && !network_.unitOf(way).traits().lazy &&
         way.inStep != units::Passage::InStep::Outputs))
        return;
    for (const auto* channels : {&way.ins, &way.outs})
        for (const ChannelId channel : *channels) {
            ChannelId leader = leaders_[way.outs[0]];
            ChannelId other = leaders_[channel];
            if (transfers_[other].channels.size() > transfers_[leader].channels.size())
                std::swap(leader, other);
            if (other == leader)
                continue;
            for (const ChannelId member : std::exchange(transfers_[other].channels, {})) {
                leaders_[member] = leader;
                transfers_[leader].channels.push_back(member);
            }
        }
}

CausalOrder::Events& CausalOrder::eventsOf(Event event) {
    return event.is == Is::Offer ? offers_[event.channel] : transfers_[leaders_[event.channel]];
}

uint32_t& CausalOrder::clockOf(Event event) {
    std::vector<uint32_t>& clocks = eventsOf(event).clocks;
    if (clocks.size() <= event.token)
        clocks.resize(std::max<size_t>(event.token, recording_.transfers[event.channel].size()) + 1,
                      unsettled);
    return clocks[event.token];
}

CausalOrder::Mark CausalOrder::mark(ChannelId channel, Is is) {
    eventsOf({channel, is}).marks.push_back(marks_);
    return marks_++;
}

/// For a token of which the recording knows none, a firing that never was.
uint64_t CausalOrder::firingOf(ChannelId channel, uint64_t token, bool isOutput) const {
    const Network::Way& way = *(isOutput ? network_.producer(channel) : network_.consumer(channel));
    if (isOutput != (way.kind == Network::Kind::Branch) ||
        std::ranges::count(choicesOf(way), channel) == 0) {
        const uint64_t initial = isOutput ? network_.unitOf(way).initialTokens : 0;
        return token < initial ? UINT64_MAX : token - initial;
    }
    const std::vector<uint64_t>& firings = (isOutput ? givenIn_ : takenIn_)[channel];
    return token < firings.size() ? firings[token] : UINT64_MAX;
}

template <class Visit>
void CausalOrder::forEachToken(const Network::Way& way, uint64_t firing, bool ofOutputs,
                               Visit visit) const {
    using Kind = Network::Kind;
    const bool chooses =
        ofOutputs ? way.kind == Kind::Branch : way.kind == Kind::Mux || way.kind == Kind::Merge;
    std::span<const ChannelId> all = ofOutputs ? way.outs : way.ins;
    if (chooses || (!ofOutputs && way.kind == Kind::Eager))
        all = all.first(way.kind == Kind::Mux || way.kind == Kind::Eager ? 1 : 0);
    for (const ChannelId channel : all)
        visit(channel, firing);
    if (const auto& turns = choices_[&way - network_.ways.data()]; chooses && firing < turns.size())
        visit(turns[firing].channel, turns[firing].token);
}

void CausalOrder::addCauses(Event event, std::vector<Cause>& causes) {
    const auto waitsFor = [&](Is is, bool isEarlier) {
        return [&, is, isEarlier](ChannelId channel, uint64_t token) {
            if (token < recording_.transfers[channel].size() + (is == Is::Offer ? 1 : 0))
                causes.push_back({{channel, is, token}, isEarlier});
        };
    };
    if (event.is == Is::Offer) {
        if (event.token > 0)
            waitsFor(Is::Transfer, true)(event.channel, event.token - 1);
        if (const Network::Way* way = network_.producer(event.channel))
            forEachToken(*way, firingOf(event.channel, event.token, true), false,
                         waitsFor(way->holds() ? Is::Transfer : Is::Offer, way->latency > 0));
        return;
    }
    for (const ChannelId channel : eventsOf(event).channels) {
        waitsFor(Is::Offer, false)(channel, event.token);
        const Network::Way* way = network_.consumer(channel);
        if (!way || way->kind == Network::Kind::Eager || way->kind == Network::Kind::End)
            continue;
        const uint64_t firing = firingOf(channel, event.token, false);
        forEachToken(*way, firing, false, waitsFor(Is::Offer, false));
        const uint64_t inside = firing + network_.unitOf(*way).initialTokens;
        if (!anyBuffers_ && firing != UINT64_MAX && inside >= way->room)
            forEachToken(*way, inside - way->room, true, waitsFor(Is::Transfer, false));
    }
}

uint32_t CausalOrder::merged(Event event, std::span<const Cause> causes) {
    row_.assign(marks_, 0);
    for (const auto& [cause, isEarlier] : causes)
        if (const uint32_t clock = clockOf(cause); clock < beingSettled) {
            const uint32_t* numbers = &rows_[size_t{clock} * marks_];
            for (Mark mark = 0; mark < marks_; ++mark)
                row_[mark] =
                    std::max(row_[mark], numbers[mark] + (numbers[mark] & (isEarlier ? 1 : 0)));
        }
    for (const Mark mark : eventsOf(event).marks)
        row_[mark] = std::max<uint32_t>(row_[mark], 2 * event.token + 1);

    for (const Cause& cause : causes) // most events add nothing to one of their causes
        if (const uint32_t clock = clockOf(cause.event);
            clock < beingSettled &&
            std::equal(row_.begin(), row_.end(), &rows_[size_t{clock} * marks_]))
            return clock;
    if (rows_.size() > mostNumbersInClocks)
        throw TooLarge();
    rows_.insert(rows_.end(), row_.begin(), row_.end());
    return rows_.size() / marks_ - 1;
}

/// Depth first, with a stack of its own: a chain of causes can be as long as the run.
uint32_t CausalOrder::settle(Event wanted) {
    std::vector<std::pair<Event, bool>> stack{
        {wanted, false}}; // and whether its causes are settled
    std::vector<Cause> causes;
    while (!stack.empty()) {
        const auto [event, isDue] = stack.back();
        stack.pop_back();
        if (!isDue && clockOf(event) != unsettled)
            continue;
        causes.clear();
        addCauses(event, causes);
        const uint32_t clock = isDue ? merged(event, causes) : beingSettled;
        clockOf(event) = clock;
        if (isDue)
            continue;
        stack.emplace_back(event, true);
        for (const Cause& cause : causes)
            if (clockOf(cause.event) == unsettled)
                stack.emplace_back(cause.event, false);
    }
    return clockOf(wanted);
}

bool CausalOrder::precedes(Mark mark, uint64_t token, Event later, By by) {
    const size_t clock = settle(later);
    return rows_[clock * marks_ + mark] >= 2 * token + (by == By::EarlierCycle ? 2 : 1);
}

} // namespace sluice::verify
