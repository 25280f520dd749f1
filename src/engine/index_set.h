#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace sluice::engine {

/// A set of small numbers that is walked in rising order. A second level of bits marks the words in
/// use, so that a walk costs what is in the set, and hardly what could be.
class IndexSet {
public:
    explicit IndexSet(size_t bound) : words_(bound / 64 + 1), used_(words_.size() / 64 + 1) {}

    void insert(uint32_t index) {
        words_[index / 64] |= bit(index);
        used_[index / 4096] |= bit(index / 64);
    }

    void erase(uint32_t index) {
        if ((words_[index / 64] &= ~bit(index)) == 0)
            used_[index / 4096] &= ~bit(index / 64);
    }

    void assign(uint32_t index, bool present) { present ? insert(index) : erase(index); }

    template <class Visit>
    void forEach(Visit visit) const {
        for (uint32_t group = 0; group < used_.size(); ++group)
            for (uint64_t words = used_[group]; words; words &= words - 1) {
                const uint32_t word = group * 64 + std::countr_zero(words);
                for (uint64_t bits = words_[word]; bits; bits &= bits - 1)
                    visit(word * 64 + std::countr_zero(bits));
            }
    }

    /// Empties the set from the bottom. `visit` may insert numbers above the one that it is given.
    template <class Visit>
    void drain(Visit visit) {
        for (uint32_t group = 0; group < used_.size(); ++group)
            while (used_[group]) {
                const uint32_t word = group * 64 + std::countr_zero(used_[group]);
                while (const uint64_t bits = words_[word]) {
                    words_[word] = bits & (bits - 1);
                    visit(word * 64 + std::countr_zero(bits));
                }
                used_[group] &= ~bit(word);
            }
    }

private:
    static uint64_t bit(uint32_t index) { return uint64_t{1} << (index % 64); }

    std::vector<uint64_t> words_;
    std::vector<uint64_t> used_;
};

} // namespace sluice::engine
