#pragma once

#include <algorithm>
#include <optional>

#include "circuit/circuit.h"
#include "support/words.h"

namespace sluice {

/// What the testbench does at one port of the top function.
struct PortPlan {
    /// An input that never stops offering, or an output that takes as many tokens as come.
    static constexpr uint64_t endless = UINT64_MAX;
    /// A port that may act in a cycle if a draw of 64 bits is below `odds`.
    struct Dice {
        uint64_t seed;
        uint64_t odds;
    };

    uint64_t tokens = 1;
    std::shared_ptr<const Words> values = {}; ///< of an argument: for each token, or one for all
    /// Repeats from cycle 0: when an output is ready, or an input may offer its next token.
    std::vector<bool> pattern = {true};
    std::optional<Dice> dice = {};
    bool chosen = false; ///< the user has said how many tokens
    bool open = false;   ///< the run's user may push tokens to it, or hold it back

    WordSpan limbs() const { return values ? WordSpan(*values) : WordSpan(LimbSpan()); }
    bool isPaced() const { return dice || std::ranges::count(pattern, false) > 0; }
    /// The first cycle from this one on in which it may act, as the equations of `Pace` have it.
    std::optional<uint64_t> nextOpen(uint64_t cycle) const;
};

/// What an array holds at the start.
struct Contents {
    std::vector<int64_t> shape;          ///< the type's, with a dynamic size filled in
    std::shared_ptr<const Words> values; ///< all of them, or those that are left out, are 0
    bool given = false;                  ///< by the user, and not by the file
};

/// Cycles in which a port does not act, or in which a channel offers no new token.
struct Pause {
    /// Runs with no more than so many share a model.
    static constexpr size_t usualCount = 512;

    uint32_t place; ///< counted through the arguments, the results, and then the gates
    uint64_t first, end;
};

/// Everything that a run is given.
struct Stimulus {
    std::vector<PortPlan> arguments; ///< an array's entry is not used
    std::vector<PortPlan> results;
    IdVector<MemoryId, Contents> memories;
    /// Whether some argument is a list of calls. Results are then lists too.
    bool streams = false;
    std::vector<Pause> pauses = {};
    std::vector<ChannelId> gates = {}; ///< the channels that can be paused

    uint64_t endOfPauses() const;
    size_t ports() const { return arguments.size() + results.size(); }
    const PortPlan& planAt(size_t port) const {
        return port < arguments.size() ? arguments[port] : results[port - arguments.size()];
    }

    /// Whether a result is one token, and not a list.
    bool wantsOne(size_t result) const { return !streams && results[result].tokens == 1; }
};

} // namespace sluice
