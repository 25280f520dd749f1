// A run takes milliseconds, so sizing searches by simulating. It first adds plenty of room wherever
// that does no harm, which gives the fewest cycles, and then takes away what does not matter.
#pragma once

#include <numeric>

#include "analysis/sizing/measure.h"
#include "analysis/trials.h"

namespace sluice::analysis {

/// No site gets more slots than this on top of its own.
constexpr uint64_t plentyOfSlots = 4096;
/// A run whose length is not known may take this many cycles more than is to be expected.
constexpr uint64_t cyclesOfGrace = 10'000;

inline uint64_t sumOf(const std::vector<uint64_t>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), uint64_t{0});
}

/// Other data, and what the sized circuit must do on it.
struct OtherData {
    SizingCase data;
    uint64_t bound;
    std::vector<Words> values;
    SizeFigures before;
};

/// What a candidate must do.
struct Standard {
    std::vector<uint64_t> bounds; ///< the most cycles that each case may take
    std::optional<std::vector<Words>> values = {};
    std::vector<OtherData> others = {};
};

struct Candidate {
    Slots slots;
    Measurement result;
    bool serves = false; ///< it meets the standard
    uint64_t simulations = 0;
};

/// The best slots so far, and the moves that the steps of the search are made of.
class SlotSearch {
public:
    /// It starts from the file's own slots, and keeps `result` up to date.
    SlotSearch(const Trials& trials, const Rewriter& rewriter, std::span<const SizingCase> cases,
               bool partial, Sizing& result);
    /// A copy with a budget of its own, that runs its trials there and tells nobody of them.
    SlotSearch branch(const Trials& trials, uint64_t simulations) const;

    const Trials& trials() const { return *trials_; }
    const Rewriter& rewriter() const { return *rewriter_; }
    std::span<const Site> sites() const { return rewriter_->sites(); }
    std::span<const SizingCase> cases() const { return cases_; }
    std::vector<size_t> allSites() const;
    std::vector<size_t> widestFirst() const;
    /// Of the file's own buffers, those that cut no path do. The others get a buffer beside them.
    bool takesRoomWithoutDelay(size_t site) const;
    const Budget& budget() const { return budget_; }
    bool affordable() const { return budget_.left() >= 3 * cases_.size(); }

    // These two may be called on any thread.
    Experiment variant(const Trials& trials, const Slots& slots, bool withIdealRoom) const;
    Measurement measureOn(const Experiment& variant, const SizingCase& data, uint64_t bound) const;

    /// Runs a candidate, and leaves it to the caller whether to take it.
    Candidate judge(const Slots& slots);
    /// Takes the first of these that serves, and of which `wanted` holds. Gives which that is.
    std::optional<size_t> takeFirst(size_t count, const std::function<Slots(size_t)>& slotsOf,
                                    const std::function<bool(const Measurement&)>& wanted = {});
    bool take(const Slots& slots);
    /// Takes the file's own slots wherever they are more, or else `ample`, if either serves.
    bool restore(const Slots& ample);
    /// Takes a candidate, whose cycles and values are the standard from now on.
    void adopt(Candidate candidate);
    /// Takes away all the slots that it can.
    void thin(std::vector<size_t> order);
    /// From now on, the cycles of the best so far or of the target are enough.
    void allow(std::optional<uint64_t> target);
    void charge(uint64_t simulations);
    /// Makes the best so far the result, if it can be written as it is.
    void publish();

    Candidate file; ///< as it was given
    Candidate best;
    Standard standard;
    /// New buffers add no latency, even in a dialect that has no such buffer.
    bool ideal = true;

private:
    Candidate judge(const Trials& trials, Slots slots) const;
    void accept(Candidate candidate);

    const Trials* trials_;
    const Rewriter* rewriter_;
    std::span<const SizingCase> cases_;
    bool partial_;
    Sizing* result_;
    Budget budget_;
};

// The steps, in their order.

/// Adds room for as long as that cures a hang or wins cycles.
void addRoom(SlotSearch& search);
/// Takes away the room that does not matter. With `inSeveralOrders`, it keeps the best of several
/// tries, since which of two places keeps the room depends on the order.
void trimRoom(SlotSearch& search, bool inSeveralOrders);
/// Moves room from wide channels to narrower ones, where those serve as well.
void narrowRoom(SlotSearch& search);

/// The result never has more bits than the file, unless that buys something.
void preferFile(SlotSearch& search);

/// Today's CIRCT has only stages, which hold two tokens and take a cycle. The ideal buffers have
/// shown where room is needed. This gives each place the number of stages that serves it best.
void useStages(SlotSearch& search, std::optional<uint64_t> target);
/// Where the result is slower than the file on shuffles of the data, it gets room back from
/// `ample`. Gives the figures before and after on each shuffle.
std::vector<std::array<SizeFigures, 2>> tryOtherData(SlotSearch& search, const Slots& ample,
                                                     uint64_t seed);
/// Where the result fails under pauses that the file survives, it gets room back, or becomes the
/// file again. Gives false if neither helps.
bool tryOtherTimings(SlotSearch& search, const Slots& ample, uint64_t seed);
/// Allows ever more cycles, and thins again each time. The fastest comes first.
std::vector<SizedPoint> findFront(SlotSearch& search);

} // namespace sluice::analysis
