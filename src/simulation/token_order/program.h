#pragma once

#include "engine/tier.h"
#include "simulation/token_order/bounds.h"
#include "simulation/token_order/runner.h"

namespace sluice::token_order {

/// A flow as code.
///
/// That code looks neither at the horizon nor at alarms. It runs in batches, with a checkpoint
/// after each, and a batch that has gone too far is taken back. It is also *lean*: it stores no
/// time that it will never read. The runner may need those, so before the code hands back, its last
/// batch or two are interpreted again with all stores.
class Program {
public:
    /// The runner must be at the flow's head. A block that leaves does so with the number of its
    /// marking.
    Program(Flow flow, Runner& runner, const engine::TierShared& shared,
            const std::vector<bool>& alwaysKept);

    bool mayStart() const;
    struct Exit {
        uint32_t marking;
        /// It has come near the horizon or an alarm. Otherwise it has met a way that it does not
        /// have.
        bool isNearEnd = false;
        uint64_t instructions = 0; ///< about how many it has run
        /// Times that those batches did not store, so that all had to be run again. They should be
        /// kept.
        std::vector<Slot> lost = {};
    };
    /// `pulse` is called between batches.
    Exit run(const std::function<void()>& pulse);
    size_t bytes() const;

private:
    struct Checkpoint {
        uint64_t blocks = 0; ///< that were run before it
        uint32_t marking = 0;
        Limbs slots = {};
        std::vector<Words> arrays = {};
        std::vector<size_t> delivered = {};
    };

    void compileCareful(const Flow& flow);
    void compileLean(Flow& flow);
    void save(Checkpoint& into, uint32_t marking) const;
    void restore(const Checkpoint& from);
    /// Runs on from the restored checkpoint with all stores. Gives the times that are still unknown
    /// then.
    std::vector<Slot> runCarefully(uint32_t marking, uint64_t until);

    Runner& runner_;
    const engine::TierShared& shared_;
    code::Workspace workspace_;
    std::vector<Bound> bounds_;
    std::vector<uint32_t> blockOf_; ///< of each marking
    std::vector<Slot> times_;
    Flow::Times stored_;            ///< by some block
    std::vector<Flow::Times> live_; ///< at each marking, the times that lean code has right
    std::vector<code::Block> carefulBlocks_;
    std::unique_ptr<code::Program> careful_;
    std::unique_ptr<code::Program> lean_;
    uint64_t batch_ = 0; ///< in blocks
    uint64_t instructionsOfABlock_ = 0;

    std::vector<Slot> written_; ///< first the times
    size_t writtenTimes_ = 0;
    std::vector<uint32_t> writtenArrays_;
    Checkpoint first_;
    Limbs firstTimes_;
    Checkpoint older_;
    Checkpoint newer_;
};

} // namespace sluice::token_order
