#pragma once

// What a unit tells the analyses beside its equations. None of it slows a run.

#include <map>
#include <optional>

#include "units/lsq_plain.h"
#include "units/rules.h"

namespace sluice::units {

/// A stuck unit is asked why it gives no token on an output, or takes none on an input.
struct Question {
    bool aboutOutput;
    size_t pin;
    /// A word of at most 64 bits that the unit has asked to keep, in the final state.
    std::function<uint64_t(Word)> value;
    LimbSpan registers; ///< all of the netlist's, for a device to read its words
};

struct Answer {
    /// The inputs whose tokens it waits for. With none, the general rule picks what is missing.
    std::vector<size_t> inputs = {};
    /// The unit's state in its own terms, such as "has selected input 1".
    std::string state = {};
    /// The output on which it waits for room instead.
    std::optional<size_t> output = {};
    /// Those inputs hold it up even while an output is stalled.
    bool despiteStalls = false;
};

using Explain = std::function<Answer(const Question&)>;

/// Where the tokens of one output come from.
struct Lineage {
    enum class Rule : uint8_t {
        Opaque,   ///< the unit has not said
        Copied,   ///< it is the token of the one input, handed on
        Computed, ///< from the inputs, of which there may be none, and from the chosen one
        Loaded,   ///< it is the word that the one input brings from a memory
        Read,     ///< from the array, by the access that starts at the first input
        Queued,   ///< it is the word that the unit's `QueueOrder` gives
        Recalled, ///< it is an earlier token of the one input, or else a guess
    };

    Rule rule = Rule::Opaque;
    std::vector<size_t> inputs = {};
    /// Without this, token N comes from token N of each input, after any initial tokens. With it,
    /// from what they offer in the Nth cycle in which it holds.
    std::optional<Bit> fires = {};
    /// Further inputs, each with the bit that holds in such a cycle if it is the chosen one.
    std::vector<std::pair<size_t, Bit>> choices = {};
    /// The input by which the answer comes, if another unit does the computing.
    std::optional<size_t> computedVia = {};
};

/// A port on which a memory unit reads or writes its array.
struct AccessPort {
    UnitId op; ///< the load or store
    MemoryId memory;
    bool writes = false;
    Bit happens;
    Word offset;
    int rank = 0;         ///< of two accesses in one cycle, the lower comes first
    size_t dataInput = 0; ///< of a write
    Pin pin = {};         ///< the memory unit's first input for it
    bool ordered = false; ///< by a queue that has the array to itself, so it cannot race
    Word word = {};       ///< that is read or written
};

/// A number that only rises, such as the most entries that a queue has had.
struct Gauge {
    UnitId unit;
    std::string_view label;
    Word value;
    Word now; ///< the present value of what it measures
    uint64_t capacity;
};

/// What becomes of a speculator's guesses.
struct Guesser {
    UnitId unit;
    Bit right;
    Bit wrong;
    Bit dropped; ///< a wrong one, or one that was made after it
};

/// What a unit spends a cycle of a critical path on.
enum class Delay : uint8_t {
    Latency,
    Turn,    ///< a channel passes one token in a cycle, and had the one before
    Busy,    ///< another token had the port
    Full,    ///< a queue has no free entry
    Order,   ///< a queue holds an access back for an earlier one
    Outside, ///< the testbench stalls an output, or starves an input
    Owed,    ///< a select has fired without a value, and must take that before it fires again
};
constexpr size_t kindsOfDelay = 7;

/// A signal that rises when its time has come, and for no other reason. The wait began with the
/// last rise of `since`; or, if there is a `count`, when that held so many times before.
struct Timer {
    UnitId unit;
    Bit signal;
    Delay delay = {};
    Bit since;
    Word count = {};
};

/// How to find out what a device has waited for: step it again without one of its events.
struct DeviceEvents {
    struct Event {
        uint32_t word;
        uint64_t mask;
        Bit happens;
        bool immediate; ///< all that it causes shows in the next cycle
        /// The kind of delay, if it is the cause of a change of this output word.
        std::function<Delay(uint32_t output)> delay;
    };
    uint32_t device;
    std::vector<uint32_t> inputs; ///< all its input words
    std::vector<Event> events;
};

/// Where a queue's groups and ports are among the inputs of its unit. A store's data follows its
/// address.
struct QueueOrder {
    struct Access {
        bool writes;
        size_t address;
        size_t output; ///< of a load's data
    };
    struct Group {
        size_t input;
        std::vector<Access> accesses; ///< in program order
    };
    UnitId unit;
    std::vector<Group> groups;
    uint64_t storeDepth;
    /// Its entries between two cycles, from all the registers of the netlist.
    std::function<dynamatic::PlainQueue(LimbSpan)> read = {};
};

/// Some of the tokens that are inside a unit, on their way to one output.
struct Contents {
    ChannelId channel;
    /// The oldest is first.
    std::function<std::vector<HeldToken>(const Storage&)> get;
    size_t firstLimb = 0; ///< of the channel's data in their values
};

struct Insight {
    Insight(size_t units, size_t channels)
        : explainers(units), lanes(units), holdings(units), lineages(channels) {}

    /// The lane that has this pin. A unit that names none has one of all its ports.
    Lane laneOf(const Circuit& circuit, Pin pin, bool isOutput) const;

    /// With the opaque ones.
    std::vector<AccessPort> allAccesses() const;

    IdVector<UnitId, Explain> explainers;
    IdVector<UnitId, std::vector<Lane>> lanes;
    IdVector<UnitId, std::vector<Word>> holdings;
    std::vector<AccessPort> accesses;
    std::vector<AccessPort>
        opaqueAccesses; ///< of imported units, which say nothing of the ops that they are for
    std::vector<std::pair<UnitId, Word>> registers; ///< those of each `RtlFinding`, in its order
    std::vector<Gauge> gauges;
    std::vector<Guesser> guessers;
    std::vector<Timer> timers;
    std::vector<DeviceEvents> devices;
    std::vector<QueueOrder> queues;
    /// Empty unless they were asked for. Of those for one channel, the nearest to it is first.
    std::vector<Contents> contents;
    /// A run writes the address of its journal into these.
    std::vector<logic::RegisterId> journalWords;
    IdVector<ChannelId, Lineage> lineages;            ///< empty unless they were asked for
    std::vector<std::pair<UnitId, Passage>> passages; ///< likewise
    std::map<size_t, UnitId> faults; ///< the unit that each is reported at, by its tag
    /// Registers whose change is a wait of a special kind.
    std::map<logic::RegisterId, Delay> delays;
    IdVector<UnitId, uint32_t> endOfRegisters; ///< a unit's own follow those of the one before
};

} // namespace sluice::units
