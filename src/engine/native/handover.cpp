#include "engine/native/handover.h"

#include <algorithm>

namespace sluice::engine::native {
namespace {

bool steps(const code::Block& block) {
    return !block.code.empty() && block.code.back().kind == code::Kind::Step;
}

} // namespace

std::vector<std::vector<uint32_t>> handedSlots(std::span<const code::Block> blocks, size_t most) {
    std::vector<std::vector<uint32_t>> stored(blocks.size());
    for (const code::Block& block : blocks)
        for (const code::Instruction& i : block.code)
            if (i.kind == code::Kind::Store && !block.next.leaves() && !steps(block))
                stored[block.next.number()].push_back(i.lower());

    std::vector<std::vector<uint32_t>> handed(blocks.size());
    for (size_t number = 0; number < blocks.size(); ++number) {
        std::ranges::sort(stored[number]);
        for (const code::Instruction& i : blocks[number].code)
            if (i.kind == code::Kind::Load && handed[number].size() < most &&
                std::ranges::binary_search(stored[number], i.lower()))
                handed[number].push_back(i.lower());
    }
    return handed;
}

std::vector<code::Value> valuesFor(const code::Block& block, std::span<const uint32_t> slots) {
    std::vector<code::Value> values(slots.size(), code::noValue);
    for (const code::Instruction& i : block.code) {
        if (i.kind != code::Kind::Store || steps(block))
            continue;
        const code::Kind kind = block.code[i.operands[0]].kind;
        for (size_t n = 0; n < slots.size(); ++n)
            if (slots[n] == i.number && kind != code::Kind::Field && kind != code::Kind::Constant)
                values[n] = i.operands[0];
    }
    return values;
}

} // namespace sluice::engine::native
