#include "engine/replay/lower.h"

#include <utility>

namespace sluice::engine {

code::Block PathLowering::lower(std::span<const Instruction> path,
                                const std::function<std::optional<code::Target>(size_t)>& exitOf) {
    using code::Kind;
    block_.code.reserve(2 * path.size());
    size_t guards = 0;
    for (const Instruction& i : path) {
        const auto [to, a, b] = std::array{slotAt(i.to), slotAt(i.a), slotAt(i.b)};
        switch (i.code) {
        case Code::Move: set(to, read(a)); break;
        case Code::Constant: set(to, block_.constant(i.constant())); break;
        case Code::Read: set(to, block_.add(Kind::Read, 64, {read(a)}, i.b)); break;
        case Code::Call: set(to, block_.add(Kind::Call, 64, arguments(i), i.b)); break;
        case Code::Write: block_.add(Kind::Write, 64, {read(a), read(b)}, i.to); break;
        case Code::Report:
            block_.add(Kind::Report, 64, arguments(i, {block_.constant(1)}), i.to);
            break;
        case Code::Step: block_.add(Kind::Step, 64, {block_.constant(1)}, i.to); break;
        case Code::Guard:
            if (const auto exit = exitOf(guards++))
                block_.add(Kind::Guard, 1, {read(a), block_.constant(i.b)}, exit->bits);
            break;
        default: {
            const auto op = static_cast<logic::Op>(i.code);
            std::array operands{i.a, i.b, i.c};
            for (uint32_t& operand : std::span(operands).first(arityOf(op)))
                operand = read(slotAt(operand));
            set(to, block_.add(code::kindOf(op), i.width, std::span(operands).first(arityOf(op))));
        }
        }
    }
    return std::exchange(block_, {});
}

/// A path never reads a register after it has loaded it.
code::Value PathLowering::read(Slot slot) {
    const size_t registers = netlist_.registers.size();
    return slot < registers ? block_.add(code::Kind::Load, netlist_.registers[slot].width, {}, slot)
                            : scratch_[slot - registers];
}

void PathLowering::set(Slot slot, code::Value value) {
    const size_t registers = netlist_.registers.size();
    if (slot < registers) {
        block_.add(code::Kind::Store, 64, {value}, slot);
    } else {
        scratch_.resize(std::max(scratch_.size(), slot - registers + 1));
        scratch_[slot - registers] = value;
    }
}

std::vector<code::Value> PathLowering::arguments(const Instruction& i,
                                                 std::vector<code::Value> first) {
    for (uint32_t n = 0; n < i.c; ++n)
        first.push_back(read(slotAt(i.a + n)));
    return first;
}

} // namespace sluice::engine
