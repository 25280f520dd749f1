#pragma once

// Operators, loops and buffers on streams. Whatever is made of these alone computes the same at any
// latency and with any added buffers.

#include "builder/builder.h"

namespace sluice::models {

/// An `arith` op of two operands, such as "maxsi".
Value arith(std::string_view op, const Value& a, const Value& b);
/// `cmpi` or `cmpf`, as the operands need.
Value compare(std::string_view predicate, const Value& a, const Value& b);
/// An `arith` conversion, such as "trunci".
Value convert(std::string_view op, const Value& value, const Type& to);
Value select(const Value& condition, const Value& ifTrue, const Value& ifFalse);

// On floats, these are the float ops. Shifts and comparisons are unsigned.
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator!(const Value& a);
Value operator+(const Value& a, int64_t b);
Value operator*(const Value& a, int64_t b);
Value operator&(const Value& a, int64_t b);
Value operator>>(const Value& a, int64_t b);
Value operator<(const Value& a, int64_t b);
Value is(const Value& a, int64_t b);

/// Stages with a latency of one cycle and room for two tokens each.
Value buffered(const Value& value, size_t stages = 1);
/// The stream with `count` zeros in front: what it was that many tokens ago.
Value delayed(const Value& value, size_t count = 1);
/// The tokens for which the condition holds.
Value keep(const Value& condition, const Value& value);
/// Takes a token only from the stream that the condition names.
Value choose(const Value& condition, const Value& ifTrue, const Value& ifFalse);
/// A control token for each token of all of them.
Value join(const Values& values);
/// The stream, with each token held back until `tick` has one too.
Value paced(const Value& value, const Value& tick);

/// The indices of a loop nest, outermost first. They start again after the last trip.
struct Nest {
    Values index;
    Values atEnd; ///< whether each index has its last value
    Value last;   ///< whether all have
};

/// A nest that runs as fast as its indices are taken, at up to one trip in each cycle.
Nest counters(Function& function, const std::vector<size_t>& extents);
/// A nest that makes one trip for each token of `tick`.
Nest counters(const Value& tick, const std::vector<size_t>& extents);

/// Each token, `times` over.
Value repeat(const Value& value, size_t times);
/// The last of every `count` tokens.
Value every(size_t count, const Value& value);
/// A loop nest that runs once for each token of `start`.
Nest loop(const Value& start, const std::vector<size_t>& extents);

} // namespace sluice::models
