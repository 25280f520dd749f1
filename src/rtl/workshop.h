// Where GHDL and Yosys run.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>

#include "rtl/library.h"
#include "support/programs.h"

namespace sluice::rtl {

/// A tool has refused its input, or has reached a limit. The text has its own words.
struct ToolFailure {
    std::string text;
};

/// Tells one installation of the tools from another. Stops if one that the language needs is
/// missing.
std::string identifyTools(Language language);

/// A temporary folder with copies of some files. They get plain names there, so nothing that a user
/// has named reaches a command or a script.
class Workshop {
public:
    explicit Workshop(const std::atomic<bool>& cancelled) : cancelled_(cancelled) {}

    /// Gives the names of those to compile, the most basic first. `change` may alter each text.
    std::vector<std::string> copy(const std::vector<HdlFile>& files,
                                  const std::function<std::string(std::string_view)>& change = {});
    void write(const std::string& name, std::string_view text) const;
    std::string read(const std::string& name) const;

    struct Ended {
        bool well;
        std::string output, messages;
    };

    /// Runs a tool under the limits of time and memory.
    Ended attempt(const std::vector<std::string>& command) const;
    /// The same, but it throws `ToolFailure` unless that ends well.
    Ended run(const std::vector<std::string>& command) const;

private:
    const std::atomic<bool>& cancelled_;
    TemporaryFolder folder_;
};

/// The name that `Workshop::copy` gives to the file at a position.
std::string nameOfCopy(size_t position, Language language);

/// The text with the user's names for those copies.
std::string withNamesOf(const std::vector<HdlFile>& files, std::string text);

/// How loading keeps its caller informed, and is stopped.
struct Progress {
    std::function<bool()> interrupted = {};
    std::function<void(std::string_view)> stage = {};
};

/// Does `work` for each number below `count`, on all cores. What is thrown is thrown here.
void onAllCores(size_t count, std::string_view doing, const Progress& progress,
                const std::function<void(size_t, const std::atomic<bool>& cancelled)>& work);

} // namespace sluice::rtl
