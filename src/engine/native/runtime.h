#pragma once

#include <exception>

#include "engine/code/program.h"

namespace sluice::engine::native {

/// A program of machine code, with all that it needs of C++. None of this depends on the
/// processor.
///
/// Reports go to a log, without a branch or a call, and reach the listener when the code returns.
/// An exception cannot pass through the code, so the functions that it calls keep theirs for then.
class Runtime final : public code::Program {
public:
    /// The code keeps its own values in a frame. These are the first words of that.
    enum Word : uint32_t {
        Cycle,
        Until,
        LogEnd,   ///< where the next record goes
        LogLimit, ///< a block that reports must return if `LogEnd` is beyond this
        FixedWords,
    };
    /// A record has the number of its site and the first cycle of its block, and then the values.
    static constexpr uint32_t recordHead = 2;
    /// The start of the code. It gives a `Target`, which is a block if the log is full.
    using Enter = uint32_t (*)(uint64_t* frame, uint64_t* slots, const void* block);

    Runtime(const code::Workspace& workspace, std::span<const code::Block> blocks);
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    ~Runtime() override;

    uint32_t run(uint32_t block, uint64_t until) override;
    std::span<Tally> runs() override;
    size_t bytes() const override;

    // For writing the code.
    const code::Workspace& workspace() const { return workspace_; }
    /// Gives the first of some new words of the frame.
    uint32_t addWords(size_t count);
    static uint32_t tallyOf(uint32_t block) { return FixedWords + block * sizeof(Tally) / 8; }
    uint32_t addReportSite(const code::Instruction& report);
    struct CallSite {
        uint32_t number;
        uint32_t arguments; ///< their first word in the frame
    };
    CallSite addCallSite(const code::Instruction& call);
    /// Copies the code to pages that are then made executable. False if the system refuses.
    bool install(std::span<const uint8_t> code, std::vector<uint32_t> blockOffsets);

    // For the code to call.
    static uint64_t call(Runtime* self, uint32_t site) noexcept;
    static void step(Runtime* self, const logic::Device* device, uint64_t* words) noexcept;
    static const void* fill(Runtime* self, uint32_t table, const void** row,
                            uint32_t column) noexcept;

private:
    struct ReportSite {
        uint32_t tag, cycle, values;
    };
    /// Idle data stays the same, so a call keeps its last arguments and its result.
    struct Call {
        uint32_t function, arguments, count;
        bool made = false;
        uint64_t result = 0;
    };

    template <class Work>
    auto guarded(Work work) noexcept;
    void drainLog();

    const code::Workspace& workspace_;
    Limbs frame_;
    Limbs log_;
    size_t longestLogging_ = 0; ///< the most words that one block logs
    std::vector<ReportSite> reports_;
    std::vector<Call> calls_;
    std::vector<uint32_t> blockOffsets_;
    std::span<uint8_t> pages_;
    std::exception_ptr failure_;
};

} // namespace sluice::engine::native
