// Debian's asmjit is a static library that was compiled for programs. One of its objects, which has
// only these three functions, refers to `stderr` in a way that no shared library may. With them
// defined here, that object is not linked, and sluice can be part of a shared library.

#include <cstdio>
#include <cstdlib>

#include "engine/native/assembler.h"

#ifdef SLUICE_OLDER_ASMJIT

[[gnu::weak]] const char* asmjit::DebugUtils::errorAsString(Error /*err*/) noexcept {
    return "an error of asmjit";
}

[[gnu::weak]] void asmjit::DebugUtils::debugOutput(const char* str) noexcept {
    std::fputs(str, stderr);
}

[[gnu::weak]] void asmjit::DebugUtils::assertionFailed(const char* file, int line,
                                                       const char* msg) noexcept {
    std::fprintf(stderr, "%s:%d: asmjit: %s\n", file, line, msg);
    std::abort();
}
#endif
