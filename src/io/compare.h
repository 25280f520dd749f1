#pragma once

#include "io/settings.h"
#include "simulation/outcome.h"

namespace sluice::io {

struct Mismatch {
    std::string what;
    std::string expected;
    std::string actual;
};

struct Verdict {
    static constexpr size_t mostListed = 20;

    size_t checked = 0;               ///< a result, a memory or a channel counts as one
    size_t differences = 0;           ///< each word counts
    std::vector<Mismatch> mismatches; ///< the first of them
};

/// Expectations with their names and values looked up in a circuit, so that a mistake in them
/// shows before the run.
class Comparison {
public:
    Comparison(const Circuit& circuit, const Expectation& expect);

    bool needsTransfers() const { return !channels_.empty(); }
    Verdict judge(const Outcome& outcome) const;

private:
    struct Tokens {
        std::string name;
        Type type;
        Limbs values;
        size_t count;
    };

    void compare(const Tokens& expected, LimbSpan actual, size_t count, Verdict& verdict) const;

    const Circuit& circuit_;
    const Expectation& expect_;
    std::vector<std::pair<size_t, Tokens>> results_;
    std::vector<std::pair<MemoryId, Tokens>> memories_;
    std::vector<ChannelId> channels_;
};

/// A line for each mismatch.
std::string describeDifferences(const Verdict& verdict, std::string_view indent = "");

/// A tally as reports give it: count, first cycle and last cycle, or three zeros.
std::array<int64_t, 3> countFirstLast(const Circuit& circuit, const Tally& tally);

} // namespace sluice::io
