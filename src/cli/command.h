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
    /// Runs `step`, and turns whatever it throws into the status and a diagnostic.
    void guard(const std::function<void()>& step);
};

struct Exit {
    int code;
    Status status;
    std::string_view meaning;
};

constexpr Exit exits[] = {
    {0, Status::Finished, "Every output has delivered its tokens, and every expectation holds"},
    {1, Status::Finished, "An expectation does not hold"},
    {2, Status::Error, "Bad usage, bad input, or a failed write"},
    {3, Status::Deadlock, "Some output can never be completed"},
    {4, Status::Limit, "The run reached --max-cycles"},
    {5, Status::Fault, "The circuit did something undefined"},
    {6, Status::Unsupported, "The input is valid, but has something that sluice does not model"},
    {70, Status::Internal, "A bug in sluice"},
    {130, Status::Interrupted, "Ctrl-C"}};

/// An option that only one command has.
struct OwnOption {
    std::string_view name;
    std::string_view value; ///< empty for a flag
    std::string_view help;
    std::string_view letter = {};
};

struct Command {
    /// Which of `io::options()` it takes. Each has those of the one before.
    enum class Takes { Nothing, CircuitOptions, SuiteOptions, RunOptions };

    std::string_view name;
    std::string_view words; ///< as help shows them
    std::string_view help;
    Takes takes;
    std::vector<OwnOption> options;
    void (*run)(const Invocation&, Reply&);

    /// Its own, and those that it shares with others.
    std::vector<OwnOption> allOptions() const;
};

Command simulateCommand();
Command checkCommand();
Command profileCommand();
Command sizeCommand();
Command benchCommand();
Command testCommand();
Command kernelCommand();
Command modelCommand();

} // namespace sluice::cli
