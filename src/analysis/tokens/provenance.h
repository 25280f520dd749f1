#pragma once

#include "analysis/tokens/history.h"

namespace sluice::analysis {

/// Where a value was made: a token, as the unit gave it that computed, chose, loaded or stored it.
struct Making {
    UnitId unit;
    Token token;
    /// For a store: the address and the data as they reached the memory. The token is the last of
    /// them.
    std::vector<Token> stored = {};

    bool operator<(const Making& other) const {
        return std::pair(unit, token) < std::pair(other.unit, other.token);
    }
};

/// Follows tokens back through the units of a run.
class Provenance {
public:
    struct Origin {
        std::vector<Token> tokens = {};   ///< that it was made from, in the order of the operands
        std::optional<Making> store = {}; ///< whose word a load got
        std::string remark = {};
    };

    explicit Provenance(History& history) : history_(history), circuit_(history.circuit()) {}

    /// Passes over forks, buffers and whatever else only hands a token on.
    Making makerOf(Token token);
    /// Tokens without data are left out, unless `withControl`.
    Origin originOf(const Making& making, bool withControl = false);
    /// The last store of the run to a word.
    std::optional<Making> lastStore(MemoryId memory, uint64_t offset);

private:
    std::optional<Token> handedOn(Token token);
    /// The token of a channel that is on offer in a step.
    Token tokenAt(ChannelId channel, uint64_t step) {
        return {channel, history_.countBefore(History::streamOf(channel), step)};
    }
    uint64_t stepOf(Token token);

    Origin originOfToken(Token token);
    Origin throughMux(const Unit& unit, Token token);
    Origin throughMerge(const Unit& unit, Token token);
    Origin throughSpeculation(const Unit& unit, Token token);
    Origin throughMemory(Token token);
    Origin throughQueue(const units::QueueOrder& queue, Token token);
    Origin readOf(std::vector<Token> address, MemoryId memory, uint64_t offset, uint64_t step,
                  int rank);

    const units::QueueOrder* queueOf(UnitId unit) const;
    History::Weights storesOf(const units::QueueOrder& queue) const;
    std::optional<Making> storeOfQueue(const units::QueueOrder& queue, uint64_t index);
    std::optional<Making> storeAt(std::optional<History::Place> write);

    History& history_;
    const Circuit& circuit_;
};

} // namespace sluice::analysis
