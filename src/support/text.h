#pragma once

#include "sluice/text.h"

namespace sluice {

std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n");

std::string lowerCase(std::string_view text);

/// Without the bytes that are not UTF-8.
std::string validUtf8(const std::string& bytes);

/// Text for HTML or XML. Control characters become blanks.
std::string escapeMarkup(std::string_view text);

/// Splits at the commas that are outside parentheses. Blank text has no items.
std::vector<std::string_view> splitList(std::string_view text);

} // namespace sluice
