// Which options each command has. A command sees nothing but its type from here, and making that
// refuses all other options. So none can be ignored.
#pragma once

#include "api/options/settings.h"

namespace sluice::api {

/// Stops for each option that is in none of the groups.
void refuseOthers(const Settings& all, unsigned groups, std::string_view command);

template <class... Parts>
struct Obeyed : Parts... {
    static constexpr unsigned groups = (Parts::groups | ...);

    Obeyed(const Settings& all, std::string_view command) : Parts(all)... {
        refuseOthers(all, groups, command);
    }
};

/// Of `simulate`, and of the commands that say more about such a run.
using SimulateOptions =
    Obeyed<RunOptions, OutputOptions, SummaryOptions, CheckOptions, VerdictOptions>;
using SizeOptions = Obeyed<RunOptions, CheckOptions, VerdictOptions, SizingOptions>;
using DebugOptions = Obeyed<RunOptions, CheckOptions>;
using DiffOptions = Obeyed<RunOptions, VerdictOptions>;
using VerifyOptions =
    Obeyed<RunOptions, OutputOptions, SummaryOptions, CheckOptions, VerdictOptions, SearchOptions>;
using SuiteOptions =
    Obeyed<RunOptions, CheckOptions, VerdictOptions, SearchOptions, EachCaseOptions>;
using CheckFileOptions = Obeyed<CircuitOptions>;

/// Stops for an option that only a `Job` can obey. A case may have any, since it serves both.
void refuseJobOptions(const Options& options);

} // namespace sluice::api
