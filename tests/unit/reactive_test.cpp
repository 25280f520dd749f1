#include <numeric>

#include "catch.h"
#include "sluice/random.h"
#include "sluice/simulator.h"

namespace sluice::test {
namespace {

/// Three stages, so a token that is taken in cycle N leaves in cycle N + 3, and six fit inside.
constexpr const char* doubler = R"(
    handshake.func @f(%x: i32) -> i32 attributes {resNames = ["y"]} {
      %twice = arith.addi %x, %x : i32
      %y = buffer [3] seq %twice : i32
      return %y : i32
    })";

constexpr const char* caller = R"(
    handshake.func private @next(i32, none) -> (i32, none)
    handshake.func @f(%x: i32, %go: none) -> (i32, none) {
      %y, %done = instance @next(%x, %go) : (i32, none) -> (i32, none)
      return %y, %done : i32, none
    })";

Simulator opened(const char* text, const Options& options = {}) {
    Simulator run(Design::parse(text), options);
    run.open();
    return run;
}

} // namespace

TEST_CASE("a token is pushed at any cycle, and waiting for one is no deadlock") {
    Simulator run = opened(doubler, {{"engine", GENERATE("auto", "event", "tables")}});
    CHECK(!run.step(100'000));
    run.push("x", 21);
    CHECK(run.channel("%x").data.integer() == 21);
    CHECK(run.pull("y")->integer() == 42);
    CHECK(run.cycles() == 100'004);
    CHECK(!run.pull("y")); // it is certain that none comes
    run.push("x", "-4");
    CHECK(!run.pull("y", 3));
    CHECK(run.pull("y", 1)->integer() == -8);
    const uint64_t last = run.cycles();
    CHECK(run.run() == Status::Finished);
    CHECK(run.cycles() == last);
    CHECK_THROWS_WITH(run.push("x", 1), "x is not open");
}

TEST_CASE("an output that is held back fills the circuit, and loses nothing") {
    Simulator run = opened(doubler);
    std::vector<int64_t> many(10'000); // more than the testbench's ring has room for
    std::iota(many.begin(), many.end(), 0);
    run.hold("y");
    run.push("x", Values::of("i32", many));
    run.close("x");
    CHECK(!run.step(5000));
    CHECK(run.waiting("x") == 10'000 - 6);
    run.hold("y", false);
    CHECK(run.step(1'000'000) == Status::Finished);
    CHECK(run.cycles() == 5000 + 10'000);
    std::ranges::for_each(many, [](int64_t& value) { value *= 2; });
    CHECK(run.result("y").integers() == many);
}

TEST_CASE("a testbench that acts at random sees the same on every tier, also after going back") {
    const auto drive = [](const std::string& engine) {
        Simulator run = opened(doubler, {{"engine", engine}, {"stall", "y=random:0.8"}});
        const auto act = [&run](Random random) {
            std::string seen;
            for (int i = 0; i < 3000; ++i) {
                run.push("x", random.between(0, 99));
                run.hold("y", random.oneIn(4));
                run.step(random.below(4));
                if (const auto token = run.pull("y", random.below(3)))
                    seen += token->text() + '@' + std::to_string(run.cycles()) + ' ';
            }
            return seen;
        };
        const std::string first = act(Random(1));
        const auto middle = run.snapshot();
        const std::string second = act(Random(2));
        run.restore(middle);
        CHECK((act(Random(2)) == second));
        return first + second;
    };
    const std::string plain = drive("event");
    CHECK(plain.size() > 20'000);
    for (const char* engine : {"replay", "tables", "auto"})
        CHECK((drive(engine) == plain));
}

TEST_CASE("a circuit that hangs is found out once its ports are closed") {
    Simulator run(Design::load(SLUICE_ROOT "/examples/hang.mlir"));
    run.open("x");
    run.push("x", "1,2,3");
    CHECK(!run.pull("sums"));
    CHECK(run.run() == Status::Deadlock);
    CHECK(render(run.diagnostics().back()).find("closes the ring") != std::string::npos);
    CHECK_THROWS_WITH(run.hold("sums"), "sums is not open");
}

TEST_CASE("a bound function is called once for each token, in order, and takes its latency") {
    const uint64_t latency = GENERATE(1, 2, 70);
    const std::string engine = GENERATE("auto", "event", "tables");
    std::vector<int64_t> given;
    const auto sum = [&](const std::vector<Values>& arguments) {
        given.push_back(arguments.at(0).integer());
        return std::vector{
            Values::of("i32", std::accumulate(given.end() - std::min<int>(2, std::ssize(given)),
                                              given.end(), int64_t{0}))};
    };
    std::vector<int64_t> inputs(5000);
    std::iota(inputs.begin(), inputs.end(), 1);
    const Design design = Design::parse(caller, {}, {{"next", {sum, latency}}});
    for (const std::string stall : {"1", "random:0.5"}) {
        given.clear();
        Simulator run(design, {{"engine", engine}, {"stall", "out0=" + stall}});
        run.set("x", inputs);
        REQUIRE(run.run() == Status::Finished);
        CHECK(given == inputs);
        CHECK(run.result("out0").integer(4999) == 4999 + 5000);
        CHECK((stall != "1" || run.cycles() == 5000 + latency));
    }
}

TEST_CASE("a callback's mistakes are errors that name them") {
    const auto runWith = [](const Design::External& external) {
        Simulator run(Design::parse(caller, {}, {{"next", external}}), {{"in", "x=1"}});
        run.run();
    };
    using Tokens = std::vector<Values>;
    CHECK_THROWS_WITH(runWith({[](const Tokens&) { return Tokens(); }}),
                      ContainsSubstring("gave 0"));
    CHECK_THROWS_WITH(runWith({[](const Tokens&) { return Tokens{Values::of("i8", 1)}; }}),
                      ContainsSubstring("of type i8"));
    CHECK_THROWS_WITH(runWith({[](const Tokens&) -> Tokens { throw std::runtime_error("mine"); }}),
                      "mine");
    CHECK_THROWS_WITH(runWith({[](const Tokens& all) { return all; }, 0}),
                      ContainsSubstring("a latency and an interval from 1"));
    CHECK_THROWS_WITH(Design::parse(caller, {}, {{"f", {[](const Tokens& all) { return all; }}}}),
                      ContainsSubstring("no external function 'f'"));
}

TEST_CASE("a bound function cannot use the run that calls it") {
    std::function<void()> misuse;
    const auto next = [&](const std::vector<Values>& all) {
        misuse();
        return all;
    };
    Simulator run(Design::parse(caller, {}, {{"next", {next}}}));
    run.open();
    run.push("x", 7);
    run.push("go");
    const Simulator::Snapshot start = run.snapshot();
    for (const auto& use : std::vector<std::function<void()>>{
             [&] { run.restore(start); }, [&] { run.push("x", 1); }, [&] { run.step(); }}) {
        misuse = use;
        CHECK_THROWS_WITH(run.pull("out0"), ContainsSubstring("cannot use the run that calls it"));
        run.restore(start);
    }
    misuse = [] {};
    CHECK(run.pull("out0").value().integer() == 7);
}

} // namespace sluice::test
