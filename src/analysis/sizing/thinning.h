#pragma once

#include "analysis/sizing/measure.h"

namespace sluice::analysis {

/// Takes away the slots that do not matter, by asking about one candidate after another. It runs
/// nothing itself, and a copy can be told guesses to see what would be asked next.
///
/// It first takes all that can go from many sites at once, or else from each half of them. Then it
/// searches for the least that each of the others can have.
class Thinning {
public:
    /// The sites in `order` get their turns in that order.
    Thinning(std::span<const Site> sites, Slots start, std::vector<size_t> order);

    /// Nothing once no more can go.
    std::optional<Slots> candidate() const;
    void learn(bool serves);
    /// Questions of one sort tend to have the same answer.
    size_t sortOfQuestion() const;

private:
    struct Group {
        size_t first = 0, count = 0; ///< of `order_`
        bool isFirstHalf = false;
    };

    void split();
    void findSiteToShrink();

    std::span<const Site> sites_;
    Slots slots_;
    std::vector<size_t> order_;
    std::vector<Group> groups_; ///< the next is last
    size_t shrinking_ = 0;      ///< a position in `order_`
    uint64_t tooFew_ = 0;       ///< for that site
};

} // namespace sluice::analysis
