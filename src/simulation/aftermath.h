#pragma once

#include "simulation/run.h"

namespace sluice {

/// What a circuit does when its run has ended.
struct Aftermath {
    /// The first cycle in which nothing moves any more, if it was found to come to rest.
    std::optional<uint64_t> still;
    /// A warning for each store that was still on its way, and for each output that has more
    /// tokens.
    std::vector<Diagnostic> warnings;
    std::vector<size_t> surplus = {}; ///< the results that have more, before the end or after it
    /// An assertion has failed on a token that was still on its way. Its error ends `warnings`.
    bool failsLate = false;
};

/// A run that has finished is run on for this, so all else must have been read from it.
/// A circuit that still moves after about `patience` more cycles counts as never coming to rest.
Aftermath runOn(Run& run, uint64_t patience = uint64_t{1} << 16);

/// For each channel, whether sources alone feed it, so that it always has another token.
IdVector<ChannelId, bool> endlessChannels(const Circuit& circuit);

/// Whether no token can move until the run's user does something, but for those of sources.
bool hasComeToRest(Run& run);

/// The channels on which a token has come to rest.
std::vector<ChannelId> leftoverTokens(Run& run);

} // namespace sluice
