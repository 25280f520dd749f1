#include <fmt/ranges.h>

#include "sluice/suite.h"
#include "support/text.h"

namespace sluice {

std::string junitOf(const std::vector<CaseResult>& results, double seconds) {
    std::string cases;
    size_t failures = 0;
    size_t errors = 0;
    for (const auto& [name, took, failure, crashed, warnings, status, cycles, slots, bits] :
         results) {
        cases += fmt::format(R"(    <testcase classname="sluice" name="{}" time="{:.3f}">)",
                             escapeMarkup(name), took);
        if (!failure.empty()) {
            cases += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", crashed ? "error" : "failure",
                                 escapeMarkup(failure.substr(0, failure.find('\n'))),
                                 escapeMarkup(failure));
            ++(crashed ? errors : failures);
        }
        if (!warnings.empty())
            cases += fmt::format(R"(<system-err>{}</system-err>)",
                                 escapeMarkup(fmt::to_string(fmt::join(warnings, ""))));
        cases += "</testcase>\n";
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="sluice" {0}>
{1}  </testsuite>
</testsuites>
)",
                       fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                   results.size(), failures, errors, seconds),
                       cases);
}

} // namespace sluice
