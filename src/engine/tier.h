#pragma once

#include "engine/code/program.h"
#include "engine/tuning.h"

namespace sluice::engine {

/// What the fast tiers of one engine share.
struct TierShared {
    code::Workspace workspace;
    const Tuning& tuning;
    Statistics& statistics;

    /// The share of the memory cap that one tier has.
    size_t tierBytes() const;
    /// Puts blocks through the passes and a back end: the native one, if it is wanted and works.
    std::unique_ptr<code::Program> compile(std::vector<code::Block> blocks,
                                           const code::Workspace& target) const;
    bool runsNative() const {
        return tuning.native && code::hasNativeBackEnd() && !statistics.codeRefused;
    }
};

/// A way to run a netlist that learns from the cycles that it runs.
class Tier {
public:
    virtual ~Tier() = default;

    /// Runs up to `until`, or less far after much learning, so that its user can think again.
    /// Gives true if the netlist paused it.
    virtual bool run(uint64_t until) = 0;
    /// Call this when something else has changed the state.
    virtual void reload() = 0;
    /// The same, if only arrays and driven registers have changed.
    virtual void reloadInputs() = 0;
    /// Adds what it has counted to the state's tallies.
    virtual void settleTallies() = 0;
    /// Whether it is still getting ready, so that its speed says nothing yet.
    virtual bool isPreparing() const = 0;
    /// What it keeps beyond the part that the netlist's size fixes.
    virtual size_t bytes() const = 0;
};

} // namespace sluice::engine
