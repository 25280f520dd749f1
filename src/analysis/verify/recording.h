#pragma once

#include "simulation/run.h"

namespace sluice::verify {

/// When each access of a run happens, and each transfer of some channels.
class Recording : public Watcher {
public:
    struct Access {
        uint64_t offset;
        std::pair<uint64_t, int> time; ///< the step, and the rank within it
    };
    /// The n-th access of a port.
    struct Occurrence {
        size_t port, n;
    };
    using Word = std::pair<MemoryId, uint64_t>;

    /// It keeps no more than `most` events.
    Recording(std::vector<ChannelId> channels, size_t most)
        : channels_(std::move(channels)), most_(most) {}

    void attach(units::Hardware& hardware) override;
    /// Runs up to a cycle, or until it is full.
    void record(const Experiment& experiment, uint64_t cycles);
    bool isCutShort() const { return total_ > most_; }

    const Access& operator[](Occurrence at) const { return accesses[at.port][at.n]; }
    /// The accesses to each word in order, but for those that a queue orders.
    std::map<Word, std::vector<Occurrence>> byWord() const;

    std::vector<units::AccessPort> ports;
    std::vector<std::vector<Access>> accesses;
    IdVector<ChannelId, std::vector<uint64_t>> transfers; ///< their steps

private:
    std::vector<ChannelId> channels_;
    size_t most_;
    size_t total_ = 0;
};

/// A token that a unit has taken or given on one of several channels.
struct Turn {
    uint64_t step;
    ChannelId channel;
    uint64_t token;
};

/// The transfers of those channels, by step.
std::vector<Turn> turnsOf(const Recording& recording, std::span<const ChannelId> channels);

} // namespace sluice::verify
