#pragma once

#include <optional>

#include "sluice/results.h"

namespace sluice {

/// What a command has found. It is cheap to copy. Asking for a part that its command does not
/// give throws `Error`.
class Report {
public:
    using Unit = found::Unit;
    using Loop = found::Loop;
    using Hop = found::Hop;
    using Remedy = found::Remedy;
    using Race = found::Race;
    using Figures = found::Figures;
    using Speed = found::Speed;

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

    // Of `simulate`, `profile`, `trace`, `state`, `why` and `bench`.
    found::Run run() const;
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

    // Of `profile`.
    found::Profile profile() const;
    /// The busiest first.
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
    found::Sizing sizing() const;
    Figures before() const;
    Figures after() const;
    std::string sizedCircuit() const;
    /// That of a point of `sizing().pareto`.
    std::string sizedCircuit(size_t point) const;

    /// Of `trace`.
    const std::vector<found::Token>& tokens() const;
    const std::vector<found::Access>& accesses() const;
    const found::State& state() const;
    /// Of `why`. The first is the value that was asked about.
    std::vector<found::Step> steps() const;
    found::Diff diff() const;
    const found::Verification& verification() const;
    /// Of `checkFile`.
    const found::Check& check() const;

private:
    std::shared_ptr<const Data> data_;
};

} // namespace sluice
