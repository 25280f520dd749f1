#pragma once

#include <map>
#include <unordered_map>

#include "units/insight.h"

namespace sluice::analysis {

using units::Delay;

/// A stay of a critical path in one unit.
struct Hop {
    UnitId unit;
    ChannelId channel = {}; ///< on which the next unit waited for this one
    bool forRoom = false;   ///< and not for a token
    std::array<uint64_t, units::kindsOfDelay> delays = {};

    uint64_t& spentOn(Delay delay) { return delays.at(static_cast<size_t>(delay)); }
    uint64_t spentOn(Delay delay) const { return delays.at(static_cast<size_t>(delay)); }
    uint64_t cycles() const;
    void add(const Hop& other);
    /// The same for two stays on the same way through the circuit.
    uint64_t place() const;
};

/// Hops in the order in which they follow each other in time.
using Hops = std::vector<Hop>;

uint64_t cyclesOf(const Hops& hops);

/// A path that is walked back in time. Each time that it comes back to a place, the ring is cut out
/// of it and added to the others of that shape, so it stays short.
class Path {
public:
    void enter(const Hop& hop);
    /// The latest.
    Hop& hop() { return open_.back(); }
    /// Ends one walk. Another may follow.
    void close();

    /// With the cycles of all their rounds, the costliest first. Call these after `close`.
    std::vector<Hops> rings() const;
    /// The parts that are on no ring, likewise.
    std::vector<Hops> stretches() const;

private:
    using Shapes = std::map<std::vector<uint64_t>, Hops>;

    void cut(size_t first, Shapes& into);

    Hops open_;
    std::unordered_map<uint64_t, size_t> positions_;
    Shapes rings_, stretches_;
};

} // namespace sluice::analysis
