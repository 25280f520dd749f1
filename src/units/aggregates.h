#pragma once

// Units that put vectors and structs together, and take parts of them. Each is a join of its
// inputs.

#include "units/wiring.h"

namespace sluice::units::circt {

/// The way to a part: at each level a number, or nothing where an input gives it. Those inputs come
/// last, in order.
using Path = std::vector<std::optional<uint64_t>>;

/// Its first input is the whole.
Behaviour extract(Path path);
/// The inputs of these numbers are the whole, the new part, and the first of the positions.
Behaviour insert(Path path, size_t whole, size_t part, size_t positions);
/// Repeats a number, or a vector along the axes that it lacks or that have one element.
Behaviour broadcast();
/// The inputs are the elements, or with `backwards` the elements from the last to the first.
Behaviour fromElements(bool backwards);

} // namespace sluice::units::circt
