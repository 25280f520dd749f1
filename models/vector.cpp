// What the module of vector kernels offers.

#include <hwy/targets.h>

#include "vector_kernels.h"

namespace sluice::models {
namespace {

const char* useInstructionSet(size_t rank) {
    hwy::SetSupportedTargetsForTest(0);
    const auto targets = hwy::SupportedAndGeneratedTargets();
    if (rank >= targets.size())
        return nullptr;
    hwy::SetSupportedTargetsForTest(targets[rank]);
    return hwy::TargetName(targets[rank]);
}

} // namespace

extern "C" [[gnu::visibility("default")]] const VectorKernels sluiceVectorKernels{
    dispatchMulMaximum, dispatchLaplacian, dispatchCast, dispatchCgemm, useInstructionSet};

} // namespace sluice::models
