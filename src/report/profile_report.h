#pragma once

#include "analysis/profile.h"
#include "report/json.h"

namespace sluice::report {

struct TableRow {
    int line = 0; ///< in the circuit's file
    std::vector<std::string> cells;
};

struct ReportTable {
    std::string title;
    std::vector<std::string> headings;
    std::vector<TableRow> rows = {}; ///< the most telling first
};

/// The loops, the channels, the buffers and queues, and the tokens that are left.
std::vector<ReportTable> tablesOf(const Circuit& circuit, const analysis::Profile& profile);

/// The tops of those tables, for a terminal.
std::string summarise(const Circuit& circuit, const analysis::Profile& profile);
Json toJson(const Circuit& circuit, const analysis::Profile& profile);

/// One self-contained page. Adds a warning if Graphviz is not there to draw the circuit.
std::string writePage(const Report& report, const analysis::Profile& profile,
                      std::vector<Diagnostic>& warnings);

} // namespace sluice::report
