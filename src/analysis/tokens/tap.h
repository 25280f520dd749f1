#pragma once

#include "simulation/run.h"

namespace sluice::analysis {

/// Hands the tokens of some channels, or the accesses to a memory, to a function: by cycle, and
/// then in the order of the channels or ports.
class TokenTap final : public Watcher {
public:
    struct Tapped {
        size_t channel;  ///< its position among those that are tapped, or among the ports
        uint64_t number; ///< for an access, its offset
        uint64_t step;
        Limbs value;
        bool stalls = false; ///< it is not taken in this step
    };
    struct Wanted {
        std::vector<ChannelId> channels;
        MemoryId memory = {};
        uint64_t first = 0, end = UINT64_MAX; ///< steps
        /// Also the first of those steps in which a token stalls.
        bool stalls = false;
    };

    TokenTap(Wanted wanted, std::function<void(const Tapped&)> take)
        : wanted_(std::move(wanted)), take_(std::move(take)) {}

    void attach(units::Hardware& hardware) override;
    void finish(Run& run) override;
    /// Those of the memory, once it is attached.
    const std::vector<units::AccessPort>& ports() const { return ports_; }

private:
    void tap(units::Hardware& hardware, logic::Bit when, size_t position,
             std::array<logic::Word, 2> numberAndValue, bool stalls);
    void flush();

    Wanted wanted_;
    std::function<void(const Tapped&)> take_;
    std::vector<units::AccessPort> ports_;
    std::vector<logic::Word> counts_;
    std::vector<Tapped> cycle_;
    bool ended_ = false;
};

} // namespace sluice::analysis
