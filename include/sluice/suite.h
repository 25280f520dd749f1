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
};

/// The text of a JUnit report.
std::string junitOf(const std::vector<CaseResult>& results, double seconds);

} // namespace sluice
