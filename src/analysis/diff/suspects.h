#pragma once

#include "analysis/diff/alterations.h"
#include "analysis/diff/diff.h"

namespace sluice::analysis {

/// The channels of two circuits whose tokens can be held against each other.
struct Comparable {
    /// What follows from a guess depends on the timing, and can be left out.
    enum class Guesses : uint8_t { Compared, LeftOut };

    Comparable(const Circuit& bad, const Alterations& alterations, Guesses guesses);

    IdVector<ChannelId, ChannelId> twinOf; ///< for the outputs of units that have a twin
    std::vector<Twins> watched;            ///< those that are compared as the runs go
};

/// Finds the ops that two runs cast suspicion on. None of them has been tried yet.
class Suspects {
public:
    Suspects(const Experiment& good, const Experiment& bad, const Alterations& alterations,
             const Comparable& comparable, const Lockstep& runs);

    /// The op behind the wrong token that has been on offer for longest when the first is taken.
    std::optional<Difference> behindFirstWrongToken();
    /// Those behind the first wrong tokens of other channels.
    std::vector<Difference> behindLaterWrongTokens();
    /// The first token of the good run that the bad one never offers, although it has all that it
    /// is made of.
    std::optional<Difference> firstMissing();
    /// For a word that is wrong: the store that came out of turn, or too late.
    std::optional<Difference> lastStore();
    /// What there is to show of an op that is not as its twin.
    Difference showAltered(UnitId id);

private:
    using Cause = Difference::Cause;

    static std::optional<Difference::Value> valueOf(History& history, Token token);
    bool areSame(Token good, Token bad);
    Token twinOf(Token token) const { return {comparable_.twinOf[token.channel], token.number}; }
    Token twinOfOperand(Token token) const {
        return {alterations_.twinByConsumer(token.channel), token.number};
    }

    std::optional<Maker> wrongMakerBehind(Token token, int reach);
    std::optional<Maker> unpairedMakerOf(Token operand);
    Cause causeAt(UnitId id) const;
    Difference blame(Twins twins, uint64_t number);
    Difference describe(Cause cause, const Maker& maker, Token expected);

    const Experiment& badExperiment_;
    const Circuit& circuit_; ///< the bad one
    const Alterations& alterations_;
    const Comparable& comparable_;
    const Lockstep& runs_;
    History good_, bad_;
};

} // namespace sluice::analysis
