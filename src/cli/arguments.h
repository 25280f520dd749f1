#pragma once

#include <span>

#include "command.h"

namespace sluice::cli {

/// Fills `invocation` and gives its command. Gives null, with the text in `help`, for `--help`,
/// `--man` and `--version`. Throws for bad usage.
const Command* parseArguments(std::span<const Command> commands, std::vector<std::string> arguments,
                              Invocation& invocation, std::string& help);

} // namespace sluice::cli
