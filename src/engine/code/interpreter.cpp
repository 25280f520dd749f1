#include <algorithm>

#include "engine/code/program.h"

namespace sluice::engine::code {
namespace {

template <class Type>
Type* pointerTo(uint64_t address) {
    return reinterpret_cast<Type*>(address); // NOLINT(performance-no-int-to-ptr)
}

uint64_t fieldAt(uint64_t address, unsigned width) {
    return width <= 8    ? *pointerTo<const uint8_t>(address)
           : width <= 32 ? *pointerTo<const uint32_t>(address)
                         : *pointerTo<const uint64_t>(address);
}

class Interpreter final : public Program {
public:
    Interpreter(std::vector<Block> blocks, const Workspace& workspace)
        : blocks_(std::move(blocks)), workspace_(workspace), runs_(blocks_.size()) {
        for (const Block& block : blocks_) {
            values_.resize(std::max(values_.size(), block.code.size()));
            bytes_ += bytesOf(block.code, block.lists) + sizeof(Block) + sizeof(Tally);
        }
    }

    uint32_t run(uint32_t first, uint64_t until) override {
        State& state = workspace_.state;
        Target at = Target::block(first);
        while (!at.leaves()) {
            const Block& block = blocks_[at.number()];
            if (block.cycles > until - state.cycle) {
                at = block.tooLong;
            } else if (const Instruction* exit = execute(block)) {
                at = exit->target();
            } else {
                if (block.counted)
                    count(runs_[at.number()]);
                state.cycle += block.cycles;
                at = block.next;
            }
        }
        return at.number();
    }

    std::span<Tally> runs() override { return runs_; }
    size_t bytes() const override { return bytes_ + bytesOf(values_); }

private:
    /// Gives the exit that is taken, if any.
    const Instruction* execute(const Block& block) {
        State& state = workspace_.state;
        uint64_t* const values = values_.data();
        uint64_t* result = values;
        for (const Instruction& i : block.code) {
            const auto [a, b, c] = i.operands;
            switch (i.kind) {
#define SLUICE_ROW(name, arity, value)                                                             \
    case Kind::name:                                                                               \
        *result = evaluate(logic::Op::name, i.width, values[a], values[b], values[c]);             \
        break;
                SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
            case Kind::Constant: *result = i.number; break;
            case Kind::Load: *result = state.slots[i.number]; break;
            case Kind::Pick: *result = state.slots[i.lower() + values[a]]; break;
            case Kind::Read: *result = state.arrays[i.number][values[a]]; break;
            case Kind::Call:
                *result = workspace_.netlist.functions[i.number](list(block, i));
                break;
            case Kind::Field: *result = fieldAt(values[a] + i.number, i.width); break;
            case Kind::Guard:
                if (values[a] != values[b])
                    return &i;
                break;
            case Kind::Lookup:
                *result = lookUp(i.upper(), pointerTo<const void*>(values[a]), values[b]);
                if (*result == 0)
                    return &i;
                break;
            case Kind::Store: state.slots[i.number] = values[a]; break;
            case Kind::Put: state.slots[i.upper() + values[b]] = values[a]; break;
            case Kind::Write: state.arrays[i.number].set(values[a], values[b]); break;
            case Kind::Count: count(pointerTo<Tally>(values[a])[-1]); break;
            case Kind::Report:
                if (values[block.lists[a]])
                    workspace_.listener.report(i.lower(), state.cycle + i.upper(),
                                               list(block, i).subspan(1));
                break;
            case Kind::Step:
                if (values[a])
                    state.step(workspace_.netlist.devices[i.number]);
                break;
            }
            ++result;
        }
        return nullptr;
    }

    uint64_t lookUp(uint32_t table, const void** row, uint64_t column) const {
        return reinterpret_cast<uint64_t>(row[column] ? row[column]
                                                      : workspace_.fill(table, row, column));
    }

    void count(Tally& tally) const {
        tally.add({1, workspace_.state.cycle, workspace_.state.cycle});
    }

    LimbSpan list(const Block& block, const Instruction& i) {
        list_.clear();
        for (const Value operand : block.operands(i))
            list_.push_back(values_[operand]);
        return list_;
    }

    std::vector<Block> blocks_;
    const Workspace& workspace_;
    std::vector<Tally> runs_;
    Limbs values_;
    Limbs list_;
    size_t bytes_ = 0;
};

} // namespace

std::unique_ptr<Program> interpret(std::vector<Block> blocks, const Workspace& workspace) {
    return std::make_unique<Interpreter>(std::move(blocks), workspace);
}

} // namespace sluice::engine::code
