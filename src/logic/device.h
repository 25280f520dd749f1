#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace sluice::logic {

/// A device's words in one step, where data may be no more than a name for a value that is not
/// known yet.
class Tracer {
public:
    using Data = uint64_t;

    virtual ~Tracer() = default;
    /// An input that control alone sets. It is 0 unless it was loaded in this cycle.
    virtual uint64_t event(uint32_t word) = 0;
    /// A word of data, with what was loaded in this cycle, but without what is set in this step.
    virtual Data get(uint32_t word) = 0;
    /// The last one counts.
    virtual void set(uint32_t word, Data data) = 0;
    virtual bool areEqual(Data a, Data b) = 0;
};

/// A device in a form that replay can record: its control is one of few states, which have numbers
/// from 1, and its data only moves and is compared.
class Folding {
public:
    virtual ~Folding() = default;
    /// Gives the state of these words, and copies their data to where that state has it.
    virtual uint32_t fold(uint64_t* words) = 0;
    /// Makes the words fit for the device's own step. They stay fit for that state too.
    virtual void unfold(uint32_t state, uint64_t* words) const = 0;
    /// What a state has on an output, unless that is data.
    virtual std::optional<uint64_t> outputOf(uint32_t state, uint32_t word) const = 0;
    virtual uint32_t step(uint32_t state, Tracer& tracer) = 0;
    virtual size_t states() const = 0;
};

/// What is better written as a program than as gates. All its state is a run of data registers.
class Device {
public:
    virtual ~Device() = default;
    /// Takes the inputs that the netlist has just loaded, and sets the outputs for the next cycle.
    virtual void step(uint64_t* words) const = 0;
    /// Whether these are the same state. One state may lie in its words in several ways.
    virtual bool areAlike(const uint64_t* /*words*/, const uint64_t* /*others*/) const {
        return false;
    }
    /// Null if it has none. The device must outlive it.
    virtual std::unique_ptr<Folding> makeFolding() const { return nullptr; }
};

} // namespace sluice::logic
