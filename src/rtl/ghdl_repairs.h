// GHDL 2.0 writes Verilog that is wrong in several ways. Where a later one is right, these change
// nothing.
#pragma once

#include <functional>
#include <string>

namespace sluice::rtl {

/// VHDL in which no name is a keyword of Verilog.
std::string withoutVerilogKeywords(std::string_view vhdl);

/// GHDL cannot synthesise `y(7 downto 4) <= (3 downto 0 => x)`, but it can with `others`.
std::string withOthersForRanges(std::string vhdl);

/// A name of such a text, as it was before.
std::string originalName(std::string name);

/// `rawVhdl` gives the same netlist as VHDL. It is called only if that is needed.
std::string repairVerilog(std::string_view verilog, const std::function<std::string()>& rawVhdl);

} // namespace sluice::rtl
