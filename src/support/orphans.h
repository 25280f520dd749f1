#pragma once

#ifdef __linux__
#include <csignal>

#include <sys/prctl.h>
#endif

namespace sluice {

/// For a child process. Only Linux offers this; elsewhere, an orphan runs until its work is done.
inline void dieWithParent() {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

} // namespace sluice
