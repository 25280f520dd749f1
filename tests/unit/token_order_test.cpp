// The rules are a second statement of each unit, so they are held equal to the equations here.

#include "catch.h"
#include "random_circuit.h"
#include "run.h"

namespace sluice::test {
namespace {

struct Leapt {
    std::string transcript;
    engine::Statistics statistics;
};

/// Stops at some cycles on the way, and notes there what every channel offers and accepts.
Leapt leapThrough(const Bench& bench, const engine::Tuning& tuning, bool counts, uint64_t seed) {
    Run run(bench.on(tuning), {.transfers = counts});
    std::string signals;
    Random random(seed);
    for (uint64_t until = 0;
         (until += 1 + random.below(random.oneIn(2) ? 400 : 8000)) < bench.settings.maxCycles &&
         !run.run(until);)
        for (const ChannelId id : bench.circuit().channels.ids()) {
            const units::Link& link = run.model().hardware().link(id);
            signals += static_cast<char>('0' + run.value(link.valid) + 2 * run.value(link.ready));
        }
    run.run(bench.settings.maxCycles);
    const engine::Statistics statistics = run.engine().statistics();
    return {transcript(bench, outcomeOf(run)) + signals, statistics};
}

} // namespace

TEST_CASE("the rules in token order give what the equations give, on random circuits", "[tokens]") {
    using enum engine::Method;
    const uint64_t seeds = upTo(240);
    uint64_t mostlyLeapt = 0;
    uint64_t compiled = 0;
    uint64_t lost = 0;
    for (uint64_t seed = 1; seed <= seeds; ++seed) {
        RandomCircuit random = lengthened(randomWithRules(seed), 1500, seed);
        if (seed % 5 == 0)
            random.options.emplace_back(seed % 2 ? "stall=out1=random:0.6" : "stall=a=random:0.3");
        if (seed % 7 == 0)
            random.options.emplace_back("drain");
        CAPTURE(seed, random.text);
        const Bench bench(random.text, random.options);
        const bool counts = seed % 3 == 0; // without the counts, more times are dropped
        const Leapt plain = leapThrough(bench, {.method = Events}, counts, seed);
        const Leapt leapt = leapThrough(
            bench, {.method = Tokens, .native = seed % 4 != 0, .runsToCompile = 4}, counts, seed);
        REQUIRE(leapt.transcript == plain.transcript);
        mostlyLeapt += leapt.statistics.tokenCycles > 1000 + leapt.statistics.eventCycles ? 1 : 0;
        compiled += leapt.statistics.tokenInstructions > 20'000 ? 1 : 0;
        lost += leapt.statistics.lostLeaps > 0 ? 1 : 0;
    }

    CHECK(mostlyLeapt > seeds / 3);
    CHECK(compiled > seeds / 5);
    CHECK(lost > seeds / 20);
}

} // namespace sluice::test
