#pragma once

#include "api/options/settings.h"
#include "rtl/workshop.h"

namespace sluice::api {

/// Puts the RTL of `--rtl`, and that of an output folder if the path is not empty, into the options
/// for loading.
void findRtl(const std::filesystem::path& folder, CircuitOptions& options,
             const std::weak_ptr<const rtl::Progress>& progress = {});

/// The same for a path that may be an output folder, whose file is `circuit`. The folder also
/// decides the back end; if `--hdl` asks for the other one, its RTL is left alone.
void chooseHardware(const std::filesystem::path& folder, const Source& circuit,
                    CircuitOptions& options,
                    const std::weak_ptr<const rtl::Progress>& progress = {});

} // namespace sluice::api
