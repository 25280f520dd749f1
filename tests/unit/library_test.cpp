#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "catch.h"
#include "sluice/simulator.h"

namespace sluice::test {
namespace {

Design example(const std::string& name, const Options& options = {}) {
    return Design::load(SLUICE_ROOT "/examples/" + name, options);
}

Simulator euclid(const Options& options = {}) {
    Simulator simulator(example("gcd.mlir"), options);
    simulator.set("a", 1071);
    simulator.set("b", "462");
    return simulator;
}

template <class Call>
std::string messageOf(Call call) {
    try {
        call();
    } catch (const Error& error) {
        return error.diagnostic().message;
    }
    return "no error";
}

} // namespace

TEST_CASE("a design lists its names") {
    const Design design = example("dot.mlir");
    CHECK(design.name() == "dot");
    CHECK(design.arguments() == std::vector<std::string>{"start"});
    CHECK(design.memories() == std::vector<std::string>{"a", "b"});
    CHECK(design.results() == std::vector<std::string>{"sum"});
    CHECK(std::ranges::count(design.channels(), "%product") == 1);
}

TEST_CASE("stepping shows each channel in the cycle that comes next") {
    Simulator simulator = euclid({{"engine", GENERATE("auto", "event")}});
    for (const int64_t x : {1071, 462, 147}) {
        const ChannelState state = simulator.channel("%x");
        CHECK((state.valid && state.ready));
        CHECK(state.data.integer() == x);
        CHECK(simulator.channel("%result").data.size() == 0);
        CHECK(!simulator.step());
    }
    CHECK(simulator.channel("%result").data.integer() == 21);
    CHECK(simulator.result("gcd").size() == 0);
    CHECK(simulator.step(100) == Status::Finished);
    CHECK(simulator.cycles() == 4);
    CHECK(simulator.result("gcd").text() == "21");
}

TEST_CASE("callbacks see every transfer in order, also after one of them throws") {
    Simulator simulator = euclid();
    std::string seen;
    for (const char* channel : {"%rest", "%result"})
        simulator.onTransfer(channel, [&](int64_t cycle, const Values& token) {
            seen += std::to_string(cycle) + ":" + token.text() + " ";
            if (cycle == 1)
                throw std::runtime_error("from the callback");
        });
    CHECK_THROWS_WITH(simulator.run(), "from the callback");
    CHECK(simulator.run() == Status::Finished);
    CHECK(seen == "0:147 1:21 2:0 3:21 ");
}

TEST_CASE("memories take and give vectors") {
    Simulator simulator(example("dot.mlir", {{"latency", "mulf=3"}}));
    simulator.set("a", std::vector{1, 2, 3, 4, 5, 6, 7, 8});
    simulator.set("b", std::vector(8, 0.5F));
    CHECK(simulator.run() == Status::Finished);
    CHECK(simulator.result("sum").real() == 18);
    CHECK(simulator.memory("b").reals() == std::vector(8, 0.5));
    CHECK(simulator.cycles() > 8);
}

TEST_CASE("a Dynamatic folder brings its inputs") {
    Simulator simulator(example("dynamatic/out"));
    CHECK(simulator.run() == Status::Finished);
    CHECK(simulator.cycles() == 41);
    CHECK(simulator.result("out0").integer() == 600);
}

TEST_CASE("a run ends at a limit, or with the cause of its deadlock") {
    CHECK(euclid({{"max-cycles", "3"}}).run() == Status::Limit);
    Simulator simulator(example("hang.mlir"), {{"in", "x=1,2,3,4"}, {"tokens", "sums=3"}});
    REQUIRE(simulator.run() == Status::Deadlock);
    CHECK(render(simulator.diagnostics().back()).find("more room cures it") != std::string::npos);
}

TEST_CASE("misuse of the library is an error that names it") {
    const auto runWith = [](auto value) {
        Simulator simulator = euclid();
        simulator.set("a", value);
        return messageOf([&] { simulator.run(); });
    };
    CHECK(runWith(int64_t{1} << 32) == "a: 4294967296 does not fit in i32");
    CHECK(runWith(UINT64_MAX) == "a: 18446744073709551615 does not fit in i32");
    CHECK(runWith(1.5) == "a needs values of type i32, but these are double");

    Simulator simulator = euclid();
    CHECK(messageOf([&] { simulator.channel("%rst"); }).ends_with("did you mean '%rest'?"));
    simulator.run();
    CHECK(messageOf([&] { simulator.set("a", 1); }).ends_with("before the run starts"));
    CHECK(messageOf([&] { simulator.result("gcd").real(); }).ends_with("i32 is no float"));
    CHECK(messageOf([&] { simulator.result("gcd").integer(1); }).starts_with("there is no value"));
    CHECK(messageOf([] { euclid({{"vcd", "run.vcd"}}); }).ends_with("a Simulator"));
    CHECK(messageOf([] { euclid({{"buffer-all", "true"}}); }).ends_with("design is loaded"));
    CHECK(messageOf([] { Design::parse("handshake.func @f("); }).starts_with("expected"));
}

TEST_CASE("two threads simulate one design at once", "[threads]") {
    const Design design = example("gcd.mlir");
    std::array<std::vector<int64_t>, 2> got;
    std::array<std::vector<int64_t>, 2> wanted;
    const auto work = [&](size_t thread) {
        std::vector<int64_t> a(20'000);
        std::iota(a.begin(), a.end(), 1);
        const int64_t b = thread ? 5040 : 1001;
        Simulator simulator(design);
        simulator.set("a", a);
        simulator.set("b", b);
        simulator.run();
        got[thread] = simulator.result("gcd").integers();
        for (const int64_t number : a)
            wanted[thread].push_back(std::gcd(number, b));
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    CHECK(got == wanted);
}

} // namespace sluice::test
