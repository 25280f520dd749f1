#pragma once

#include "simulation/stimulus.h"
#include "simulation/token_order/formula.h"

namespace sluice::token_order {

using NodeId = uint32_t;
using Slot = uint32_t;

/// A time is its step plus this, so that the past has room.
constexpr uint64_t epoch = uint64_t{1} << 32;
/// When a port opens that is shut for good.
constexpr uint64_t never = uint64_t{1} << 60;

/// Why a circuit cannot be run in token order.
struct Uncovered {
    std::string reason;
};

/// All that a graph depends on, besides the circuit. Runs that agree in it share what is learned.
struct Setup {
    struct Port {
        bool paced = false;
        bool listed = false; ///< its tokens differ

        bool operator==(const Port&) const = default;
    };
    Setup(const Circuit& circuit, const Stimulus& stimulus, bool countsTransfers);

    std::vector<Port> arguments;
    std::vector<Port> results;
    bool drains = false;
    bool counts;

    bool operator==(const Setup&) const = default;
};

struct Link {
    NodeId from = none;
    NodeId to = none;
    uint32_t limbs = 0;
    uint32_t firstLimb = 0; ///< among those of all links
    bool isBit = false;
    /// It has the same token in every cycle, and so holds nothing up.
    bool constant = false;
    /// Its value reaches a branch or a mux, and so is remembered once it is known.
    bool steers = false;
    LinkId origin = none; ///< the link whose bit decides this one's
    /// Its token, for each choice of a merge, and otherwise just one. A mux or a buffer has none.
    std::vector<Formula> formulas = {};
    Slot transfers = none, first = none, last = none; ///< if transfers are counted
};

/// A rule, or a port of the circuit.
struct Node {
    enum class Kind : uint8_t { Join, Branch, Mux, Merge, Buffer, Never, Inlet, Outlet };

    Kind kind = Kind::Join;
    std::vector<LinkId> ins = {};
    std::vector<LinkId> outs = {};
    const units::Rule* rule = nullptr;
    uint32_t port = none;
    uint32_t memory = none; ///< if it has an access, to an array that is written

    std::vector<Formula> alarms = {}; ///< for each choice, with a result for each alarm of the rule
    Slot alarmsGiven = none;
    Formula stored = {}; ///< the address and the value that it writes

    // Slots of times.
    Slot turn = none;    ///< the cycle after its last transfer
    Slot offered = none; ///< V of an inlet's token, or of a merge's last choice
    Slot partly = none;  ///< the latest T of the outputs that have its token already
    /// One for each place of a buffer: V for its tokens, and behind those, for each place that is
    /// free, the cycle after it became so. The oldest is first.
    Slot entries = none;

    // Slots of data.
    Slot values = none; ///< the limbs of a buffer's tokens, or of the one value of an inlet
    Slot count = none;  ///< the tokens that have left
    Slot total = none;

    /// A deep buffer has its entries in this array, and the limbs in those that follow.
    uint32_t ring = none;
    uint32_t opens = none;  ///< the function that gives a port's next open cycle
    uint32_t listed = none; ///< the first of those that give the limbs of an inlet's token

    bool forks() const { return outs.size() > 1 && kind != Kind::Branch; }
    const units::BufferRoom& room() const { return *rule->room; }
    bool writes() const { return memory != none && kind == Kind::Buffer; }
    uint64_t selectMask() const {
        return kind == Kind::Mux ? maskOf(bitsToIndex(ins.size() - 1)) : 1;
    }
};

/// An array that is written, and so needs its accesses in order.
struct Memory {
    Slot lastRead, lastWrite;
    std::vector<NodeId> nodes = {};
};

/// The rules of a circuit's units, joined by its channels, and the slots that their state needs.
class Graph {
public:
    /// Throws `Uncovered`.
    Graph(const Circuit& circuit, const units::Shapes& shapes, Setup chosen);

    const Setup setup;
    std::vector<Node> nodes; ///< first the outlets
    std::vector<Link> links;
    std::vector<Memory> memories;
    uint32_t limbs = 0;
    uint64_t capacity = 0; ///< of all buffers
    uint64_t mostStages = 0;

    /// Has the slots as its registers, with the arrays and functions.
    logic::Netlist layout;
    enum class Holds : uint8_t {
        Data,
        Time,
        KeptTime, ///< code must store it even where it never reads it
    };
    std::vector<Holds> slots;
    std::vector<NodeId> owners;   ///< of each slot, a node that it is near
    std::vector<uint32_t> arrays; ///< those of the circuit that are accessed
    Slot alarm = none;            ///< not 0 after an alarm or a failed check, in code
    /// Counts the stimuli. The functions get it, since code takes them to be pure.
    Slot serial = none;
    const Stimulus* stimulus = nullptr; ///< that the functions look at

    const units::Rules& rules() const { return rules_; }

private:
    void addPorts(const Circuit& circuit);
    void addRule(const units::Rule& rule, const FormulaCutter& cutter);
    void connect(const Circuit& circuit);
    void addFormulas(NodeId id, FormulaCutter& cutter);
    void findConstants();
    void findSteering();
    void requireShortPaths() const;
    void addMemories();
    void addSlots(Node& node);
    void addPortSlots(Node& node);
    Slot addSlots(Holds holds, size_t count = 1, unsigned width = 64);

    units::Hardware hardware_;
    const units::Rules& rules_;
};

} // namespace sluice::token_order
