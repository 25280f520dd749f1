// A run takes milliseconds, so sizing searches by simulating. It first adds plenty of room wherever
// that does no harm, which gives the fewest cycles, and then takes away what does not matter. Each
// candidate is the rewritten text, loaded again, so what is judged is what the user gets.

#include "analysis/sizing.h"

#include <algorithm>
#include <numeric>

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

struct Trial {
    SizeFigures figures = {};
    std::vector<uint64_t> cycles = {}; ///< of each case
    std::vector<Limbs> values = {};
    Slots used = {}; ///< the most that each new buffer held, if that was measured

    bool finished() const { return figures.status == Status::Finished; }
};

class Sizer {
public:
    Sizer(const Rewriter& rewriter, std::span<const SizingCase> cases)
        : circuit_(cases[0].experiment.circuit()), cases_(cases), editor_(rewriter),
          bounds_(cases.size(), UINT64_MAX) {
        for (size_t i = 0; i < editor_.sites().size(); ++i) {
            written_.push_back(editor_.sites()[i].written);
            all_.push_back(i);
        }
    }

    Sizing size(std::optional<uint64_t> target) {
        const Trial before = run(written_);
        adopt(written_, before);
        addRoom();
        if (!bestTrial_.finished())
            return {editor_.text(written_, false), before.figures, before.figures, simulations_,
                    load(withRoom(written_, all_, plenty))};
        setBounds(target);
        trim();
        if (editor_.addsLatency())
            useRealBuffers(before, target);
        improveOrder();
        return {editor_.text(best_, false), before.figures, bestTrial_.figures, simulations_, {}};
    }

private:
    static constexpr uint64_t plenty = 4096;

    bool affordable() const { return simulations_ + 3 * cases_.size() <= mostSimulations; }

    Circuit load(const Slots& slots) const { return editor_.load(editor_.text(slots, ideal_)); }

    Trial run(const Slots& slots, bool measures = false) {
        const auto models = std::make_shared<Models>(load(slots));
        const Circuit& circuit = models->circuit();
        Trial trial{.figures = {.slots = circuit.slots()}, .used = Slots(slots.size())};
        for (size_t i = 0; i < cases_.size() && trial.finished(); ++i, ++simulations_) {
            OccupancyMeter meter;
            const Experiment& original = cases_[i].experiment;
            Run run({models, original.stimulus, original.context},
                    {.watchers = std::vector<Watcher*>(measures ? 1 : 0, &meter)});
            trial.figures.status = run.runToEnd(std::min(cases_[i].maxCycles, bounds_[i]));
            // When a hang began takes another run to tell, and matters only for the file as it is.
            trial.cycles.push_back(trial.finished() || simulations_ == i ? run.length()
                                                                         : run.cycles());
            trial.figures.cycles = std::max(trial.figures.cycles, trial.cycles.back());
            for (const units::Delivery& delivery : run.record().deliveries)
                trial.values.push_back(delivery.values);
            for (const MemoryId memory : circuit.memories.ids())
                trial.values.push_back(run.contents(memory));
            if (measures)
                meter.finish(run);
            for (const UnitId id : circuit.units.ids())
                if (const auto site = measures && circuit.units[id].slots
                                          ? editor_.siteOf(circuit.units[id])
                                          : std::nullopt)
                    trial.used[*site] = std::max(trial.used[*site], meter.highest[id]);
        }
        return trial;
    }

    void adopt(const Slots& slots, const Trial& trial) {
        best_ = slots;
        bestTrial_ = trial;
        if (trial.finished()) {
            bounds_ = trial.cycles;
            values_ = trial.values;
        }
    }

    bool acceptable(const Trial& trial) const {
        return trial.finished() && (!values_ || trial.values == *values_);
    }

    /// Takes the candidate if it finishes within the bounds, with the same values.
    bool attempt(const Slots& slots) {
        if (!affordable())
            return false;
        const Trial trial = run(slots);
        if (acceptable(trial)) {
            best_ = slots;
            bestTrial_ = trial;
        }
        return acceptable(trial);
    }

    /// Of the file's own buffers, those that cut no path grow too. The others get a buffer beside
    /// them.
    Slots withRoom(Slots slots, std::span<const size_t> sites, uint64_t depth) const {
        for (const size_t i : sites)
            if (written_[i] == 0 ||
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
        const Trial measured = run(best_, true);
        for (const size_t i : all_)
            held[i] = written_[i] == 0
                          ? std::min(best_[i], measured.used[i] + (measured.used[i] ? 1 : 0))
                          : best_[i];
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

    const Circuit& circuit_;
    std::span<const SizingCase> cases_;
    const Rewriter& editor_;
    bool ideal_ = true;
    Slots written_;
    std::vector<size_t> all_;
    std::vector<uint64_t> bounds_; ///< the most cycles that each case may take
    std::optional<std::vector<Limbs>> values_;
    Slots best_, roomy_;
    Trial bestTrial_;
    uint64_t simulations_ = 0;
    uint64_t passCost_ = 0;
};

} // namespace

Sizing sizeBuffers(const Rewriter& rewriter, std::span<const SizingCase> cases,
                   std::optional<uint64_t> target) {
    return Sizer(rewriter, cases).size(target);
}

} // namespace sluice::analysis
