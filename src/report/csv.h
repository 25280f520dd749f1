#pragma once

#include <string>

namespace sluice::report {

std::string asCell(std::string text);
/// A spreadsheet would run what starts like a formula. An apostrophe makes it text.
std::string asTextCell(const std::string& name);

} // namespace sluice::report
