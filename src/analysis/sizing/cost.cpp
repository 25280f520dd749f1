// The steps of sizing that weigh bits against each other, and against cycles.

#include <set>

#include "analysis/sizing/search.h"
#include "support/limits.h"

namespace sluice::analysis {
namespace {

/// So many widths are tried, the costliest first.
constexpr size_t mostWidths = 3;

/// Thins a start that serves, and takes what comes of it if that costs less than the best.
void tryFrom(SlotSearch& search, const Slots& start) {
    const uint64_t budget = search.budget().left() / 2;
    SlotSearch other = search.branch(search.trials(), budget);
    const bool serves = other.take(start);
    if (serves)
        other.thin(other.widestFirst());
    search.charge(budget - other.budget().left());
    if (serves && other.best.result.figures.cost() < search.best.result.figures.cost()) {
        search.best = other.best;
        search.publish();
    }
}

} // namespace

void narrowRoom(SlotSearch& search) {
    std::set<uint64_t> tried{0};
    while (tried.size() <= mostWidths) {
        std::map<uint64_t, uint64_t> spareBits;
        std::map<uint64_t, uint64_t> deepest;
        for (size_t i = 0; const Site& site : search.sites())
            if (const uint64_t spare = search.best.slots[i++] - site.least;
                spare > 0 && !site.queue && !tried.contains(site.width)) {
                spareBits[site.width] += spare * site.width;
                deepest[site.width] = std::max(deepest[site.width], spare);
            }
        if (spareBits.empty())
            return;
        const uint64_t width = std::ranges::max_element(spareBits, {}, [](const auto& entry) {
                                   return entry.second;
                               })->first;
        tried.insert(width);

        Slots start = search.best.slots;
        for (size_t i = 0; i < start.size(); ++i)
            if (search.sites()[i].width < width && search.takesRoomWithoutDelay(i))
                start[i] = std::min(start[i] + deepest[width], limits::bufferSlots);
        if (start != search.best.slots)
            tryFrom(search, start);
    }
}

void preferFile(SlotSearch& search) {
    if (search.file.result.finished() &&
        search.file.result.figures.cost() < search.best.result.figures.cost())
        tryFrom(search, search.file.slots);
}

std::vector<SizedPoint> findFront(SlotSearch& search) {
    SlotSearch slower = search.branch(search.trials(), search.budget().left());
    std::vector<SizedPoint> points;
    const auto add = [&](const Candidate& point) {
        points.push_back({point.result.figures, point.slots});
    };
    add(search.best);
    if (search.file.result.finished())
        add(search.file);
    for (const double factor :
         {1.02, 1.05, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0, 100.0}) {
        for (size_t i = 0; i < search.cases().size(); ++i)
            slower.standard.bounds[i] =
                static_cast<uint64_t>(factor * static_cast<double>(search.best.result.cycles[i]));
        slower.thin(search.widestFirst());
        search.charge(search.budget().left() - slower.budget().left());
        add(slower.best);
    }
    std::ranges::stable_sort(points, {}, [](const SizedPoint& point) {
        return std::pair(point.figures.cycles, point.figures.cost());
    });
    std::vector<SizedPoint> front;
    for (const SizedPoint& point : points)
        if (front.empty() || point.figures.cost().first < front.back().figures.cost().first)
            front.push_back(point);
    return front;
}

} // namespace sluice::analysis
