#pragma once

#include "kernel.h"
#include "sluice/job.h"

namespace sluice::models {

/// A kernel with its inputs.
struct Problem {
    std::string name;
    Parameters parameters;
    std::unique_ptr<Kernel> kernel = {};
    Buffers buffers = {};
    std::optional<Buffer> expected = {}; ///< the output, if a golden vector has it
    InputFiles files = {};               ///< that it was read from

    /// From a golden vector. `overrides` are `NAME=VALUE` pairs that count after its own.
    static Problem fromVector(const std::filesystem::path& path,
                              const std::vector<std::pair<std::string, std::string>>& overrides);

    /// The output, by the vector kernel.
    Buffer solve() const;
    std::string circuit() const;
    /// Gives a circuit's run these inputs, and has it expect `output`.
    void pose(Job& job, const Buffer& output) const;
    /// The name that a buffer has in a circuit.
    std::string nameIn(const Design& design, const Buffer& buffer) const;
};

sluice::Values valuesOf(const Buffer& buffer);
/// Bit patterns in hex, with spaces between them, as golden vectors have them.
std::string hexOf(const Buffer& buffer);
/// The first word in which two buffers differ. Any NaN equals any other.
std::optional<size_t> firstDifference(const Buffer& a, const Buffer& b);

} // namespace sluice::models
