#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "engine/code/block.h"

namespace sluice::engine::code {

/// Joins blocks that run one after another into one. What one stores, the next then takes straight
/// from where it was computed, and only the last store to each slot is left. They must name their
/// slots, and so have no `Pick` or `Put`.
class Fusion {
public:
    /// Adds a block, whose exits then leave all that was added undone. Refuses, and changes
    /// nothing, if that cannot be: behind a device's step, or if an exit needs a word that an
    /// earlier block may have written.
    bool append(const Block& block);
    /// The whole, which goes on where the last block does.
    Block finish() &&;

    uint32_t cycles() const { return whole_.cycles; }
    size_t size() const { return whole_.code.size(); }

private:
    bool isLate(const Block& block, const Instruction& i, const std::vector<bool>& late) const;

    Block whole_{.code = {}, .lists = {}, .cycles = 0, .next = {}, .tooLong = {}};
    std::vector<bool> late_;                    ///< it must wait for an effect
    std::unordered_map<uint64_t, Value> slots_; ///< what each holds by now
    std::vector<uint64_t> stored_;
    std::unordered_set<uint64_t> written_; ///< arrays
    std::vector<Instruction> steps_;
};

/// Folds constants, shares equal instructions, and puts cheaper ones in the place of others.
Block simplify(const Block& block);

/// Drops what nothing needs.
Block withoutUnused(const Block& block);

/// The same, and orders the rest so that a value is computed just before its use.
Block schedule(const Block& block);

/// Gets the text of a block as it comes from a tier, and again after each pass.
using Dump = std::function<void(std::string_view stage, const std::string& text)>;

/// The passes that every block goes through, in their order.
inline Block optimise(const Block& block, const Dump& dump = {}) {
    const Block simple = simplify(block);
    Block ordered = schedule(simple);
    if (dump) {
        dump("input", toText(block));
        dump("simplify", toText(simple));
        dump("schedule", toText(ordered));
    }
    return ordered;
}

} // namespace sluice::engine::code
