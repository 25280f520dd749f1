// A run ends the same whoever watches it, however often it is restored, and whatever ran before it.

#include "analysis/profile/profile.h"
#include "catch.h"
#include "random_circuit.h"
#include "report/waveform/waveform.h"
#include "run.h"
#include "sluice/files.h"

namespace sluice::test {
namespace {

/// A random circuit of either dialect. Some are long, some drained, some stalled at random, and
/// some wait for more tokens than will come.
RandomCircuit variedCircuit(uint64_t seed) {
    RandomCircuit circuit = seed % 2 ? randomCirct(seed) : randomDynamatic(seed);
    if (seed % 3 == 0)
        circuit = lengthened(std::move(circuit), seed % 27 ? 500 : 5000, seed);
    if (seed % 5 == 0)
        circuit.options.insert(circuit.options.end(),
                               {"stall=a=random:0.7", "stall=out1=random:0.6"});
    if (seed % 7 < 2)
        circuit.options.insert(circuit.options.end(),
                               {seed % 7 ? "drain" : "tokens=out0=100000", "max-cycles=30000"});
    return circuit;
}

std::string endOf(const Bench& bench, Run& run) {
    run.run(bench.settings.maxCycles);
    return transcript(bench, outcomeOf(run));
}

std::vector<engine::Tuning> allTunings() {
    std::vector<engine::Tuning> all = fastTunings();
    all.push_back({.method = engine::Method::Events});
    return all;
}

} // namespace

TEST_CASE("no kind of watcher changes how a run ends") {
    std::map<Status, int> endings;
    for (uint64_t seed = 1; seed <= 150; ++seed) {
        const RandomCircuit random = variedCircuit(seed);
        CAPTURE(seed, random.text);
        const Bench bench(random.text, random.options);
        const Outcome plain = simulate(bench.experiment, {}, bench.settings.maxCycles);
        ++endings[plain.status];

        OutputFiles files({});
        report::Waveform waveform(bench.circuit(), files, {"/dev/null", {}, {}});
        analysis::Profiler profiler;
        analysis::OccupancyMeter occupancy;
        for (const Probes& probes :
             {Probes{.transfers = true}, Probes{.data = true}, Probes{.taps = {{0}, {3}}},
              Probes{.watchers = {&waveform}}, Probes{.watchers = {&profiler}},
              Probes{.watchers = {&occupancy}}}) {
            Outcome watched = simulate(bench.experiment, probes, bench.settings.maxCycles);
            watched.transfers = {};
            REQUIRE(transcript(bench, watched) == transcript(bench, plain));
        }
    }
    for (const Status status : {Status::Finished, Status::Deadlock, Status::Limit})
        CHECK(endings[status] > 0);
}

TEST_CASE("a restored run equals one that was never stopped, on every tier") {
    for (uint64_t seed = 1; seed <= 60; ++seed) {
        const RandomCircuit random = variedCircuit(seed);
        CAPTURE(seed, random.text);
        const Bench bench(random.text, random.options);
        const Outcome plain = bench.run({.method = engine::Method::Events});
        const std::string expected = transcript(bench, plain);
        Random chance(seed);
        for (const engine::Tuning& tuning : allTunings()) {
            Run run(bench.on(tuning), {.transfers = true});
            run.run(chance.below(plain.cycles + 1));
            const Run::Snapshot saved = run.snapshot();
            REQUIRE(endOf(bench, run) == expected);
            run.restore(saved);
            REQUIRE(endOf(bench, run) == expected);

            Run other(bench.on(fastTunings()[seed % 7]), {.transfers = true});
            other.restore(saved);
            REQUIRE(endOf(bench, other) == expected);
        }
    }
}

TEST_CASE("a warm run on other inputs equals a cold one, and shares its model") {
    for (uint64_t seed = 1; seed <= 40; ++seed) {
        const RandomCircuit first = seed % 2 ? randomCirct(seed) : randomDynamatic(seed);
        RandomCircuit second = first;
        Random chance(seed, "inputs");
        second.options.insert(second.options.end(),
                              {"in=a=" + randomList(chance, 300, -60, 60),
                               "in=b=" + randomList(chance, 300, -60, 60), "stall=out0=random:0.8",
                               "stall=b=" + randomPattern(chance)});
        CAPTURE(seed, first.text);
        const Bench before(first.text, first.options);
        const Bench cold(second.text, second.options);
        const std::string expected = transcript(cold, cold.run({.method = engine::Method::Events}));
        for (const engine::Tuning& tuning : allTunings()) {
            const engine::Engine* used = nullptr;
            {
                Run run(before.on(tuning), {.transfers = true});
                endOf(before, run);
                used = &run.engine();
            }
            Run warm({before.experiment.models, cold.experiment.stimulus, {tuning}},
                     {.transfers = true});
            REQUIRE(&warm.engine() == used);
            REQUIRE(endOf(cold, warm) == expected);
        }
    }
}

} // namespace sluice::test
