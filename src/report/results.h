// What each command gives, and its text and JSON.
#pragma once

#include <variant>

#include "analysis/diff/diff.h"
#include "analysis/profile/profile.h"
#include "analysis/sizing/sizing.h"
#include "report/json.h"
#include "report/size_report.h"
#include "report/window.h"
#include "sluice/results.h"

namespace sluice::report {

struct Profiled {
    EndedRun run;
    analysis::Profile profile;
    Experiment experiment; ///< for the page to go through again
    Window window;
};

struct Traced {
    EndedRun run;
    std::string table; ///< what has not been written as it came
    std::vector<found::Token> tokens;
    std::optional<std::vector<found::Access>> accesses;
};

struct Inspected {
    std::optional<EndedRun> shown; ///< unless it is still being driven
    found::State state;
    bool whole = false; ///< its channels were asked for by name
};

struct Explained {
    std::optional<EndedRun> shown; ///< likewise
    const Circuit& circuit;
    std::string what;
    std::vector<analysis::Step> steps;
    bool whole; ///< a depth was asked for, so the tree need not fit a screen
};

struct Timed {
    EndedRun run;
    std::vector<found::Speed> speeds;
};

struct Compared {
    std::shared_ptr<const Models> good, bad;
    analysis::Diff diff;
};

struct Verified {
    std::optional<EndedRun> shown; ///< the run that fails, or else a plain one
    found::Verification record;
    std::vector<std::string> words = {}; ///< what the failing run has beside the user's options
};

/// It is empty if the command was interrupted before it had anything.
using Result = std::variant<std::monostate, EndedRun, Profiled, Traced, Inspected, Explained, Timed,
                            SizeResult, Compared, Verified, found::Check>;

/// Null if the command has none.
const EndedRun* runOf(const Result& result);

std::string textOf(const Result& result);

/// All keys but `version`, `status` and `diagnostics`.
Json jsonOf(const Result& result);

} // namespace sluice::report
