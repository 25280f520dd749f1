#pragma once

#include <optional>

#include "sluice/job.h"

namespace sluice {

struct SuiteEntry {
    std::filesystem::path path; ///< a case file, or a Dynamatic output folder
    std::filesystem::path circuit;

    bool isFolder() const { return path == circuit; }
};

/// `X.mlir`, or the Dynamatic output folder `X`, for `X.json` and `X.LABEL.json`, if there is one.
std::optional<std::filesystem::path> circuitOfCase(const std::filesystem::path& caseFile);

/// The cases in folders at any depth, those of circuit files, and case files themselves. One whose
/// circuit is missing is among them, and fails. They are sorted by path, so that every machine cuts
/// the same shards.
std::vector<SuiteEntry> findCases(const std::vector<std::string>& paths);

/// Runs a case, with `options` after its own. Gives nothing if it passes, and otherwise lines of
/// which the first sums it up. The monitor gets its warnings. With the option `verify`, it must
/// pass that too.
std::string whyItFails(const SuiteEntry& entry, const Options& options = {},
                       const Monitor& monitor = {});

/// The files that running it would read.
InputFiles filesOf(const SuiteEntry& entry, const Options& options = {});

struct CaseResult {
    std::string name;
    double seconds = 0;
    std::string failure = {}; ///< empty if it passed
    bool crashed = false;     ///< so it is an error, and not a failure of the circuit
    std::vector<std::string> warnings = {};
    Status status = Status::Error;                              ///< of its run
    std::optional<uint64_t> cycles = {}, slots = {}, bits = {}; ///< if it had one
};

/// What `whyItFails` finds, with the figures of the run.
CaseResult runCase(const SuiteEntry& entry, const Options& options = {},
                   const Monitor& monitor = {});

/// How a suite differs from an earlier run of it.
struct SuiteChange {
    /// Now over before, where both runs finished.
    struct Ratios {
        std::optional<double> cycles = {}, slots = {}, bits = {};
    };
    struct Case {
        std::optional<CaseResult> before = {};
        Ratios ratios = {};
        bool isSlower = false; ///< or it no longer finishes
    };

    std::vector<Case> cases = {};
    size_t compared = 0; ///< those that finished both times
    Ratios mean = {};    ///< the geometric one
};

/// The cases in what `sluice test --json` has printed.
std::vector<CaseResult> readBaseline(const std::filesystem::path& path, InputFiles& files);
/// Two cases are the same if their paths end more alike than any others do, so the two runs may be
/// of different folders.
SuiteChange compare(const std::vector<CaseResult>& cases, const std::vector<CaseResult>& baseline);

/// A table with a row for each case.
std::string csvOf(const std::vector<CaseResult>& results,
                  const std::optional<SuiteChange>& change = {});

/// The text of a JUnit report.
std::string junitOf(const std::vector<CaseResult>& results, double seconds);

} // namespace sluice
