#pragma once

#include "engine/tables/tasks.h"

namespace sluice::engine::tables {

/// Counts the different values that a set of signals took together in a sample. That is how many
/// entries a table on them would have needed. It keeps a hash of the signals for each cycle.
class Variety {
public:
    /// The hashes of eight cycles, which the compiler makes a vector of.
    using Lanes = std::array<uint16_t, 8>;

    /// `most` has, for each signal of the whole netlist, the most values of a set that it is in.
    Variety(const Tasks& tasks, const Residue& residue, const Sample& sample,
            std::span<const uint16_t> most);

    void clear();
    bool has(Signal signal) const { return addedIn_[signal] == round_; }
    /// Adds the signals, unless there would then be more than the most values.
    bool tryAdding(std::span<const Signal> signals);

private:
    void toggle(Signal signal);
    /// It stops above `most`.
    uint32_t count(uint32_t most);

    const Tasks& tasks_;
    const Residue& residue_;
    const Sample& sample_;
    std::span<const uint16_t> limits_;
    uint32_t most_ = UINT16_MAX; ///< of the signals so far
    uint32_t bound_ = 1;
    std::vector<Lanes> hashes_;
    std::vector<uint32_t> addedIn_;
    uint32_t round_ = 1;
    std::vector<Signal> added_;
    std::vector<uint8_t> seenIn_;
    uint8_t counting_ = 0;
};

} // namespace sluice::engine::tables
