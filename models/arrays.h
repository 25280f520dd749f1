// How the buffers of each kernel look to a user: as arrays with shapes, which the parameters give.
#pragma once

#include "problem.h"

namespace sluice::models {

using Arrays = std::vector<std::pair<std::string, sluice::Values>>;

/// The kernel on these arrays, whose shapes give the sizes that the parameters do not. The other
/// buffers are random.
Problem problemOn(std::string_view kernel, Parameters parameters, const Arrays& arrays,
                  uint64_t seed, std::vector<Diagnostic>& warnings);

/// Gives one buffer of a problem other contents.
void fill(Problem& problem, const std::string& name, const sluice::Values& array,
          std::vector<Diagnostic>& warnings);

/// A buffer in its own shape, or flat where offsets or strides leave gaps in it.
sluice::Values arrayOf(const Problem& problem, const Buffer& buffer);

/// For each kernel: its buffers, and its parameters with their defaults.
std::string describeKernels();

} // namespace sluice::models
