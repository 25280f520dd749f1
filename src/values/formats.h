#pragma once

// Files of values: which format one has, and what that can hold.

#include <filesystem>

#include "values/given.h"

namespace sluice::values {

Given readValues(const std::shared_ptr<const Source>& source);

/// Makes the bytes of a file from the words of an array.
using ValueWriter = std::string (*)(WordSpan, const Type&, std::span<const int64_t> shape);

/// The writer of a file's extension. Stops if there is none, or if it cannot hold the type.
ValueWriter writerFor(const std::filesystem::path& path, const Type& type, Location where);

} // namespace sluice::values
