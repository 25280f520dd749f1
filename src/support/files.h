#pragma once

#include <memory>

#include "sluice/files.h"
#include "support/source.h"

namespace sluice {

/// Reads a whole file, or standard input if the path is "-".
std::shared_ptr<const Source> readSource(const std::filesystem::path& path);

void writeFile(const std::filesystem::path& path, std::string_view text);

} // namespace sluice
