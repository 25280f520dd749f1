#pragma once

// What a unit tells the analyses beside its equations. None of it slows a run.

#include <optional>

#include "units/wiring.h"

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
};

using Explain = std::function<Answer(const Question&)>;

/// Ports of a unit that depend on each other, and not on its other ports.
struct Lane {
    std::vector<size_t> inputs;
    std::vector<size_t> outputs;
};

/// A port on which a memory unit reads or writes its array.
struct AccessPort {
    UnitId op; ///< the load or store
    MemoryId memory;
    bool writes = false;
    Bit happens;
    Word offset;
    int rank = 0;         ///< of two accesses in one cycle, the lower comes first
    bool ordered = false; ///< by a queue that has the array to itself, so it cannot race
};

/// A number that only rises, such as the most entries that a queue has had.
struct Gauge {
    UnitId unit;
    std::string_view label;
    Word value;
};

/// What becomes of a speculator's guesses.
struct Guesser {
    UnitId unit;
    Bit right;
    Bit wrong;
    Bit dropped; ///< a wrong one, or one that was made after it
};

struct Insight {
    explicit Insight(size_t units) : explainers(units), lanes(units) {}

    /// The lane that has this pin. A unit that names none has one of all its ports.
    Lane laneOf(const Circuit& circuit, Pin pin, bool isOutput) const;

    IdVector<UnitId, Explain> explainers;
    IdVector<UnitId, std::vector<Lane>> lanes;
    std::vector<AccessPort> accesses;
    std::vector<Gauge> gauges;
    std::vector<Guesser> guessers;
};

} // namespace sluice::units
