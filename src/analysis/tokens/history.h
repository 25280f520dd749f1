#pragma once

#include <list>

#include "simulation/timeline.h"

namespace sluice::analysis {

/// A token, by its number on its channel.
struct Token {
    ChannelId channel;
    uint64_t number = 0;

    bool operator==(const Token&) const = default;
    bool operator<(const Token& other) const {
        return std::pair(channel, number) < std::pair(other.channel, other.number);
    }
};

/// Any token or access of a run so far, in bounded memory. It runs the cycles around each question
/// again, with probes of its own.
class History final : private Watcher {
public:
    /// The transfers of a channel, or the accesses of a port of a memory.
    using Stream = size_t;

    struct Event {
        uint64_t offered; ///< the step since which it was on offer
        uint64_t step;    ///< for a token that is never taken, the end of the run
        Limbs value;      ///< of an access, its offset
    };
    struct Place {
        Stream stream;
        uint64_t number;
    };

    /// `steps` is how far the run went.
    History(const Experiment& experiment, uint64_t steps, Acts acts = {});

    const Circuit& circuit() const { return run_.circuit(); }
    const units::Insight& insight() const { return run_.model().hardware().insight(); }
    uint64_t steps() const { return steps_; }
    static Stream streamOf(ChannelId channel) { return channel.index; }
    Stream streamOfAccess(size_t port) const { return circuit().channels.size() + port; }
    size_t accessOf(Stream stream) const { return stream - circuit().channels.size(); }

    uint64_t total(Stream stream) const { return totals_[stream]; }
    uint64_t countBefore(Stream stream, uint64_t step);
    std::optional<Event> event(Stream stream, uint64_t number);
    std::optional<Event> event(Token token) { return event(streamOf(token.channel), token.number); }

    /// Where each event of these streams counts as its weight: the one that has the unit `index` of
    /// that count, and which of its own units that is.
    using Weights = std::vector<std::pair<Stream, uint64_t>>;
    std::optional<std::pair<Place, uint64_t>> find(const Weights& weights, uint64_t index);

    /// The cycle in which a unit made a token, if its lineage says when it fires. The value is the
    /// position of the chosen input among the choices.
    std::optional<Event> firing(Token token) {
        return event(firings_[token.channel], token.number);
    }

    /// The last write to a word before an access of this step and rank.
    std::optional<Place> lastWrite(MemoryId memory, uint64_t offset, uint64_t step, int rank);

    /// The token that each channel offers in a step.
    IdVector<ChannelId, std::optional<Event>> offersAt(uint64_t step);

private:
    struct Log {
        uint64_t before = 0; ///< events of earlier windows
        std::vector<uint64_t> offered, steps;
        Limbs values;
    };
    struct Window {
        uint64_t first;
        std::vector<Log> logs;
    };

    void attach(units::Hardware& hardware) override;
    void addStream(units::Hardware& hardware, logic::Bit happens, logic::Word offered,
                   logic::Word value);
    void addFirings(units::Hardware& hardware, logic::Word now);
    const Window& windowAt(uint64_t step);
    const Window& windowWith(const Weights& weights, uint64_t index);

    uint64_t steps_;
    uint64_t stride_;
    logic::Flag logging_;
    std::vector<logic::TallyId> tallies_;
    IdVector<ChannelId, logic::Word> offered_;
    IdVector<ChannelId, Stream> firings_;
    std::vector<std::pair<Stream, logic::Word>> choices_;
    IdVector<MemoryId, logic::Array>
        writtenAt_;             ///< for each word, 1 more than the step of its last write
    std::list<Window> windows_; ///< the last in use first
    Run run_;
    Timeline timeline_;
    std::vector<uint64_t> totals_;
    std::vector<std::optional<Event>> leftOver_; ///< what each stream is about to have at the end
};

} // namespace sluice::analysis
