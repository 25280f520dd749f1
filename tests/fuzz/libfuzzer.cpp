// libFuzzer's entry. The environment variable SLUICE_FUZZ_TARGET names the target.

#include <cstdlib>

#include "sluice/diagnostic.h"
#include "targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static const char* const name = std::getenv("SLUICE_FUZZ_TARGET");
    static const auto target = sluice::test::fuzzTargets().at(name ? name : "circuit");
    try {
        target({data, size});
    } catch (const sluice::Error& error) {
        render(error.diagnostic());
    }
    return 0;
}
