#pragma once

#include <span>
#include <string_view>

#include "sluice/design.h"

namespace sluice {

/// An option that the command line, case files and the library all have.
struct OptionInfo {
    enum class Group {
        Circuit,   ///< decides which circuit a file stands for
        Testbench, ///< decides when its ports act, and for how long
        Run,
        Output, ///< names a file to write, or the form of the answer
    };

    std::string_view name;
    std::string_view value; ///< what help calls its value; empty for a flag
    Group group;
    std::string_view help;
};

std::span<const OptionInfo> optionTable();

/// Throws `Error` for one that is unknown, or whose value is wrong for any circuit.
void checkOptions(const Options& options);

} // namespace sluice
