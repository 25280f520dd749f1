#pragma once

#include <list>

#include "engine/replay/traces.h"
#include "engine/tier.h"

namespace sluice::engine {

/// Runs each cycle from a record of what the same control state did before, and records it first
/// where there is none. In a record, all valid and ready logic has gone, and so has every idle
/// unit.
///
/// Records are interpreted until that has cost as much as compiling them would. The warm states
/// around the present one then become a program, and if that runs for long, another with its loops
/// fused.
class Replay final : public Tier {
public:
    explicit Replay(const TierShared& shared);

    bool run(uint64_t until) override;
    void reload() override;
    void reloadInputs() override {}
    void settleTallies() override;
    bool isPreparing() const override { return isFolding_; }
    size_t bytes() const override;

private:
    /// A program, and what it was made from.
    struct Chunk {
        std::unique_ptr<code::Program> program;
        std::vector<std::vector<PathNumber>> paths; ///< of each block
        uint64_t instructions = 0;                  ///< of its warm states
        uint64_t cyclesToFusing = UINT64_MAX;
        size_t entrances = 0;
        size_t bytes = 0;
    };
    struct Entrance {
        Chunk* chunk = nullptr;
        uint32_t block = 0;
    };
    enum class Stop { Reached, Paused, Miss, Entrance, Costly };

    Stop interpret(uint64_t until);
    void runCompiled(uint64_t until);
    void record();
    void considerCompiling();
    void compile(const WarmStates& warm, Loops loops);
    void collectRuns();
    void clear();
    /// What turns the state `root` into the present one, which `root` then becomes.
    std::span<const ControlStates::Change> catchUp(ControlStates::Root& root);

    const TierShared& shared_;
    const logic::Netlist& netlist_;
    State& state_;
    ControlStates states_;
    Folds folds_;
    bool isFolding_ = false; ///< the last run has recorded or compiled for that
    Recorder recorder_;
    Table table_;
    StateNumber current_{};
    ControlStates::Root inRecorder_ = 0;
    ControlStates::Root inSlots_ = 0;
    std::vector<ControlStates::Change> changes_;

    std::list<Chunk> chunks_;
    std::vector<Entrance> entrances_; ///< of each state
    size_t chunkBytes_ = 0;
    uint64_t work_ = 0;      ///< instructions interpreted since the last compilation
    uint64_t workLimit_ = 0; ///< at which compiling is considered again
};

} // namespace sluice::engine
