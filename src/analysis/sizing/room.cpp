// The steps of sizing that add room without latency, and take it away again.

#include <algorithm>

#include "analysis/occupancy.h"
#include "analysis/sizing/search.h"
#include "sluice/random.h"
#include "support/limits.h"

namespace sluice::analysis {
namespace {

/// Each doubling of a queue costs much logic, so none grows beyond this.
constexpr uint64_t deepestQueue = 128;
/// Other orders of the sites are tried so often, on circuits with fewer units than this.
constexpr uint64_t otherOrders = 3;
constexpr size_t unitsForOtherOrders = 1000;

Slots withRoom(const SlotSearch& search, std::span<const size_t> some, uint64_t depth) {
    Slots slots = search.best.slots;
    for (const size_t i : some)
        if (const Site& site = search.sites()[i]; site.queue)
            slots[i] = std::max(slots[i], std::min(deepestQueue, site.written + depth));
        else if (search.takesRoomWithoutDelay(i))
            slots[i] = std::min(limits::bufferSlots, std::max(slots[i], site.written + depth));
    return slots;
}

/// Where room on all of these sites would change a value or lose time, it tries each half, as long
/// as more than `reserve` is left of the budget.
void grow(SlotSearch& search, std::span<const size_t> some, uint64_t depth, uint64_t reserve) {
    const Slots slots = withRoom(search, some, depth);
    if (slots == search.best.slots || !search.affordable())
        return;
    if (Candidate judged = search.judge(slots); judged.serves) {
        search.adopt(std::move(judged));
    } else if (some.size() > 1 && search.budget().left() > reserve &&
               (search.best.result.finished() || judged.result.figures.status == Status::Fault)) {
        grow(search, some.first(some.size() / 2), depth, reserve);
        grow(search, some.subspan(some.size() / 2), depth, reserve);
    }
}

/// The best slots, with no more in a new buffer than it is seen to hold.
Slots slotsInUse(const SlotSearch& search) {
    const Experiment variant = search.variant(search.trials(), search.best.slots, search.ideal);
    const Circuit& circuit = variant.circuit();
    Slots used(search.sites().size());
    for (const SizingCase& data : search.cases()) {
        OccupancyMeter meter;
        measure(variant, {&data, 1}, {.partial = true, .watcher = &meter});
        for (const UnitId id : circuit.units.ids())
            if (const Unit& unit = circuit.units[id]; unit.capacity.slots > 0)
                if (const auto site = search.rewriter().siteOf(unit))
                    used[*site] = std::max(used[*site], meter.highest[id]);
    }
    Slots slots = search.best.slots;
    for (size_t i = 0; i < slots.size(); ++i)
        if (search.sites()[i].written == 0)
            slots[i] = std::min(slots[i], used[i] + (used[i] ? 1 : 0));
    return slots;
}

/// Lowers all new buffers together first: then no single one is left to make up for all others.
void lowerTogether(SlotSearch& search) {
    search.take(slotsInUse(search));
    std::vector<Slots> capped;
    for (uint64_t cap = 1; cap < plentyOfSlots; cap += std::max<uint64_t>(1, cap / 2)) {
        Slots slots = search.best.slots;
        for (size_t i = 0; i < slots.size(); ++i)
            slots[i] = std::min(slots[i], search.sites()[i].written + cap);
        if (slots == search.best.slots)
            break;
        capped.push_back(std::move(slots));
    }
    search.takeFirst(capped.size(), [&](size_t i) { return capped[i]; });
}

/// Thins `roomy` again in other orders, each of which is likely to take `cost` simulations.
void tryOtherOrders(SlotSearch& search, const Candidate& roomy, uint64_t cost) {
    Random random(1);
    const uint64_t affordable = search.budget().left() / (cost + 1);
    std::vector<std::vector<size_t>> orders(
        std::min(otherOrders, std::max<uint64_t>(affordable, 1) - 1), search.allSites());
    if (orders.empty())
        return;
    for (std::vector<size_t>& order : orders)
        for (size_t i = order.size(); i > 1; --i)
            std::swap(order[i - 1], order[random.below(i)]);
    std::ranges::stable_sort(orders[0], std::greater(), [&](size_t i) { return roomy.slots[i]; });

    const uint64_t share = search.budget().left() / orders.size();
    const SlotSearch start = search;
    search.trials().inOrder(
        orders.size(),
        [&](const Trials& own, size_t i) {
            SlotSearch other = start.branch(own, share);
            other.best = roomy;
            other.thin(orders[i]);
            other.best.simulations = share - other.budget().left();
            return other.best;
        },
        [&](size_t, Candidate found) {
            search.charge(found.simulations);
            if (found.result.figures.cost() < search.best.result.figures.cost()) {
                search.best = std::move(found);
                search.publish();
            }
            return true;
        });
}

} // namespace

void addRoom(SlotSearch& search) {
    const uint64_t reserve = search.budget().left() / 4 * 3;
    for (const uint64_t depth : {uint64_t{8}, uint64_t{64}, uint64_t{512}, plentyOfSlots}) {
        Candidate before = search.best;
        grow(search, search.allSites(), depth, reserve);
        if (before.result.finished() && before.result.cycles == search.best.result.cycles &&
            depth > 8) {
            search.adopt(std::move(before));
            return;
        }
    }
}

void trimRoom(SlotSearch& search, bool inSeveralOrders) {
    lowerTogether(search);
    const Candidate roomy = search.best;
    const uint64_t left = search.budget().left();
    search.thin(search.widestFirst());
    if (inSeveralOrders && search.trials().base().circuit().units.size() < unitsForOtherOrders)
        tryOtherOrders(search, roomy, left - search.budget().left());
}

} // namespace sluice::analysis
