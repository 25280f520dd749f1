#include "report/csv.h"

namespace sluice::report {

std::string asCell(std::string text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos)
        return text;
    for (size_t at = text.find('"'); at != std::string::npos; at = text.find('"', at + 2))
        text.insert(at, 1, '"');
    return '"' + text + '"';
}

std::string asTextCell(const std::string& name) {
    const size_t first = name.find_first_not_of(" \t\r\n");
    return asCell(first != std::string::npos && name.find_first_of("=+-@") == first ? "'" + name
                                                                                    : name);
}

} // namespace sluice::report
