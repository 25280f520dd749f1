#include "analysis/verify/search.h"

#include "analysis/trials.h"
#include "analysis/verify/timings.h"
#include "support/stopwatch.h"

namespace sluice::verify {
namespace {

constexpr uint64_t firstRound = 8;
constexpr uint64_t longestRound = 8192;
constexpr uint64_t batchesInRound = 64;
/// A drawn input is skipped if the reference takes longer than this, unless the user has set a
/// limit.
constexpr uint64_t cyclesOfDrawnInput = 200'000;
/// So many tame inputs are tried for one on which the reference finishes.
constexpr uint64_t firstInputs = 256;
/// Where timing is proved for any input, trials only serve the coverage.
constexpr uint64_t trialsForCoverage = 2000;

struct OutOfTime {};

class Search {
public:
    Search(const Variants& variants, Verification& result)
        : variants_(variants), question_(variants.question), circuit_(question_.plain.circuit()),
          result_(result), draws_(question_.inputs, question_.variesLength),
          maxCycles_(!draws_.isEmpty() && question_.maxCycles == UINT64_MAX ? cyclesOfDrawnInput
                                                                            : question_.maxCycles) {
        result.used = IdVector<ChannelId, bool>(circuit_.channels.size());
    }

    void run() {
        if (!draws_.isEmpty())
            draws_.addConstantsOf(question_.plain);
        if (!draws_.isEmpty() && question_.against)
            draws_.addConstantsOf(*question_.against);
        if (!start())
            return;
        if (question_.variesPorts || question_.scope.anyBuffers)
            planTimings();
        if (timings_.empty() && draws_.isEmpty())
            return;

        const Stopwatch stopwatch;
        Experiment base = question_.plain;
        base.supervision.pulse = [&, pulse = base.supervision.pulse](uint64_t cycles) {
            if (pulse)
                pulse(cycles);
            if (question_.seconds && stopwatch.seconds() > *question_.seconds)
                throw OutOfTime();
        };
        const analysis::Trials trials(std::move(base));
        try {
            for (uint64_t size = firstRound; wantsMore(); size = std::min(longestRound, 2 * size))
                runRound(trials, std::min(size, question_.trials - result_.trials));
        } catch (const OutOfTime&) { // NOLINT(*-empty-catch): the result is up to date
        }
    }

private:
    struct Batch {
        uint64_t trials = 0, skipped = 0;
        std::optional<Finding> finding = {};
        /// The inputs that have used another channel, each with all that were used by then.
        std::vector<std::pair<std::shared_ptr<const Stimulus>, IdVector<ChannelId, bool>>> novel =
            {};
    };

    bool isCovered() const { return std::ranges::count(result_.used, false) == 0; }
    bool wantsMore() const {
        return !result_.finding && result_.trials < question_.trials &&
               !(result_.isProved && (isCovered() || result_.trials >= trialsForCoverage));
    }

    /// Drawn inputs are not to blame for hanging or faulting by themselves.
    bool isFinding(const Judge::Reference& reference) const {
        return reference.failure && (reference.status == Status::Finished ||
                                     reference.failure->kind == Failure::Kind::Assertion);
    }

    /// Finds inputs on which the reference finishes. Gives whether there is more to do.
    bool start() {
        Judge judge(variants_, question_.plain.supervision);
        judge.used = result_.used;
        std::optional<Finding> unfinished;
        const uint64_t tries = draws_.isEmpty() ? 1 : std::min(firstInputs, question_.trials);
        for (Random random(question_.seed, "first inputs"); result_.trials < tries;
             ++result_.skipped) {
            Stimulus inputs = *question_.plain.stimulus;
            draws_.drawAll(random, inputs, result_.trials % 4 != 3);
            const Trial trial{std::make_shared<Stimulus>(std::move(inputs))};
            Judge::Reference reference = judge.refer(trial, maxCycles_);
            ++result_.trials;
            result_.used = judge.used;
            if (reference.failure &&
                (isFinding(reference) || (!unfinished && reference.status != Status::Limit)))
                (isFinding(reference) ? result_.finding : unfinished) = {trial, *reference.failure,
                                                                         reference.expected};
            if (reference.status == Status::Finished)
                kept_ = {result_.inputs = trial.inputs};
            expected_ = std::move(reference.expected);
            if (result_.finding || result_.inputs)
                return !result_.finding;
        }
        result_.finding = std::move(unfinished); // it is not the inputs, then
        result_.skipped -= result_.finding ? 1 : 0;
        return false;
    }

