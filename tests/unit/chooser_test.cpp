#include "catch.h"
#include "engine/chooser.h"

namespace sluice::test {
namespace {

/// Runs some cycles in slices of 0.2 ms on tiers with these seconds for a cycle. Gives the time
/// that it took over that of the faster tier.
double lossOver(engine::Chooser& chooser, double cycles, double replay, double tables) {
    constexpr double slice = 2e-4;
    double seconds = 0;
    for (double done = 0; done < cycles; seconds += slice) {
        const double each = chooser.choice() == engine::Method::Replay ? replay : tables;
        chooser.note(static_cast<uint64_t>(slice / each), slice);
        done += slice / each;
    }
    return seconds / (cycles * std::min(replay, tables));
}

} // namespace

TEST_CASE("the chooser loses little beside the faster tier, whichever that is") {
    for (const double replay : {2e-9, 5e-8, 2e-7, 1e-5}) {
        CAPTURE(replay);
        engine::Chooser chooser(2000);
        CHECK(lossOver(chooser, 2 / std::min(replay, 1e-7), replay, 1e-7) < 1.05);
    }
}

TEST_CASE("the chooser changes its mind when the run changes its character") {
    engine::Chooser chooser(2000);
    CHECK(lossOver(chooser, 1e8, 1e-8, 1e-7) < 1.05);
    CHECK(lossOver(chooser, 1e7, 1e-5, 1e-7) < 1.05);
    // Nothing on tables shows that replay would now be faster, so this takes a trial.
    CHECK(lossOver(chooser, 1e9, 1e-8, 1e-7) < 1.3);
}

TEST_CASE("one slice that was held up does not make the chooser change") {
    engine::Chooser chooser(2000);
    lossOver(chooser, 1e6, 1e-8, 1e-7);
    chooser.note(20'000, 0.05);
    CHECK(chooser.choice() == engine::Method::Replay);
}

} // namespace sluice::test
