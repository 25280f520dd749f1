#include "vector_kernels.h"

#include <filesystem>

#include <dlfcn.h>

namespace sluice::models {
namespace {

/// It is beside the program in a build, and among the libraries once installed. A search path in
/// the program would also be tried for the C library, at every start.
std::filesystem::path modulePath() {
    // In the Python module, the program is the interpreter.
    if (Dl_info own{}; dladdr(reinterpret_cast<void*>(&modulePath), &own) &&
                       std::string_view(own.dli_fname).ends_with(".so"))
        return std::filesystem::path(own.dli_fname).replace_filename(SLUICE_VECTOR_MODULE);
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const auto beside = folder / SLUICE_VECTOR_MODULE;
    return exists(beside) ? beside : folder / SLUICE_TO_MODULES / SLUICE_VECTOR_MODULE;
}

} // namespace

const VectorKernels& vectorKernels() {
    static const VectorKernels* const kernels = [] {
        void* const module = dlopen(modulePath().c_str(), RTLD_NOW);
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
