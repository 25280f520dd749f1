#pragma once

#include <span>

#include "command.h"

namespace sluice::cli {

/// The page for `man`, made from the tables that `--help` is made from.
std::string manualPage(std::span<const Command> commands, std::string_view description);

} // namespace sluice::cli
