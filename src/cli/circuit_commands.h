#pragma once

#include "command.h"

namespace sluice::cli {

/// The circuit and the inputs that a command line names.
Job jobOf(const Invocation& invocation, Reply& reply);

} // namespace sluice::cli
