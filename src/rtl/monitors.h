#pragma once

#include "rtl/top_level.h"

namespace sluice::rtl {

/// Reads what each `ii_monitor` of a top level watches. Throws `Stale` if that is no channel.
std::vector<LoopMonitor> monitorsIn(const TopLevel& top, const Library& folder,
                                    const Circuit& function);

} // namespace sluice::rtl
