// A run takes milliseconds, so sizing searches by simulating. It first adds plenty of room wherever
// that does no harm, which gives the fewest cycles, and then takes away what does not matter. Each
// candidate is the rewritten text, loaded again, so what is judged is what the user gets.

#include "analysis/sizing/trial.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/occupancy.h"
#include "sluice/random.h"
#include "support/limits.h"

namespace sluice::analysis {
namespace {

/// About a minute for a circuit of some hundreds of units.
constexpr uint64_t mostSimulations = 5000;
/// Other orders of the sites are tried so often, on circuits with fewer units than this.
constexpr int otherOrders = 4;
constexpr size_t unitsForOtherOrders = 1000;
/// With fewer units than this, a stage is also tried where no ideal buffer was needed.
constexpr size_t unitsForEverySite = 300;
/// Where the file hangs, real buffers may take so many times the cycles of ideal ones, and more.
constexpr uint64_t timesSlower = 100;
constexpr uint64_t cyclesSlower = 10'000;

using Slots = std::vector<uint64_t>;

uint64_t sum(const Slots& slots) {
    return std::accumulate(slots.begin(), slots.end(), uint64_t{0});
}

/// The result is tried on so many shuffles of the data, which may take so many times as long.
constexpr uint64_t shuffles = 4;
constexpr uint64_t timesLongerShuffled = 10;
/// Each doubling of a queue costs much logic, so none grows beyond this.
constexpr uint64_t deepestQueue = 128;

/// Other data, and what the sized circuit must do on it.
struct OtherData {
    SizingCase data;
    uint64_t bound;
    std::vector<Words> values;
    SizeFigures before;
};

class Sizer {
public:
    Sizer(const Rewriter& rewriter, std::span<const SizingCase> cases, const SizingGoal& goal,
          bool partial, Sizing& result)
        : circuit_(cases[0].experiment.circuit()), cases_(cases), editor_(rewriter), goal_(goal),
          partial_(partial), result_(result), bounds_(cases.size(), UINT64_MAX) {
        for (size_t i = 0; i < editor_.sites().size(); ++i) {
            written_.push_back(editor_.sites()[i].written);
            all_.push_back(i);
        }
    }

    void size() {
        const Trial before = Trial::of(load(written_), cases_, {}, partial_, true);
        simulations_ = cases_.size();
        result_ = {editor_.text(written_, false),
                   before.figures,
                   before.figures,
                   result_.simulations + simulations_,
                   {},
                   {},
                   {},
                   {},
                   0,
                   result_.prefix};
        adopt(written_, before);
        addRoom();
        if (!bestTrial_.finished()) {
            result_.incurable = load(withRoom(written_, all_, plenty));
            return;
        }
        const Slots ample = best_;
        result_.roomy = editor_.text(ample, true);
        result_.roomyCycles = bestTrial_.figures.cycles;

        setBounds(goal_.target);
        trim();
        if (editor_.addsLatency())
            useRealBuffers(before, goal_.target);
        improveOrder();
        if (bestTrial_.finished())
            tryOtherData(ample, before);
        publish();
        if (goal_.front && bestTrial_.finished())
            findFront(before);
    }

private:
    static constexpr uint64_t plenty = 4096;

    bool affordable() const { return simulations_ + 3 * cases_.size() <= mostSimulations; }

    Circuit load(const Slots& slots) const { return editor_.load(editor_.text(slots, ideal_)); }

    Trial run(const Slots& slots) {
        if (goal_.progress)
            goal_.progress(result_.simulations, result_.after);
        Trial trial = Trial::of(load(slots), cases_, bounds_, partial_);
        simulations_ += trial.cycles.size();
        result_.simulations += trial.cycles.size();
        return trial;
    }

    Trial runOn(const Slots& slots, const SizingCase& data, uint64_t bound) {
        ++simulations_;
        ++result_.simulations;
        return Trial::of(load(slots), {&data, 1}, {&bound, 1}, partial_);
    }

