#include "sluice/diagnostic.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "support/text.h"

namespace sluice {
namespace {

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// The line with a caret under it. Ops can be thousands of columns long, so it shows a window.
std::string excerpt(const Place& place) {
    constexpr size_t window = 120;
    const std::string& line = place.lineText;
    const size_t column = std::min(static_cast<size_t>(place.column - 1), line.size());
    size_t begin = column > window - 20 ? column - window / 2 : 0;
    size_t end = std::min(line.size(), begin + window);
    while (begin > 0 && continuesCharacter(line[begin]))
        --begin;
    while (end < line.size() && continuesCharacter(line[end]))
        ++end;

    std::string shown = begin > 0 ? "..." : "";
    std::string indent(shown.size(), ' ');
    for (size_t i = begin; i < end; ++i) {
        shown += static_cast<unsigned char>(line[i]) < ' ' ? ' ' : line[i];
        if (i < column && !continuesCharacter(line[i]))
            indent += ' ';
    }
    return fmt::format("{}{}\n{}^\n", shown, end < line.size() ? "..." : "", indent);
}

} // namespace

std::string_view nameOf(Status status) {
    constexpr std::array names{"finished", "error",       "deadlock", "limit",
                               "fault",    "unsupported", "internal", "interrupted"};
    return names.at(static_cast<size_t>(status));
}

std::string_view nameOf(Severity severity) {
    constexpr std::array names{"note", "warning", "error"};
    return names.at(static_cast<size_t>(severity));
}

std::string render(const Diagnostic& diagnostic) {
    const auto& place = diagnostic.place;
    std::string text =
        place ? fmt::format("{}:{}:{}: ", place->file, place->line, place->column) : "";
    text += fmt::format("{}: {}\n", nameOf(diagnostic.severity), diagnostic.message);
    if (place && !place->lineText.empty())
        text += excerpt(*place);

    for (const Diagnostic& note : diagnostic.notes)
        text += render(note);
    return validUtf8(text);
}

} // namespace sluice
