#pragma once

#include "api/options/settings.h"
#include "report/verdict.h"

namespace sluice::api {

using report::Verdict;

/// Expectations with their names and values looked up in a circuit, so that a mistake in them
/// shows before the run.
class Comparison {
public:
    Comparison(const Circuit& circuit, const Expectation& expect);

    bool needsTransfers() const { return !channels_.empty(); }
    Verdict judge(const Outcome& outcome) const;

    /// Whether two lists for a result, or else for a memory, count as the same.
    bool agree(WordSpan wanted, WordSpan actual, const Type& type,
               std::optional<size_t> result) const;

    struct Tokens {
        std::string name;
        Type type;
        std::shared_ptr<const Words> values;
        size_t count;
    };

    /// What is expected, by the position of each result and by memory.
    const std::vector<std::pair<size_t, Tokens>>& results() const { return results_; }
    const std::vector<std::pair<MemoryId, Tokens>>& memories() const { return memories_; }

private:
    void compare(const Tokens& expected, WordSpan actual, size_t count, Verdict& verdict) const;
    /// An unordered result is compared in sorted order.
    void compareResult(Tokens expected, WordSpan actual, size_t count, std::optional<size_t> result,
                       Verdict& verdict) const;

    const Circuit& circuit_;
    const Expectation& expect_;
    std::vector<std::pair<size_t, Tokens>> results_;
    std::vector<std::pair<MemoryId, Tokens>> memories_;
    std::vector<ChannelId> channels_;
    std::vector<size_t> unordered_;
};

} // namespace sluice::api
