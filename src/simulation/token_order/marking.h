#pragma once

#include "simulation/token_order/cells.h"
#include "simulation/token_order/graph.h"

namespace sluice::token_order {

/// What must be known of the data before more can happen: the value on a link, or whether a port
/// goes on.
struct Decision {
    LinkId link = none;
    uint64_t mask = 1; ///< of the bits that count
    NodeId port = none;
};

/// Why a node does nothing. If it is neither of these, it waits for other nodes.
struct Wait {
    std::optional<Decision> decision = {};
    bool forTime = false; ///< it would act, but only beyond the horizon
};

/// The untimed state: where the tokens are, and what is known of those that steer.
class Marking {
public:
    /// A port is asked before each token whether it goes on. An outlet does not with its last.
    enum Port : uint8_t { Unasked, Open, Shut };

    explicit Marking(const Graph& graph)
        : cells(graph.links.size() + 2 * graph.nodes.size() + graph.memories.size()), graph_(graph),
          firstNode_(graph.links.size()), firstMemory_(firstNode_ + 2 * graph.nodes.size()) {}

    Cells cells;

    // A link.
    bool has(LinkId link) { return cells.get(link) >= offered; }
    std::optional<uint64_t> known(LinkId link) {
        const uint64_t cell = cells.get(link);
        return cell > offered ? std::optional(cell - offered - 1) : std::nullopt;
    }
    void offer(LinkId link, std::optional<uint64_t> value) {
        cells.set(link, value && *value <= UINT32_MAX ? offered + 1 + *value : offered);
    }
    void clear(LinkId link) { cells.set(link, 0); }
    /// At the start of a leap: it has had the token that its producer is about to offer.
    bool isSent(LinkId link) { return cells.get(link) == sent; }
    void markSent(LinkId link) { cells.set(link, sent); }

    /// The tokens of a buffer; a `Port`; or for the rest, 0 if it offers nothing, and else one more
    /// than its choice.
    uint64_t mode(NodeId node) { return cells.get(firstNode_ + 2 * node); }
    void setMode(NodeId node, uint64_t mode) { cells.set(firstNode_ + 2 * node, mode); }
    /// The outputs that have yet to take the token of a node that forks.
    uint64_t pending(NodeId node) { return cells.get(firstNode_ + 2 * node + 1); }
    void setPending(NodeId node, uint64_t count) { cells.set(firstNode_ + 2 * node + 1, count); }

    /// The value of a token in a buffer, if that is remembered.
    std::optional<uint64_t> knownAt(NodeId buffer, uint64_t place) {
        const uint64_t mark =
            place < markedPlaces ? pending(buffer) >> markBits * place & maskOf(markBits) : 0;
        return mark ? std::optional(mark - 1) : std::nullopt;
    }
    /// Gives false if it has no room for that value.
    bool remember(NodeId buffer, uint64_t place, uint64_t value) {
        const bool fits = place < markedPlaces && value < maskOf(markBits);
        if (fits)
            setPending(buffer, pending(buffer) | (value + 1) << markBits * place);
        return fits;
    }
    void forgetOldest(NodeId buffer) { setPending(buffer, pending(buffer) >> markBits); }

    /// The loads of a memory whose words are on offer. No store may come before they are taken.
    uint64_t reading(uint32_t memory) { return cells.get(firstMemory_ + memory); }
    void setReading(uint32_t memory, uint64_t count) { cells.set(firstMemory_ + memory, count); }

    /// For a node that holds no token: the output of a branch, or the input of a mux or a merge, if
    /// it can fire.
    std::optional<uint32_t> choiceOf(const Node& node);
    bool canTake(NodeId buffer);
    /// Appends the nodes that it waits for to `others`.
    Wait waitOf(NodeId id, std::vector<NodeId>& others);

private:
    static constexpr uint64_t sent = 1;
    static constexpr uint64_t offered = 2;
    static constexpr unsigned markBits = 4;
    static constexpr unsigned markedPlaces = 64 / markBits;

    bool hasAll(std::span<const LinkId> links) {
        return std::ranges::all_of(links, [&](LinkId link) { return has(link); });
    }
    bool needsBit(const Node& buffer) {
        const Link& in = graph_.links[buffer.ins[0]];
        return in.steers && in.isBit && !known(buffer.ins[0]);
    }
    Wait waitOfBuffer(NodeId id, std::vector<NodeId>& others);
    bool addMissing(std::span<const LinkId> ins, std::vector<NodeId>& others);

    const Graph& graph_;
    uint32_t firstNode_;
    uint32_t firstMemory_;
};

/// Follows what a node waits for, depth first, to the first node that waits for no other.
///
/// That order of work is what makes the untimed states repeat: nothing is decided before it is
/// needed, so few tokens are on their way.
class Demand {
public:
    Demand(const Graph& graph, Marking& marking)
        : marking_(marking), depths_(graph.nodes.size(), none), metIn_(graph.nodes.size()) {}

    /// Gives nothing if all that it leads to is stuck, or if it meets the horizon.
    std::optional<Decision> from(NodeId root);
    /// Call this when something has changed at a node, or anywhere.
    void touch(NodeId node) { intact_ = std::min(intact_, depths_[node]); }
    void forget() { intact_ = 0; }

    /// Searches on behind what has met the horizon or is not `wanted`. Gives a root from which
    /// `from` finds a decision that is.
    NodeId rootFor(NodeId start, const std::function<bool(const Decision&, bool isFirst)>& wanted);

    uint64_t visits = 0;

private:
    struct Frame {
        NodeId node;
        uint32_t first, next, end; ///< of `edges_`
    };

    void cutTo(size_t depth);
    Wait enter(NodeId node);
    /// The next node to enter, or none.
    NodeId next();

    Marking& marking_;
    std::vector<Frame> path_;
    std::vector<NodeId> edges_;
    std::vector<uint32_t> depths_; ///< of the nodes on the path
    std::vector<uint64_t> metIn_;
    uint64_t search_ = 0;
    uint32_t intact_ = 0; ///< so much of the path would be found again
};

} // namespace sluice::token_order
