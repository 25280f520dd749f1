#pragma once

#include "api/options/settings.h"

namespace sluice::api {

/// The memories that a run puts behind ports: those whose ports an option names, and those of
/// hlstool that have a value or a latency. Each other one of hlstool gets a note.
dialects::PortMemories chooseMemories(const Circuit& circuit, const RunOptions& settings,
                                      std::vector<Diagnostic>& notes);

} // namespace sluice::api
