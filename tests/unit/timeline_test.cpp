#include <set>

#include "catch.h"
#include "sluice/debugger.h"
#include "sluice/random.h"

namespace sluice::test {
namespace {

constexpr const char* summing = R"(
    handshake.func private @sum(i32) -> i32
    handshake.func @f(%x: i32) -> i32 attributes {resNames = ["y"]} {
      %total = instance @sum(%x) : (i32) -> i32
      %y = buffer [3] seq %total : i32
      return %y : i32
    })";

/// Writes i to the word i of a large array, for ever.
constexpr const char* filling = R"(
    handshake.func @f(%first: index) -> index {
      %i = merge %first, %back : index
      %one = arith.constant 1 : index
      %mask = arith.constant 65535 : index
      %next = arith.addi %i, %one : index
      %held = buffer [1] seq %next : index
      %at = arith.andi %i, %mask : index
      %done = memory [ld = 0, st = 1] (%i, %at) {id = 0 : i32, lsq = false} : memref<65536xindex>, (index, index) -> none
      %last = arith.constant -1 : index
      %end = arith.cmpi eq, %held, %last : index
      %out, %back = cond_br %end, %held : index
      return %out : index
    })";

/// A running sum, which counts its calls.
Design::External summer(int& calls) {
    return {.call = {}, .latency = 2, .make = [&calls] {
                return [&calls, sum = int64_t{0}](const std::vector<Values>& arguments) mutable {
                    ++calls;
                    return std::vector{Values::of("i32", sum += arguments[0].integer())};
                };
            }};
}

} // namespace

TEST_CASE("a driven run is the same in any cycle that it goes back to, and calls nothing twice") {
    int calls = 0;
    std::multiset<int64_t> told;
    Debugger run(Design::parse(summing, {}, {{"sum", summer(calls)}}),
                 {{"engine", GENERATE("auto", "event", "tables")}});
    run.open();
    run.onTransfer("%y", [&](int64_t cycle, const Values&) { told.insert(cycle); });
    Random random(1);
    std::vector<std::pair<std::string, size_t>> seen;
    for (int cycle = 0; cycle < 3000; ++cycle) {
        if (random.next() % 3 == 0)
            run.push("x", cycle);
        if (random.next() % 8 == 0)
            run.hold("y", random.next() % 2 == 0);
        seen.emplace_back(run.state().json(), run.result("y").size());
        run.step();
    }
    const int once = calls;
    const size_t tokens = run.result("y").size();
    for (int i = 0; i < 100; ++i) {
        const uint64_t cycle = random.next() % seen.size();
        run.goTo(cycle);
        REQUIRE(std::pair(run.state().json(), run.result("y").size()) == seen[cycle]);
    }
    run.goTo(0);
    run.breakAt("%y");
    for (const int64_t cycle : std::vector(told.begin(), std::next(told.begin(), 20)))
        REQUIRE((run.resume() == 1 && static_cast<int64_t>(run.cycles()) == cycle));
    CHECK(run.why("%total").steps()[0].unit.op == "call");
    CHECK((calls == once && once > 500 && told.size() == tokens));
}

TEST_CASE("a push in the past drops what came later, and a function's state follows") {
    int calls = 0;
    Debugger run(Design::parse(summing, {}, {{"sum", summer(calls)}}));
    run.open();
    for (const int value : {1, 2, 3}) {
        run.push("x", value);
        run.step(10);
    }
    CHECK(run.result("y").integers() == std::vector<int64_t>{1, 3, 6});
    run.goTo(17);
    run.push("x", 100);
    CHECK(!run.resume()); // it only waits for its ports
    CHECK(run.run() == Status::Finished);
    CHECK(run.result("y").integers() == std::vector<int64_t>{1, 3, 103});
}

TEST_CASE("a memory is as it was, from whichever snapshot a cycle is reached") {
    Debugger run(Design::parse(filling));
    run.set("first", 0);
    run.step(5'000'000);
    Random random(2);
    for (int i = 0; i < 40; ++i) {
        const uint64_t cycle = 65536 + random.next() % 4'000'000;
        run.goTo(cycle);
        const Values words = run.memory("mem:0");
        for (uint64_t written = cycle - 65536; written < cycle; written += 257)
            REQUIRE(words.bits(written % 65536) == written);
    }
}

} // namespace sluice::test
