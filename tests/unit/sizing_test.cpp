#include "analysis/sizing/sizing.h"

#include "catch.h"
#include "dialects/rebuffer.h"
#include "run.h"
#include "sluice/job.h"

namespace sluice::test {
namespace {

/// Each of `count` stages has a short way beside a pipeline of 3, 4, 5 and so on.
std::string unbalanced(int count) {
    std::string text = "handshake.func @f(%v0: i32) -> i32 {\n";
    for (int i = 0; i < count; ++i)
        text += fmt::format("%f{0}:2 = fork [2] %v{0} : i32\n%slow{0} = buffer [{2}] seq %f{0}#0 : "
                            "i32\n%v{1} = arith.addi %slow{0}, %f{0}#1 : i32\n",
                            i, i + 1, i + 3);
    return text + fmt::format("return %v{} : i32\n}}\n", count);
}

analysis::Sizing sizedOn(size_t threads) {
    Bench bench(unbalanced(3),
                {"in=v0=random", "tokens=v0=60", "tokens=out0=60", "fifo=transparent"});
    bench.experiment.supervision.threads = threads;
    const dialects::Rebufferer rewriter(bench.circuit(), bench.settings.build, {}, false);
    const std::vector<analysis::SizingCase> cases{{bench.experiment.stimulus}};
    analysis::Sizing sizing;
    sizeBuffers(bench.experiment, rewriter, cases, {.front = true}, sizing);
    return sizing;
}

} // namespace

TEST_CASE("sizing reaches a token a cycle, with the same answer on any number of threads",
          "[threads]") {
    const analysis::Sizing alone = sizedOn(1);
    // A stage is at best one register, with two slots beside it: a full FIFO takes no token.
    CHECK(alone.after.cycles == 60 + 3);
    CHECK(alone.after.slots == 9);
    for (const size_t threads : {2, 4}) {
        const analysis::Sizing together = sizedOn(threads);
        CHECK(together.text == alone.text);
        CHECK(together.simulations == alone.simulations);
        CHECK(together.front.size() == alone.front.size());
    }
}

TEST_CASE("a search that is interrupted gives the best so far", "[threads]") {
    const Options options{{"in", "v0=random"}, {"tokens", "v0=60"}, {"tokens", "out0=60"}};
    const Job job = Job::parse(unbalanced(4), "f", options);
    int stages = 0;
    const Report report = job.size(
        {}, {},
        {.interrupted = [&] { return stages > 0; },
         .stage =
             [&](std::string_view text) { stages += text.find("finished") != text.npos ? 1 : 0; }});
    REQUIRE(report.status() == Status::Interrupted);
    CHECK(Job::parse(report.sizedCircuit(), "sized", options).simulate().cycles() ==
          report.after().cycles);
}

} // namespace sluice::test
