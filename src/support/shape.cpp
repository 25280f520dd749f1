#include "support/shape.h"

#include <fmt/ranges.h>

namespace sluice {

uint64_t wordsIn(std::span<const int64_t> shape) {
    uint64_t words = 1;
    for (const int64_t size : shape)
        if (__builtin_mul_overflow(words, static_cast<uint64_t>(size), &words))
            return UINT64_MAX;
    return words;
}

std::string describeArray(std::span<const int64_t> shape, const Type& element) {
    return fmt::format("{} {}", shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, "x")),
                       element.spelling());
}

} // namespace sluice
