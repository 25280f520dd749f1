#include <algorithm>

#include "engine/code/passes.h"

namespace sluice::engine::code {

bool Fusion::isLate(const Block& block, const Instruction& i, const std::vector<bool>& late) const {
    if (i.kind == Kind::Load) {
        const auto known = slots_.find(i.number);
        return known != slots_.end() && late_[known->second];
    }
    return i.isEffect() || (i.kind == Kind::Read && written_.contains(i.number)) ||
           std::ranges::any_of(block.operands(i), [&](Value operand) { return late[operand]; });
}

bool Fusion::append(const Block& block) {
    std::vector<bool> late;
    bool wrote = false;
    for (const Instruction& i : block.code) {
        late.push_back(isLate(block, i, late) || (wrote && i.kind == Kind::Read));
        wrote |= i.kind == Kind::Write;
        if (!steps_.empty() || (i.isExit() && late.back()))
            return false;
    }

    std::vector<Value> became(block.code.size());
    for (Value value = 0; value < block.code.size(); ++value) {
        Instruction i = block.code[value];
        if (i.kind == Kind::Store) {
            slots_[i.number] = became[i.operands[0]];
            stored_.push_back(i.number);
        } else if (i.kind == Kind::Step) {
            i.operands[0] = became[i.operands[0]];
            steps_.push_back(i);
        } else if (i.kind == Kind::Load && slots_.contains(i.number)) {
            became[value] = slots_[i.number];
        } else {
            if (i.kind == Kind::Report)
                i.number += uint64_t{whole_.cycles} << 32;
            became[value] = whole_.copy(block, i, became);
            late_.push_back(late[value]);
            if (i.kind == Kind::Load)
                slots_[i.number] = became[value];
            if (i.kind == Kind::Write)
                written_.insert(i.number);
        }
    }
    whole_.cycles += block.cycles;
    whole_.next = block.next;
    return true;
}

Block Fusion::finish() && {
    Block result = whole_.emptied();
    std::vector<Value> became(whole_.code.size());
    for (const bool late : {false, true})
        for (Value value = 0; value < became.size(); ++value)
            if (late_[value] == late)
                became[value] = result.copy(whole_, whole_.code[value], became);

    std::ranges::sort(stored_);
    stored_.erase(std::unique(stored_.begin(), stored_.end()), stored_.end());
    for (const uint64_t slot : stored_)
        result.add(Kind::Store, 64, {became[slots_[slot]]}, slot);
    for (const Instruction& step : steps_)
        result.copy(whole_, step, became);
    return result;
}

} // namespace sluice::engine::code
