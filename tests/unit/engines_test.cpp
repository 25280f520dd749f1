#include "catch.h"
#include "random_circuit.h"
#include "run.h"

namespace sluice::test {
namespace {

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

} // namespace

TEST_CASE("all engines agree on random CIRCT circuits") {
    holdEnginesEqual(randomCirct, 600);
}

TEST_CASE("all engines agree on random Dynamatic circuits") {
    holdEnginesEqual(randomDynamatic, 400);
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
