#pragma once

#include <algorithm>
#include <thread>

#include <sched.h>

namespace sluice {

/// Those that a batch scheduler has left to this process, where the system tells that.
inline size_t usableCores() {
#ifdef __linux__
    if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return std::max(std::thread::hardware_concurrency(), 1U);
}

} // namespace sluice
