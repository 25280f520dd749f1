#pragma once

#include <cstddef>

#include <sched.h>

namespace sluice {

/// Those that a batch scheduler has left to this process, and not all that the machine has.
inline size_t usableCores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

} // namespace sluice
