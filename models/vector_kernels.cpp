#include "vector_kernels.h"

#include <dlfcn.h>

namespace sluice::models {

const VectorKernels& vectorKernels() {
    static const VectorKernels* const kernels = [] {
        void* const module = dlopen(SLUICE_VECTOR_MODULE, RTLD_NOW);
        const void* const table = module ? dlsym(module, "sluiceVectorKernels") : nullptr;
        if (!table)
            reject({}, "cannot load the vector kernels: {}", dlerror());
        return static_cast<const VectorKernels*>(table);
    }();
    return *kernels;
}

void MulMaximum::runVector(Buffers& buffers) const {
    vectorKernels().mulMaximum(*this, buffers);
}

void Laplacian::runVector(Buffers& buffers) const {
    vectorKernels().laplacian(*this, buffers);
}

void Cast::runVector(Buffers& buffers) const {
    vectorKernels().cast(*this, buffers);
}

void Cgemm::runVector(Buffers& buffers) const {
    vectorKernels().cgemm(*this, buffers);
}

} // namespace sluice::models
