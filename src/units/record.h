#pragma once

#include <map>

#include "sluice/diagnostic.h"
#include "support/words.h"

namespace sluice::units {

/// What one output has given.
struct Delivery {
    uint64_t tokens = 0;
    /// After a timeline has taken the run back, those of later tokens are still there.
    Words values = Words();

    void add(uint64_t count, LimbSpan limbs) {
        const size_t first = tokens * (count == 1 ? limbs.size() : limbs.size() / count);
        values.resize(std::max(values.size(), first + limbs.size()));
        values.write(first, limbs);
        tokens += count;
    }
    bool operator==(const Delivery&) const = default;
};

/// A token that has crossed a channel which the run's user follows.
struct Tapped {
    uint64_t step;
    size_t tap;
    Limbs token;
};

/// What the probes of a netlist have reported in one run.
struct Record {
    /// By cycle and then by tag, since engines report within a cycle in any order.
    using Messages = std::multimap<std::pair<uint64_t, size_t>, Diagnostic>;

    Messages warnings;
    Messages faults;
    std::vector<Delivery> deliveries;
    std::vector<Tapped> tapped;
    /// The steps until an output last gave a token, or an input its last one.
    uint64_t portsBusyUntil = 0;
};

} // namespace sluice::units
