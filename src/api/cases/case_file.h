#pragma once

#include "api/options/settings.h"

namespace sluice::api {

/// Adds the options, inputs and expectations of a case file.
void applyCase(Settings& settings, const std::shared_ptr<const Source>& source);

} // namespace sluice::api
