#pragma once

// What the generators of the circuits have in common.

#include <fmt/format.h>

#include "kernel.h"
#include "sluice/builder.h"

namespace sluice::models {

using namespace build;

inline Memory arrayOf(const Function& function, const Buffer& buffer) {
    return function.array(buffer.name, buffer.words, buffer.type.spelling());
}

/// How many of the numbers below `count` leave that remainder, when they are divided by `parts`.
inline size_t shareOf(size_t count, size_t parts, size_t remainder) {
    return (count + parts - 1 - remainder) / parts;
}

/// `index * scale + offset`, without the ops that change nothing.
inline Channel affine(const Channel& index, size_t scale, size_t offset = 0) {
    const Channel scaled = scale == 1 ? index : index * scale;
    return offset == 0 ? scaled : scaled + offset;
}

/// A FIFO for CIRCT, whose only buffers are stages. At a token in each cycle, N stages hold just N
/// tokens, so they cannot wait. Two rows that take the tokens in turn need only half their pace:
/// a token passes those in anything from N to 3N cycles.
///
/// Streams that move in step can share the turns.
class TwoRows {
public:
    explicit TwoRows(const Function& function) : TwoRows(alternating(function)) {}

    /// For streams that enter in step with these, but leave at other times.
    TwoRows leavingApart() const { return TwoRows(entering_); }

    Channel operator()(const Channel& stream, size_t stages) const {
        const auto [odd, even] = branch(entering_, stream);
        const Channel first = even.buffered(stages);
        return choose(leaving_, odd.buffered(stages), first);
    }

private:
    explicit TwoRows(const Channel& entering)
        : entering_(entering), leaving_(alternating(entering.function())) {}

    static Channel alternating(const Function& function) {
        const Channel next = function.feedback("i1");
        Channel now = next.delayed().named("odd");
        next.connect(~now);
        return now;
    }

    Channel entering_, leaving_;
};

} // namespace sluice::models
