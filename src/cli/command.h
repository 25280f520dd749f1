#pragma once

#include "io/json.h"
#include "io/settings.h"

namespace sluice::cli {

/// A command line, taken apart.
struct Invocation {
    std::vector<std::string> words; ///< what is no option
    /// In their order, without dashes. A flag has the value "true".
    std::vector<std::pair<std::string, std::string>> options;

    /// The last value of an option.
    std::optional<std::string> option(std::string_view name) const;
    bool json() const { return option("json").has_value(); }
};

/// What a command has to say. It is printed as text or as JSON, also if the command then throws.
struct Reply {
    Status status = Status::Finished;
    bool failed = false; ///< an expectation does not hold
    std::string text;
    io::Json json;
    std::vector<Diagnostic> diagnostics;

    /// Logs a diagnostic now, and keeps it for the JSON.
    void say(const Diagnostic& diagnostic);
    void say(const std::vector<Diagnostic>& several);
};

/// An option that only one command has.
struct OwnOption {
    std::string_view name;
    std::string_view value; ///< empty for a flag
    std::string_view help;
    std::string_view letter = {};
};

struct Command {
    /// Which of `io::options()` it takes.
    enum class Takes { Nothing, CircuitOptions, RunOptions };

    std::string_view name;
    std::string_view words; ///< as help shows them
    std::string_view help;
    Takes takes;
    std::vector<OwnOption> options;
    void (*run)(const Invocation&, Reply&);
};

Command simulateCommand();
Command checkCommand();
Command profileCommand();
Command sizeCommand();
Command benchCommand();
Command kernelCommand();
Command modelCommand();

} // namespace sluice::cli
