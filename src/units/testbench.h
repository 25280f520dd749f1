#pragma once

#include "units/hardware.h"

namespace sluice::units {

/// What the testbench does at one port of the top function.
struct PortPlan {
    static constexpr uint64_t endless = UINT64_MAX;

    uint64_t tokens = 1;
    Limbs values = {}; ///< of an argument: for each token, or one for all of them
    /// Repeats from cycle 0: when an output is ready, or an input may offer its next token.
    std::vector<bool> pattern = {true};
};

/// Everything that a run is given.
struct Stimulus {
    std::vector<PortPlan> arguments; ///< an array's entry is not used
    std::vector<PortPlan> results;
    IdVector<MemoryId, Contents> memories;
    /// Whether some argument is a list of calls. Results are then lists too.
    bool streams = false;
};

/// What one output has given.
struct Delivery {
    uint64_t tokens = 0;
    Limbs values;
};

/// Drives the ports of the top function, and collects what they deliver.
class Testbench {
public:
    Testbench(Hardware& hardware, const Stimulus& stimulus);
    Testbench(const Testbench&) = delete;
    Testbench& operator=(const Testbench&) = delete;

    const std::vector<Delivery>& deliveries() const { return deliveries_; }
    bool isComplete(size_t result) const { return deliveries_[result].tokens >= wanted_[result]; }
    bool finished() const { return incomplete_ == 0; }

private:
    void feed(const Link& link, const PortPlan& plan);
    Bit drain(size_t result, const PortPlan& plan);
    Bit follow(const std::vector<bool>& pattern);

    const Link& linkOf(size_t result) const;

    Hardware& hardware_;
    Bit started_; ///< from cycle 0 on
    std::vector<uint64_t> wanted_;
    std::vector<Delivery> deliveries_;
    size_t incomplete_ = 0;
};

} // namespace sluice::units
