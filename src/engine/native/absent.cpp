// The native tier of a build without asmjit, or for a processor other than x86-64.

#include "engine/native/native.h"

namespace sluice::engine {

std::unique_ptr<Native> Native::make(const SlotMap& /*slots*/, Table& /*table*/,
                                     Position& /*position*/) {
    return nullptr;
}

bool Native::available() {
    return false;
}

} // namespace sluice::engine
