#include "invocation.h"

#include <algorithm>

#include "sluice/options.h"
#include "support/text.h"

namespace sluice::cli {

std::optional<std::string> Invocation::option(std::string_view name) const {
    std::optional<std::string> last;
    for (const auto& [given, value] : options)
        if (given == name)
            last = value;
    return last;
}

std::optional<uint64_t> Invocation::number(std::string_view name) const {
    const auto text = option(name);
    const auto value = text ? toNumber<uint64_t>(*text) : std::nullopt;
    if (text && !value)
        badUsage("--{} needs a whole number, not '{}'", name, clip(*text));
    return value;
}

std::filesystem::path Invocation::file(std::string_view name) const {
    if (option(name) == "")
        badUsage("--{} needs a file name", name);
    return option(name).value_or("");
}

Options Invocation::libraryOptions(bool withCase) const {
    Options shared;
    for (const auto& option : options)
        if (option.first == "case"
                ? withCase
                : std::ranges::count(optionTable(), option.first, &OptionInfo::name) > 0)
            shared.push_back(option);
    return shared;
}

} // namespace sluice::cli
