#pragma once

#include "analysis/deadlock.h"
#include "analysis/races.h"
#include "report/verdict.h"

namespace sluice::report {

/// A run that has ended, with all that reports need.
struct EndedRun {
    const Circuit& circuit;
    const Stimulus& stimulus;
    Outcome outcome;
    Verdict verdict;
    bool withTransfers = false;
    bool asRunner = false;
    uint64_t cyclesRun = 0; ///< more than the outcome's, for a deadlock
    double seconds = 0;
    std::optional<uint64_t> still = {};
    std::optional<analysis::Deadlock> deadlock = {};
    std::optional<std::vector<analysis::Race>> races = {};
};

found::Unit recordOf(const Circuit& circuit, UnitId unit);
found::Rtl rtlOf(const Circuit& circuit);
found::Run recordOf(const EndedRun& report);

/// The short summary for a person.
std::string summarise(const EndedRun& report);

/// Its first line and the mismatches, for a command that has more to say.
std::string inBrief(const EndedRun& report);

/// Only what `--runner` and `--transfers` have asked for.
std::string askedFor(const EndedRun& report);

/// Each result and then each array argument, as `handshake-runner` prints them.
std::string answerAsRunner(const EndedRun& report);

/// The first few lines of some tokens, of which the first has `indent` columns in use.
std::string preview(WordSpan values, size_t count, const Type& type, size_t indent);

} // namespace sluice::report
