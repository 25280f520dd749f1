#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// A place in a file where room can be added or taken away.
struct Site {
    ChannelId channel;    ///< where a new buffer would go, or the output of one that is there
    uint64_t written = 0; ///< the slots that the file has
    uint64_t least = 0;   ///< 1 where the buffer is a register that breaks a path
    UnitId queue =
        {}; ///< if the site is the depth of one: for its loads, and the next site for its stores
    uint64_t width = 0; ///< the bits of a slot
};

/// Gives a circuit's file with other numbers of slots. Its dialect knows how.
class Rewriter {
public:
    virtual ~Rewriter() = default;

    virtual const std::vector<Site>& sites() const = 0;
    /// Whether the buffers that this dialect can add have a latency.
    virtual bool addsLatency() const = 0;
    /// The text with so many slots at each site. With `ideal`, new buffers add no latency even
    /// where the dialect has no such buffer; only sluice reads that.
    virtual std::string text(std::span<const uint64_t> slots, bool ideal) const = 0;
    /// The circuit of such a text.
    virtual Circuit load(std::string text) const = 0;
    /// The site that a buffer of such a circuit stands for.
    virtual std::optional<size_t> siteOf(const Unit& buffer) const = 0;
};

} // namespace sluice
