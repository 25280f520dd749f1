#pragma once

#include "api/options/settings.h"
#include "rtl/workshop.h"

namespace sluice::api {

/// Whether a Dynamatic output folder has the files of the Verilog back end. `circuit` is its file.
bool isBuiltAsVerilog(const std::filesystem::path& folder, const Source& circuit);

/// Puts the RTL of `--rtl`, and that of an output folder if the path is not empty, into the options
/// for loading.
void findRtl(const std::filesystem::path& folder, CircuitOptions& options,
             const std::weak_ptr<const rtl::Progress>& progress = {});

} // namespace sluice::api
