#include "analysis/profile/path.h"

#include <algorithm>
#include <numeric>

namespace sluice::analysis {
namespace {

template <class Shapes>
std::vector<Hops> costliestFirst(const Shapes& shapes) {
    std::vector<Hops> all;
    all.reserve(shapes.size());
    for (const auto& [places, hops] : shapes)
        all.push_back(hops);
    std::ranges::stable_sort(all, std::greater(), cyclesOf);
    return all;
}

} // namespace

uint64_t Hop::cycles() const {
    return std::accumulate(delays.begin(), delays.end(), uint64_t{0});
}

void Hop::add(const Hop& other) {
    std::ranges::transform(delays, other.delays, delays.begin(), std::plus());
}

uint64_t Hop::place() const {
    return channel ? uint64_t{channel.index} << 2 | (forRoom ? 1 : 0)
                   : uint64_t{unit.index} << 2 | 2;
}

uint64_t cyclesOf(const Hops& hops) {
    uint64_t sum = 0;
    for (const Hop& hop : hops)
        sum += hop.cycles();
    return sum;
}

void Path::enter(const Hop& hop) {
    if (!open_.empty() && open_.back().place() == hop.place())
        return;
    if (const auto earlier = positions_.find(hop.place()); earlier != positions_.end())
        cut(earlier->second, rings_);
    positions_[hop.place()] = open_.size();
    open_.push_back(hop);
}

void Path::close() {
    cut(0, stretches_);
}

void Path::cut(size_t first, Shapes& into) {
    Hops part(open_.rbegin(), open_.rend() - static_cast<ptrdiff_t>(first));
    open_.resize(first);
    for (const Hop& hop : part)
        positions_.erase(hop.place());
    if (cyclesOf(part) == 0)
        return;

    if (&into == &rings_)
        std::rotate(part.begin(), std::ranges::min_element(part, {}, &Hop::place), part.end());
    std::vector<uint64_t> places;
    std::ranges::transform(part, std::back_inserter(places), &Hop::place);
    const auto [entry, isNew] = into.try_emplace(std::move(places), part);
    for (size_t i = 0; !isNew && i < part.size(); ++i)
        entry->second[i].add(part[i]);
}

std::vector<Hops> Path::rings() const {
    return costliestFirst(rings_);
}

std::vector<Hops> Path::stretches() const {
    return costliestFirst(stretches_);
}

} // namespace sluice::analysis
