#include "dispatch.h"

#include <algorithm>
#include <atomic>

namespace sluice::models {
namespace {

std::atomic<Vectors> widestAllowed = Vectors::Avx512;

Vectors supportedVectors() {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("aes") ||
        !__builtin_cpu_supports("pclmul"))
        return Vectors::Baseline;
    // Every processor with these three has F16C too.
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma"))
        return Vectors::Sse4;
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq"))
        return Vectors::Avx2;
    return Vectors::Avx512;
#else
    return Vectors::Baseline;
#endif
}

} // namespace

Vectors chosenVectors() {
    return std::min(supportedVectors(), widestAllowed.load());
}

void limitVectors(Vectors widest) {
    widestAllowed = widest;
}

std::string_view nameOf(Vectors vectors) {
    constexpr std::array names{"the baseline", "SSE4", "AVX2", "AVX-512"};
    return names.at(static_cast<size_t>(vectors));
}

} // namespace sluice::models
