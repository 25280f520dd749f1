// A proof that one trial contradicts is the worst fault that `verify` can have.

#include "analysis/verify/search.h"
#include "analysis/verify/timings.h"
#include "catch.h"
#include "random_circuit.h"
#include "run.h"

namespace sluice::test {
namespace {

constexpr uint64_t cyclesOfProvedRun = 5000;

verify::Question questionFor(const Bench& bench, bool anyBuffers) {
    verify::Question question{bench.experiment};
    question.plain.supervision.tuning.method = engine::Method::Events;
    question.agree = [](auto&&...) { return false; };
    question.scope = {anyBuffers, IdVector<MemoryId, bool>(bench.circuit().memories.size(), true)};
    question.depth = anyBuffers && bench.circuit().channelDepth == 0 ? 8 : 0;
    question.maxCycles = cyclesOfProvedRun;
    return question;
}

RandomCircuit anyRandomCircuit(uint64_t seed, size_t tokens) {
    RandomCircuit random = seed % 4 == 0   ? randomDynamatic(seed)
                           : seed % 4 == 1 ? randomCirct(seed)
                                           : randomWithRules(seed);
    Random values(seed);
    for (std::string& option : random.options)
        if (option.starts_with("in="))
            option =
                option.substr(0, 5) + randomList(values, 2 + values.below(tokens - 1), -60, 60);
    std::erase_if(random.options,
                  [](const std::string& option) { return option.starts_with("stall="); });
    if (seed % 3 == 0)
        random.options.emplace_back("drain");
    return random;
}

/// Whether some of so many drawn timings fails.
bool failsUnderSome(const verify::Variants& variants, const verify::Expected& expected,
                    uint64_t count, uint64_t seed) {
    const verify::Question& question = variants.question;
    verify::Judge judge(variants, {{.method = engine::Method::Events}});
    Random random(seed);
    for (const bool isRoomy : {false, true}) {
        const verify::Variants::Variant& variant = isRoomy ? variants.roomy : variants.plain;
        if (!variant.models)
            continue;
        Stimulus stimulus = *question.plain.stimulus;
        stimulus.gates = variant.gates;
        const verify::Timings timings(variant.models->circuit(), stimulus, true, variant.gates, {});
        for (uint64_t i = 0; i < count; ++i)
            if (judge.judge(
                    {question.plain.stimulus, timings.draw(random, expected.cycles), isRoomy},
                    expected))
                return true;
    }
    return false;
}

/// Each of the four ports is paused, or not, in each of three stretches.
bool failsUnderAny(const verify::Variants& variants, const verify::Expected& expected) {
    constexpr std::array<uint64_t, 4> edges{0, 2, 5, 30};
    verify::Judge judge(variants, {{.method = engine::Method::Replay}});
    for (uint32_t choice = 1; choice < 1 << 12; ++choice) {
        verify::Trial trial{variants.question.plain.stimulus};
        for (uint32_t bit = 0; bit < 12; ++bit)
            if (choice >> bit & 1)
                trial.pauses.push_back({bit / 3, edges.at(bit % 3), edges.at(bit % 3 + 1)});
        if (judge.judge(trial, expected))
            return true;
    }
    return false;
}

/// Calls `check` for each random circuit whose plain run is without blame.
template <class Check>
void forSoundCircuits(uint64_t seeds, size_t tokens, bool withChannels, Check check) {
    for (uint64_t seed = 1; seed <= seeds; ++seed) {
        const RandomCircuit random = anyRandomCircuit(seed, tokens);
        CAPTURE(seed, random.text, random.options);
        const Bench bench(random.text, random.options);
        const verify::Question question = questionFor(bench, withChannels && seed % 5 == 0);
        const verify::Variants variants(question);
        const auto reference = verify::Judge(variants, question.plain.supervision)
                                   .refer({question.plain.stimulus}, cyclesOfProvedRun);
        if (!reference.failure)
            check(variants, reference.expected,
                  prove(question.plain, question.scope, cyclesOfProvedRun), seed);
    }
}

} // namespace

TEST_CASE("no timing contradicts a proof, on random circuits", "[proofs]") {
    const uint64_t seeds = upTo(1800);
    uint64_t provedByOrder = 0;
    uint64_t refuted = 0;
    forSoundCircuits(
        seeds, 8, true,
        [&](const auto& variants, const auto& expected, const verify::Proof& proof, uint64_t seed) {
            const bool fails = failsUnderSome(variants, expected, proof.holds() ? 60 : 3, seed);
            REQUIRE(!(fails && proof.holds()));
            provedByOrder += proof.holds() && proof.hasFollowedOrder ? 1 : 0;
            refuted += fails ? 1 : 0;
        });
    CHECK(provedByOrder > seeds / 30);
    CHECK(refuted > seeds / 60);
}

TEST_CASE("enumeration agrees with the proof and with the search, on short runs", "[proofs]") {
    uint64_t proved = 0;
    uint64_t refuted = 0;
    forSoundCircuits(
        upTo(90), 3, false,
        [&](const auto& variants, const auto& expected, const verify::Proof& proof, uint64_t seed) {
            const bool fails = failsUnderAny(variants, expected);
            REQUIRE(!(fails && proof.holds()));
            REQUIRE((!fails || failsUnderSome(variants, expected, 20'000, seed)));
            proved += proof.holds() ? 1 : 0;
            refuted += fails ? 1 : 0;
        });
    CHECK(proved > 2);
    CHECK(refuted > 0);
}

} // namespace sluice::test
