#pragma once

// The kernels that are written with Highway are a module, which is loaded when one is first needed.
// Highway's library calibrates a timer as it is loaded, and that takes longer than most
// simulations.

#include "cast/cast.h"
#include "cgemm/cgemm.h"
#include "laplacian/laplacian.h"
#include "mul_maximum/mul_maximum.h"

namespace sluice::models {

struct VectorKernels {
    void (*mulMaximum)(const MulMaximum&, Buffers&);
    void (*laplacian)(const Laplacian&, Buffers&);
    void (*cast)(const Cast&, Buffers&);
    void (*cgemm)(const Cgemm&, Buffers&);
    /// Makes them use an instruction set of this processor, from 0 for the best, which they start
    /// with. Gives its name. If there are not so many, it gives null, and goes back to the best.
    const char* (*useInstructionSet)(size_t rank);
};

const VectorKernels& vectorKernels();

// Inside the module.
void dispatchMulMaximum(const MulMaximum& shape, Buffers& buffers);
void dispatchLaplacian(const Laplacian& shape, Buffers& buffers);
void dispatchCast(const Cast& shape, Buffers& buffers);
void dispatchCgemm(const Cgemm& shape, Buffers& buffers);

} // namespace sluice::models
