#pragma once

#include "simulation/run.h"

namespace sluice::analysis {

/// The step of a channel's first token with this value, or else of the one with this number.
std::optional<uint64_t> stepOfToken(const Experiment& experiment, ChannelId channel,
                                    uint64_t number, const std::optional<Limbs>& value,
                                    uint64_t maxCycles);

/// Hands the tokens of some channels to a function, by cycle and then in the order of the channels.
class TokenTap final : public Watcher {
public:
    struct Tapped {
        size_t channel; ///< its position among those that are tapped
        uint64_t number;
        uint64_t step;
        Limbs value;
    };

    /// It takes the steps from `first` to before `end`.
    TokenTap(std::vector<ChannelId> channels, uint64_t first, uint64_t end,
             std::function<void(const Tapped&)> take)
        : channels_(std::move(channels)), first_(first), end_(end), take_(std::move(take)) {}

    void attach(units::Hardware& hardware) override;
    void finish(Run& run) override;

private:
    void flush();

    std::vector<ChannelId> channels_;
    uint64_t first_, end_;
    std::function<void(const Tapped&)> take_;
    std::vector<Tapped> cycle_;
    bool ended_ = false;
};

} // namespace sluice::analysis
