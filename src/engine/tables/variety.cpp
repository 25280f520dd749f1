#include "engine/tables/variety.h"

#include <algorithm>
#include <utility>

#include "support/random.h"

namespace sluice::engine::tables {
namespace {

constexpr uint64_t eachLane = 0x0001'0001'0001'0001;

/// Puts each of four bits at the bottom of a lane of 16.
constexpr uint64_t spread(uint64_t bits) {
    return bits * 0x0000'2000'4000'8001 & eachLane;
}

} // namespace

Variety::Variety(const Jobs& jobs, const Residue& residue, const Sample& sample, uint32_t most)
    : jobs_(jobs), residue_(residue), sample_(sample), most_(most),
      hashes_(std::max(sample.length(), 512U) / 4), addedIn_(residue.origins.size()),
      seenIn_(size_t{1} << 16) {}

void Variety::clear() {
    std::ranges::fill(hashes_, 0);
    bound_ = 1;
    ++round_;
}

bool Variety::tryAdding(std::span<const Signal> signals) {
    uint32_t bound = bound_;
    added_.clear();
    for (const Signal signal : signals) {
        if (std::exchange(addedIn_[signal], round_) == round_)
            continue;
        added_.push_back(signal);
        toggle(signal);
        bound = std::min(most_ + 1, bound << jobs_.widthOf(signal));
    }
    if (bound > most_)
        bound = count();
    if (bound <= most_) {
        bound_ = bound;
        return true;
    }
    for (const Signal signal : added_) {
        toggle(signal);
        addedIn_[signal] = 0;
    }
    return false;
}

void Variety::toggle(Signal signal) {
    const Signal origin = residue_.origins[signal];
    for (unsigned bit = 0; bit < jobs_.widthOf(signal); ++bit) {
        const uint64_t random = scramble(uint64_t{signal} * widestTabled + bit + 1);
        const uint64_t key = (random >> 48) | 1U << bit;
        const Limbs history = sample_.historyOf(origin, bit);
        for (size_t i = 0; i < 16 * history.size(); ++i)
            hashes_[i] ^= spread(history[i / 16] >> (i % 16 * 4) & 15) * key;
        // What is not assumed does change at times. Without a history, it is given two such times.
        if (history.empty()) {
            hashes_[random % hashes_.size()] ^= key;
            hashes_[(random >> 24) % hashes_.size()] ^= key << 16;
        }
    }
}

uint32_t Variety::count() {
    if (++counting_ == 0) {
        std::ranges::fill(seenIn_, 0);
        counting_ = 1;
    }
    uint32_t different = 0;
    for (size_t i = 0; i < hashes_.size() && different <= most_; ++i)
        for (unsigned lane = 0; lane < 64; lane += 16)
            different +=
                std::exchange(seenIn_[hashes_[i] >> lane & 0xFFFF], counting_) != counting_;
    return different;
}

} // namespace sluice::engine::tables
