#pragma once

#include <memory>

#include "engine/code/block.h"
#include "engine/state.h"

namespace sluice::engine::code {

/// What blocks work on.
struct Workspace {
    const logic::Netlist& netlist; ///< for its functions and devices
    State& state;
    Listener& listener;
    /// Sets a null pointer of a table's row, and gives it. It may leave it null.
    std::function<const void*(uint32_t table, const void** row, uint32_t column)> fill = {};
};

/// Blocks in a form that can be run. This is all that a back end has to offer.
class Program {
public:
    virtual ~Program() = default;

    /// Runs from a block on, but not beyond the cycle `until`, and gives the number that it leaves
    /// with. If the listener, a function, a device or a table throws, this does, and the state is
    /// of no more use.
    virtual uint32_t run(uint32_t block, uint64_t until) = 0;
    /// For each block that is counted, how often it ran, and the cycles in which it first and last
    /// began.
    virtual std::span<Tally> runs() = 0;
    virtual size_t bytes() const = 0;
};

/// The plain back end, which takes one instruction after another. The workspace must outlive it.
std::unique_ptr<Program> interpret(std::vector<Block> blocks, const Workspace& workspace);

/// The back end for this processor. Null if the build has none, or if the system refuses
/// executable memory.
std::unique_ptr<Program> compileNative(std::span<const Block> blocks, const Workspace& workspace);
bool hasNativeBackEnd();

} // namespace sluice::engine::code
