#pragma once

#include <variant>

#include "rtl/part.h"
#include "rtl/workshop.h"

namespace sluice::rtl {

/// The command that starts each run of GHDL.
std::vector<std::string> ghdlCommand(std::string_view action);

/// The same VHDL, without what GHDL cannot turn into Verilog.
std::string synthesisable(std::string_view vhdl);

/// An entity of such files, with GHDL's faults repaired. Throws `ToolFailure`.
std::string toVerilog(const Workshop& shop, const std::vector<std::string>& files,
                      const std::string& top,
                      std::span<const std::pair<std::string, std::string>> generics);

/// The text that `readModule` takes, or why there is none. Files are named as by `nameOfCopy`.
using Synthesised = std::variant<std::string, ToolFailure>;

/// Runs the tools on parts of one language. Those that are cut from a top level share a run, unless
/// that fails.
std::vector<Synthesised> synthesise(std::span<const Part* const> parts,
                                    const std::atomic<bool>& cancelled);

} // namespace sluice::rtl
