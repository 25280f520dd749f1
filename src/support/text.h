#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// The start of a text, short enough to quote in a message.
std::string clip(std::string_view text);

/// 8908 as "8,908".
std::string grouped(uint64_t number);

/// "12.3 M"
std::string withPrefix(double number);

/// "1 cycle" or "8,908 cycles".
std::string counted(uint64_t number, std::string_view noun);

/// "a", "a and b", "a, b and c". A long list is cut short.
std::string listed(const std::vector<std::string>& items);

/// The name that `wrong` is most likely a slip for, if any is near enough.
std::optional<std::string> nearestName(std::string_view wrong,
                                       const std::vector<std::string>& names);

/// The end of a message about an unknown name: the nearest right one, or else all of them.
std::string suggest(std::string_view wrong, const std::vector<std::string>& names);

/// The number that is the whole of `text`.
template <class Number>
std::optional<Number> toNumber(std::string_view text) {
    Number value{};
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value);
    return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n");

std::string lowerCase(std::string_view text);

/// Without the bytes that are not UTF-8.
std::string validUtf8(const std::string& bytes);

/// Text for HTML or XML. Control characters become blanks.
std::string escapeMarkup(std::string_view text);

/// Splits at the commas that are outside parentheses. Blank text has no items.
std::vector<std::string_view> splitList(std::string_view text);

} // namespace sluice
