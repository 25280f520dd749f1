#include "engine/tier.h"

#include "engine/code/passes.h"

namespace sluice::engine {

size_t TierShared::tierBytes() const {
    constexpr size_t leastCap = size_t{64} << 20;
    constexpr size_t capOfANode = 800; // most of which is code
    return (tuning.bytes ? tuning.bytes
                         : std::max(leastCap, capOfANode * workspace.netlist.nodes.size())) /
           2;
}

std::unique_ptr<code::Program> TierShared::compile(std::vector<code::Block> blocks,
                                                   const code::Workspace& target) const {
    ++statistics.compilations;
    for (code::Block& block : blocks) {
        block = optimise(block, tuning.dump ? *tuning.dump : code::Dump());
        statistics.instructions += block.code.size();
    }
    if (runsNative()) {
        if (auto program = compileNative(blocks, target))
            return program;
        statistics.codeRefused = true;
    }
    return interpret(std::move(blocks), target);
}

} // namespace sluice::engine
