#pragma once

#include "engine/code/block.h"

namespace sluice::engine::native {

/// For each block, the slots that it expects in registers from the block before, at most so many.
///
/// They are those that it loads first of all that such a block stores, so a loop does not wait for
/// its values to go through memory. The slots are stored all the same. An exit therefore has
/// nothing to save, and any other way into the block only has to load them.
std::vector<std::vector<uint32_t>> handedSlots(std::span<const code::Block> blocks, size_t most);

/// What a block stores into each of some slots, or no value if that must be loaded.
std::vector<code::Value> valuesFor(const code::Block& block, std::span<const uint32_t> slots);

} // namespace sluice::engine::native
