#pragma once

#include "engine/native/assembly.h"

namespace sluice::engine::native::arm64 {

namespace a64 = asmjit::a64;
using asmjit::arm::CondCode;

// These are never allocated. Nor is x18, which some systems keep for themselves.
constexpr a64::Gp slotBase = a64::x19;
constexpr a64::Gp frameBase = a64::x20;
constexpr a64::Gp cycleRegister = a64::x21;
/// Any instruction may use these two.
constexpr a64::Gp first = a64::x15;
constexpr a64::Gp second = a64::x16;
/// This one takes an offset or a number that an instruction has no room for.
constexpr a64::Gp extra = a64::x17;

/// An assembler that hides the limits of the encoding. None of this changes the flags, but to
/// compare.
class Assembler : public a64::Assembler {
public:
    bool isLarge = false; ///< so that a conditional branch may not reach

    a64::Mem at(Address address);
    void branchIf(CondCode condition, const asmjit::Label& label);
    void addNumber(const a64::Gp& to, const a64::Gp& from, uint64_t number);
    void compareWith(const a64::Gp& reg, uint64_t number);
};

/// Writes the instructions of a block that only compute.
class OperatorWriter {
public:
    OperatorWriter(Assembler& assembler, const Block& block, Allocator& allocator,
                   Assembly& assembly)
        : a_(assembler), block_(block), r_(allocator), assembly_(assembly) {}

    void write(Value value);
    /// Sets the flags from a value that is 0 or 1, and gives what they say if it is 1.
    CondCode condition(Value value);
    void compare(Value a, Value b);
    /// Call this when other code has changed the flags.
    void forgetFlags() { flagsOf_ = code::noValue; }

private:
    a64::Gp in(Value value) { return a64::x(r_.inGeneral(value)); }
    /// The same with its sign extended, if need be into a scratch register.
    a64::Gp signedIn(Value value, unsigned width, const a64::Gp& scratch);
    a64::Gp resultOf(const Instruction& i);
    void cut(const a64::Gp& reg, unsigned width);
    CondCode compare(const Instruction& i);

    void arithmetic(asmjit::InstId id, const Instruction& i);
    void add(const Instruction& i);
    void divide(const Instruction& i, bool isSigned, bool remainder);
    void shift(asmjit::InstId id, const Instruction& i);
    void select(CondCode holds, Value ifTrue, Value ifFalse);
    void real(asmjit::InstId id, Value value);

    Assembler& a_;
    const Block& block_;
    Allocator& r_;
    Assembly& assembly_;
    Value flagsOf_ = code::noValue;
    CondCode flagsSay_ = CondCode::kNE;
};

} // namespace sluice::engine::native::arm64
