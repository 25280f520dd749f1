#include "engine/tier.h"

#include "engine/code/passes.h"

namespace sluice::engine {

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
