#pragma once

// Chooses among the versions that Highway compiles of a vector kernel. Highway's own chooser is in
// its shared library, which calibrates a timer when it is loaded. That takes longer than most
// simulations, so only Highway's headers are used.

#include <array>
#include <string_view>

namespace sluice::models {

enum class Vectors { Baseline, Sse4, Avx2, Avx512 };

/// The widest that this processor has, or that `limitVectors` allows.
Vectors chosenVectors();
void limitVectors(Vectors widest);
std::string_view nameOf(Vectors vectors);

template <class Function>
Function* chooseVersion(Function* baseline, std::array<Function*, 3> wider) {
    for (auto level = static_cast<size_t>(chosenVectors()); level > 0; --level)
        if (wider[level - 1])
            return wider[level - 1];
    return baseline;
}

} // namespace sluice::models

#define SLUICE_BEST_VERSION(function)                                                              \
    chooseVersion(                                                                                 \
        &HWY_STATIC_DISPATCH(function),                                                            \
        {HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function)})
