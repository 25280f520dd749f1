#include <fmt/format.h>

#include "report/csv.h"
#include "sluice/suite.h"

namespace sluice {

std::string csvOf(const std::vector<CaseResult>& results,
                  const std::optional<SuiteChange>& change) {
    const auto cell = [](const auto& number) { return number ? fmt::to_string(*number) : ""; };
    std::string text = "name,result,status,cycles,slots,bits,warnings";
    if (change)
        text += ",baseline_cycles,baseline_slots,baseline_bits,cycles_ratio,slots_ratio,bits_ratio";
    for (size_t i = 0; i < results.size(); ++i) {
        const CaseResult& result = results[i];
        text += fmt::format("\n{},{},{},{},{},{},{}", report::asTextCell(result.name),
                            result.failure.empty() ? "passed" : "failed", nameOf(result.status),
                            cell(result.cycles), cell(result.slots), cell(result.bits),
                            result.warnings.size());
        if (!change)
            continue;
        const CaseResult old = change->cases[i].before.value_or(CaseResult());
        const auto& [cycles, slots, bits] = change->cases[i].ratios;
        text += fmt::format(",{},{},{},{},{},{}", cell(old.cycles), cell(old.slots), cell(old.bits),
                            cell(cycles), cell(slots), cell(bits));
    }
    return text + '\n';
}

} // namespace sluice
