#pragma once

// The operators that units write their equations in.

#include "logic/builder.h"

namespace sluice::logic {

/// An operator with two operands of one width. Comparisons give one bit.
Word apply(Op op, Word a, Word b);

inline Word operator&(Word a, Word b) {
    return apply(Op::And, a, b);
}
inline Word operator|(Word a, Word b) {
    return apply(Op::Or, a, b);
}
inline Word operator^(Word a, Word b) {
    return apply(Op::Xor, a, b);
}
inline Word operator~(Word a) {
    return a ^ a.like(-1);
}
inline Word operator+(Word a, Word b) {
    return apply(Op::Add, a, b);
}
inline Word operator-(Word a, Word b) {
    return apply(Op::Sub, a, b);
}
inline Word operator*(Word a, Word b) {
    return apply(Op::Mul, a, b);
}
inline Word operator<<(Word a, unsigned distance) {
    return distance < a.width ? apply(Op::Shl, a, a.like(distance)) : a.like(0);
}
inline Word operator>>(Word a, unsigned distance) {
    return distance < a.width ? apply(Op::ShrU, a, a.like(distance)) : a.like(0);
}

inline Word equal(Word a, Word b) {
    return apply(Op::Eq, a, b);
}
/// Unsigned comparisons with a number, which need not fit the word.
Word equal(Word a, uint64_t number);
Word below(Word a, uint64_t number);

/// `condition ? ifTrue : ifFalse`.
Word select(Word condition, Word ifTrue, Word ifFalse);
/// Cuts a word, or extends it with zeros.
Word resize(Word word, unsigned width);
/// Cuts a word, or extends it with its sign.
Word resizeSigned(Word word, unsigned width);
inline Word bitAt(Word word, unsigned position) {
    return resize(word.limb(position / 64) >> (position % 64), 1);
}
inline Word signOf(Word word) {
    return bitAt(word, word.width - 1);
}

/// Lets a data bit steer control. Replay asks for operands from left to right and stops when it
/// has the answer, so write `valid & decide(data)`: idle data then never splits a path.
Bit decide(Word bit);

inline Bit operator&(Bit a, Bit b) {
    return {a.builder, (Word(a) & Word(b)).signal};
}
inline Bit operator|(Bit a, Bit b) {
    return {a.builder, (Word(a) | Word(b)).signal};
}
inline Bit operator^(Bit a, Bit b) {
    return {a.builder, (Word(a) ^ Word(b)).signal};
}
inline Bit operator!(Bit a) {
    return {a.builder, (~Word(a)).signal};
}
inline Bit select(Bit condition, Bit ifTrue, Bit ifFalse) {
    return {condition.builder, select(Word(condition), Word(ifTrue), Word(ifFalse)).signal};
}

} // namespace sluice::logic
