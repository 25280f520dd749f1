#pragma once

#include "logic/netlist.h"

namespace sluice::logic {

class Builder;

/// A handle on a value of any width. One above 64 bits is a run of nodes, one for each limb.
struct Word {
    Builder* builder = nullptr;
    Signal signal = zeroSignal;
    unsigned width = 0;

    unsigned limbs() const { return limbsFor(width); }
    Word limb(unsigned i) const {
        return {builder, signalAt(signal + i), std::min(64U, width - 64 * i)};
    }
    /// A word as wide, which starts so many limbs further on in the same run of nodes.
    Word limbsFrom(unsigned first) const { return {builder, signalAt(signal + first), width}; }
    /// A constant as wide as this word.
    Word like(int64_t value) const;
};

/// A handle on a control bit. Data becomes one only through `decide`.
struct Bit {
    Builder* builder = nullptr;
    Signal signal = zeroSignal;

    operator Word() const { return {builder, signal, 1}; }
};

/// A register of any width. As a word, it is its value in this cycle.
struct Register : Word {
    RegisterId index = {};

    /// Says what it takes at the end of each cycle in which `enable` holds. Call this once.
    void load(Bit enable, Word value) const;
    void next(Word value) const;
};

/// A control register of one bit.
struct Flag : Bit {
    RegisterId index = {};

    void next(Bit value) const;
};

/// An array of words of any width. Addresses wrap at the next power of two from its size.
struct Array {
    Builder* builder = nullptr;
    ArrayId index = {}; ///< of the first of the netlist's arrays, one for each limb
    unsigned width = 0;
    unsigned addressBits = 0;

    /// The word as it is at the start of the cycle.
    Word operator[](Word address) const;
    void write(Bit enable, Word address, Word value) const;
};

/// The words of a device.
struct DeviceWords {
    Register first;
    uint32_t device = 0;

    /// An input to load, or an output to read as a word of this width.
    Register at(uint32_t word, unsigned width = 64) const {
        return {{first.builder, signalAt(first.signal + word), width},
                static_cast<RegisterId>(first.index + word)};
    }
    /// Steps it at the end of each cycle in which `enable` holds. A cycle without that must be one
    /// in which a step would change nothing. `inputs` are the words that are loaded.
    void step(Bit enable, std::span<const Word> inputs) const;
};

/// Collects a draft netlist. Wires stand for signals that are defined later, so a draft may have
/// loops, and has no order until it is compiled.
class Builder {
public:
    Builder();
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    Bit bit(bool value) { return {this, value ? oneSignal : zeroSignal}; }
    Word constant(uint64_t value, unsigned width);
    Word constant(LimbSpan value, unsigned width);

    Bit wire() { return {this, wire(1).signal}; }
    Word wire(unsigned width);
    void drive(Word wire, Word value);

    Flag flag(bool initial = false);
    Register newRegister(Role role, unsigned width, LimbSpan initial = {});
    /// A data register of at most 64 bits that only the engine's user sets.
    Register driven(unsigned width);
    /// `initial` has the limbs of each word in turn. Words past its end are 0.
    Array array(size_t size, unsigned width, LimbSpan initial = {});

    /// An array of zeros whose words take no more bytes than they need.
    Array packedArray(size_t size, unsigned width);
    DeviceWords device(DeviceSpec spec);

    /// A pure function of the operands' limbs, with a result of at most 64 bits.
    Word call(const std::vector<Word>& operands, unsigned width, Function function);
    Word callWide(const std::vector<Word>& operands, unsigned width,
                  const std::function<Limbs(LimbSpan)>& function);

    /// A new tally of the cycles in which `when` holds.
    TallyId count(Bit when);
    void report(Bit when, uint32_t tag, const std::vector<Word>& values);
    void pause(Bit when) { add(Action::Pause, when, 0, {}); }

    /// Makes a word from `makeLimb(0)`, `makeLimb(1)` and so on.
    template <class MakeLimb>
    Word fromLimbs(unsigned width, MakeLimb makeLimb) {
        if (width <= 64)
            return {this, width ? makeLimb(0U).signal : zeroSignal, width};
        const Word whole = wire(width);
        for (unsigned i = 0; i < whole.limbs(); ++i)
            drive(whole.limb(i), makeLimb(i));
        return whole;
    }

    Signal add(const Node& node);
    void add(Action action, Bit enable, uint32_t target, std::span<const Word> operands);
    Netlist& draft() { return draft_; }

private:
    uint32_t addToList(std::span<const Word> words);

    Netlist draft_;
};

} // namespace sluice::logic
