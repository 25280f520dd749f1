#pragma once

#include "io/settings.h"

namespace sluice::io {

/// Adds the options, inputs and expectations of a case file.
void applyCase(Settings& settings, const std::shared_ptr<const Source>& source);

/// `X.mlir` for `X.json` and `X.LABEL.json`, if there is one.
std::optional<std::filesystem::path> circuitOfCase(const std::filesystem::path& caseFile);

} // namespace sluice::io
