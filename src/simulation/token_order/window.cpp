#include "simulation/token_order/window.h"

#include <unordered_map>

namespace sluice::token_order {

Window::Window(const Flow& flow, std::span<const Timing> timings, std::vector<uint32_t> times,
               LimbSpan start)
    : flow_(flow), times_(std::move(times)), positions_(flow.times.size(), none),
      zones_(flow.markings) {
    for (uint32_t position = 0; position < times_.size(); ++position)
        positions_[times_[position]] = position;
    uint32_t most = times_.size();
    for (const Timing& timing : timings) {
        place(slices_.emplace_back(sliceOf(timing)));
        most = std::max(most, slices_.back().positions);
    }
    work_ = Zone(most);
    zones_[0] = Zone(start);
    findFirsts();
}

/// The nodes that lie between the window's times and its stores. What they take from elsewhere is
/// unknown. For now, a base behind the window's is a step.
Window::Slice Window::sliceOf(const Timing& timing) const {
    const size_t slots = positions_.size();
    const auto isStored = [&](const auto& store) { return positions_[store.first] != none; };
    if (std::ranges::none_of(timing.stores, isStored))
        return {};
    enum : uint8_t { Depends = 1, Needed = 2 };
    std::vector<uint8_t> flags(timing.nodes.size());
    const auto depends = [&](Term term) {
        return term.base < slots ? positions_[term.base] != none
                                 : term.base != none && flags[term.base - slots] & Depends;
    };
    const auto need = [&](Term term) {
        if (term.base >= slots)
            flags[term.base - slots] |= Needed;
    };
    for (size_t node = 0; node < flags.size(); ++node)
        flags[node] = depends(timing.nodes[node].a) || depends(timing.nodes[node].b) ? Depends : 0;
    for (const auto& store : timing.stores)
        if (isStored(store))
            need(store.second);
    for (size_t node = flags.size(); node-- > 0;)
        if (flags[node] == (Depends | Needed))
            std::ranges::for_each(std::array{timing.nodes[node].a, timing.nodes[node].b}, need);

    Slice slice;
    std::unordered_map<uint32_t, uint32_t> stepOf;
    const auto addStep = [&](const Timing::Node& node, uint32_t base) {
        slice.steps.push_back({node, static_cast<uint32_t>(base - slots), none});
        return stepOf[base] = times_.size() + slice.steps.size() - 1;
    };
    const auto own = [&](Term term) {
        const bool isTime = term.base < slots && positions_[term.base] != none;
        return Term{isTime                       ? positions_[term.base]
                    : stepOf.contains(term.base) ? stepOf[term.base]
                                                 : addStep({}, term.base),
                    term.offset};
    };
    for (size_t number = 0; number < flags.size(); ++number)
        if (const Timing::Node& node = timing.nodes[number]; flags[number] == (Depends | Needed))
            addStep({node.kind, own(node.a), own(node.b), node.condition}, slots + number);
    for (const auto& store : timing.stores)
        if (isStored(store))
            slice.stores.emplace_back(positions_[store.first], own(store.second));
    // The stores are carried out one after another, so a time that moves to another slot is copied
    // first, unless that comes in time.
    std::ranges::sort(slice.stores, {}, [](const auto& store) { return store.first; });
    std::vector<bool> changed(times_.size());
    for (auto& [time, term] : slice.stores) {
        changed[time] = true;
        if (term.base < changed.size() && changed[term.base])
            term = {static_cast<uint32_t>(addStep({Timing::Node::Kind::Either, term, term}, none))};
    }
    return slice;
}

/// Gives each step a position that is free. A select and its operands stay for as long as others
/// with its condition follow.
void Window::place(Slice& slice) const {
    std::vector<Step>& steps = slice.steps;
    const auto first = static_cast<uint32_t>(times_.size());
    std::vector<uint32_t> lastUses(steps.size());
    const auto use = [&](uint32_t base, uint32_t step) {
        if (base >= first && base != none)
            lastUses[base - first] = std::max(lastUses[base - first], step);
    };
    std::unordered_map<code::Value, uint32_t> lastWith;
    for (uint32_t i = 0; i < steps.size(); ++i)
        if (steps[i].node.condition != code::noValue)
            steps[i].partner =
                std::exchange(lastWith.try_emplace(steps[i].node.condition, none).first->second, i);
    for (uint32_t i = 0; i < steps.size(); ++i)
        for (const uint32_t base : {steps[i].node.a.base, steps[i].node.b.base, first + i})
            use(base,
                steps[i].node.condition == code::noValue ? i : lastWith[steps[i].node.condition]);
    for (const auto& [time, term] : slice.stores)
        use(term.base, none);

    const auto placed = [&](Term& term) {
        term.base =
            term.base >= first && term.base != none ? steps[term.base - first].target : term.base;
    };
    std::vector<std::vector<uint32_t>> freedBy(steps.size());
    std::vector<uint32_t> free;
    slice.positions = first;
    for (uint32_t i = 0; i < steps.size(); ++i) {
        placed(steps[i].node.a);
        placed(steps[i].node.b);
        if (free.empty())
            free.push_back(slice.positions++);
        steps[i].target = free.back();
        free.pop_back();
        if (lastUses[i] != none)
            freedBy[lastUses[i]].push_back(steps[i].target);
        free.insert(free.end(), freedBy[i].begin(), freedBy[i].end());
    }
    for (auto& [time, term] : slice.stores)
        placed(term);
}

void Window::findFirsts() {
    std::vector<std::vector<uint32_t>> entries(flow_.markings);
    for (uint32_t edge = 0; edge < slices_.size(); ++edge)
        entries[flow_.edges[edge].to].push_back(edge);
    firsts_.assign(flow_.markings, none);
    firsts_[0] = 0;
    for (bool changes = true; std::exchange(changes, false);)
        for (uint32_t marking = 1; marking < flow_.markings; ++marking) {
            uint32_t first = firsts_[marking] == marking ? marking : none;
            for (const uint32_t edge : entries[marking])
                if (const uint32_t other =
                        slices_[edge].stores.empty() ? firsts_[flow_.edges[edge].from] : marking;
                    other != none)
                    first = first == none || first == other ? other : marking;
            changes |= std::exchange(firsts_[marking], first) != first;
        }
}

void Window::run(uint32_t edge, const std::function<void(const Step&)>& before) {
    const Slice& slice = slices_[edge];
    work_.copyFrom(zoneAt(flow_.edges[edge].from), times_.size());
    for (const Step& step : slice.steps) {
        if (before)
            before(step);
        const Timing::Node& node = step.node;
        work_.assign(step.target, node.kind, node.a, node.b, slice.positions);
        for (uint32_t i = step.partner; i != none;
             i = slice.steps[i].partner) { // both go the same way
            const Step& other = slice.steps[i];
            work_.set(
                step.target, other.target,
                std::min(work_.between(node.a, other.node.a), work_.between(node.b, other.node.b)));
            work_.set(
                other.target, step.target,
                std::min(work_.between(other.node.a, node.a), work_.between(other.node.b, node.b)));
        }
    }
}

bool Window::solve(uint32_t mostPasses) {
    const size_t size = times_.size();
    std::vector<uint64_t> changedIn(flow_.markings);
    std::vector<uint64_t> runIn(slices_.size());
    uint64_t clock = changedIn[0] = 1;

    uint64_t start = 0;
    for (uint32_t pass = 0; pass < mostPasses && std::exchange(start, clock) != clock; ++pass)
        for (uint32_t edge = 0; edge < slices_.size(); ++edge) {
            const uint32_t from = firsts_[flow_.edges[edge].from];
            const uint32_t to = firsts_[flow_.edges[edge].to];
            const auto& stores = slices_[edge].stores;
            if ((from == to && stores.empty()) ||
                std::exchange(runIn[edge], changedIn[from]) == changedIn[from])
                continue;
            run(edge, {});
            for (const auto& [time, term] : stores)
                work_.assign(time, Timing::Node::Kind::Either, term, term, slices_[edge].positions);
            if (changedIn[to] == 0)
                (zones_[to] = Zone(size)).copyFrom(work_, size);
            if (changedIn[to] == 0 || zones_[to].join(work_))
                changedIn[to] = ++clock;
        }
    return start == clock;
}

void Window::findIdleMaxima(const std::function<void(uint32_t, uint32_t, bool)>& found) {
    for (uint32_t edge = 0; edge < slices_.size(); ++edge)
        if (!slices_[edge].steps.empty())
            run(edge, [&](const Step& step) {
                if (step.node.kind != Timing::Node::Kind::Max)
                    return;
                const bool first = work_.between(step.node.a, step.node.b) >= 0;
                const bool second = work_.between(step.node.b, step.node.a) >= 0;
                // Of two that are equal, one that is computed keeps no slot alive.
                if (first || second)
                    found(edge, step.number,
                          second && (!first || step.node.b.base >= times_.size()));
            });
}

} // namespace sluice::token_order
