#include <algorithm>
#include <utility>

#include "analysis/verify/search.h"
#include "support/reals.h"

namespace sluice::verify {
namespace {

/// Shrinking stops after so many runs, or so many cycles of all units together: some seconds.
constexpr uint64_t mostShrinkingRuns = 30'000;
constexpr uint64_t mostShrinkingWork = 4'000'000'000;
constexpr uint64_t setUpOfRun = 100; ///< in cycles
constexpr uint64_t workOfAWord = 8;
constexpr uint64_t cyclesToSpare = 10'000;

class Shrinker {
public:
    Shrinker(const Variants& variants, Finding& finding)
        : question_(variants.question), circuit_(question_.plain.circuit()), best_(finding),
          judge_(variants, question_.plain.supervision) {}

    void run() {
        const Judge::Reference reference = judge_.refer(best_.trial, question_.maxCycles);
        status_ = reference.status;
        for (const Contents& contents : best_.trial.inputs->memories)
            words_ += workOfAWord * wordsIn(contents.shape);
        maxCycles_ = std::min(question_.maxCycles, 4 * judge_.work + cyclesToSpare);
        for (uint64_t before = UINT64_MAX; steps_ != before && affordable();) {
            before = steps_;
            dropPauses();
            if (!question_.stated) // those values are for the given inputs
                dropCalls();
            shortenPauses();
            for (const Input& input : question_.inputs)
                if (!question_.stated &&
                    (input.isVaried ||
                     input.valuesIn(*best_.trial.inputs).size() <= Input::mostLimbsInWord))
                    simplify(input);
        }
    }

private:
    bool affordable() const {
        return runs_ < mostShrinkingRuns &&
               (judge_.work + setUpOfRun * runs_) * circuit_.units.size() + runs_ * words_ <
                   mostShrinkingWork;
    }

    /// Takes a trial if it fails in the same way.
    bool take(Trial trial) {
        if (!affordable())
            return false;
        ++runs_;
        const bool isPlain = trial.isPlain();
        Judge::Reference reference{status_, best_.expected};
        if (isPlain || trial.inputs != best_.trial.inputs)
            reference = judge_.refer(trial, maxCycles_);
        if (reference.status != status_ || (!isPlain && reference.failure))
            return false;
        const auto failure = isPlain ? reference.failure : judge_.judge(trial, reference.expected);
        if (!failure || failure->kind != best_.failure.kind ||
            (failure->kind != Failure::Kind::Value && failure->unit != best_.failure.unit))
            return false;
        best_ = {std::move(trial), *failure, std::move(reference.expected)};
        ++steps_;
        return true;
    }

    /// Tries `without(first, count)` on ever shorter runs of so many items, from their end.
    template <class Size, class Without>
    void dropRuns(Size size, Without without) {
        for (uint64_t count = std::bit_ceil(size()); count > 0; count /= 2)
            for (uint64_t end = size(); end > 0 && affordable(); end -= std::min(end, count))
                without(end - std::min(end, count), std::min(end, count));
    }

    /// Finds a small number for which `holds`, which it does for `known`.
    template <class Holds>
    static void lower(uint64_t known, Holds holds) {
        for (uint64_t low = 0; low < known;) {
            const uint64_t middle = low < 2 ? low : low + (known - low) / 2;
            if (holds(middle))
                known = middle;
            else
                low = middle + 1;
        }
    }

    void dropPauses() {
        const auto isOfPort = [&](const Pause& pause) {
            return pause.place < best_.trial.inputs->ports();
        };
        if (best_.trial.isRoomy && std::ranges::all_of(best_.trial.pauses, isOfPort))
            take({best_.trial.inputs, best_.trial.pauses});
        dropRuns([&] { return best_.trial.pauses.size(); },
                 [&](uint64_t first, uint64_t count) {
                     Trial trial = best_.trial;
                     const auto begin = trial.pauses.begin() + static_cast<ptrdiff_t>(first);
                     trial.pauses.erase(begin, begin + static_cast<ptrdiff_t>(count));
                     take(std::move(trial));
                 });
        for (size_t i = best_.trial.pauses.size(); i-- > 1;) { // two in a row may act as one
            Trial trial = best_.trial;
            Pause& earlier = trial.pauses[i - 1];
            const Pause later = trial.pauses[i];
            earlier = {earlier.place, std::min(earlier.first, later.first),
                       std::max(earlier.end, later.end)};
            trial.pauses.erase(trial.pauses.begin() + static_cast<ptrdiff_t>(i));
            if (earlier.place == later.place)
                take(std::move(trial));
        }
    }

