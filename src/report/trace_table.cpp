#include "report/trace_table.h"

#include <fmt/format.h>

namespace sluice::report {

namespace {

std::string asCell(std::string text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos)
        return text;
    for (size_t at = text.find('"'); at != std::string::npos; at = text.find('"', at + 2))
        text.insert(at, 1, '"');
    return '"' + text + '"';
}

/// A spreadsheet would run what starts like a formula. An apostrophe makes it text.
std::string asTextCell(const std::string& name) {
    const size_t first = name.find_first_not_of(" \t\r\n");
    return asCell(first != std::string::npos && name.find_first_of("=+-@") == first ? "'" + name
                                                                                    : name);
}

} // namespace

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
