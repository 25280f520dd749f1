#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// How a run ended, or why it could not start.
enum class Status { Finished, Error, Deadlock, Limit, Fault, Unsupported, Internal, Interrupted };

/// The status as JSON output and case files spell it, such as "finished".
std::string_view nameOf(Status status);

enum class Severity { Note, Warning, Error };

std::string_view nameOf(Severity severity);

/// A position in a file. Lines and columns count from 1, and columns count bytes.
struct Place {
    std::string file;
    int line = 0;
    int column = 0;
    std::string lineText;
};

/// A message for the user.
struct Diagnostic {
    Severity severity = Severity::Error;
    std::string message;
    std::optional<Place> place = {};
    std::vector<Diagnostic> notes = {};
};

/// The diagnostic as a compiler prints it: the place, the message, the line and a caret.
std::string render(const Diagnostic& diagnostic);

/// A list of them as the key `diagnostics` of JSON output has it.
std::string toJson(const std::vector<Diagnostic>& diagnostics);

/// Thrown for bad input (`Status::Error`) and for what sluice does not model (`Unsupported`).
class Error : public std::runtime_error {
public:
    Error(Status status, Diagnostic diagnostic)
        : std::runtime_error(diagnostic.message), status_(status),
          diagnostic_(std::move(diagnostic)) {}

    Status status() const { return status_; }
    const Diagnostic& diagnostic() const { return diagnostic_; }

private:
    Status status_;
    Diagnostic diagnostic_;
};

} // namespace sluice
