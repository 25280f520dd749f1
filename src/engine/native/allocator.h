#pragma once

#include <optional>

#include "engine/native/runtime.h"
#include "engine/native/uses.h"

namespace sluice::engine::native {

/// A register, by its number among the general ones or among those for floats.
using Reg = uint32_t;

struct Address {
    Reg base;
    int32_t offset;
    unsigned bytes = 8;
};

/// How code uses a processor's registers. A set has a bit for each.
struct Convention {
    Reg slotBase, frameBase;
    Reg scratch;                 ///< that no value is kept in
    uint32_t general, floats;    ///< the sets to allocate from
    uint32_t keptByCalls;        ///< of the general ones
    std::span<const Reg> handed; ///< from one block to the next

    Address slotAt(uint64_t slot) const { return {slotBase, static_cast<int32_t>(8 * slot)}; }
    Address frameAt(uint32_t word) const { return {frameBase, static_cast<int32_t>(8 * word)}; }
};

/// What allocation needs of a processor. None of these changes the flags.
class Moves {
public:
    virtual ~Moves() = default;
    virtual void move(Reg to, Reg from) = 0;
    virtual void moveConstant(Reg to, uint64_t value) = 0;
    virtual void moveToFloat(Reg to, Reg from) = 0;
    virtual void moveFromFloat(Reg to, Reg from) = 0;
    virtual void load(Reg to, Address from) = 0;
    virtual void loadFloat(Reg to, Address from) = 0;
    virtual void store(Address to, Reg from) = 0;
    virtual void storeFloat(Address to, Reg from) = 0;
    /// Gives false if that takes a register.
    virtual bool storeConstant(Address to, uint64_t value) = 0;
};

/// Allocates the registers of one block, in one pass, while its code is written.
///
/// When none is free, the value that is needed last gives way. One that has a copy in memory, such
/// as a slot that was loaded or stored, need not be saved for that. Only moves are written here, so
/// the flags survive. A register that has been handed out stays as it is until `finish`.
class Allocator {
public:
    struct Setting {
        const Convention& convention;
        Moves& moves;
        Runtime& runtime;
        std::vector<uint32_t>&
            spare; ///< words of the frame that are free. They are again when the block ends
    };
    /// The slots that it gets in registers, and those that it hands on.
    Allocator(const Setting& setting, const Block& block, std::span<const uint32_t> gets,
              std::span<const uint32_t> hands);

    const Uses& uses() const { return uses_; }
    std::optional<uint64_t> constantOf(Value value) const;

    void start(Value instruction) { now_ = instruction; }
    /// Frees what the instruction was the last to need.
    void finish();
    /// Lets the registers that were handed out be taken again within one instruction.
    void unpin() { general_.pinned = floats_.pinned = 0; }
    /// Call this behind the last instruction.
    void handOn();

    // The operands.
    Reg inGeneral(Value value);
    Reg inFloat(Value value);
    /// Its copy in memory, if that can be read with this many bytes.
    std::optional<Address> memoryOf(Value value, unsigned bytes);
    void loadInto(Reg to, Value value);
    void storeInto(Address to, Value value);
    /// Into words that follow each other.
    void storeAll(Address to, std::span<const Value> values);
    bool isInGeneral(Value value) const { return places_[value].general >= 0; }
    bool isInFloat(Value value) const { return places_[value].floats >= 0; }
    /// Whether it is in a register that is free after this instruction.
    bool diesInGeneral(Value value) const { return isInGeneral(value) && dies(value); }
    bool diesInFloat(Value value) const { return isInFloat(value) && dies(value); }
    bool dies(Value value) const { return uses_.last(value) == now_; }

    // The result.
    Reg result();
    /// That of an operand if it is free then, or else a new one.
    Reg resultOver(Value operand);
    Reg floatResultOver(Value operand);
    /// The same, with the operand's value in it.
    Reg resultFrom(Value operand);

    void store(uint64_t slot, Value value);
    /// Frees a register, once the instruction has read all its operands.
    void vacate(Reg reg);
    /// The same, for all that a call may change.
    void vacateForCall();
    /// Call these before something else may change a slot, or any.
    void leaveSlot(uint64_t slot);
    void leaveSlots();

private:
    struct Place {
        int8_t general = -1;
        int8_t floats = -1;
        enum : uint8_t { Nowhere, InSlot, InFrame } home = Nowhere;
        uint32_t word = 0;
    };
    struct Bank {
        int8_t Place::*number;
        uint32_t usable;
        uint32_t used = 0;
        uint32_t pinned = 0;
        std::array<Value, 32> holds = {};
    };

    Reg allocate(Bank& bank);
    void assign(Bank& bank, Reg reg, Value value);
    void evict(Bank& bank, Reg reg, bool keep);
    void saveInFrame(Value value);
    void release(Value value);
    bool isRemade(Value value) const;
    bool isNeededLater(Value value) const { return uses_.last(value) > now_; }

    const Convention& convention_;
    Moves& moves_;
    Runtime& runtime_;
    std::vector<uint32_t>& spare_;
    const Block& block_;
    std::span<const uint32_t> hands_;
    std::vector<Value> handed_; ///< for each of those slots
    Uses uses_;
    std::vector<Place> places_;
    std::vector<std::pair<uint64_t, Value>> loads_; ///< by slot
    Bank general_;
    Bank floats_;
    Value now_ = 0;
    bool slotsLeft_ = false;
};

} // namespace sluice::engine::native
