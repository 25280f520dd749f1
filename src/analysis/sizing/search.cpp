#include "analysis/sizing/search.h"

#include <algorithm>
#include <map>

#include "analysis/sizing/thinning.h"

namespace sluice::analysis {
namespace {

/// About a minute for a circuit of some hundreds of units.
constexpr uint64_t mostSimulations = 5000;

} // namespace

SlotSearch::SlotSearch(const Trials& trials, const Rewriter& rewriter,
                       std::span<const SizingCase> cases, bool partial, Sizing& result)
    : standard{std::vector<uint64_t>(cases.size(), UINT64_MAX)}, trials_(&trials),
      rewriter_(&rewriter), cases_(cases), partial_(partial), result_(&result),
      budget_(mostSimulations) {
    for (const Site& site : sites())
        file.slots.push_back(site.written);
    file.result = measure(trials.base(), cases, {.partial = partial, .timesHangs = true});
    result = {.text = rewriter.text(file.slots, false),
              .before = file.result.figures,
              .after = file.result.figures,
              .slots = file.slots,
              .simulations = result.simulations,
              .prefix = result.prefix};
    charge(cases.size());
    adopt(file);
}

SlotSearch SlotSearch::branch(const Trials& trials, uint64_t simulations) const {
    SlotSearch copy = *this;
    copy.trials_ = &trials;
    copy.result_ = nullptr;
    copy.budget_ = Budget(simulations);
    return copy;
}

std::vector<size_t> SlotSearch::allSites() const {
    std::vector<size_t> all(sites().size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<size_t> SlotSearch::widestFirst() const {
    std::vector<size_t> order = allSites();
    // Of those that are as wide, new room goes first, so that the file's own buffers stay.
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) {
        return std::pair(sites()[i].width, sites()[i].written == 0);
    });
    return order;
}

bool SlotSearch::takesRoomWithoutDelay(size_t site) const {
    const Site& own = sites()[site];
    return !own.queue &&
           (own.written == 0 ||
            trials_->base().circuit().producer(own.channel).capacity.room == Room::Removable);
}

Experiment SlotSearch::variant(const Trials& trials, const Slots& slots, bool withIdealRoom) const {
    return trials.with({units::Rewrite{rewriter_, slots, withIdealRoom}});
}

Measurement SlotSearch::measureOn(const Experiment& variant, const SizingCase& data,
                                  uint64_t bound) const {
    return measure(variant, {&data, 1}, {{&bound, 1}, partial_});
}

Candidate SlotSearch::judge(const Trials& trials, Slots slots) const {
    const Experiment circuit = variant(trials, slots, ideal);
    Candidate judged{std::move(slots), measure(circuit, cases_, {standard.bounds, partial_})};
    judged.simulations = judged.result.cycles.size();
    judged.serves =
        judged.result.finished() && (!standard.values || judged.result.values == *standard.values);
    for (size_t i = 0; judged.serves && i < standard.others.size(); ++i, ++judged.simulations) {
        const OtherData& other = standard.others[i];
        const Measurement result = measureOn(circuit, other.data, other.bound);
        judged.serves = result.finished() && result.values == other.values;
    }
    return judged;
}

Candidate SlotSearch::judge(const Slots& slots) {
    Candidate judged = judge(*trials_, slots);
    charge(judged.simulations);
    return judged;
}

void SlotSearch::charge(uint64_t simulations) {
    budget_.spend(simulations);
    if (result_)
        result_->simulations += simulations;
}

void SlotSearch::publish() {
    if (!result_ || !best.result.finished() || (ideal && rewriter_->addsLatency()))
        return;
    result_->text = rewriter_->text(best.slots, false);
    result_->after = best.result.figures;
    result_->slots = best.slots;
}

void SlotSearch::accept(Candidate candidate) {
    best = std::move(candidate);
    if (result_ && best.result.figures.cost() < result_->after.cost())
        publish();
}

void SlotSearch::adopt(Candidate candidate) {
    best = std::move(candidate);
    if (best.result.finished()) {
        standard.bounds = best.result.cycles;
        standard.values = best.result.values;
    }
    publish();
}

void SlotSearch::allow(std::optional<uint64_t> target) {
    for (size_t i = 0; i < standard.bounds.size(); ++i)
        standard.bounds[i] = std::max(best.result.cycles[i], target.value_or(0));
}

std::optional<size_t> SlotSearch::takeFirst(size_t count,
                                            const std::function<Slots(size_t)>& slotsOf,
                                            const std::function<bool(const Measurement&)>& wanted) {
    std::optional<std::pair<size_t, Candidate>> first;
    trials_->inOrder(
        affordable() ? count : 0,
        [&](const Trials& own, size_t i) { return judge(own, slotsOf(i)); },
        [&](size_t i, Candidate judged) {
            charge(judged.simulations);
            if (judged.serves && (!wanted || wanted(judged.result)))
                first.emplace(i, std::move(judged));
            return !first && affordable();
        });
    if (!first)
        return {};
    accept(std::move(first->second));
    return first->first;
}

bool SlotSearch::take(const Slots& slots) {
    return takeFirst(1, [&](size_t) { return slots; }).has_value();
}

bool SlotSearch::restore(const Slots& ample) {
    Slots restored = best.slots;
    for (size_t site = 0; site < restored.size(); ++site)
        restored[site] = std::max(restored[site], file.slots[site]);
    return take(restored) || (ideal && take(ample));
}

void SlotSearch::thin(std::vector<size_t> order) {
    Thinning known(sites(), best.slots, std::move(order));
    Thinning guessed = known;
    std::map<size_t, int> lead; // for each sort of question, by how much "it serves" leads lately
    trials_->pursue([&]() -> std::optional<Trials::Task> {
        std::optional<Slots> slots = affordable() ? guessed.candidate() : std::nullopt;
        if (!slots)
            return {};
        const size_t sort = guessed.sortOfQuestion();
        const bool guess = lead[sort] > 0;
        guessed.learn(guess);
        const auto judged = std::make_shared<Candidate>(Candidate{std::move(*slots), {}});
        const auto settle = [&, judged, sort, guess] {
            const bool serves = judged->serves;
            charge(judged->simulations);
            if (serves)
                accept(std::move(*judged));
            lead[sort] = std::clamp(lead[sort] + (serves ? 1 : -1), -2, 3);
            known.learn(serves);
            if (serves != guess)
                guessed = known;
            return serves == guess && affordable();
        };
        return Trials::Task{
            [this, judged](const Trials& own) { *judged = judge(own, judged->slots); }, settle};
    });
}

} // namespace sluice::analysis
