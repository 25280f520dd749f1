// The native back end of a build without asmjit, or for a processor other than x86-64 and AArch64.

#include "engine/code/program.h"

namespace sluice::engine::code {

std::unique_ptr<Program> compileNative(std::span<const Block> /*blocks*/,
                                       const Workspace& /*workspace*/) {
    return nullptr;
}

bool hasNativeBackEnd() {
    return false;
}

} // namespace sluice::engine::code