    /// Makes the best so far the result, if it can be written as it is.
    void publish() {
        if (!bestTrial_.finished() || (ideal_ && editor_.addsLatency()) || exploring_)
            return;
        result_.text = editor_.text(best_, false);
        result_.after = bestTrial_.figures;
    }

    void adopt(const Slots& slots, const Trial& trial) {
        best_ = slots;
        bestTrial_ = trial;
        if (trial.finished()) {
            bounds_ = trial.cycles;
            values_ = trial.values;
        }
        publish();
    }

    bool acceptable(const Trial& trial) const {
        return trial.finished() && (!values_ || trial.values == *values_);
    }

    /// Takes the candidate if it finishes within the bounds, with the same values.
    bool attempt(const Slots& slots) {
        if (!affordable())
            return false;
        const Trial trial = run(slots);
        if (!acceptable(trial) || !std::ranges::all_of(others_, [&](const OtherData& other) {
                return serves(slots, other);
            }))
            return false;
        best_ = slots;
        bestTrial_ = trial;
        if (trial.figures.room() < result_.after.room())
            publish();
        return true;
    }

    bool serves(const Slots& slots, const OtherData& other) {
        const Trial trial = runOn(slots, other.data, other.bound);
        return trial.finished() && trial.values == other.values;
    }

    /// Of the file's own buffers, those that cut no path grow too. The others get a buffer beside
    /// them.
    Slots withRoom(Slots slots, std::span<const size_t> sites, uint64_t depth) const {
        for (const size_t i : sites)
            if (editor_.sites()[i].queue)
                slots[i] = std::max(slots[i], std::min(deepestQueue, written_[i] + depth));
            else if (written_[i] == 0 ||
                     circuit_.producer(editor_.sites()[i].channel).room == Room::Removable)
                slots[i] = std::min(limits::bufferSlots, std::max(slots[i], written_[i] + depth));
        return slots;
    }

    /// Where room on all of `sites` would change a value or lose time, it tries each half.
    void grow(std::span<const size_t> sites, uint64_t depth) {
        const Slots slots = withRoom(best_, sites, depth);
        if (slots == best_ || !affordable())
            return;
        const Trial trial = run(slots);
        if (acceptable(trial)) {
            adopt(slots, trial);
        } else if (sites.size() > 1 &&
                   (bestTrial_.finished() || trial.figures.status == Status::Fault) &&
                   simulations_ < mostSimulations / 4) {
            grow(sites.first(sites.size() / 2), depth);
            grow(sites.subspan(sites.size() / 2), depth);
        }
    }

    void addRoom() {
        for (const uint64_t depth : {uint64_t{8}, uint64_t{64}, uint64_t{512}, plenty}) {
            const Slots earlier = best_;
            const Trial before = bestTrial_;
            grow(all_, depth);
            if (before.finished() && before.cycles == bestTrial_.cycles && depth > 8) {
                adopt(earlier, before);
                return;
            }
        }
    }

    void setBounds(std::optional<uint64_t> target) {
        for (size_t i = 0; i < bounds_.size(); ++i)
            bounds_[i] = std::max(bestTrial_.cycles[i], target.value_or(0));
    }

    /// Takes away all that can go from some sites at once, or else from each half of them.
    void drop(std::span<const size_t> sites) {
        Slots slots = best_;
        for (const size_t i : sites)
            slots[i] = editor_.sites()[i].least;
        if (slots != best_ && !attempt(slots) && sites.size() > 1 && affordable()) {
            drop(sites.first(sites.size() / 2));
            drop(sites.subspan(sites.size() / 2));
        }
    }

    /// Searches for the least that a site can have, given that its minimum is not enough.
    void shrink(size_t site) {
        uint64_t tooFew = editor_.sites()[site].least;
        while (tooFew + 1 < best_[site] && affordable()) {
            Slots slots = best_;
            slots[site] = std::min(2 * tooFew + 1, (tooFew + best_[site]) / 2);
            tooFew = attempt(slots) ? tooFew : slots[site];
        }
    }

