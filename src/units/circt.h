#pragma once

// The units of CIRCT's `lower-handshake-to-hw`. docs/timing.md has their equations in words.

#include "units/arithmetic.h"

namespace sluice::units::circt {

/// Legacy files became hardware by another lowering, which the known faults are not of.
enum class Lowered : uint8_t { ToHw, ToFirrtl };

Behaviour join();
Behaviour fork();
Behaviour lazyFork();
Behaviour sync();
/// Takes a token from each input, and gives a value that is made of theirs.
Behaviour joined(std::function<Word(const Wiring&)> value);
Behaviour pack();
Behaviour unpack();
Behaviour conditionalBranch();
Behaviour mux(Lowered lowered);
Behaviour merge(Lowered lowered);
Behaviour controlMerge(Lowered lowered);
/// The `alloc` of legacy files.
Behaviour oneToken();

/// Inputs: the addresses, the data from memory, control. Outputs: the data, the addresses.
Behaviour load();
/// Inputs: the addresses, the data, control. Outputs: the data, the addresses.
Behaviour store();
/// Inputs: data and addresses for each store, then addresses for each load.
/// Outputs: data for each load, done for each store, done for each load.
Behaviour memory(size_t loads, size_t stores);

Behaviour operation(const Operation& operation, uint64_t stated, Lowered lowered);

} // namespace sluice::units::circt
