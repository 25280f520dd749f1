#include "rtl/hdl_text.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::rtl {

namespace {

constexpr bool isLetter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

constexpr bool isInName(char c) {
    return isLetter(c) || (c >= '0' && c <= '9') || c == '_';
}

size_t lengthOfComment(std::string_view rest, Language language) {
    if (rest[0] != '/' && rest[0] != '-')
        return 0;
    if (rest.starts_with("/*"))
        return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    return rest.starts_with(language == Language::Vhdl ? "--" : "//")
               ? std::min(rest.find_first_of("\r\n"), rest.size())
               : 0;
}

size_t lengthOfWord(std::string_view rest, Language language) {
    if (isInName(rest[0]))
        return std::ranges::find_if_not(rest, isInName) - rest.begin();
    if (rest[0] == '"')
        return std::min(rest.find_first_of("\"\n", 1), rest.size() - 1) + 1;
    if (language == Language::Vhdl && rest.size() > 2 && rest[0] == '\'' && rest[2] == '\'' &&
        rest[1] != '(')
        return 3;
    constexpr std::string_view pairs[] = {
        "=>", ":=", "<=", ">=", "/=", "**", "<>", "<<", ">>", "=="};
    const auto starts = [&](std::string_view pair) {
        return rest[0] == pair[0] && rest[1] == pair[1];
    };
    return rest.size() > 1 && std::ranges::any_of(pairs, starts) ? 2 : 1;
}

int depthChange(std::string_view word) {
    const char c = word.empty() ? ' ' : word[0];
    return c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
}

} // namespace

std::string canonical(std::string_view name, Language language) {
    return language == Language::Vhdl ? lowerCase(name) : std::string(name);
}

bool isIdentifier(std::string_view word) {
    return !word.empty() && (isLetter(word[0]) || word[0] == '_') &&
           std::ranges::all_of(word, isInName);
}

void blank(std::string& text, size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at)
        text[at] = text[at] == '\n' ? '\n' : ' ';
}

HdlWords::HdlWords(std::string_view text, Language language) : text_(text), language_(language) {
    while (!text.empty()) {
        size_t length =
            static_cast<unsigned char>(text[0]) <= ' ' ? 1 : lengthOfComment(text, language);
        if (length == 0)
            words_.push_back(text.substr(0, length = lengthOfWord(text, language)));
        text.remove_prefix(length);
    }
}

bool HdlWords::spells(std::string_view written, std::string_view word) const {
    const auto folded = [&](char c) {
        return language_ == Language::Vhdl && isLetter(c) ? static_cast<char>(c | 32) : c;
    };
    return std::ranges::equal(written, word, {}, folded);
}

std::string HdlWords::join(size_t first, size_t end) const {
    std::string text;
    for (size_t at = first; at < std::min(end, size()); ++at) {
        const bool touches =
            at == first || offsetOf(at) == offsetOf(at - 1) + words_[at - 1].size();
        text.append(touches ? "" : " ").append(words_[at]);
    }
    return text;
}

size_t HdlWords::after(size_t open) const {
    int depth = depthChange((*this)[open++]);
    for (; depth > 0 && open < size(); ++open)
        depth += depthChange(words_[open]);
    return open;
}

size_t HdlWords::find(Range range, std::string_view word) const {
    while (range.first < range.end && !is(range.first, word))
        range.first = after(range.first);
    return std::min(range.first, range.end);
}

std::vector<HdlWords::Range> HdlWords::items(size_t open, std::string_view separator) const {
    std::vector<Range> all;
    const size_t close = after(open) - 1;
    size_t first = open + 1;
    for (size_t at = first; at < close; at = after(at))
        if (words_[at] == separator) {
            all.push_back({first, at});
            first = at + 1;
        }
    if (first < close)
        all.push_back({first, close});
    return all;
}

} // namespace sluice::rtl
