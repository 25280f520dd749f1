#pragma once

#include "dialects/lowering.h"
#include "ir/attribute.h"

namespace sluice::dialects {

/// Its `handshake.name`, or else the name of its first result, or else its op and line.
std::string nameOfUnit(const ir::Operation& op, const ir::Module& module);

/// One op, as its dialect's `build` sees it: what it says, ways to check that, and ways to add its
/// unit to the circuit.
class OpSite {
public:
    /// Checks that the operands exist, and have the types that the op states.
    OpSite(Lowering& lowering, const ir::Operation& op, size_t firstResult);

    const ir::Operation& op() const { return op_; }
    const BuildOptions& options() const { return lowering_.options; }
    const Dialect& dialect() const { return lowering_.dialect; }
    size_t inputs() const { return operands_.size(); }
    size_t outputs() const { return op_.resultTypes.size(); }
    /// The type of an operand, or of a result.
    const Type& in(size_t i = 0) const;
    const Type& out(size_t i = 0) const { return op_.resultTypes[i]; }

    std::optional<ir::AttributeValue> attribute(std::string_view name) const;
    /// Says that an attribute is known, although this run has no use for it.
    void knows(std::string_view name) const;
    /// Of those that were neither asked for nor are known to be harmless.
    void warnOfUnreadAttributes() const;
    /// The first of the spellings that the op has. It must have one.
    ir::AttributeValue need(std::initializer_list<std::string_view> names) const;

    /// Stops with "'OP' " and the text.
    template <class... Args>
    [[noreturn]] void reject(fmt::format_string<Args...> text, Args&&... args) const {
        fail(op_.location, "'{}' {}", op_.name, fmt::format(text, std::forward<Args>(args)...));
    }
    void expectCounts(size_t inputs, size_t outputs) const;
    void expectAtLeast(size_t inputs, size_t outputs) const;
    void expectIn(size_t i, const Type& type) const;
    void expectOut(size_t i, const Type& type) const;
    /// Every operand from `first` on.
    void expectIns(const Type& type, size_t first = 0) const;
    /// `type` is that of an address, or of a number that tells `choices` inputs apart.
    void expectIndex(const Type& type, size_t choices = 1) const;

    /// The op that an operand comes from, behind any of the ops `through`; empty for an argument.
    struct Origin {
        std::string_view op;
        uint32_t result = 0;
    };
    Origin sourceOf(size_t operand, std::initializer_list<std::string_view> through) const;
    /// Whether the function has one of these ops.
    bool followsOp(std::initializer_list<std::string_view> names) const;

    /// Tells the user what was assumed, once for each function.
    void note(std::string_view message) const;

    void warn(std::string message) const {
        lowering_.circuit.notes.push_back(
            diagnose(Severity::Warning, op_.location, std::move(message)));
    }
    /// Says that an option, as in "latency addf", has applied to this op.
    void obeys(std::string option) const {
        lowering_.circuit.appliedOptions.insert(std::move(option));
    }
    /// Says that the file has an older spelling of buffers, which new ones must then have too.
    void spellsBuffers(BufferSpelling spelling) const {
        lowering_.circuit.bufferSpelling = spelling;
    }

    /// Takes the first operand as an array, so that it is no input of the unit.
    MemoryId takeArray();
    /// Makes the op's result an array.
    MemoryId defineArray() const;
    MemoryId addMemory(std::string name, const Type& type) const;
    Memory& memory(MemoryId id) const { return lowering_.circuit.memories[id]; }

    /// Moves an operand to a later place among the unit's inputs.
    void moveOperand(size_t from, size_t to);
    /// Adds the op's unit. Its inputs are the operands, and its outputs the results.
    Unit& build(Behaviour behaviour);
    /// A unit with no equations yet, on all the operands. An array among them is the one that it
    /// serves.
    Unit& buildOpaque();
    void buildInstance();
    /// Makes each operand a result of the function.
    /// Older Dynamatic files have more operands than results, and wait for those too.
    enum class Surplus { Error, Awaited };
    void buildReturn(Surplus surplus = Surplus::Error);
    /// Says that no option or analysis may add room or delay to an operand's or a result's channel.
    void fixInput(size_t operand) const { operands_[operand]->fixed = true; }
    void fixOutput(size_t result) const { results_[result].fixed = true; }

private:
    MemoryId serve(Lowering::Value& value) const;
    std::string unitName() const;
    UnitId addUnit(Behaviour behaviour, std::string name,
                   std::span<Lowering::Value* const> inputs) const;

    Lowering& lowering_;
    const ir::Operation& op_;
    std::vector<Lowering::Value*> operands_;
    std::vector<uint32_t> numbers_; ///< of the operands, among those of the op
    std::span<Lowering::Value> results_;
    mutable std::vector<const ir::Attribute*> read_;
    bool takesArray_ = false;
};

} // namespace sluice::dialects
