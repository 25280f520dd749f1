#pragma once

#include <algorithm>

#include "support/text.h"

namespace sluice {

/// One of several equal parts of some work, for one of several machines.
struct Shard {
    uint32_t index = 0, count = 1;

    /// `I/N`, with I from 1 to N.
    static std::optional<Shard> parse(std::string_view text) {
        const size_t slash = std::min(text.find('/'), text.size());
        const uint32_t number = toNumber<uint32_t>(text.substr(0, slash)).value_or(0);
        const uint32_t count =
            toNumber<uint32_t>(text.substr(std::min(slash + 1, text.size()))).value_or(0);
        return number < 1 || number > count ? std::nullopt
                                            : std::optional(Shard{number - 1, count});
    }
};

} // namespace sluice
