#pragma once

#include <algorithm>
#include <cctype>
#include <string>

namespace sluice::report {

/// A word for a shell. It is quoted unless it has only letters, digits and those signs.
inline std::string forShell(const std::string& word, std::string_view signs) {
    const auto isPlain = [&](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) ||
               signs.find(c) != std::string_view::npos;
    };
    std::string text;
    for (const char c : word)
        text += c == '\'' ? "'\\''" : std::string(1, c);
    return std::ranges::all_of(word, isPlain) ? word : "'" + text + "'";
}

} // namespace sluice::report