    void planTimings() {
        const Experiment experiment = variants_.of({result_.inputs}, question_.plain.supervision);
        const Proof& proof = result_.proof.emplace(prove(experiment, question_.scope, UINT64_MAX));
        const bool isSettled = draws_.isEmpty() ? proof.holds() : proof.forAnyInput;
        result_.isProved = isSettled && (draws_.isEmpty() || !question_.against);
        for (const Variants::Variant* variant : {&variants_.plain, &variants_.roomy}) {
            if (isSettled || !variant->models)
                continue;
            const Circuit& circuit = variant->models->circuit();
            Stimulus stimulus = *result_.inputs;
            stimulus.gates = variant->gates;
            std::vector<Aim> aims = proof.aims;
            for (Aim& aim : aims)
                aim.channel = behindAddedBuffers(circuit, aim.channel);
            if (Timings timings(circuit, stimulus, question_.variesPorts,
                                question_.scope.anyBuffers ? delayableChannels(circuit)
                                                           : std::vector<ChannelId>(),
                                std::move(aims));
                !timings.isEmpty())
                timings_.push_back(std::move(timings));
        }
    }

    void tryOne(Judge& judge, uint64_t number,
                std::span<const std::shared_ptr<const Stimulus>> kept, Batch& batch) const {
        Random random(Random::scramble(question_.seed) + number * question_.shards +
                      question_.shard);
        Trial trial{result_.inputs};
        Judge::Reference reference;
        const auto usedBefore = std::ranges::count(judge.used, true);
        if (!draws_.isEmpty()) {
            Stimulus inputs = *kept[random.below(kept.size())];
            if (random.oneIn(2))
                draws_.mutate(random, inputs);
            else
                draws_.drawAll(random, inputs, false);
            trial.inputs = std::make_shared<Stimulus>(std::move(inputs));
            reference = judge.refer(trial, maxCycles_);
        }
        const Expected& expected = draws_.isEmpty() ? expected_ : reference.expected;
        std::optional<Failure> failure = isFinding(reference) ? reference.failure : std::nullopt;
        if (!failure && reference.status == Status::Finished && !timings_.empty()) {
            trial.isRoomy = timings_.size() > 1 && random.oneIn(2);
            trial.pauses = timings_[trial.isRoomy ? 1 : 0].draw(random, expected.cycles);
            failure = judge.judge(trial, expected);
        }
        ++batch.trials;
        batch.skipped += !failure && reference.status != Status::Finished ? 1 : 0;
        if (std::ranges::count(judge.used, true) > usedBefore)
            batch.novel.emplace_back(reference.status == Status::Finished ? trial.inputs : nullptr,
                                     judge.used);
        if (failure)
            batch.finding = {std::move(trial), *failure, expected};
    }

    void runRound(const analysis::Trials& trials, uint64_t size) {
        const uint64_t first = result_.trials;
        const uint64_t each = (size + batchesInRound - 1) / batchesInRound;
        const IdVector<ChannelId, bool> used =
            isCovered() ? IdVector<ChannelId, bool>() : result_.used;
        const std::vector kept = kept_;
        const auto runBatch = [&](const analysis::Trials& own, size_t i) {
            Judge judge(variants_, own.base().supervision);
            judge.used = used;
            Batch batch;
            for (uint64_t n = i * each; n < std::min(size, (i + 1) * each) && !batch.finding; ++n)
                tryOne(judge, first + n, kept, batch);
            return batch;
        };
        trials.inOrder((size + each - 1) / each, runBatch, [&](size_t, Batch batch) {
            result_.trials += batch.trials;
            result_.skipped += batch.skipped;
            for (const auto& [inputs, channels] : batch.novel)
                if (learn(channels) && inputs)
                    kept_.push_back(inputs);
            result_.finding = std::move(batch.finding);
            if (question_.progress)
                question_.progress(result_.trials);
            return !result_.finding;
        });
    }

    bool learn(const IdVector<ChannelId, bool>& used) {
        bool isNew = false;
        for (const ChannelId id : used.ids())
            if (used[id] && !result_.used[id])
                result_.used[id] = isNew = true;
        return isNew;
    }

    const Variants& variants_;
    const Question& question_;
    const Circuit& circuit_;
    Verification& result_;
    InputDraws draws_;
    uint64_t maxCycles_;
    Expected expected_;            ///< for the first inputs
    std::vector<Timings> timings_; ///< for the plain circuit, and for the roomy one
    std::vector<std::shared_ptr<const Stimulus>> kept_;
};

} // namespace

void search(const Variants& variants, Verification& result) {
    Search(variants, result).run();
    result.isProved &= !result.finding;
}

} // namespace sluice::verify
