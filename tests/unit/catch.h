#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>

/// As Catch2 3 names it.
inline auto ContainsSubstring(const std::string& text) { // NOLINT(readability-identifier-naming)
    return Catch::Contains(text);
}
#endif
