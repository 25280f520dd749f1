// Page faults are a quarter of the time that a circuit takes to set up. The program, but not the
// library, therefore tunes the allocator.

#include "allocation.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace sluice::cli {

void reuseFreedPages() {
#ifdef __GLIBC__
    constexpr uintptr_t hugePage = 2 << 20;
    constexpr size_t firstHeap = 30 << 20; // just below the most that M_MMAP_THRESHOLD allows
    mallopt(M_MMAP_THRESHOLD, firstHeap + hugePage);
    mallopt(M_TRIM_THRESHOLD, 4 * firstHeap);
    // This block comes from the heap and returns to it, so later ones get its huge pages. What lies
    // before the first of those is kept out of use.
    if (auto* const block = static_cast<char*>(std::malloc(firstHeap))) {
        const size_t skipped = -reinterpret_cast<uintptr_t>(block) % hugePage;
        madvise(block + skipped, (firstHeap - skipped) / hugePage * hugePage, MADV_HUGEPAGE);
        [[maybe_unused]] static const void* volatile kept = std::realloc(block, skipped + 1);
    }
    mallopt(M_MMAP_THRESHOLD, firstHeap); // an image that is freed then goes back to the system
#endif
}

} // namespace sluice::cli
