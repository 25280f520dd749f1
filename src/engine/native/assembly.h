#pragma once

// The native back end, as far as it is the same on every processor. x86.cpp and arm.cpp have the
// rest.

#include <map>

#include "engine/native/allocator.h"
#include "engine/native/assembler.h"

namespace sluice::engine::native {

using code::Target;

template <class Pointer>
uint64_t addressOf(Pointer pointer) {
    return reinterpret_cast<uint64_t>(pointer);
}

/// Chooses the instructions for one block.
class BlockWriter {
public:
    virtual ~BlockWriter() = default;
    /// Leaves if the block has no room in the cycles, or in the log.
    virtual void begin(bool reports) = 0;
    /// For all but constants, loads, stores and what is folded.
    virtual void write(Value value) = 0;
    /// Counts the block and its cycles.
    virtual void end() = 0;
};

/// Writes the code of one program.
class Assembly : public Moves, private asmjit::ErrorHandler {
public:
    explicit Assembly(Runtime& target) : runtime(target) {}

    /// Gives false if the system refuses executable memory.
    bool write(std::span<const Block> blocks);

    /// The code that returns with this target.
    asmjit::Label returnWith(Target target);
    asmjit::Label labelOf(Target target) {
        return target.leaves() ? returnWith(target) : entrances_[target.number()];
    }
    /// The code that calls `Runtime::fill`. It keeps every register that is allocated, so the code
    /// around a lookup need not know of it.
    asmjit::Label fillLabel();

    Runtime& runtime;
    /// Each writes code that is seldom jumped to, and is called behind the last block.
    std::vector<std::function<void()>> rareCases;

protected:
    virtual asmjit::BaseAssembler& assembler() = 0;
    virtual const Convention& convention() const = 0;
    virtual std::unique_ptr<BlockWriter> writerFor(const Block& block, uint32_t number,
                                                   Allocator& allocator) = 0;
    virtual void jump(const asmjit::Label& label) = 0;
    /// This is `Runtime::Enter`.
    virtual void writeEntry() = 0;
    /// Returns from that, with the target that is in the scratch register.
    virtual void writeExit() = 0;
    virtual void writeFill() = 0;

private:
    void handle_error(asmjit::Error error, const char* message,
                      asmjit::BaseEmitter* origin) override;
    void writeEntrance(uint32_t number);
    void writeBlock(const Block& block, uint32_t number);

    asmjit::CodeHolder holder_;
    std::vector<std::vector<uint32_t>> handed_; ///< to each block
    std::vector<asmjit::Label> entrances_;      ///< which load those slots
    std::vector<asmjit::Label> bodies_;
    std::vector<uint32_t> offsets_; ///< of the entrances
    std::map<uint32_t, asmjit::Label> returns_;
    asmjit::Label fill_;
    std::vector<uint32_t> spareWords_;
};

std::unique_ptr<Assembly> assemblyForX86(Runtime& runtime);
/// `size` counts the instructions of the blocks, and their lists.
std::unique_ptr<Assembly> assemblyForArm(Runtime& runtime, size_t size);

} // namespace sluice::engine::native
