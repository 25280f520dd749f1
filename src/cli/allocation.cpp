// Page faults are a quarter of the time that a large circuit takes to set up. The program, but not
// the library, therefore tunes how memory is allocated.

#include "allocation.h"

#include <cstdint>
#include <cstdlib>
#include <new>

#include <malloc.h>
#include <sys/mman.h>

#ifndef SLUICE_SANITIZED // the sanitizers bring an allocator of their own

// NOLINTNEXTLINE(misc-new-delete-overloads): the standard delete calls free
void* operator new(size_t bytes) {
    constexpr uintptr_t hugePage = 2 << 20;
    auto* const block = static_cast<char*>(std::malloc(bytes ? bytes : 1));
    if (!block)
        throw std::bad_alloc();
    if (bytes >= 2 * hugePage) {
        const size_t skipped = -reinterpret_cast<uintptr_t>(block) % hugePage;
        madvise(block + skipped, (bytes - skipped) / hugePage * hugePage, MADV_HUGEPAGE);
    }
    return block;
}

#endif

namespace sluice::cli {

void reuseFreedPages() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    // This block comes from the heap and returns to it, and so small blocks get huge pages too.
    ::operator delete(::operator new(7 << 20));
#endif
}

} // namespace sluice::cli
