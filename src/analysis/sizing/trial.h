#pragma once

#include "analysis/sizing/sizing.h"

namespace sluice::analysis {

/// One circuit on some cases.
struct Trial {
    /// Each case may take up to its bound. It stops at the first that does not finish.
    static Trial of(Circuit circuit, std::span<const SizingCase> cases,
                    std::span<const uint64_t> bounds, bool partial, bool timesHangs = false,
                    Watcher* watcher = nullptr);

    bool finished() const { return figures.status == Status::Finished; }

    SizeFigures figures = {};
    std::vector<uint64_t> cycles = {}; ///< of each case
    std::vector<Words> values = {};
};

/// The case with the words of each array that it is given, and the tokens of each input, in another
/// order. That keeps indices in range. Nothing if it has no such data.
std::optional<SizingCase> shuffled(const SizingCase& original, uint64_t seed);

} // namespace sluice::analysis
