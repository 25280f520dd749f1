// The instances, signals and ports that a text of Verilog or VHDL has.
#pragma once

#include <optional>

#include "rtl/hdl_text.h"

namespace sluice::rtl {

struct Instance {
    struct Port {
        std::string formal;
        std::vector<std::string> actuals; ///< several are side by side, the highest first
    };

    std::string label, module;
    std::string architecture = {};
    std::vector<std::pair<std::string, std::string>> generics = {}; ///< one by position has no name
    std::vector<Port> ports = {};
    size_t begin = 0, end = 0; ///< in the text
};

std::vector<Instance> findInstances(const HdlWords& words);

/// A port or a signal of a top level, which has only bits and plain vectors.
struct Net {
    std::string name;
    unsigned width = 1;
    bool isVector = false;
};

/// In the order of their declarations.
std::vector<Net> findNets(const HdlWords& words);

/// What a VHDL entity declares.
struct Entity {
    struct Member {
        std::string name, type, initial;
    };

    std::string context; ///< the `library` and `use` clauses before it
    std::vector<Member> generics, ports;
};

std::optional<Entity> findEntity(const HdlWords& words, std::string_view name);

} // namespace sluice::rtl
