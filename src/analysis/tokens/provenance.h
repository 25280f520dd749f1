#pragma once

#include "analysis/tokens/history.h"

namespace sluice::analysis {

/// The unit that computed, chose, loaded or stored a value, with the token as it gave it.
struct Maker {
    UnitId unit;
    Token token;
    /// For a store: the address and the data as they reached the memory. The token is the last of
    /// them.
    std::vector<Token> stored = {};

    bool operator<(const Maker& other) const {
        return std::pair(unit, token) < std::pair(other.unit, other.token);
    }
};

/// Follows tokens back through the units of a run, by the lineages that those declare.
class Provenance {
public:
    struct Origin {
        std::vector<Token> tokens = {};  ///< that it was made from, in the order of the operands
        std::optional<Maker> store = {}; ///< whose word a load got
        std::string remark = {};
    };

    explicit Provenance(History& history) : history_(history), circuit_(history.circuit()) {}

    /// Passes over forks, buffers and whatever else only hands a token on.
    Maker makerOf(Token token);
    /// Tokens without data are left out, unless `withControl`.
    Origin originOf(const Maker& made, bool withControl = false);
    /// The last store to a word, before a step or in the whole run.
    std::optional<Maker> lastStore(MemoryId memory, uint64_t offset, uint64_t before = UINT64_MAX);

private:
    std::optional<Token> handedOn(Token token);
    /// The token of a channel that is on offer in a step.
    Token tokenAt(ChannelId channel, uint64_t step) {
        return {channel, history_.countBefore(History::streamOf(channel), step)};
    }
    uint64_t stepOf(Token token);
    const units::Lineage& lineageOf(Token token) const {
        return history_.insight().lineages[token.channel];
    }

    Origin originOfToken(Token token);
    Origin operandsOf(Token token);
    Origin recalled(Token token);
    Origin throughMemory(Token token);
    Origin throughQueue(const units::QueueOrder& queue, Token token);
    Origin readOf(std::vector<Token> address, MemoryId memory, uint64_t offset, uint64_t step,
                  int rank);

    const units::QueueOrder* queueOf(UnitId unit) const;
    History::Weights storesOf(const units::QueueOrder& queue) const;
    std::optional<Maker> storeOfQueue(const units::QueueOrder& queue, uint64_t index);
    std::optional<Maker> storeAt(std::optional<History::Place> write);

    History& history_;
    const Circuit& circuit_;
};

} // namespace sluice::analysis
