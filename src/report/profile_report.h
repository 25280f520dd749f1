#pragma once

#include "analysis/profile/profile.h"

#include "report/report.h"

namespace sluice::report {

struct TableRow {
    UnitId unit; ///< whose line it has
    std::vector<std::string> cells;
    ChannelId channel = {};
};

struct ReportTable {
    std::string title;
    std::vector<std::string> headings;
    std::vector<TableRow> rows = {}; ///< the most telling first
};

/// "loop at line 7 (%i): II 5.00 over 8 iterations, recurrence"
std::string headlineOf(const Circuit& circuit, const analysis::LoopProfile& loop);
/// Its median II, and its throughput beside the solver's.
std::string pacesOf(const analysis::LoopProfile& loop);
/// The hops of a loop's ring. With `folded`, those that cost nothing share a row.
ReportTable hopsOf(const Circuit& circuit, const analysis::LoopProfile& loop, bool folded);
/// The remedy as a sentence, or why there is none, or nothing.
std::string adviceOn(const analysis::Limit& limit, uint64_t cycles);

/// The critical path, the guesses, the channels, the buffers and queues, and the tokens that are
/// left.
std::vector<ReportTable> tablesOf(const Circuit& circuit, const analysis::Profile& profile);

/// The loops and the tops of those tables, for a terminal.
std::string summarise(const EndedRun& report, const analysis::Profile& profile);
found::Profile recordOf(const Circuit& circuit, const analysis::Profile& profile);
/// What was only sampled, and why a remedy is missing.
std::vector<Diagnostic> notesOn(const Circuit& circuit, const analysis::Profile& profile);

} // namespace sluice::report
