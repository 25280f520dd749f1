#include "analysis/verify/search.h"

namespace sluice::verify {

std::optional<Finding> blamePlainRun(const Variants& variants, const Finding& finding) {
    const Question& question = variants.question;
    const std::shared_ptr<const Stimulus>& inputs = finding.trial.inputs;
    if (question.against || question.stated || finding.failure.kind != Failure::Kind::Value ||
        !isRowOfCalls(question.plain.circuit(), *inputs))
        return {};
    constexpr uint64_t longestGap = 10'000;
    const auto apart = std::make_shared<Stimulus>(*inputs);
    for (PortPlan& plan : apart->arguments)
        if (plan.tokens != PortPlan::endless) {
            plan.pattern.assign(std::min(longestGap, 2 * finding.expected.cycles) + 1, false);
            plan.pattern[0] = true;
            plan.dice.reset();
        }
    Judge judge(variants, question.plain.supervision);
    Judge::Reference alone = judge.refer({apart}, longestGap * (finding.expected.cycles + 1));
    const auto failure = alone.failure ? std::nullopt : judge.judge({inputs}, alone.expected);
    if (!failure)
        return {};
    return Finding{{inputs}, *failure, std::move(alone.expected)};
}

} // namespace sluice::verify
