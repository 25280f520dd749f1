#pragma once

// Values as text: CSV, or words between blanks.

#include "values/given.h"

namespace sluice::values {

/// Skips comments, blank rows, and the titles and headings above the first value.
Given readTable(const std::shared_ptr<const Source>& source);

/// One line for each row of the last dimension, or for each value if there is only one.
std::string writeTable(WordSpan values, const Type& type, std::span<const int64_t> shape,
                       char separator);

} // namespace sluice::values
