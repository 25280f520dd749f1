#include "analysis/diff/lockstep.h"
#include "support/reals.h"

#include <algorithm>
#include <deque>

namespace sluice::analysis {
namespace {

constexpr uint64_t cyclesInTurn = 2048;
/// The tokens that wait for their twins have at most this many words.
constexpr size_t mostWordsWaiting = size_t{1} << 25;
/// A bad run may take so many times the cycles of the good one, and some more.
constexpr uint64_t timesLonger = 100;
constexpr uint64_t cyclesLonger = 1'000'000;

enum Which : uint8_t { Good, Bad };

class Comparer {
public:
    struct Lane {
        Twins twins;
        std::array<Type, 2> types;
        std::deque<uint64_t> waiting =
            {}; ///< the step and the limbs of each token of the run that is ahead
        Which ahead = Good;
        uint64_t matched = 0;
        bool closed = false;
    };

    explicit Comparer(Lockstep& result) : result_(result) {}

    void take(Lane& lane, Which side, uint64_t step, LimbSpan value) {
        if (lane.closed)
            return;
        if (lane.waiting.empty() || lane.ahead == side) {
            if (ended.at(1 - side))
                return;
            lane.ahead = side;
            lane.waiting.push_back(step);
            for (const uint64_t limb : value)
                lane.waiting.push_back(limb);
            words.at(side) += 1 + value.size();
            return;
        }
        other_.resize(1 + lane.types.at(lane.ahead).limbs());
        for (uint64_t& word : other_) {
            word = lane.waiting.front();
            lane.waiting.pop_front();
        }
        words.at(lane.ahead) -= other_.size();
        const auto [goodStep, badStep] =
            side == Good ? std::pair(step, other_[0]) : std::pair(other_[0], step);
        if (!agree(value, lane.types.at(side), LimbSpan(other_).subspan(1),
                   lane.types.at(lane.ahead))) {
            result_.mismatches.push_back({lane.twins, lane.matched, badStep});
            close(lane);
        } else if (badStep > goodStep &&
                   (!result_.firstLag || goodStep < result_.firstLag->goodStep)) {
            result_.firstLag = {lane.twins, lane.matched, goodStep, badStep};
        }
        ++lane.matched;
    }

    void close(Lane& lane) {
        words.at(lane.ahead) -= lane.waiting.size();
        lane.waiting = {};
        lane.closed = true;
    }

    /// Keeps the memory bounded.
    void tidy() {
        while (words[Good] + words[Bad] > mostWordsWaiting) {
            Lane& longest = *std::ranges::max_element(
                lanes, {}, [](const Lane& lane) { return lane.waiting.size(); });
            if (result_.mismatches.empty())
                result_.givenUp.push_back(longest.twins);
            close(longest);
        }
    }

    std::deque<Lane> lanes;
    std::array<size_t, 2> words = {};
    std::array<bool, 2> ended = {};

private:
    Lockstep& result_;
    Limbs other_;
};

struct Listener : Watcher {
    Listener(Comparer& shared, Which own) : comparer(shared), side(own) {}

    void attach(units::Hardware& hardware) override {
        for (Comparer::Lane& lane : comparer.lanes) {
            const units::Link& link =
                hardware.link(side == Good ? lane.twins.good : lane.twins.bad);
            hardware.report(link.transfer, {link.data},
                            [this, &lane](units::Record&, uint64_t step, LimbSpan value) {
                                comparer.take(lane, side, step, value);
                            });
        }
    }

    Comparer& comparer;
    Which side;
};

} // namespace

bool agree(LimbSpan one, const Type& oneType, LimbSpan other, const Type& otherType) {
    const unsigned width = std::min(oneType.width(), otherType.width());
    if (oneType != otherType && oneType.is(Type::Kind::Float) && otherType.is(Type::Kind::Float))
        return realValue(one[0], oneType) == realValue(other[0], otherType);
    for (unsigned i = 0; 64 * i < width; ++i)
        if (((one[i] ^ other[i]) & maskOf(std::min(64U, width - 64 * i))) != 0)
            return false;
    return true;
}

Lockstep runInLockstep(const Experiment& good, const Experiment& bad, std::span<const Twins> twins,
                       uint64_t maxCycles) {
    Lockstep result;
    Comparer comparer(result);
    for (const Twins& pair : twins)
        comparer.lanes.push_back(
            {pair,
             {good.circuit().channels[pair.good].type, bad.circuit().channels[pair.bad].type}});
    Listener goodListener(comparer, Good);
    Listener badListener(comparer, Bad);
    Run goodRun(good, {.watchers = {&goodListener}});
    Run badRun(bad, {.watchers = {&badListener}});

    auto& ended = comparer.ended;
    while (!ended[Good] || !ended[Bad]) {
        const bool goodIsBehind = std::pair(comparer.words[Good], goodRun.cycles()) <=
                                  std::pair(comparer.words[Bad], badRun.cycles());
        const Which side = ended[Bad] || (!ended[Good] && goodIsBehind) ? Good : Bad;
        Run& run = side == Good ? goodRun : badRun;
        const uint64_t limit = ended[Good] && maxCycles == UINT64_MAX
                                   ? timesLonger * goodRun.cycles() + cyclesLonger
                                   : maxCycles;
        ended.at(side) =
            run.run(std::min(limit, run.cycles() + cyclesInTurn)) || run.cycles() >= limit;
        result.cutShort =
            ended.at(side) && limit != maxCycles && run.stop(Status::Limit) == Status::Limit;
        comparer.tidy();
    }
    std::ranges::stable_sort(result.mismatches, {}, &Lockstep::Mismatch::badStep);
    result.good = {outcomeOf(goodRun), goodRun.steps()};
    result.bad = {outcomeOf(badRun), badRun.steps()};
    return result;
}

} // namespace sluice::analysis
