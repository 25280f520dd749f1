#pragma once

#include <optional>

#include "sluice/diagnostic.h"
#include "sluice/values.h"

namespace sluice {

/// What a command has found. It is cheap to copy. Asking for a part that its command does not
/// give throws `Error`.
class Report {
public:
    struct Unit {
        std::string name;
        std::string op;
        int line = 0;
    };
    struct Loop {
        Unit header;
        uint64_t iterations = 0;
        double ii = 1;
        std::string limit;       ///< its kind, as in "recurrence"
        std::vector<Unit> units; ///< of that limit
    };
    struct Hop {
        Unit unit;
        std::string waits;
        double cycles = 0;
    };
    /// Options that were tried, and the cycles that the run took with them.
    struct Remedy {
        std::vector<std::pair<std::string, std::string>> options;
        uint64_t cycles = 0;
    };
    struct Race {
        std::string kind;
        std::string memory;
        uint64_t address = 0;
        Unit first, second;
    };
    /// Over all cases: the first status that is not `Finished`, and the most cycles.
    struct Figures {
        Status status = Status::Finished;
        uint64_t cycles = 0;
        uint64_t slots = 0;
    };
    struct Speed {
        std::string engine;
        double cyclesPerSecond = 0;
        double transfersPerSecond = 0;
    };

    struct Data;
    explicit Report(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

    Status status() const;
    /// Whether an expectation does not hold, or `fail-on` has found something.
    bool failed() const;
    /// Why, with a line for each reason.
    std::string differences() const;
    const std::vector<Diagnostic>& diagnostics() const;
    /// What the program prints, without `--json` and with it. The object has all keys but
    /// `version`, `status` and `diagnostics`.
    std::string text() const;
    std::string json() const;

    // Of `simulate`, `profile` and `bench`.
    uint64_t cycles() const;
    uint64_t slots() const;
    /// The first cycle in which nothing moves any more, if there is one.
    std::optional<uint64_t> still() const;
    std::vector<std::string> results() const;
    std::vector<std::string> memories() const;
    Values result(std::string_view name) const;
    Values memory(std::string_view name) const;
    /// With the option `races`.
    std::vector<Race> races() const;

    /// Of `profile`, the busiest first.
    std::vector<Loop> loops() const;
    /// Round the ring of one of those, with the mean cycles of an iteration.
    std::vector<Hop> hops(size_t loop) const;
    std::optional<Remedy> remedy(size_t loop) const;
    /// The critical path of the whole run by unit, the largest first.
    std::vector<Hop> critical() const;
    /// The page that `--html` writes.
    std::string page() const;
    /// Of `bench`.
    std::vector<Speed> speeds() const;

    // Of `size`.
    Figures before() const;
    Figures after() const;
    std::string sizedCircuit() const;

private:
    std::shared_ptr<const Data> data_;
};

} // namespace sluice
