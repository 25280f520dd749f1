#include "support/source.h"

#include "support/text.h"
#include <algorithm>
#include <filesystem>
#include <fstream>

namespace sluice {

Source::Source(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), lineStarts_{0} {
    for (size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
        lineStarts_.push_back(static_cast<uint32_t>(at + 1));
    for (const uint32_t start : lineStarts_)
        if (const std::string_view line = this->text().substr(start, 32); line.starts_with("#loc"))
            aliases_.emplace(line.substr(0, line.find(' ')), start);
}

int Source::lineAt(size_t offset) const {
    return static_cast<int>(std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) -
                            lineStarts_.begin());
}

Place Source::placeAt(size_t offset) const {
    offset = std::min(offset, text_.size());
    const int line = lineAt(offset);
    const size_t begin = lineStarts_[line - 1];
    std::string lineText = text_.substr(begin, text_.find('\n', begin) - begin);
    if (lineText.ends_with('\r'))
        lineText.pop_back();
    return {name_, line, static_cast<int>(offset - begin + 1), std::move(lineText)};
}

std::optional<Place> Source::originAt(size_t offset) const {
    constexpr std::string_view opening = " loc(";
    offset = std::min(offset, text_.size());
    std::string_view rest = text().substr(
        offset, name_ == built ? std::string_view::npos : endOfLine(lineAt(offset)) - offset);
    const auto skipPast = [&](std::string_view mark) {
        const size_t at = rest.find(mark);
        rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + mark.size());
    };
    skipPast(opening);
    if (rest.starts_with('#')) { // an alias
        const auto alias = aliases_.find(rest.substr(0, rest.find(')')));
        rest = alias == aliases_.end() ? "" : text().substr(alias->second);
        skipPast(opening);
    }
    const size_t close = rest.starts_with('"') ? rest.find('"', 1) : std::string_view::npos;
    if (close == std::string_view::npos)
        return {};
    Place place{"", 0, 1, ""};
    for (size_t at = 1; at < close; ++at) { // MLIR writes a special byte as two hexadecimal digits
        unsigned char byte = rest[at];
        if (byte == '\\' && at + 2 < close)
            at += std::from_chars(&rest[at + 1], &rest[at + 3], byte, 16).ptr - &rest[at + 1];
        place.file += static_cast<char>(byte);
    }
    rest.remove_prefix(close + 1);
    if (!rest.starts_with(':'))
        return {};
    place.line = toNumber<int>(rest.substr(1, rest.find_first_of(":)", 1) - 1)).value_or(0);
    return place.line > 0 ? std::optional(place) : std::nullopt;
}

int Location::line() const {
    const auto place =
        source && source->name() == Source::built ? source->originAt(offset) : std::nullopt;
    return place ? place->line : lineInText();
}

std::string Location::origin() const {
    const auto place = source ? source->originAt(offset) : std::nullopt;
    return place ? fmt::format("{}:{}", place->file, place->line) : "";
}

Place placeInProgram(std::string file, int line) {
    std::error_code unreadable;
    std::ifstream stream(std::filesystem::is_regular_file(file, unreadable) ? file : "");
    std::string text;
    for (int i = 0; i < line; ++i)
        if (!std::getline(stream, text))
            return {std::move(file), line, 1, ""};
    text.erase(text.find_last_not_of('\r') + 1);
    const size_t indent = std::min(text.find_first_not_of(" \t"), text.size());
    return {std::move(file), line, static_cast<int>(indent) + 1, std::move(text)};
}

void requireText(const Source& source) {
    if (const size_t zero = source.text().find('\0'); zero != std::string_view::npos)
        fail({&source, zero}, "this file has a zero byte, so it is binary or UTF-16; save it as "
                              "text in UTF-8");
}

Diagnostic diagnose(Severity severity, Location location, std::string message) {
    Diagnostic diagnostic{severity, std::move(message)};
    const Source* const source = location.source;
    if (!source)
        return diagnostic;
    const std::optional<Place> origin = source->originAt(location.offset);
    const bool isBuilt = origin && source->name() == Source::built;
    diagnostic.place =
        isBuilt ? placeInProgram(origin->file, origin->line) : source->placeAt(location.offset);
    if (origin && !isBuilt)
        diagnostic.notes.push_back({Severity::Note, "that comes from here", origin});
    return diagnostic;
}

} // namespace sluice
