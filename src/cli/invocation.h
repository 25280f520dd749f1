#pragma once

#include <optional>

#include <fmt/format.h>

#include "sluice/design.h"

namespace sluice::cli {

/// Stops because the command line is wrong.
template <class... Args>
[[noreturn]] void badUsage(fmt::format_string<Args...> text, Args&&... args) {
    throw Error(Status::Error, {Severity::Error, fmt::format(text, std::forward<Args>(args)...)});
}

/// A command line, taken apart.
struct Invocation {
    std::vector<std::string> words; ///< what is no option
    /// Without dashes. A flag has the value "true" or "false".
    Options options;

    /// The last value of an option.
    std::optional<std::string> option(std::string_view name) const;
    bool flag(std::string_view name) const { return option(name) == "true"; }
    /// The value of an option that is a whole number, if it is given.
    std::optional<uint64_t> number(std::string_view name) const;
    /// The value of an option that names a file, or an empty path.
    std::filesystem::path file(std::string_view name) const;
    /// Those that the library has, with `case` or without.
    Options libraryOptions(bool withCase = true) const;
};

} // namespace sluice::cli
