#include "suite_summary.h"

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace sluice::cli {
namespace {

using Keys = nlohmann::ordered_json;

template <class Number>
Keys orNull(const std::optional<Number>& number) {
    return number ? Keys(*number) : Keys();
}

template <class Figures>
Keys figuresOf(const Figures& figures) {
    return {{"cycles", orNull(figures.cycles)},
            {"slots", orNull(figures.slots)},
            {"bits", orNull(figures.bits)}};
}

std::string describeChange(const std::vector<CaseResult>& results, const SuiteChange& change) {
    const auto rowOf = [](const std::string& was, const std::string& is,
                          const SuiteChange::Ratios& ratios, std::string_view name) {
        const auto cell = [](std::optional<double> ratio) {
            return ratio ? fmt::format("{:.3f}", *ratio) : "-";
        };
        return fmt::format("{:>13} {:>13} {:>8} {:>8} {:>8}  {}\n", was, is, cell(ratios.cycles),
                           cell(ratios.slots), cell(ratios.bits), name);
    };
    const auto endOf = [](const CaseResult& result) {
        return result.status == Status::Finished ? grouped(result.cycles.value_or(0))
                                                 : "unfinished";
    };
    std::string text = fmt::format(
        "against the baseline; a ratio below 1 is a gain\n{:>13} {:>13} {:>8} {:>8} {:>8}  case\n",
        "cycles before", "cycles now", "cycles", "slots", "bits");
    for (size_t i = 0; i < results.size(); ++i) {
        const auto& [before, ratios, isSlower] = change.cases[i];
        text += rowOf(before ? endOf(*before) : "new", endOf(results[i]), ratios,
                      results[i].name + (isSlower ? " (slower)" : ""));
    }
    return text + rowOf("", "", change.mean,
                        fmt::format("the geometric mean of {}", counted(change.compared, "case")));
}

} // namespace

std::string lineOf(const CaseResult& result) {
    std::string text = fmt::format(
        "{} {} ({}{:.0f} ms)", result.failure.empty() ? "pass" : "FAIL", result.name,
        result.cycles ? counted(*result.cycles, "cycle") + ", " : "", result.seconds * 1e3);
    std::string details = result.failure;
    for (const std::string& warning : result.warnings)
        details += warning;
    for (const char c :
         details.empty() ? "" : '\n' + details.substr(0, details.find_last_not_of('\n') + 1))
        text.append(1, c).append(c == '\n' ? 4 : 0, ' ');
    return text + '\n';
}

void sumUp(const std::vector<CaseResult>& results, const std::optional<SuiteChange>& change,
           Reply& reply) {
    Keys cases = Keys::array();
    uint64_t failed = 0;
    uint64_t warned = 0;
    for (const CaseResult& result : results) {
        Keys own{{"name", result.name},
                 {"result", result.failure.empty() ? "passed" : "failed"},
                 {"seconds", result.seconds},
                 {"message", result.failure},
                 {"warnings", result.warnings.size()},
                 {"status", nameOf(result.status)}};
        own.update(figuresOf(result));
        if (change) {
            const auto& [before, ratios, isSlower] = change->cases[cases.size()];
            own.update({{"baseline", before ? figuresOf(*before) : Keys()},
                        {"ratio", figuresOf(ratios)},
                        {"slower", isSlower}});
        }
        cases.push_back(std::move(own));
        warned += result.warnings.size();
        failed += result.failure.empty() ? 0 : 1;
    }
    reply.failed |= failed > 0;
    reply.text = change ? describeChange(results, *change) : "";
    reply.text += warned ? counted(warned, "warning") + '\n' : "";
    reply.text += fmt::format("{} passed, {} failed\n", results.size() - failed, failed);
    reply.addKeys({{"passed", results.size() - failed},
                   {"failed", failed},
                   {"warnings", warned},
                   {"cases", cases}});
    if (change)
        reply.addKeys(
            {{"compared", change->compared}, {"geometric_mean", figuresOf(change->mean)}});
}

} // namespace sluice::cli
