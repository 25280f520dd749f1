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
void TraceTable::addRow(Cycle cycle, std::string_view channel, Number number,
                        const std::string& value) {
    text_ +=
        csv_ ? fmt::format("{},{},{},{}\n", cycle, channel, number, asCell(value))
             : fmt::format("{:>10}  {:<{}} {:>10}  {}\n", cycle, channel, width_, number, value);
}

TraceTable::TraceTable(std::span<const std::string> channels, bool csv) : csv_(csv) {
    for (const std::string& name : channels) {
        channels_.push_back(csv ? asTextCell(name) : name);
        width_ = std::max(width_, name.size());
    }
    addRow("cycle", "channel", "token", "value");
}

void TraceTable::add(int64_t cycle, size_t channel, uint64_t number, const std::string& value) {
    addRow(cycle, channels_[channel], number, value);
}

} // namespace sluice::report
