#include "report/trace_table.h"

#include "report/csv.h"
#include <fmt/format.h>

namespace sluice::report {

template <class Cycle, class Number>
void TraceTable::addRow(Cycle cycle, std::string_view name, Number number, std::string_view kind,
                        const std::string& value) {
    text_ += csv_ ? fmt::format("{},{},{},{}{}{}\n", cycle, name, number, asCell(value),
                                hasKinds_ ? "," : "", hasKinds_ ? kind : "")
                  : fmt::format("{:>10}  {:<{}} {:>10}  {:<{}}{}\n", cycle, name, width_, number,
                                hasKinds_ ? kind : "", hasKinds_ ? 10 : 0, value);
}

TraceTable::TraceTable(Headings headings, std::span<const std::string> names, bool csv)
    : csv_(csv), hasKinds_(!headings[2].empty()), width_(headings[0].size()) {
    for (const std::string& name : names) {
        names_.push_back(csv ? asTextCell(name) : name);
        width_ = std::max(width_, name.size());
    }
    addRow("cycle", headings[0], headings[1], headings[2], "value");
}

void TraceTable::add(int64_t cycle, size_t name, uint64_t number, std::string_view kind,
                     const std::string& value) {
    addRow(cycle, names_[name], number, kind, value);
}

} // namespace sluice::report
