#include "cli/command.h"
#include "cli/terminal.h"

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

void Reply::guard(const std::function<void()>& step) {
    try {
        step();
    } catch (const Error& error) {
        status = interrupted() ? Status::Interrupted : error.status();
        say(error.diagnostic());
    } catch (const std::bad_alloc&) {
        status = Status::Error;
        say(errorAt({}, "there is not enough memory for this input"));
    } catch (const std::filesystem::filesystem_error& error) {
        status = Status::Error;
        say(errorAt({}, "{}: {}", error.path1().string(), error.code().message()));
    } catch (const std::exception& error) {
        status = Status::Internal;
        say(errorAt({}, "this is a bug in sluice: {}", error.what()));
    }
}

std::vector<OwnOption> Command::allOptions() const {
    using Group = io::Option::Group;
    std::vector<OwnOption> all = options;
    if (takes == Takes::RunOptions)
        all.push_back(
            {"case", "FILE", "Inputs, options and expectations; the command line overrides it"});
    for (const io::Option& option : io::options())
        if (takes >= (option.group == Group::Circuit  ? Takes::CircuitOptions
                      : option.group == Group::Output ? Takes::RunOptions
                                                      : Takes::SuiteOptions))
            all.push_back({option.name, option.value, option.help});
    all.push_back({"json", "", "Print one JSON object, and nothing else, on standard output"});
    all.push_back({"verbose", "", "Also log what is done and how long it takes", "v"});
    all.push_back({"log-code", "", "As --verbose, and log the engine's code after each pass"});
    all.push_back({"quiet", "", "Log only errors", "q"});
    return all;
}

} // namespace sluice::cli