    /// Lowers all new buffers together first: then no single one is left to make up for all others.
    void lowerTogether() {
        Slots held = best_;
        const Circuit measured = load(best_);
        Slots used(best_.size());
        for (const SizingCase& data : cases_) {
            OccupancyMeter meter;
            Trial::of(measured, {&data, 1}, {}, true, false, &meter);
            for (const UnitId id : measured.units.ids())
                if (const auto site = measured.units[id].slots ? editor_.siteOf(measured.units[id])
                                                               : std::nullopt)
                    used[*site] = std::max(used[*site], meter.highest[id]);
        }
        for (const size_t i : all_)
            held[i] = written_[i] == 0 ? std::min(best_[i], used[i] + (used[i] ? 1 : 0)) : best_[i];
        attempt(held);
        for (uint64_t cap = 1; cap < plenty; cap += std::max<uint64_t>(1, cap / 2)) {
            Slots slots = best_;
            for (const size_t i : all_)
                slots[i] = std::min(slots[i], written_[i] + cap);
            if (slots == best_ || attempt(slots))
                return;
        }
    }

    void thin(std::vector<size_t> order) {
        std::erase_if(order, [&](size_t i) { return best_[i] == editor_.sites()[i].least; });
        drop(order);
        for (const size_t site : order)
            shrink(site);
    }

    void trim() {
        lowerTogether();
        roomy_ = best_;
        // New room goes first, so that the file's own buffers stay where they can.
        std::vector<size_t> order = all_;
        std::ranges::stable_sort(order, {}, [&](size_t i) { return written_[i] > 0; });
        const uint64_t start = simulations_;
        thin(order);
        passCost_ = simulations_ - start;
    }

    /// Which of two places keeps the room depends on the order, so other orders are tried.
    void improveOrder() {
        Random random(1);
        const bool small = circuit_.units.size() < unitsForOtherOrders && !editor_.addsLatency();
        for (int failures = 0; small && failures < otherOrders &&
                               simulations_ + 2 * passCost_ < mostSimulations && affordable();
             ++failures) {
            const Slots champion = best_;
            const Trial championTrial = bestTrial_;
            std::vector<size_t> order = all_;
            for (size_t i = order.size(); i > 1; --i)
                std::swap(order[i - 1], order[random.below(i)]);
            if (failures == 0)
                std::ranges::stable_sort(order, std::greater(),
                                         [&](size_t i) { return roomy_[i]; });
            best_ = roomy_;
            thin(order);
            if (sum(best_) >= sum(champion)) {
                best_ = champion;
                bestTrial_ = championTrial;
            }
        }
    }

    /// Today's CIRCT has only stages, which hold two tokens and take a cycle. The ideal buffers
    /// have shown where room is needed. Here each place gets the number of stages that serves it
    /// best.
    void useRealBuffers(const Trial& before, std::optional<uint64_t> target) {
        const Slots ideal = best_;
        ideal_ = false;
        best_ = written_;
        bestTrial_ = before;
        for (size_t i = 0; i < bounds_.size(); ++i)
            bounds_[i] =
                before.finished() ? before.cycles[i] : timesSlower * bounds_[i] + cyclesSlower;
        const auto tryFaster = [&](const Slots& slots) {
            if (!affordable())
                return false;
            const Trial trial = run(slots);
            const bool faster = acceptable(trial) && (!bestTrial_.finished() ||
                                                      sum(trial.cycles) < sum(bestTrial_.cycles));
            if (faster)
                adopt(slots, trial);
            return faster;
        };
        for (const uint64_t halves : {1, 2, 4}) {
            Slots slots = ideal;
            for (const size_t i : all_)
                slots[i] = written_[i] ? std::max(ideal[i], written_[i])
                                       : std::min(limits::bufferSlots, (ideal[i] * halves + 1) / 2);
            tryFaster(slots);
        }
        for (bool progress = true; progress;) {
            progress = false;
            for (const size_t i : all_)
                for (const int64_t step : {1, -1}) {
                    Slots slots = best_;
                    slots[i] += step;
                    progress |= (ideal[i] > 0 || circuit_.units.size() < unitsForEverySite) &&
                                slots[i] <= limits::bufferSlots &&
                                slots[i] >= editor_.sites()[i].least && tryFaster(slots);
                }
        }
        if (!bestTrial_.finished())
            return;
        setBounds(target);
        thin(all_);
    }

