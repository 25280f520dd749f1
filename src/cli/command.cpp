#include "cli/command.h"

#include <spdlog/spdlog.h>

namespace sluice::cli {

std::optional<std::string> Invocation::option(std::string_view name) const {
    std::optional<std::string> last;
    for (const auto& [given, value] : options)
        if (given == name)
            last = value;
    return last;
}

void Reply::say(const Diagnostic& diagnostic) {
    constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    std::string lines = render(diagnostic);
    lines.pop_back();
    spdlog::log(levels.at(static_cast<size_t>(diagnostic.severity)), "{}{}",
                diagnostic.place ? "" : "sluice: ", lines);
    diagnostics.push_back(diagnostic);
}

void Reply::say(const std::vector<Diagnostic>& several) {
    for (const Diagnostic& diagnostic : several)
        say(diagnostic);
}

} // namespace sluice::cli
