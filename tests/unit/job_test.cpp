#include "catch.h"
#include "sluice/job.h"
#include "sluice/suite.h"

namespace sluice::test {
namespace {

const std::filesystem::path exampleFolder = SLUICE_ROOT "/examples";
const std::filesystem::path reportFolder = SLUICE_ROOT "/tests/corpus/reports";

Job jobOfCase(const std::filesystem::path& caseFile, Options options = {}) {
    options.emplace_back("case", caseFile.string());
    return Job::open(circuitOfCase(caseFile).value(), options);
}

} // namespace

TEST_CASE("a job runs a case, and says what differs") {
    Job job = jobOfCase(exampleFolder / "gcd.json");
    const Report good = job.simulate();
    CHECK(!good.failed());
    CHECK(good.result("gcd").integers() == std::vector<int64_t>{21, 1, 6});
    CHECK(good.slots() == 3);
    CHECK_THROWS_WITH(good.loops(), "this report has no profile");

    job.set("a", Values::of("i32", std::vector{462, 1, 6}));
    CHECK(job.simulate().differences().find("gcd[0]: 462, expected 21") != std::string::npos);
    CHECK(whyItFails(findCases({exampleFolder / "gcd.mlir"}).at(0)).empty());
}

TEST_CASE("a job profiles, sizes and finds races") {
    Job dot(Design::load(exampleFolder / "dot.mlir", {{"latency", "addf=4"}}),
            {{"random", "true"}});
    CHECK(dot.profile().loops().at(0).iterations >= 8);

    const Report sized = jobOfCase(exampleFolder / "hang.json").size();
    CHECK(sized.before().status == Status::Deadlock);
    CHECK(sized.after().status == Status::Finished);
    CHECK(Job::parse(sized.sizedCircuit(), "sized", {{"in", "x=1,2,3"}, {"tokens", "sums=2"}})
              .simulate()
              .result("sums")
              .integers() == std::vector<int64_t>{3, 5});

    CHECK(jobOfCase(reportFolder / "race-two-writers.json", {{"races", "true"}})
              .simulate()
              .races()
              .at(0)
              .kind == "WAW");
}

TEST_CASE("each command's findings have a type") {
    const found::Run hang =
        jobOfCase(exampleFolder / "hang.json", {{"transfers", "true"}}).simulate().run();
    CHECK(hang.deadlock.value().cure.value().channel == "%copy#0");
    CHECK(hang.transfers.value().at(0).channel.starts_with('%'));

    const Job dot =
        Job::open(exampleFolder / "dot.mlir", {}, {"1,2,3,4,5,6,7,8", "1,1,1,1,2,2,2,2"});
    CHECK(dot.trace({.channels = {"%added"}}).tokens().back().value.real() == 62);
    CHECK(dot.why("sum").steps().at(0).token.value.real() == 62);
    CHECK(dot.profile().profile().loops.at(0).entries == 1);
    const found::Difference first =
        dot.diff(Design::load(exampleFolder / "dot-wrong.mlir")).diff().first.value();
    CHECK(std::tuple(first.unit.line, first.expected.value().integer(),
                     first.actual.value().integer()) == std::tuple(9, 8, 7));
    CHECK(checkFile(exampleFolder / "curve.mlir").check().functions.size() == 2);
}

TEST_CASE("every run of a command obeys its engine and its cancellation") {
    const Job job =
        jobOfCase(reportFolder / "race-two-writers.json", {{"races", "true"}, {"engine", "event"}});
    int asked = 0;
    int code = 0;
    job.profile({}, {.interrupted = [&] { return ++asked < 0; },
                     .logCode = [&](std::string_view) { ++code; }});
    CHECK(code == 0);
    REQUIRE(asked > 20);
    for (const int patience : {0, asked / 4, asked / 2}) {
        int left = patience;
        CHECK(job.profile({}, {.interrupted = [&] { return --left < 0; }}).status() ==
              Status::Interrupted);
    }
}

} // namespace sluice::test
