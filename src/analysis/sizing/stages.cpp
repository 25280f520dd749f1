// The step of sizing that turns ideal buffers into stages, each of which takes a cycle.

#include <algorithm>
#include <utility>

#include "analysis/sizing/search.h"
#include "support/limits.h"

namespace sluice::analysis {
namespace {

/// With fewer units than this, a stage is also tried where no ideal buffer was needed.
constexpr size_t unitsForEverySite = 300;
/// But not if the run is so long, and nearly as fast as with ideal buffers already.
constexpr uint64_t cyclesOfLongRun = 4096;
/// Where the file hangs, stages may take so many times the cycles of ideal buffers.
constexpr uint64_t timesSlower = 100;

/// Adopts the first of the candidates that is faster than the best so far.
std::optional<size_t> adoptFaster(SlotSearch& search, size_t count,
                                  const std::function<Slots(size_t)>& slotsOf) {
    const Measurement& best = search.best.result;
    const uint64_t toBeat = best.finished() ? sumOf(best.cycles) : UINT64_MAX;
    const auto taken = search.takeFirst(
        count, slotsOf, [&](const Measurement& result) { return sumOf(result.cycles) < toBeat; });
    if (taken)
        search.adopt(search.best);
    return taken;
}

/// Tries a stage more and a stage fewer at each of these sites. Gives whether any was faster.
bool nudgeEach(SlotSearch& search, const std::vector<size_t>& sites) {
    bool faster = false;
    for (size_t next = 0;; faster = true) {
        const Slots& slots = search.best.slots;
        std::vector<size_t> moves; // twice a position in `sites`, and 1 more for a stage fewer
        for (size_t move = next; move < 2 * sites.size(); ++move)
            if (const size_t i = sites[move / 2];
                move % 2 ? slots[i] > search.sites()[i].least : slots[i] < limits::bufferSlots)
                moves.push_back(move);
        const auto taken = adoptFaster(search, moves.size(), [&](size_t i) {
            Slots nudged = slots;
            nudged[sites[moves[i] / 2]] += moves[i] % 2 ? -1 : 1;
            return nudged;
        });
        if (!taken)
            return faster;
        next = moves[*taken] + 1;
    }
}

/// New stages next to a buffer of the file become part of that.
void lengthenOwnBuffers(SlotSearch& search) {
    const Circuit& circuit = search.trials().base().circuit();
    const std::span<const Site> sites = search.sites();
    std::map<UnitId, size_t> own;
    for (size_t i = 0; i < sites.size(); ++i)
        if (sites[i].written > 0 && !sites[i].queue)
            own[circuit.channels[sites[i].channel].from.unit] = i;
    Slots slots = search.best.slots;
    for (size_t i = 0; i < sites.size(); ++i)
        for (const Pin Channel::*end : {&Channel::from, &Channel::to})
            if (const auto buffer = sites[i].written
                                        ? own.end()
                                        : own.find((circuit.channels[sites[i].channel].*end).unit);
                buffer != own.end() && slots[buffer->second] + slots[i] <= limits::bufferSlots)
                slots[buffer->second] += std::exchange(slots[i], 0);
    const auto cost = search.best.result.figures.cost();
    if (slots != search.best.slots)
        search.takeFirst(
            1, [&](size_t) { return slots; },
            [&](const Measurement& result) { return result.figures.cost() <= cost; });
}

} // namespace

void useStages(SlotSearch& search, std::optional<uint64_t> target) {
    const Slots ideal = search.best.slots;
    const uint64_t idealCycles = search.best.result.figures.cycles;
    const Candidate& file = search.file;
    search.ideal = false;
    search.best = file;
    for (size_t i = 0; uint64_t & bound : search.standard.bounds)
        bound =
            file.result.finished() ? file.result.cycles[i++] : timesSlower * bound + cyclesOfGrace;

    for (const uint64_t halves : {1, 2, 4})
        adoptFaster(search, 1, [&](size_t) {
            Slots slots = ideal;
            for (size_t i = 0; i < slots.size(); ++i)
                slots[i] = file.slots[i]
                               ? std::max(ideal[i], file.slots[i])
                               : std::min(limits::bufferSlots, (ideal[i] * halves + 1) / 2);
            return slots;
        });
    std::vector<size_t> needed = search.allSites();
    std::erase_if(needed, [&](size_t i) { return ideal[i] == 0; });
    while (nudgeEach(search, needed))
        continue;
    const SizeFigures& best = search.best.result.figures;
    const bool keepsPace = best.status == Status::Finished && idealCycles >= cyclesOfLongRun &&
                           best.cycles <= idealCycles + idealCycles / 200;
    while (!keepsPace && search.trials().base().circuit().units.size() < unitsForEverySite &&
           nudgeEach(search, search.allSites()))
        continue;
    if (!search.best.result.finished())
        return;
    search.allow(target);
    search.thin(search.widestFirst());
    lengthenOwnBuffers(search);
}

} // namespace sluice::analysis
