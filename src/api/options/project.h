#pragma once

#include "api/options/hardware.h"
#include "circuit/circuit.h"

namespace sluice::api {

/// The circuit file of a Dynamatic output folder, if the path is such a folder.
std::optional<std::filesystem::path> circuitInFolder(const std::filesystem::path& folder);

/// The circuit of a file or of a Dynamatic output folder. A folder also decides the back end, and
/// has the vectors; these, or those of `--vectors`, become inputs and expectations in `settings`.
Circuit openCircuit(const std::filesystem::path& path, Settings& settings,
                    std::vector<Diagnostic>& warnings, const rtl::Progress& progress = {});

/// The same for a text, which has no vectors.
Circuit openText(std::string text, std::string name, Settings& settings,
                 std::vector<Diagnostic>& warnings);

} // namespace sluice::api
