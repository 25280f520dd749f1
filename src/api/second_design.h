#pragma once

#include "api/data.h"

namespace sluice::api {

/// A second design with the inputs of the first, whatever it calls them. `model` is the first one's
/// experiment.
Experiment experimentFor(const Design::Data& second, const Design::Data& first,
                         const RunOptions& options, const Experiment& model);

} // namespace sluice::api