    /// What the file does on other data. Where it hangs there, the roomy circuit says what is
    /// right.
    std::vector<OtherData> makeOtherData(const Slots& ample, const Trial& before) {
        std::vector<OtherData> all;
        const double allowance =
            before.finished() ? std::max(1.0, static_cast<double>(bestTrial_.figures.cycles) /
                                                  static_cast<double>(before.figures.cycles + 1))
                              : 1;
        const uint64_t patience =
            timesLongerShuffled * std::max(before.figures.cycles, bestTrial_.figures.cycles) +
            cyclesSlower;
        for (uint64_t i = 0; i < shuffles; ++i) {
            const auto data = shuffled(cases_[i % cases_.size()], goal_.seed + i);
            if (!data)
                continue;
            const Trial file = runOn(written_, *data, patience);
            const bool real = std::exchange(ideal_, true);
            const Trial right = file.finished() ? file : runOn(ample, *data, patience);
            ideal_ = real;
            if (right.finished())
                all.push_back({*data,
                               file.finished()
                                   ? static_cast<uint64_t>(allowance *
                                                           static_cast<double>(file.figures.cycles))
                                   : patience,
                               right.values, file.figures});
        }
        return all;
    }

    /// Where the result is slower than the file, it gets room back, and is thinned for that data
    /// too.
    void tryOtherData(const Slots& ample, const Trial& before) {
        const std::vector<OtherData> all = makeOtherData(ample, before);
        for (const OtherData& other : all) {
            if (serves(best_, other))
                continue;
            others_.push_back(other);
            Slots restored = best_;
            for (const size_t i : all_)
                restored[i] = std::max(best_[i], written_[i]);
            if (attempt(restored) || (ideal_ && attempt(ample)))
                trim();
            else
                others_.pop_back();
        }
        for (const OtherData& other : all)
            result_.shuffled.push_back(
                {other.before,
                 runOn(best_, other.data, timesLongerShuffled * other.bound).figures});
        others_.clear();
    }

    /// Allows ever more cycles, and thins again each time.
    void findFront(const Trial& before) {
        exploring_ = true;
        const std::vector<uint64_t> fastest = bestTrial_.cycles;
        std::vector<SizeFigures> points{bestTrial_.figures};
        if (before.finished())
            points.push_back(before.figures);
        for (const double factor :
             {1.02, 1.05, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0, 100.0}) {
            for (size_t i = 0; i < bounds_.size(); ++i)
                bounds_[i] = static_cast<uint64_t>(factor * static_cast<double>(fastest[i]));
            thin(all_);
            points.push_back(bestTrial_.figures);
        }
        std::ranges::sort(points, {}, [](const SizeFigures& point) {
            return std::pair(point.cycles, point.room());
        });
        for (const SizeFigures& point : points)
            if (result_.front.empty() || point.room() < result_.front.back().room())
                result_.front.push_back(point);
    }

    const Circuit& circuit_;
    std::span<const SizingCase> cases_;
    const Rewriter& editor_;
    const SizingGoal& goal_;
    bool partial_;
    Sizing& result_;
    bool exploring_ = false; ///< the result is settled
    std::vector<OtherData> others_;
    bool ideal_ = true;
    Slots written_;
    std::vector<size_t> all_;
    std::vector<uint64_t> bounds_; ///< the most cycles that each case may take
    std::optional<std::vector<Words>> values_;
    Slots best_, roomy_;
    Trial bestTrial_;
    uint64_t simulations_ = 0;
    uint64_t passCost_ = 0;
};

} // namespace

void searchSlots(const Rewriter& rewriter, std::span<const SizingCase> cases,
                 const SizingGoal& goal, bool partial, Sizing& result) {
    Sizer(rewriter, cases, goal, partial, result).size();
}

} // namespace sluice::analysis
