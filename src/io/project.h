#pragma once

#include "circuit/circuit.h"
#include "io/settings.h"

namespace sluice::io {

/// The circuit file of a Dynamatic output folder, if the path is such a folder.
std::optional<std::filesystem::path> circuitInFolder(const std::filesystem::path& folder);

/// The circuit of a file or of a Dynamatic output folder. A folder also decides the back end, and
/// has the vectors; these, or those of `--vectors`, become inputs and expectations in `settings`.
Circuit openCircuit(const std::filesystem::path& path, Settings& settings,
                    std::vector<Diagnostic>& warnings);

} // namespace sluice::io
