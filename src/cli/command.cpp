#include "command.h"

#include <algorithm>

#include "sluice/options.h"

namespace sluice::cli {

std::vector<OwnOption> Command::allOptions() const {

    std::vector<OwnOption> all = options;
    if (!optionsAs.empty() && optionsAs != "test" && obeys(optionsAs, OptionInfo::Group::Run))
        all.push_back(
            {"case", "FILE", "Inputs, options and expectations; the command line overrides it"});
    for (const OptionInfo& option : optionTable())
        if (!optionsAs.empty() && obeys(optionsAs, option.group) &&
            std::ranges::count(options, option.name, &OwnOption::name) == 0)
            all.push_back(
                {option.name, option.value, option.help, option.name == "jobs" ? "j" : ""});
    all.push_back({"json", "", "Print one JSON object, and nothing else, on standard output"});
    all.push_back({"verbose", "", "Also log what is done and how long it takes", "v"});
    all.push_back({"log-code", "", "As --verbose, and log the engine's code after each pass"});
    all.push_back({"quiet", "", "Log only errors", "q"});
    return all;
}

} // namespace sluice::cli
