// A flat module of cells, as Yosys gives it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/bits.h"

namespace sluice::rtl {

/// Numbers of nets, the lowest bit first. 0 and 1 are those constants.
using Bits = std::vector<uint32_t>;

struct Cell {
    std::string type;
    std::string place;                                          ///< in the source, if that is known
    std::map<std::string, std::string, std::less<>> parameters; ///< bits, the highest first
    std::map<std::string, Bits, std::less<>> connections;

    /// These throw `ToolFailure` if there is none.
    const std::string& digits(std::string_view parameter) const;
    uint64_t number(std::string_view parameter) const;
    const Bits& operator[](std::string_view connection) const;
};

struct Module {
    struct Port {
        std::string name;
        bool isOutput;
        Bits bits;
    };

    struct Named {
        std::string name;
        Bits bits;
        std::string initial; ///< the highest bit first
    };

    std::vector<Port> ports; ///< in the order of their declaration
    std::vector<Cell> cells;
    std::vector<Named> nets; ///< those that registers drive

    const Port* port(std::string_view name) const;
};

/// Each module of Yosys's JSON, by its name, as a short text of the same form. `verilog` is what
/// Yosys has read, if GHDL wrote that: its comments have the places in the VHDL.
std::map<std::string, std::string> splitModules(std::string_view text, std::string_view verilog);

/// Reads such a text. Throws `ToolFailure` for one that is no module.
Module readModule(std::string_view text);

} // namespace sluice::rtl
