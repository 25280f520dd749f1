#include <unistd.h>

#include "catch.h"
#include "engine/code/program.h"
#include "random_circuit.h"
#include "report/waveform/waveform.h"
#include "run.h"
#include "sluice/files.h"

namespace sluice::test {
namespace {

struct Watched {
    std::string transcript;
    std::string waveform;
    uint64_t cycles;
    engine::Statistics statistics;
};

Watched watch(const Bench& bench, const engine::Tuning& tuning, bool withWaveform) {
    const auto path =
        std::filesystem::temp_directory_path() / fmt::format("sluice-{}.vcd", getpid());
    OutputFiles files({});
    std::optional<report::Waveform> writer;
    report::WaveformSettings settings = bench.settings.waveform;
    settings.file = path;
    Probes probes{.transfers = true};
    if (withWaveform)
        probes.watchers = {&writer.emplace(bench.circuit(), files, settings)};
    Run run(bench.on(tuning), probes);
    run.run(bench.settings.maxCycles);
    const Outcome outcome = outcomeOf(run);
    Watched watched{transcript(bench, outcome), {}, outcome.cycles, run.engine().statistics()};
    if (writer) {
        writer->end(run);
        files.commit();
        watched.waveform = InputFiles().read(path)->text();
        std::filesystem::remove(path);
    }
    return watched;
}

/// Holds every tuning equal to the event engine, on a range of seeds.
void holdEnginesEqual(RandomCircuit (*generate)(uint64_t), uint64_t seeds) {
    uint64_t lively = 0;
    for (uint64_t seed = 1; seed <= seeds; ++seed) {
        const RandomCircuit random = generate(seed);
        CAPTURE(seed, random.text, random.options);
        const Bench bench(random.text, random.options);
        const Outcome plain = bench.run({.method = engine::Method::Events});
        const std::string expected = transcript(bench, plain);
        for (const engine::Tuning& tuning : fastTunings())
            REQUIRE(transcript(bench, bench.run(tuning)) == expected);
        lively += plain.cycles >= 40 ? 1 : 0;
    }
    CHECK(lively > seeds / 2); // circuits that hang at once would prove little
}

/// The same on runs of thousands of cycles, every other one with a waveform.
void holdEnginesEqualForLong(RandomCircuit (*generate)(uint64_t), uint64_t runs) {
    using engine::Statistics;
    std::vector<Statistics> all;
    for (uint64_t seed = 1000; runs > 0; ++seed) {
        const RandomCircuit random = lengthened(generate(seed), 1500, seed);
        CAPTURE(seed, random.text);
        const Bench bench(random.text, random.options);
        const Watched plain = watch(bench, {.method = engine::Method::Events}, runs % 2 == 0);
        if (plain.cycles < 2000)
            continue;
        for (const engine::Tuning& tuning : fastTunings()) {
            const Watched fast = watch(bench, tuning, runs % 2 == 0);
            REQUIRE(fast.transcript == plain.transcript);
            REQUIRE((fast.waveform == plain.waveform));
            all.push_back(fast.statistics);
        }
        --runs;
    }
    const auto reached = [&](auto holds) { return std::ranges::count_if(all, holds) >= 10; };
    CHECK(reached([](const Statistics& s) { return s.plans > 2 && s.gateCycles > 0; }));
    CHECK(reached([](const Statistics& s) { return s.switches > 2 && s.tableCycles > 500; }));
    CHECK(reached([](const Statistics& s) { return s.clears > 0; }));
    CHECK(reached([](const Statistics& s) { return s.sections > 0; }));
    if (engine::code::hasNativeBackEnd()) {
        CHECK(reached([](const Statistics& s) { return s.nativeCycles > 1000 + s.replayCycles; }));
        CHECK(reached([](const Statistics& s) { return s.nativeCycles > 1000 + s.tableCycles; }));
    }
}

} // namespace

TEST_CASE("all engines agree on random CIRCT circuits") {
    holdEnginesEqual(randomCirct, upTo(600));
}

TEST_CASE("all engines agree on random Dynamatic circuits") {
    holdEnginesEqual(randomDynamatic, upTo(400));
}

TEST_CASE("all engines agree on long runs of random CIRCT circuits, and on their waveforms") {
    holdEnginesEqualForLong(randomCirct, upTo(60));
}

TEST_CASE("all engines agree on long runs of random Dynamatic circuits, and on their waveforms") {
    holdEnginesEqualForLong(randomDynamatic, upTo(60));
}

TEST_CASE("the tiers keep no more than their cap, on a circuit whose states do not repeat") {
    std::string text = "handshake.func @f(%v0: i32) -> i32 {\n";
    for (int i = 0; i < 60; ++i)
        text += fmt::format("%v{} = buffer [{}] seq %v{} : i32\n", i + 1, 1 + i % 3, i);
    const RandomCircuit pipe = lengthened(
        {text + "return %v60 : i32\n}", {"in=v0=0", "stall=v0=1", "stall=out0=1"}}, 20'000, 1);
    const Bench bench(pipe.text, pipe.options);
    const Watched plain = watch(bench, {.method = engine::Method::Events}, false);
    for (const engine::Method method : {engine::Method::Replay, engine::Method::Tables}) {
        CAPTURE(method);
        const size_t cap = watch(bench, {.method = method}, false).statistics.peakBytes * 3 / 4;
        const Watched capped = watch(bench, {.method = method, .bytes = cap}, false);
        CHECK(capped.statistics.peakBytes <= cap);
        CHECK(capped.transcript == plain.transcript);
    }
}

TEST_CASE("registers that feed each other in a ring all load at once") {
    const Bench bench(R"(handshake.func @f() -> i32 {
        %a = buffer [1] seq %c {initValues = [1]} : i32
        %b = buffer [1] seq %a {initValues = [2]} : i32
        %c = buffer [1] seq %b {initValues = [3]} : i32
        return %c : i32
    })",
                      {"tokens=out0=7"});
    CHECK(bench.result(bench.run()) == "3, 2, 1, 3, 2, 1, 3");
}

TEST_CASE("a chain of 100,000 units without a buffer does not overflow the stack") {
    std::string text = "handshake.func @f(%v0: i32) -> i32 {\n";
    for (int i = 0; i < 100'000; ++i)
        text += fmt::format("%v{} = math.absi %v{} : i32\n", i + 1, i);
    const Bench bench(text + "return %v100000 : i32\n}", {"in=v0=-5,6"});
    CHECK(bench.result(bench.run()) == "5, 6");
}

} // namespace sluice::test
