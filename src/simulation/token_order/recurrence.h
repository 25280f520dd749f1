#pragma once

#include <algorithm>
#include <utility>

#include "support/interner.h"

namespace sluice::token_order {

/// Tells from the hashes of a run's markings whether those have begun to recur. A collision costs
/// only time.
class Recurrence {
public:
    void note(uint64_t hash) {
        const auto count = static_cast<uint32_t>(seen_.size());
        const uint32_t number = numbers_.intern(hash >> 32, count, [](uint32_t) { return true; });
        Seen& seen = number == count ? seen_.emplace_back(Seen{0, count}) : seen_[number];
        wasSeen_ = number < count;
        score_ = std::clamp(score_ + (++seen.visits > 2 ? 1 : -costOfNews), 0, 8 * enough);
        // A loop repeats its markings also while the run as a whole moves on. Those do not come
        // back once others have appeared.
        if (std::exchange(seen.othersThen, count) + fewOthers < count &&
            !std::exchange(seen.hasComeBack, true))
            ++comeBack_;
    }

    /// Whether the last marking had been noted before.
    bool hasSeenTheLast() const { return wasSeen_; }
    bool hasBegun() const { return score_ >= enough; }
    bool persists() const { return score_ > 0; }
    /// It has to begin again.
    void doubt() { score_ = 0; }

    /// Whether so many come back, for so many places of decisions, that they are likely to be a
    /// product of parts.
    bool isHopeless(size_t places) const {
        return comeBack_ > fewMarkings + markingsOfAPlace * places;
    }
    /// Those that have come back so far no longer count for that.
    void forgive() { comeBack_ = 0; }

private:
    static constexpr int enough = 16;
    static constexpr int costOfNews = 3;
    static constexpr uint32_t fewOthers = 8;
    static constexpr size_t fewMarkings = 48;
    static constexpr size_t markingsOfAPlace = 6;

    struct Seen {
        uint32_t visits;
        uint32_t othersThen; ///< how many were known at its last visit
        bool hasComeBack = false;
    };
    InternTable numbers_;
    std::vector<Seen> seen_;
    size_t comeBack_ = 0;
    int score_ = 0;
    bool wasSeen_ = false;
};

} // namespace sluice::token_order
