#include "engine/tables/variety.h"

#include <algorithm>
#include <utility>

#include "sluice/random.h"

namespace sluice::engine::tables {
namespace {

/// For each byte, eight lanes that are all ones where it has a bit.
constexpr auto lanesOf = [] {
    std::array<Variety::Lanes, 256> table = {};
    for (size_t byte = 0; byte < table.size(); ++byte)
        for (size_t bit = 0; bit < 8; ++bit)
            table[byte][bit] = byte >> bit & 1 ? UINT16_MAX : 0;
    return table;
}();

} // namespace

Variety::Variety(const Tasks& tasks, const Residue& residue, const Sample& sample,
                 std::span<const uint16_t> most)
    : tasks_(tasks), residue_(residue), sample_(sample), limits_(most),
      hashes_(std::max(sample.length(), 512U) / 8), addedIn_(residue.origins.size()),
      seenIn_(size_t{1} << 16) {}

void Variety::clear() {
    std::ranges::fill(hashes_, Lanes{});
    bound_ = 1;
    most_ = UINT16_MAX;
    ++round_;
}

bool Variety::tryAdding(std::span<const Signal> signals) {
    uint32_t bound = bound_;
    uint32_t most = most_;
    added_.clear();
    for (const Signal signal : signals) {
        if (std::exchange(addedIn_[signal], round_) == round_)
            continue;
        added_.push_back(signal);
        toggle(signal);
        bound = std::min(UINT16_MAX + 1U, bound << tasks_.widthOf(signal));
        const Signal origin = residue_.origins[signal];
        most = std::min<uint32_t>(most,
                                  limits_[origin == logic::noSignal ? logic::zeroSignal : origin]);
    }
    if (bound > most)
        bound = count(most);
    if (bound <= most) {
        most_ = most;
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
    for (unsigned bit = 0; bit < tasks_.widthOf(signal); ++bit) {
        const uint64_t random = Random::scramble(uint64_t{signal} * widestTabled + bit + 1);
        const auto key = static_cast<uint16_t>(random >> 48 | 1U << bit);
        const LimbSpan history = sample_.historyOf(origin, bit);
        Lanes* hashes = hashes_.data();
        for (uint64_t word : history)
            for (int byte = 0; byte < 8; ++byte, word >>= 8) {
                Lanes lanes = *hashes;
                for (size_t lane = 0; lane < lanes.size(); ++lane)
                    lanes[lane] ^= lanesOf[word & 0xFF][lane] & key;
                *hashes++ = lanes;
            }
        // What is not assumed does change at times. Without a history, it is given two such times.
        if (history.empty()) {
            hashes_[random % hashes_.size()][0] ^= key;
            hashes_[(random >> 24) % hashes_.size()][1] ^= key;
        }
    }
}

uint32_t Variety::count(uint32_t most) {
    if (++counting_ == 0) {
        std::ranges::fill(seenIn_, 0);
        counting_ = 1;
    }
    uint8_t* const seenIn = seenIn_.data();
    const uint8_t counting = counting_;
    uint32_t different = 0;
    for (size_t i = 0; i < hashes_.size() && different <= most; ++i)
        for (const uint16_t hash : Lanes(hashes_[i]))
            different += std::exchange(seenIn[hash], counting) != counting ? 1 : 0;
    return different;
}

} // namespace sluice::engine::tables
