// Which files are cases, and of which circuits.

#include <algorithm>
#include <set>

#include "api/options/project.h"
#include "sluice/suite.h"

namespace sluice {

namespace {

namespace fs = std::filesystem;

/// Folders have other JSON too. What cannot be read may be a case, so it must not be passed over.
bool looksLikeCase(const fs::path& file) {
    try {
        return InputFiles().read(file)->text().find("\"expect\"") != std::string_view::npos;
    } catch (const Error&) {
        return true;
    }
}

class CaseFinder {
public:
    void visit(const fs::path& path, bool named) {
        if (std::error_code error; is_directory(path, error))
            visitFolder(path);
        else if (path.extension() == ".json")
            visitCase(path, named);
        else if (named && path.extension() == ".mlir")
            for (const auto& beside : fs::directory_iterator(absolute(path).parent_path()))
                if (const fs::path other = path.parent_path() / beside.path().filename();
                    other.extension() == ".json" && circuitOfCase(other) == path)
                    found.push_back({other, path});
    }

    std::vector<SuiteEntry> found;

private:
    void visitFolder(const fs::path& folder) {
        if (!seen_.insert(canonical(folder)).second) // links may form a ring
            return;
        if (api::circuitInFolder(folder))
            found.push_back({folder, folder});

        // A folder goes by its own name, if a link leads to it too.
        std::set<std::pair<bool, fs::path>> inside;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder))
            inside.emplace(entry.is_symlink(), entry.path());
        for (const auto& [isLink, path] : inside)
            visit(path, false);
    }

    void visitCase(const fs::path& file, bool named) {
        if (const auto circuit = circuitOfCase(file))
            found.push_back({file, *circuit});
        else if (named || looksLikeCase(file))
            found.push_back({file, fs::path(file).replace_extension(".mlir")});
    }

    std::set<fs::path> seen_;
};

} // namespace

std::optional<fs::path> circuitOfCase(const fs::path& caseFile) {
    for (fs::path stem = caseFile; stem.has_extension();) {
        fs::path circuit = stem.replace_extension();
        if (std::error_code error; is_regular_file(circuit += ".mlir", error))
            return circuit;
        if (api::circuitInFolder(stem))
            return stem;
    }
    return {};
}

std::vector<SuiteEntry> findCases(const std::vector<std::string>& paths) {
    CaseFinder finder;
    for (const std::string& word : paths) {
        if (!fs::exists(word))
            fail({}, "there is no file or folder {}", word);
        finder.visit(word, true);
    }

    std::vector<SuiteEntry>& found = finder.found;
    std::ranges::sort(found, {},
                      [](const SuiteEntry& entry) { return entry.path.lexically_normal(); });
    std::set<fs::path> seen;
    std::erase_if(found,
                  [&](const SuiteEntry& entry) { // a case may be a link to that of another circuit
                      return !seen.insert(weakly_canonical(absolute(entry.circuit)) /
                                          (entry.isFolder() ? "" : entry.path.filename()))
                                  .second;
                  });
    return std::move(found);
}

} // namespace sluice
