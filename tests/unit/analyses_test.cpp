// The parts of the analyses, each on a circuit whose answer can be worked out by hand.

#include <map>

#include "analysis/diff/pairing.h"
#include "analysis/profile/profile.h"
#include "analysis/sizing/thinning.h"
#include "analysis/tokens/provenance.h"
#include "analysis/trials.h"
#include "catch.h"
#include "circuit/names.h"
#include "run.h"
#include "sluice/random.h"

namespace sluice::test {
namespace {

const std::string choosing = R"(handshake.func @f(%s: i1, %a: i32, %b: i32) -> i32 {
  %early = buffer [1] seq %a {initValues = [77]} : i32
  %m = mux %s [%early, %b] : i1, i32
  %y = arith.muli %m, %m : i32
  return %y : i32
})";

/// The tokens that one was made from, as in "%a@0 %b@1", and the remark.
std::string madeFrom(const Experiment& experiment, std::string_view channel, uint64_t number) {
    const Circuit& circuit = experiment.circuit();
    analysis::History history(experiment, simulate(experiment).cycles);
    analysis::Provenance provenance(history);
    const auto origin = provenance.originOf(
        provenance.makerOf({ChannelIndex(circuit).require(channel, {}), number}));
    std::string text;
    for (const analysis::Token& operand : origin.tokens) {
        const analysis::Token made = provenance.makerOf(operand).token;
        text += fmt::format("{}@{} ", circuit.channels[made.channel].name, made.number);
    }
    return text + origin.remark;
}

/// For each op of `bad` that has a twin, the name of that.
std::map<std::string, std::string> twinsOf(const std::string& good, const std::string& bad) {
    const Bench one(good);
    const Bench other(bad);
    const analysis::Pairing pairing(one.circuit(), other.circuit());
    std::map<std::string, std::string> twins;
    for (const UnitId id : other.circuit().units.ids())
        if (const Unit& unit = other.circuit().units[id];
            unit.is(UnitRole::Operator) && pairing.inGood[id])
            twins[unit.name] = one.circuit().units[pairing.inGood[id]].name;
    return twins;
}

} // namespace

TEST_CASE(
    "provenance counts the tokens of each input of a mux, and those that a buffer starts with") {
    const Bench bench(choosing, {"in=s=1,0,1,0", "in=a=5,6", "in=b=7,8"});
    CHECK_THAT(madeFrom(bench.experiment, "%m", 1), ContainsSubstring("%s@1 %early@0 "));
    CHECK_THAT(madeFrom(bench.experiment, "%m", 2), ContainsSubstring("%s@2 %b@1 "));
    CHECK_THAT(madeFrom(bench.experiment, "%m", 3), ContainsSubstring("%s@3 %a@0 "));
    CHECK(madeFrom(bench.experiment, "%y", 2) == "%m@2 %m@2 ");
}

TEST_CASE("a unit that declares nothing is opaque") {
    const Bench bench("handshake.func @f(%a: i32) -> i32 { %y = br %a : i32 return %y : i32 }",
                      {"in=a=1,2"});
    const Behaviour unknown{.equations = [](units::Wiring& unit) {
        unit.out().offer(unit.in().valid, ~unit.in().data);
        unit.in().accept(unit.out().ready);
    }};
    const Experiment edited = analysis::Trials(bench.experiment)
                                  .with({units::Replace{findUnit(bench.circuit(), "%y"), unknown}});
    CHECK(madeFrom(bench.experiment, "%y", 1) == "an input");
    CHECK(madeFrom(edited, "%y", 1) == "sluice cannot see through this unit");
}

TEST_CASE("ops pair by their places, through other names, orders, buffers and operators") {
    const std::string good = R"(handshake.func @f(%a: i32, %b: i32, %c: i32) -> i32 {
      %first = arith.addi %a, %b : i32
      %second = arith.addi %b, %c : i32
      %last = arith.subi %first, %second : i32
      return %last : i32
    })";
    const std::string bad = R"(handshake.func @f(%p: i32, %q: i32, %r: i32) -> i32 {
      %first = arith.addi %r, %q : i32
      %late = buffer [2] seq %first : i32
      %second = arith.muli %p, %q : i32
      %end = arith.subi %second, %late : i32
      return %end : i32
    })";
    CHECK(twinsOf(good, bad) == std::map<std::string, std::string>{{"%first", "%second"},
                                                                   {"%second", "%first"},
                                                                   {"%end", "%last"}});
}

TEST_CASE("the walker puts each cycle of a run on the unit that took it") {
    const Bench bench(R"(handshake.func @f(%x: i32) -> i32 {
      %long = buffer [7] seq %x : i32
      %short = buffer [5] seq %x : i32
      %y = arith.addi %short, %long : i32
      return %y : i32
    })",
                      {"in=x=1", "latency=addi=3"});
    analysis::Profiler profiler;
    Run run(bench.experiment, {.watchers = {&profiler}});
    run.run();
    profiler.finish(run);
    walkPaths(bench.experiment, profiler.profile);

    std::map<std::string, uint64_t> cycles;
    for (const analysis::Hops& stretch : profiler.profile.critical.path.stretches())
        for (const analysis::Hop& hop : stretch)
            cycles[bench.circuit().units[hop.unit].name] += hop.cycles();
    CHECK(cycles["%long"] == 1 + 7); // with the cycle in which the token enters
    CHECK(cycles["%y"] == 3);
    CHECK(cycles["%short"] == 0);
}

TEST_CASE("thinning finds the least that each site needs") {
    for (uint64_t seed = 1; seed <= 50; ++seed) {
        Random random(seed);
        std::vector<Site> sites(1 + random.below(40));
        analysis::Slots needed, start;
        std::vector<size_t> order;
        for (Site& site : sites) {
            site.least = random.below(2);
            needed.push_back(site.least + (random.oneIn(4) ? random.below(100) : 0));
            start.push_back(needed.back() + random.below(200));
            order.push_back(order.size());
        }

        analysis::Slots best = start;
        for (analysis::Thinning thinning(sites, start, order);
             const auto slots = thinning.candidate();) {
            const bool serves = std::ranges::equal(*slots, needed, std::greater_equal());
            best = serves ? *slots : best;
            thinning.learn(serves);
        }
        CHECK(best == needed);
    }
}

TEST_CASE("trials give their results in order, on any number of threads", "[threads]") {
    const size_t threads = GENERATE(1, 2, 5);
    Bench bench(choosing, {"in=s=1", "in=a=2", "in=b=3"});
    bench.experiment.supervision.threads = threads;
    const analysis::Trials trials(bench.experiment);
    const ChannelId channel = ChannelIndex(bench.circuit()).require("%y", {});
    const auto delayed = [&](const analysis::Trials& own, size_t stages) {
        if (stages == 9)
            throw std::runtime_error("nine");
        return simulate(
                   own.with({units::AddBuffer{channel, stages + 1, units::AddBuffer::Kind::Delay}}))
            .cycles;
    };

    std::vector<uint64_t> cycles;
    trials.inOrder(20, delayed, [&](size_t i, uint64_t took) {
        cycles.push_back(took);
        return i < 5;
    });
    CHECK(cycles == std::vector<uint64_t>{2, 3, 4, 5, 6, 7});
    CHECK_THROWS_WITH(trials.inOrder(20, delayed, [](size_t, uint64_t) { return true; }), "nine");
}

} // namespace sluice::test
