#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "circuit/unit.h"
#include "support/bits.h"
#include "support/shape.h"
#include "support/type.h"

namespace sluice {

/// An input or an output of a unit.
struct Pin {
    UnitId unit;
    uint32_t number = 0;
};

/// Where a file names a channel as an operand.
struct Use {
    uint32_t offset = 0;
    uint32_t length = 0; ///< 0 if it does not
    uint32_t opBegin = 0;
    bool generic = false;
    uint32_t operand = 0; ///< its position among those of the op
};

struct Channel {
    Type type;
    std::string name; ///< within its scope
    ScopeId scope = {0};
    Pin from = {};
    Pin to = {};
    Use use = {};
    bool added = false; ///< the far side of an added unit; it has the name of the near side
    bool fixed = false; ///< its timing is part of a protocol, so nothing may add room or delay
};

/// One more name of a channel that crosses into or out of an instance.
struct ChannelAlias {
    std::string name;
    ScopeId scope;
    ChannelId channel;
};

struct Memory {
    std::string name; ///< within its scope
    Type type;
    Location location;
    ScopeId scope = {0};
    bool read = false;
    bool written = false;
    /// What the file says that it starts with: all its words, or one for all.
    std::shared_ptr<const Limbs> initial = {};
    /// For one of dynamic size: the words that its addresses reach, if that is known.
    uint64_t reach = 0;
};

/// The top function, or one instance of another.
struct Scope {
    std::string name; ///< `CALLEE.K`
    ScopeId parent;
};

/// An argument or a result of a function. A memref argument has a memory instead of a unit.
struct Port {
    std::string name;
    std::string ssaName;
    Type type;
    Location location;
    UnitId unit = {};
    MemoryId memory = {};
    bool alwaysValid = false; ///< the testbench never stops offering it

    bool carriesData() const { return !type.is(Type::Kind::None) && !type.is(Type::Kind::MemRef); }
};

/// How a file writes a buffer, which also decides the kind that room is added as.
enum class BufferSpelling : uint8_t {
    Legacy,
    Circt2022,
    CirctStages,
    CirctFifos,
    Dynamatic,
    OlderDynamatic,
};

/// A cycle of basic blocks, with the throughput that Dynamatic's buffer placement has worked out.
struct SolvedCycle {
    uint64_t number;
    std::vector<int> blocks;
    double throughput;
    int header = -1; ///< the block by which it is entered
};

/// The token graph of one function: units, joined by channels that have one end each.
struct Circuit {
    std::shared_ptr<const Source> source;
    std::vector<std::shared_ptr<const Source>>
        linked;              ///< other files, with bodies of its functions
    bool isOfFolder = false; ///< the user named a folder, and sluice chose the file
    std::string name;
    std::string_view dialect;
    Location location;
    std::vector<Port> arguments;
    std::vector<Port> results;
    IdVector<UnitId, Unit> units;
    IdVector<ChannelId, Channel> channels;
    IdVector<MemoryId, Memory> memories;
    IdVector<ScopeId, Scope> scopes{1};
    std::vector<ChannelAlias> aliases;
    std::vector<SolvedCycle> solvedCycles;
    /// What was assumed in reading the file.
    std::vector<Diagnostic> notes;
    /// Those of the options for some kind of op that have met one.
    std::set<std::string> appliedOptions;
    /// A default that changes the cycles, and so belongs in the summary.
    std::string_view assumption;
    /// What to tell a user whose circuit has a ring on which no buffer breaks valid.
    std::string_view bufferAdvice;
    /// How many cycles the testbench runs before the one that it calls 0.
    uint64_t leadIn = 0;
    /// Whether the testbench takes no output until all are valid.
    bool joinsOutputs = false;
    /// The line that the flow's own simulator prints at the end, with `{}` for the cycles.
    std::string_view closingLine;
    /// Whether its units have the known faults of the upstream hardware.
    bool hardwareFaults = false;
    bool hasRtl = false; ///< at hand, whether any unit has used it or not
    /// Whether a unit calls the user's program, so that a second run may differ from the first.
    bool callsOut = false;
    /// The slots that `--channel-depth` gives to every channel.
    uint32_t channelDepth = 0;
    BufferSpelling bufferSpelling = BufferSpelling::CirctStages;

    /// The testbench's number for a cycle that is `step` cycles after reset.
    int64_t cycleAt(uint64_t step) const { return static_cast<int64_t>(step - leadIn); }
    /// A name with the prefix of its instance, such as `stage.0/%3`.
    std::string qualified(ScopeId scope, std::string_view local) const;
    template <class Named>
    std::string nameOf(const Named& thing) const {
        return qualified(thing.scope, thing.name);
    }
    /// Every name that the file gives to a channel.
    std::vector<ChannelAlias> channelNames() const;

    const Unit& producer(ChannelId channel) const { return units[channels[channel].from.unit]; }
    const Unit& consumer(ChannelId channel) const { return units[channels[channel].to.unit]; }

    /// The channel that an argument drives, or that a result takes.
    ChannelId channelOf(const Port& port) const {
        const Unit& unit = units[port.unit];
        return unit.inputs.empty() ? unit.outputs[0] : unit.inputs[0];
    }
    /// Those of the file's buffers, and of the room that was asked for on single channels.
    uint64_t slots() const;

    /// Those of all queues, for loads and for stores.
    uint64_t entries() const;
    /// The data bits of those slots, and those of the entries, of which each has an address too.
    uint64_t bits() const;
    uint64_t bitsOfEntry(const Unit& queue) const;
    uint64_t queueBits() const;
    /// Adds a unit, and makes it the end of the channels that it lists.
    UnitId add(Unit unit);
    void attach(ChannelId channel, Pin to);
};

/// The same channel, behind the buffers that sluice has put on it.
ChannelId behindAddedBuffers(const Circuit& circuit, ChannelId channel);

/// The load or store that a channel into a memory comes from, behind any units of one input.
UnitId accessBehind(const Circuit& circuit, ChannelId channel);

} // namespace sluice
