#pragma once

// What `sluice test` runs, and its report for CI.

#include <filesystem>
#include <span>
#include <vector>

namespace sluice::io {

struct SuiteEntry {
    std::filesystem::path path; ///< a case file, or a Dynamatic output folder
    std::filesystem::path circuit;

    bool isFolder() const { return path == circuit; }
};

/// The cases in folders at any depth, those of circuit files, and case files themselves. They are
/// sorted by path, so that every machine cuts the same shards.
std::vector<SuiteEntry> findCases(std::span<const std::string> paths);

struct CaseResult {
    std::string name;
    double seconds = 0;
    std::string failure = {}; ///< empty if it passed; its first line sums it up
};

std::string writeJunit(std::span<const CaseResult> results, double seconds);

} // namespace sluice::io
