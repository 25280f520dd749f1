#include "analysis/sizing/thinning.h"

#include <algorithm>
#include <bit>

namespace sluice::analysis {

Thinning::Thinning(std::span<const Site> sites, Slots start, std::vector<size_t> order)
    : sites_(sites), slots_(std::move(start)), order_(std::move(order)) {
    std::erase_if(order_, [&](size_t i) { return slots_[i] == sites_[i].least; });
    if (!order_.empty())
        groups_.push_back({0, order_.size()});
}

std::optional<Slots> Thinning::candidate() const {
    if (groups_.empty() && shrinking_ == order_.size())
        return {};
    Slots slots = slots_;
    if (groups_.empty()) {
        uint64_t& own = slots[order_[shrinking_]];
        own = std::min(2 * tooFew_ + 1, (tooFew_ + own) / 2);
        return slots;
    }
    for (const size_t i : std::span(order_).subspan(groups_.back().first, groups_.back().count))
        slots[i] = sites_[i].least;
    return slots;
}

size_t Thinning::sortOfQuestion() const {
    return groups_.empty() ? 0 : std::bit_width(groups_.back().count);
}

void Thinning::split() {
    const auto [first, count, isFirstHalf] = groups_.back();
    groups_.pop_back();
    if (count > 1)
        groups_.insert(groups_.end(),
                       {{first + count / 2, count - count / 2}, {first, count / 2, true}});
}

void Thinning::learn(bool serves) {
    const Slots asked = candidate().value();
    if (serves)
        slots_ = asked;
    if (groups_.empty()) {
        tooFew_ = serves ? tooFew_ : asked[order_[shrinking_]];
    } else if (!serves) {
        split();
    } else {
        const bool wasFirstHalf = groups_.back().isFirstHalf;
        groups_.pop_back();
        if (wasFirstHalf) // without the other half too, it would be the candidate that failed
            split();
    }
    if (groups_.empty())
        findSiteToShrink();
}

void Thinning::findSiteToShrink() {
    for (; shrinking_ < order_.size(); ++shrinking_, tooFew_ = 0) {
        tooFew_ = std::max(tooFew_, sites_[order_[shrinking_]].least);
        if (tooFew_ + 1 < slots_[order_[shrinking_]])
            return;
    }
}

} // namespace sluice::analysis
