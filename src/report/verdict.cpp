#include "report/verdict.h"

namespace sluice::report {

std::string describeDifferences(const Verdict& verdict, std::string_view indent) {
    std::string text;
    for (const auto& [what, expected, actual] : verdict.mismatches)
        text += fmt::format("{}{}: {}, expected {}\n", indent, what, actual, expected);
    return text;
}

std::array<int64_t, 3> countFirstLast(const Circuit& circuit, const Tally& tally) {
    if (tally.count == 0)
        return {};
    return {static_cast<int64_t>(tally.count), circuit.cycleAt(tally.first),
            circuit.cycleAt(tally.last)};
}

} // namespace sluice::report
