#include "io/suite.h"

#include <algorithm>
#include <set>

#include "io/case_file.h"
#include "io/project.h"
#include "support/text.h"

namespace sluice::io {
namespace {

void consider(const std::filesystem::path& path, std::vector<SuiteEntry>& found) {
    if (circuitInFolder(path))
        found.push_back({path, path});
    else if (const auto circuit = path.extension() == ".json" ? circuitOfCase(path) : std::nullopt)
        found.push_back({path, *circuit});
}

} // namespace

std::vector<SuiteEntry> findCases(std::span<const std::string> paths) {
    namespace fs = std::filesystem;
    std::vector<SuiteEntry> found;
    for (const std::string& word : paths) {
        const fs::path path(word);
        if (!exists(path))
            fail({}, "there is no file or folder {}", word);
        consider(path, found);
        if (is_directory(path)) {
            for (const auto& inside : fs::recursive_directory_iterator(path))
                consider(inside.path(), found);
        } else if (path.extension() == ".mlir") {
            for (const auto& beside : fs::directory_iterator(absolute(path).parent_path()))
                if (const fs::path other = path.parent_path() / beside.path().filename();
                    circuitOfCase(other) == path)
                    consider(other, found);
        }
    }
    std::ranges::sort(found, {},
                      [](const SuiteEntry& entry) { return entry.path.lexically_normal(); });
    std::set<fs::path> seen;
    std::erase_if(found,
                  [&](const SuiteEntry& entry) { // a case may be a link to that of another circuit
                      return !seen.insert(canonical(entry.circuit) /
                                          (entry.isFolder() ? "" : entry.path.filename()))
                                  .second;
                  });
    return found;
}

std::string writeJunit(std::span<const CaseResult> results, double seconds) {
    std::string cases;
    size_t failures = 0;
    for (const auto& [name, took, failure] : results) {
        cases += fmt::format(R"(    <testcase classname="sluice" name="{}" time="{:.3f}">)",
                             escapeMarkup(name), took);
        if (!failure.empty())
            cases += fmt::format(R"(<failure message="{}">{}</failure>)",
                                 escapeMarkup(failure.substr(0, failure.find('\n'))),
                                 escapeMarkup(failure));
        cases += "</testcase>\n";
        failures += failure.empty() ? 0 : 1;
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="sluice" {0}>
{1}  </testsuite>
</testsuites>
)",
                       fmt::format(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")",
                                   results.size(), failures, seconds),
                       cases);
}

} // namespace sluice::io
