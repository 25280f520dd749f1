// The output of CIRCT's `handshake-runner`, which `CHECK` lines are written against.

#include "report/report.h"
#include "support/literal.h"
#include "support/reals.h"

namespace sluice::report {
namespace {

std::string runnerToken(LimbSpan token, const Type& type) {
    if (type.is(Type::Kind::Float))
        return fmt::format("{:e}", realValue(token[0], type));
    if (type.isIntegral() && type.width() == 1)
        return token[0] ? "-1" : "0";
    if (!type.isComposite())
        return formatLiteral(token, type);
    std::string fields;
    for (const Type& field : type.fields()) {
        fields += (fields.empty() ? "" : ", ") + runnerToken(token.first(field.limbs()), field);
        token = token.subspan(field.limbs());
    }
    return "(" + fields + ")";
}

std::string runnerTokens(WordSpan values, size_t count, const Type& type) {
    std::string text;
    for (size_t i = 0; i < count; ++i)
        text += (i ? "," : "") + runnerToken(values.token(i, type.limbs()), type);
    return text + ' ';
}

} // namespace

std::string answerAsRunner(const EndedRun& report) {
    if (report.outcome.status != Status::Finished)
        return "";
    const Circuit& circuit = report.circuit;
    std::string text;
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        const auto& [tokens, values] = report.outcome.results[i];
        if (circuit.results[i].carriesData())
            text += runnerTokens(values, tokens, circuit.results[i].type);
    }
    for (const Port& port : circuit.arguments)
        if (port.memory)
            text += runnerTokens(report.outcome.memories[port.memory],
                                 wordsIn(report.stimulus.memories[port.memory].shape),
                                 port.type.element());
    return text + '\n';
}

} // namespace sluice::report
