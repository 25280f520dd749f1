#pragma once

#include "analysis/verify/proof.h"
#include "sluice/random.h"

namespace sluice::verify {

/// From 1 to `most`, with each number of digits as likely as any other.
uint64_t ofAnySize(Random& random, uint64_t most);

/// The channels that another placing of buffers could delay, and that `--pause` can name.
std::vector<ChannelId> delayableChannels(const Circuit& circuit);

/// Draws the pauses of trials.
class Timings {
public:
    /// The places are the stimulus's ports, if `ofPorts`, and these among its gates.
    Timings(const Circuit& circuit, const Stimulus& stimulus, bool ofPorts,
            std::span<const ChannelId> gates, std::vector<Aim> aims);

    bool isEmpty() const { return ports_.empty() && gates_.empty(); }
    /// Some for a run that takes so many cycles without them.
    std::vector<Pause> draw(Random& random, uint64_t cycles) const;

private:
    uint32_t anyPlace(Random& random) const;
    Pause aimed(Random& random) const;

    std::vector<uint32_t> ports_, gates_;
    std::map<ChannelId, uint32_t> gateOf_;
    std::vector<Aim> aims_;
    uint64_t longest_; ///< a pause of this length fills or empties the whole circuit
};

} // namespace sluice::verify
