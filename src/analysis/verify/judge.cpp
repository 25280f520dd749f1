#include "analysis/verify/judge.h"

#include "analysis/verify/timings.h"
#include "simulation/aftermath.h"
#include "units/edits.h"

namespace sluice::verify {
namespace {

/// A trial that runs so many times as long as its reference, and also long enough for a loop
/// without end to be noticed, is stopped.
constexpr uint64_t timesLongerTrial = 1000;
constexpr uint64_t leastCyclesOfTrial = 5'000'000;
constexpr uint64_t spareCycles = 64;

bool mayHaveSurplus(const Run& run) {
    for (size_t i = 0; i < run.circuit().results.size(); ++i)
        if (!run.stimulus().results[i].chosen && !run.drains() &&
            run.circuit().results[i].carriesData())
            return true;
    return false;
}

/// The user's gates come first, so that their pauses keep their places.
Variants::Variant variantOf(std::shared_ptr<Models> models, const Question& question) {
    const Circuit& circuit = models->circuit();
    std::vector<ChannelId> gates;
    std::ranges::transform(question.plain.stimulus->gates, std::back_inserter(gates),
                           std::bind_front(behindAddedBuffers, std::cref(circuit)));
    const auto own = std::ssize(gates);
    for (const ChannelId channel :
         question.scope.anyBuffers ? delayableChannels(circuit) : std::vector<ChannelId>())
        if (std::count(gates.begin(), gates.begin() + own, channel) == 0)
            gates.push_back(channel);
    return {std::move(models), std::move(gates)};
}

} // namespace

Variants::Variants(const Question& asked)
    : question(asked), plain(variantOf(asked.plain.models, asked)) {
    if (asked.depth > 0)
        roomy = variantOf(
            asked.plain
                .on(units::edited(asked.plain.circuit(), {units::AddRoomEverywhere{asked.depth}}))
                .models,
            asked);
}

Experiment Variants::of(const Trial& trial, const Supervision& supervision) const {
    const Variant& variant = trial.isRoomy ? roomy : plain;
    if (trial.isPlain())
        return {variant.models, trial.inputs, supervision, question.plain.journal};
    const auto stimulus = std::make_shared<Stimulus>(*trial.inputs);
    stimulus->gates = variant.gates;
    stimulus->pauses.insert(stimulus->pauses.end(), trial.pauses.begin(), trial.pauses.end());
    return {variant.models, stimulus, supervision, question.plain.journal};
}

Experiment Variants::referenceFor(const Trial& trial, const Supervision& supervision) const {
    if (!question.against)
        return {plain.models, trial.inputs, supervision, question.plain.journal};
    const auto stimulus = std::make_shared<Stimulus>(*trial.inputs);
    stimulus->pauses.clear();
    for (const MemoryId id : question.plain.circuit().memories.ids())
        if (!stimulus->memories[id].given)
            stimulus->memories[id] = question.against->stimulus->memories[id];
    return {question.against->models, stimulus, supervision, question.against->journal};
}

Expected Judge::valuesOf(Run& run) const {
    const std::vector<units::Delivery>& deliveries = run.record().deliveries;
    Expected values{{deliveries.begin(), deliveries.end()}, {}, false, run.length()};
    for (const MemoryId id : run.circuit().memories.ids())
        values.memories.add(question_.scope.memories[id] ? std::optional(run.contents(id))
                                                         : std::nullopt);
    return values;
}

Judge::Reference Judge::refer(const Trial& trial, uint64_t maxCycles) {
    Run run(variants_.referenceFor(trial, supervision_),
            {.transfers = !used.empty() && !question_.against});
    Reference reference{run.runToEnd(maxCycles)};
    if (reference.status == Status::Finished)
        reference.expected = valuesOf(run);
    if (question_.against) {
        work += run.cycles();
        if (reference.status != Status::Finished)
            return reference;
        const Aftermath aftermath = runOn(run, reference.expected.cycles + spareCycles);
        reference.status = aftermath.failsLate ? Status::Fault : Status::Finished;
        reference.expected.hasSurplus = !aftermath.surplus.empty();
        if (!aftermath.failsLate)
            reference.failure = judge({trial.inputs}, reference.expected);
        return reference;
    }
    if (const std::optional<Expected>& stated = question_.stated) {
        reference.expected.results.resize(stated->results.size());
        for (size_t i = 0; i < stated->results.size(); ++i)
            if (stated->results[i])
                reference.expected.results[i] = stated->results[i];
        reference.expected.memories = stated->memories;
    }
    reference.failure = conclude(run, reference.expected);
    return reference;
}

std::optional<Failure> Judge::judge(const Trial& trial, const Expected& expected) {
    Run run(variants_.of(trial, supervision_), {.transfers = !used.empty()});
    const uint64_t paused = run.stimulus().endOfPauses();
    // Most that take longer than this hang, and need not wait for the run's own look.
    if (!run.run(paused + expected.cycles + spareCycles) && !run.lookAhead())
        run.runToEnd(paused + std::max(leastCyclesOfTrial, timesLongerTrial * expected.cycles));
    return conclude(run, expected);
}

std::optional<Failure> Judge::findWrongValue(Run& run, const Expected& expected) const {
    const Circuit& circuit = run.circuit();
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        const units::Delivery& actual = run.record().deliveries[i];
        const std::optional<units::Delivery>& wanted = expected.results[i];
        if (wanted && circuit.results[i].carriesData() && *wanted != actual &&
            (wanted->tokens != actual.tokens ||
             !question_.agree(wanted->values, actual.values, circuit.results[i].type, i)))
            return Failure{Failure::Kind::Value, circuit.results[i].unit};
    }
    for (const MemoryId id : circuit.memories.ids()) {
        const std::optional<Words>& wanted = expected.memories[id];
        if (const Words actual = wanted ? run.contents(id) : Words();
            wanted && *wanted != actual &&
            !question_.agree(*wanted, actual, circuit.memories[id].type.element(), {}))
            return Failure{Failure::Kind::Value, {}, id};
    }
    return {};
}

std::optional<Failure> Judge::conclude(Run& run, const Expected& expected) {
    using enum Failure::Kind;
    const Circuit& circuit = run.circuit();
    const auto asserts = [](const Unit& unit) { return unit.traits().asserts; };
    std::optional<Failure> failure;
    if (run.status() == Status::Fault) {
        const UnitId unit = run.faultyUnit();
        failure = {unit && asserts(circuit.units[unit]) ? Assertion : Fault, unit};
    } else if (run.status() != Status::Finished) {
        failure = {.kind = Deadlock,
                   .stoppedAfter = run.status() == Status::Limit ? run.cycles() : 0};
    } else {
        failure = findWrongValue(run, expected);
    }
    if (!failure && ((!expected.hasSurplus && mayHaveSurplus(run)) ||
                     std::ranges::any_of(circuit.units, asserts))) {
        const Aftermath aftermath = runOn(run, expected.cycles + spareCycles);
        if (aftermath.failsLate)
            failure = {Assertion, run.faultyUnit()};
        else if (!aftermath.surplus.empty() && !expected.hasSurplus)
            failure = {Surplus, circuit.results[aftermath.surplus[0]].unit};
    }
    work += run.cycles();
    if (run.model().probes().transfers && !used.empty()) {
        const IdVector<ChannelId, Tally> transfers = run.transfers();
        for (const ChannelId id : used.ids())
            used[id] = used[id] || transfers[id].count > 0;
    }
    return failure;
}

} // namespace sluice::verify
