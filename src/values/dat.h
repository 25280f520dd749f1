#pragma once

// Dynamatic's `.dat` files: one bit pattern in hex on each line, between markers.

#include "values/given.h"

namespace sluice::values {

Given readDat(const std::shared_ptr<const Source>& source);
std::string writeDat(WordSpan values, const Type& type);

} // namespace sluice::values
