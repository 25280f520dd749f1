#pragma once

// What the commands that work on the reference kernels share.

#include "arrays.h"
#include "command.h"

namespace sluice::cli {

constexpr OwnOption parameterOption{"param", "NAME=VALUE",
                                    "A size or mode of the kernel, as in m=128", "p"};

/// The golden vector of `--case`, or else the kernel that the first word names, on the inputs of
/// `--in` or on random ones.
models::Problem problemOf(const Invocation& invocation, Reply& reply);

/// The two sides of an option's `NAME=VALUE`.
std::pair<std::string, std::string> sidesOf(std::string_view option, const std::string& text);

/// A run of the problem's circuit, or of the one in `file`. `Problem::pose` gives it the inputs.
Job kernelJob(const Invocation& invocation, const models::Problem& problem,
              const std::filesystem::path& file = {});

} // namespace sluice::cli
