#pragma once

#include "logic/netlist.h"
#include "support/interner.h"

namespace sluice::engine {

/// Names the values of all control registers together with one small number.
///
/// The registers are packed into words, and the words are the leaves of a binary tree whose equal
/// subtrees are shared. A state is the number of its root. So a new state costs time and memory for
/// what changed, and not for the size of the circuit, and so does the difference between two.
class ControlStates {
public:
    using Root = uint32_t;
    struct Change {
        uint32_t reg;
        uint64_t value;
    };

    explicit ControlStates(const logic::Netlist& netlist);

    /// The state in which the registers have these values.
    Root encode(LimbSpan registers);
    /// The state that `from` becomes. It reorders `changes`.
    Root apply(Root from, std::span<Change> changes);
    /// Appends what turns one state into the other.
    void difference(Root from, Root to, std::vector<Change>& into) const;

    /// Forgets every state.
    void clear();
    size_t bytes() const { return table_.bytes() + entries_.capacity() * sizeof(uint64_t); }

private:
    struct Field {
        uint32_t word = 0;
        uint8_t shift = 0;
        uint8_t width = 0; ///< 0 for a data register
    };

    uint32_t intern(uint64_t entry);
    uint32_t apply(uint32_t tree, unsigned height, std::span<const Change> changes);
    void difference(uint32_t from, uint32_t to, unsigned height, uint32_t word,
                    std::vector<Change>& into) const;

    std::vector<Field> fields_;
    std::vector<uint32_t> owners_; ///< the register of each packed bit
    unsigned height_ = 0;
    std::vector<uint64_t> entries_; ///< a leaf's word, or the numbers of two subtrees
    InternTable table_;
};

} // namespace sluice::engine
