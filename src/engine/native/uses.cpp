#include "engine/native/uses.h"

#include <algorithm>
#include <numeric>

namespace sluice::engine::native {

Uses::Uses(const Block& block, std::span<const Value> handedOn)
    : block_(block), folded_(block.code.size()), showsBits_(block.code.size()),
      ends_(block.code.size()) {
    chooseFolded();
    const auto size = static_cast<Value>(block.code.size());
    for (Value user = 0; user < size; ++user)
        if (!isFolded(user))
            forEachNeeded(user, [&](Value value) { ++ends_[value]; });
    for (const Value value : handedOn)
        ++ends_[value];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    cursors_ = ends_;
    positions_.resize(size ? ends_.back() : 0);
    for (const Value value : handedOn)
        positions_[--cursors_[value]] = size;
    for (Value user = size; user-- > 0;)
        if (!isFolded(user))
            forEachNeeded(user, [&](Value value) { positions_[--cursors_[value]] = user; });
}

void Uses::chooseFolded() {
    // To compare again is cheaper than to keep the result, unless it keeps the operands for long.
    constexpr Value farthestComparison = 12;
    const auto& code = block_.code;
    const auto isSmall = [&](Value value, uint64_t most) {
        return code[value].kind == Kind::Constant && code[value].number <= most;
    };
    std::vector<uint8_t> needed(code.size()); // as a value of its own
    for (Value user = 0; user < code.size(); ++user) {
        const Instruction& i = code[user];
        const auto operands = block_.operands(i);
        for (size_t n = 0; n < operands.size(); ++n) {
            const Value value = operands[n];
            const Instruction& made = code[value];
            const bool isCondition = i.kind == Kind::Select || i.kind == Kind::Report ||
                                     (i.kind == Kind::Guard && isSmall(operands[1], 1));
            const bool asFlags =
                setsFlags(made) && isCondition && user - value <= farthestComparison;
            const bool asScale = made.kind == Kind::Shl && isSmall(made.operands[1], 3) &&
                                 i.kind == Kind::Add && i.width == made.width;
            needed[value] |= n == 0 && (asFlags || asScale) ? 0 : 1;
            showsBits_[value] |= i.isOperator() && isReal(i.op()) ? 0 : 1;
        }
    }
    for (Value value = 0; value < code.size(); ++value) {
        const Instruction& i = code[value];
        folded_[value] =
            i.kind == Kind::Field || (!needed[value] && (setsFlags(i) || i.kind == Kind::Shl));
    }
}

} // namespace sluice::engine::native