    void shortenPauses() {
        for (size_t i = 0; i < best_.trial.pauses.size(); ++i) {
            const auto takes = [&](uint64_t first, uint64_t end) {
                Trial trial = best_.trial;
                trial.pauses[i] = {trial.pauses[i].place, first, end};
                return take(std::move(trial));
            };
            const auto lengthOf = [](const Pause& pause) { return pause.end - pause.first; };
            Pause was = best_.trial.pauses[i];
            lower(lengthOf(was) - 1,
                  [&](uint64_t more) { return takes(was.first, was.first + 1 + more); });
            was = best_.trial.pauses[i];
            lower(lengthOf(was) - 1,
                  [&](uint64_t more) { return takes(was.end - 1 - more, was.end); });
            was = best_.trial.pauses[i];
            lower(was.first, [&](uint64_t first) { return takes(first, first + lengthOf(was)); });
        }
    }

    uint64_t calls() const {
        uint64_t most = 0;
        for (const PortPlan& plan : best_.trial.inputs->arguments)
            most = std::max(most, plan.tokens == PortPlan::endless ? 0 : plan.tokens);
        return most;
    }

    /// The pauses behind the calls that go must come earlier by about the time that those took.
    void dropCalls() {
        if (!isRowOfCalls(circuit_, *best_.trial.inputs))
            return;
        dropRuns([&] { return calls(); },
                 [&](uint64_t first, uint64_t count) {
                     if (count == calls())
                         return;
                     const uint64_t interval =
                         std::max<uint64_t>(1, best_.expected.cycles / calls());
                     const auto inputs = std::make_shared<Stimulus>(
                         withoutCalls(circuit_, *best_.trial.inputs, first, count));
                     for (const uint64_t pace : {uint64_t{0}, uint64_t{1}, interval}) {
                         Trial trial{inputs, best_.trial.pauses, best_.trial.isRoomy};
                         for (Pause& pause : trial.pauses) {
                             const uint64_t gain = std::min(
                                 count * pace, pause.first - std::min(pause.first, first * pace));
                             pause = {pause.place, pause.first - gain, pause.end - gain};
                         }
                         if (take(std::move(trial)) || best_.trial.pauses.empty())
                             return;
                     }
                 });
    }

    bool takeValues(const Input& input, Limbs values) {
        Stimulus inputs = *best_.trial.inputs;
        input.set(inputs, std::move(values));
        return take({std::make_shared<Stimulus>(std::move(inputs)), best_.trial.pauses,
                     best_.trial.isRoomy});
    }

    void simplify(const Input& input) {
        const auto values = [&] { return input.valuesIn(*best_.trial.inputs); };
        const uint64_t simplest = input.range && !input.allows(0) ? input.range->low : 0;
        Limbs left = values();
        const size_t size = left.size();
        dropRuns([&] { return size; },
                 [&](uint64_t first, uint64_t count) {
                     const LimbSpan part = LimbSpan(left).subspan(first, count);
                     if (std::ranges::count(part, simplest) == std::ssize(part))
                         return;
                     Limbs changed = left;
                     std::ranges::fill(std::span(changed).subspan(first, count), simplest);
                     if (takeValues(input, changed))
                         left = std::move(changed);
                 });
        for (size_t limb = 0; limb < size && affordable(); ++limb)
            if (left[limb] != simplest)
                simplifyWord(input.cellAt(limb), left[limb], [&](uint64_t word) {
                    Limbs changed = values();
                    return std::exchange(changed[limb], word) != word && input.allows(word) &&
                           takeValues(input, std::move(changed));
                });
    }

    template <class Takes>
    static void simplifyWord(const Type& cell, uint64_t word, Takes takes) {
        const uint64_t all = maskOf(cell.width());
        const uint64_t sign = all ^ (all >> 1);
        if (cell.is(Type::Kind::Float)) {
            const uint64_t one = nearestReal(1, cell);
            if (word == one || takes(one) || word == (one | sign) || takes(one | sign))
                return;
            for (unsigned bits = cell.fractionBits(); bits > 0; --bits) // a rounder number
                if (takes(word >> bits << bits))
                    return;
        } else if (!(word & sign) || cell.width() == 1) {
            lower(word, takes);
        } else if (takes(all >> 1)) {
            lower(all >> 1, takes);
        } else {
            lower(~word & all, [&](uint64_t below) { return takes(~below & all); });
        }
    }

    const Question& question_;
    const Circuit& circuit_;
    Finding& best_;
    Judge judge_;
    Status status_ = Status::Finished; ///< of the reference, which must stay
    uint64_t maxCycles_ = 0;
    uint64_t words_ = 0; ///< the work of setting up the memories
    uint64_t runs_ = 0, steps_ = 0;
};

} // namespace

void shrink(const Variants& variants, Finding& finding) {
    Shrinker(variants, finding).run();
}

} // namespace sluice::verify
