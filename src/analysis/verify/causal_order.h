// What must come before what, under every timing.
//
// Each token has two events: its first offer, and its transfer. The passages say which earlier
// events each waits for, for a token or for room. Some events are *marked*, and a vector clock for
// each event says how many of each kind of mark lie before it.
#pragma once

#include "analysis/verify/network.h"
#include "analysis/verify/recording.h"

namespace sluice::verify {

struct Event {
    enum class Is : uint8_t { Offer, Transfer };

    ChannelId channel;
    Is is;
    uint64_t token = 0;
};

class CausalOrder {
public:
    /// Is thrown when the clocks would take too much memory.
    struct TooLarge {};
    using Mark = uint32_t;

    /// The recording must have all channels. With `anyBuffers`, nothing waits for room.
    CausalOrder(const Network& network, const Recording& recording, bool anyBuffers);

    /// Marks such an event of every token of a channel. All marks come before the first question.
    Mark mark(ChannelId channel, Event::Is is);

    enum class By : uint8_t { ThatCycle, EarlierCycle };
    /// Whether the marked event of a token has always happened when `later` does.
    bool precedes(Mark mark, uint64_t token, Event later, By by);

private:
    struct Cause {
        Event event;
        bool isEarlier; ///< by a cycle at least
    };
    /// The channels that transfer in the same cycles share one list of events.
    struct Events {
        std::vector<ChannelId> channels;
        std::vector<Mark> marks;
        std::vector<uint32_t> clocks; ///< of each token
    };

    void followChoices(const Network::Way& way);
    void joinTransfers(const Network::Way& way);
    Events& eventsOf(Event event);
    uint32_t& clockOf(Event event);
    uint64_t firingOf(ChannelId channel, uint64_t token, bool isOutput) const;
    template <class Visit>
    void forEachToken(const Network::Way& way, uint64_t firing, bool ofOutputs, Visit visit) const;
    void addCauses(Event event, std::vector<Cause>& causes);
    uint32_t settle(Event wanted);
    uint32_t merged(Event event, std::span<const Cause> causes);

    const Network& network_;
    const Recording& recording_;
    bool anyBuffers_;
    /// For a passage that chooses among channels: its firings, and the firing of each such token.
    std::vector<std::vector<Turn>> choices_;
    IdVector<ChannelId, std::vector<uint64_t>> takenIn_, givenIn_;
    IdVector<ChannelId, Events> offers_, transfers_;
    IdVector<ChannelId, ChannelId> leaders_;
    Mark marks_ = 0;
    /// Rows with a number for each mark: twice the events that lie before, less 1 if the last may
    /// be in the same cycle.
    std::vector<uint32_t> rows_, row_;
};

} // namespace sluice::verify
