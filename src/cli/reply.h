#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sluice/job.h"
#include "terminal.h"

namespace sluice::cli {

/// What a command has to say. It is printed as text or as JSON, also if the command then throws.
class Reply {
public:
    Status status = Status::Finished;
    bool failed = false; ///< an expectation does not hold
    bool asJson = false;
    std::string text;

    /// Logs a diagnostic now, and keeps it for the JSON.
    void say(const Diagnostic& diagnostic);
    /// For a command of the library to speak through this.
    Monitor monitor();
    /// Takes the status of a report, and its text or its keys.
    void take(const Report& report);
    void addKeys(const nlohmann::ordered_json& object);
    /// Runs `step`, and turns whatever it throws into the status and a diagnostic.
    void guard(const std::function<void()>& step);

    const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
    /// Takes the line of progress off the terminal, and lets the next work start its own.
    void endProgress() {
        progress_.clear();
        progress_ = {};
    }
    /// All that goes to standard output.
    std::string output();

private:
    void addText(std::string_view object);

    std::string members_; ///< of the JSON object, each behind a comma
    std::vector<Diagnostic> diagnostics_;
    ProgressLine progress_;
};

} // namespace sluice::cli
