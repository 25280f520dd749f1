#include "sluice/suite.h"

#include <algorithm>
#include <set>

#include "api/options/project.h"

namespace sluice {
namespace {

void consider(const std::filesystem::path& path, std::vector<SuiteEntry>& found) {
    if (api::circuitInFolder(path))
        found.push_back({path, path});
    else if (const auto circuit = path.extension() == ".json" ? circuitOfCase(path) : std::nullopt)
        found.push_back({path, *circuit});
}

} // namespace

std::vector<SuiteEntry> findCases(const std::vector<std::string>& paths) {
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

std::string whyItFails(const SuiteEntry& entry, const Options& options) {
    return whyItFails(entry, options, {});
}

std::string whyItFails(const SuiteEntry& entry, const Options& options, const Monitor& monitor) {
    Options all = options;
    if (!entry.isFolder())
        all.emplace_back("case", entry.path.string());
    Status wanted = Status::Finished;
    Status status = Status::Finished;
    std::string differences;
    std::string errors;
    try {
        api::Settings settings;
        api::applyOptions(settings, all);
        if (!entry.isFolder() && !settings.expect.checksAnything())
            fail({}, "the case expects nothing; simulate --save-case records what a run gives");
        wanted = settings.expect.status.value_or(wanted);
        const Report report = Job::open(entry.circuit, all).simulate(monitor);
        status = report.status();
        differences = report.differences();
        for (const Diagnostic& diagnostic : report.diagnostics())
            errors += diagnostic.severity == Severity::Error ? render(diagnostic) : "";
    } catch (const Error& error) {
        status = error.status();
        errors = render(error.diagnostic());
    }
    if (differences.empty() && status == wanted)
        return "";
    if (differences.empty() && (wanted != Status::Finished || errors.empty()))
        differences = fmt::format("status: {}, expected {}\n", nameOf(status), nameOf(wanted));
    return differences + errors;
}

} // namespace sluice
