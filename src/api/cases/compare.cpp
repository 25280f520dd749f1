#include "api/cases/compare.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "circuit/names.h"
#include "support/literal.h"
#include "support/reals.h"
#include "support/text.h"

namespace sluice::api {
namespace {

using report::Mismatch;

/// Any NaN matches any other. With a tolerance, the two zeros match too.
bool areAlike(LimbSpan expected, LimbSpan actual, const Type& type,
              std::array<double, 2> tolerances) {
    if (type.isComposite()) {
        size_t at = 0;
        for (const Type& field : type.fields()) {
            if (!areAlike(expected.subspan(at, field.limbs()), actual.subspan(at, field.limbs()),
                          field, tolerances))
                return false;
            at += field.limbs();
        }
        return true;
    }
    if (std::ranges::equal(expected, actual))
        return true;
    if (!type.is(Type::Kind::Float))
        return false;
    const double tolerance = tolerances[type.width() <= 32 ? 0 : 1];
    const double a = realValue(expected[0], type);
    const double b = realValue(actual[0], type);
    return (std::isnan(a) && std::isnan(b)) || (tolerance > 0 && std::abs(a - b) <= tolerance);
}

bool isInfinite(LimbSpan token, const Type& type) {
    return type.is(Type::Kind::Float) && std::isinf(realValue(token[0], type));
}

Limbs sortedTokens(WordSpan words, size_t limbs) {
    Limbs given = words.unpacked();
    if (limbs <= 1) {
        std::ranges::sort(given);
        return given;
    }
    std::vector<Limbs> tokens;
    tokens.reserve(given.size() / limbs);
    for (size_t i = 0; i < given.size() / limbs; ++i)
        tokens.push_back(words.token(i, limbs));
    std::ranges::sort(tokens);
    given.clear();
    for (const Limbs& token : tokens)
        given.insert(given.end(), token.begin(), token.end());
    return given;
}

void differ(Verdict& verdict, Mismatch mismatch) {
    if (++verdict.differences <= Verdict::mostListed)
        verdict.mismatches.push_back(std::move(mismatch));
}

void check(Verdict& verdict, Mismatch texts) {
    ++verdict.checked;
    if (texts.expected != texts.actual)
        differ(verdict, std::move(texts));
}

std::vector<ChannelId> findChannels(const Circuit& circuit, const Expectation& expect) {
    std::vector<ChannelId> channels;
    if (expect.transfers.empty())
        return channels;
    const ChannelIndex index(circuit);
    for (const auto& [name, expected, origin] : expect.transfers)
        channels.push_back(index.require(name, origin));
    return channels;
}

} // namespace

Comparison::Comparison(const Circuit& circuit, const Expectation& expect)
    : circuit_(circuit), expect_(expect), channels_(findChannels(circuit, expect)) {
    const auto tokensOf = [](const std::string& name, const Type& type, const Given& written) {
        const Given given = written.groupedAs(type, name);
        return Tokens{name, type, given.words(type, name), given.size()};
    };
    for (const auto& [name, origin] : expect.unordered)
        unordered_.push_back(requireResult(circuit, name));
    if (expect.results) {
        const size_t count = std::ranges::count_if(circuit.results, &Port::carriesData);
        if (expect.results->size() != count)
            fail(expect.resultsOrigin, "@{} has {} with data, but this list has {}", circuit.name,
                 counted(count, "result"), expect.results->size());
        for (size_t i = 0; i < circuit.results.size(); ++i)
            if (const Port& port = circuit.results[i]; port.carriesData())
                results_.emplace_back(
                    i, tokensOf(port.name, port.type, (*expect.results)[results_.size()]));
    }
    for (const auto& [name, given] : expect.outputs)
        if (const auto index = findPort(circuit.results, name))
            results_.emplace_back(*index, tokensOf(name, circuit.results[*index].type, given));
    for (const auto& [name, given] : expect.memories) {
        const MemoryId id = requireMemory(circuit, name, given.origin);
        memories_.emplace_back(id, tokensOf(name, circuit.memories[id].type.element(), given));
    }
}

void Comparison::compare(const Tokens& expected, WordSpan actual, size_t count,
                         Verdict& verdict) const {
    ++verdict.checked;
    if (count != expected.count)
        differ(verdict, {expected.name, counted(expected.count, "value"), counted(count, "value")});
    const size_t limbs = expected.type.limbs();
    const WordSpan wanted = *expected.values;
    for (size_t i = 0; limbs > 0 && (i = wanted.mismatch(actual, i * limbs) / limbs) <
                                        std::min(count, expected.count);
         ++i) {
        const Limbs want = wanted.token(i, limbs);
        const Limbs got = actual.token(i, limbs);
        if (areAlike(want, got, expected.type, expect_.tolerance.value_or(std::array<double, 2>{})))
            continue;
        Mismatch mismatch{count == 1 ? expected.name : fmt::format("{}[{}]", expected.name, i),
                          formatLiteral(want, expected.type), formatLiteral(got, expected.type)};
        if (!expect_.anyInfinity || !isInfinite(want, expected.type) ||
            !isInfinite(got, expected.type))
            differ(verdict, std::move(mismatch));
        else if (verdict.warnings.size() < Verdict::mostListed)
            verdict.warnings.push_back(warningAt(
                {}, "{} is {}, where {} is expected; Dynamatic's own check lets that pass",
                mismatch.what, mismatch.actual, mismatch.expected));
    }
}

void Comparison::compareResult(Tokens expected, WordSpan actual, size_t count,
                               std::optional<size_t> result, Verdict& verdict) const {
    if (std::ranges::count(unordered_, result) == 0)
        return compare(expected, actual, count, verdict);
    const size_t limbs = expected.type.limbs();
    expected.name = fmt::format("sorted {}", expected.name);
    expected.values = std::make_shared<Words>(8, sortedTokens(*expected.values, limbs));
    compare(expected, sortedTokens(actual, limbs), count, verdict);
}

bool Comparison::agree(WordSpan wanted, WordSpan actual, const Type& type,
                       std::optional<size_t> result) const {
    const size_t limbs = std::max(1U, type.limbs());
    Verdict verdict;
    compareResult(
        {"", type, std::make_shared<Words>(wanted.bytes(), wanted), wanted.size() / limbs}, actual,
        actual.size() / limbs, result, verdict);
    return verdict.differences == 0;
}

Verdict Comparison::judge(const Outcome& outcome) const {
    Verdict verdict;
    if (expect_.status)
        check(verdict, {"status", std::string(nameOf(*expect_.status)),
                        std::string(nameOf(outcome.status))});
    if (expect_.cycles)
        check(verdict, {"cycles", fmt::to_string(*expect_.cycles), fmt::to_string(outcome.cycles)});
    for (const auto& [index, expected] : results_)
        compareResult(expected, outcome.results[index].values, outcome.results[index].tokens, index,
                      verdict);
    for (const auto& [id, expected] : memories_)
        compare(expected, outcome.memories[id], outcome.memories[id].size() / expected.type.limbs(),
                verdict);
    verdict.checked += channels_.size();
    for (size_t i = 0; i < channels_.size(); ++i) {
        const auto& [name, expected, origin] = expect_.transfers[i];
        if (const auto actual = report::countFirstLast(circuit_, outcome.transfers[channels_[i]]);
            actual != expected)
            differ(verdict, {"transfers of " + name, fmt::format("{}", expected),
                             fmt::format("{}", actual)});
    }
    return verdict;
}

} // namespace sluice::api
