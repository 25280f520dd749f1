#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>

#include "sluice/diagnostic.h"

namespace sluice {

/// The text of one input file. Locations and names point into it, so it never moves.
class Source {
public:
    /// The name of a text that a program has made with the builder. Nobody has seen its lines, so
    /// those of the program stand for them.
    static constexpr std::string_view built = "<builder>";

    Source(std::string name, std::string text);
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    const std::string& name() const { return name_; }
    std::string_view text() const { return text_; }
    /// The offset after a byte-order mark.
    size_t start() const { return text_.starts_with("\xEF\xBB\xBF") ? 3 : 0; }
    int lineAt(size_t offset) const;
    /// Where a line ends. They count from 1.
    size_t endOfLine(size_t line) const {
        return line < lineStarts_.size() ? lineStarts_[line] : text_.size();
    }
    Place placeAt(size_t offset) const;
    /// What the `loc` on that line names. In a built text, a later one stands in for none.
    std::optional<Place> originAt(size_t offset) const;

private:
    std::string name_;
    std::string text_;
    std::vector<uint32_t> lineStarts_;
    std::unordered_map<std::string_view, uint32_t> aliases_; ///< where each `#loc... =` line starts
};

/// A byte of a source. It becomes a line and a column only when it is shown.
struct Location {
    const Source* source = nullptr;
    size_t offset = 0;

    /// The one to tell the user.
    int line() const;
    int lineInText() const { return source ? source->lineAt(offset) : 0; }
    /// `FILE:LINE` of its origin, or nothing.
    std::string origin() const;
};

/// A line of a program, with its text if the file can be read.
Place placeInProgram(std::string file, int line);

Diagnostic diagnose(Severity severity, Location location, std::string message);

template <class... Args>
Diagnostic errorAt(Location location, fmt::format_string<Args...> text, Args&&... args) {
    return diagnose(Severity::Error, location, fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
Diagnostic warningAt(Location location, fmt::format_string<Args...> text, Args&&... args) {
    return diagnose(Severity::Warning, location, fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
Diagnostic noteAt(Location location, fmt::format_string<Args...> text, Args&&... args) {
    return diagnose(Severity::Note, location, fmt::format(text, std::forward<Args>(args)...));
}

/// Stops because the input is bad. An empty location is for what no file says, such as an option.
template <class... Args>
[[noreturn]] void fail(Location location, fmt::format_string<Args...> text, Args&&... args) {
    throw Error(Status::Error, errorAt(location, text, std::forward<Args>(args)...));
}

/// Stops because the input is valid, but sluice does not model it.
template <class... Args>
[[noreturn]] void refuse(Location location, fmt::format_string<Args...> text, Args&&... args) {
    throw Error(Status::Unsupported, errorAt(location, text, std::forward<Args>(args)...));
}

/// Stops if a file has a zero byte, which no text that sluice reads can have.
void requireText(const Source& source);

/// Stops because sluice itself is wrong. No input may lead here.
inline void require(bool invariant, const char* what) {
    if (!invariant)
        throw std::logic_error(what);
}

} // namespace sluice
