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
        Run,       ///< gives the inputs, or chooses the engine
        Output,    ///< names a file that one run writes
        Summary,   ///< changes what is printed of one run
        Checks,    ///< says what is looked for in a run
        Verdict,   ///< says which findings are failures
        Sizing,
        Search, ///< says what `verify` varies, and for how long
        Suite,
    };

    std::string_view name;
    std::string_view value; ///< what help calls its value; empty for a flag
    Group group;
    std::string_view help;
};

std::span<const OptionInfo> optionTable();

/// Whether a command, such as "size", takes the options of a group. It refuses all others.
bool obeys(std::string_view command, OptionInfo::Group group);

/// Throws `Error` for an option that the command refuses, and says where it belongs.
void requireObeyed(std::string_view command, std::string_view option);

/// Throws `Error` for one that is unknown, that the command refuses, or whose value is wrong for
/// any circuit.
void checkOptions(const Options& options, std::string_view command = "simulate");

} // namespace sluice
