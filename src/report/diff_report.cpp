#include "report/diff_report.h"

#include "circuit/names.h"
#include "report/report.h"
#include "report/token_report.h"
#include "report/values.h"
#include "support/text.h"

namespace sluice::report {

namespace {

using analysis::Difference;
using Cause = Difference::Cause;
using Evidence = Difference::Evidence;

struct CauseWords {
    std::string_view name, reason;
};

constexpr std::array<CauseWords, 7> causes{{
    {"op", "although what it got is the same"},
    {"wiring", "since its operands come from other places"},
    {"width", "since a value is too narrow, or is widened in the wrong way"},
    {"race", "through a race: timing alone has changed the order of two accesses to one word"},
    {"order", "since timing alone has changed the order in which its inputs come"},
    {"missing", ""},
    {"late", ""},
}};

constexpr std::array<std::string_view, 6> evidences{
    "sluice is unsure of this: no second run has shown that this op is the cause",
    "a second run bears this out: with the good circuit's op and operands here, the outcomes are "
    "equal",
    "second runs bear this out: other ops differ too, and the outcomes are equal only if this one "
    "is put right with them",
    "a second run bears this out: if this op gives the good circuit's tokens, the outcomes are "
    "equal",
    "a second run bears this out: once the circuit has come to rest, the word is right",
    "the two circuits differ only in forks and buffers, so nothing but timing can be the cause"};

std::string valueText(const std::optional<Difference::Value>& value) {
    return value ? spelled(value->limbs, value->type) : "nothing";
}

std::string claimOf(const Circuit& good, const Circuit& bad, const Difference& found) {
    const std::string op = called(bad, found.unit);
    const std::string token = nameOfToken(bad, found.token);
    if (found.cause == Cause::Missing)
        return fmt::format("{} never gives {}, although all before it is the same; the good "
                           "circuit gives {} in cycle {}",
                           op, token, valueText(found.expected), good.cycleAt(found.step));
    if (found.cause == Cause::Late)
        return fmt::format("the run ends before {} writes {}: no output waits for that store", op,
                           valueText(found.expected));
    if (valueText(found.actual) == valueText(found.expected))
        return fmt::format("{} is not as in the good circuit: {}", op,
                           found.cause == Cause::Wiring ? "its operands come from other places"
                                                        : "it is another op");
    return fmt::format("{} gives {} in place of {} as {}, in cycle {}, {}", op,
                       valueText(found.actual), valueText(found.expected), token,
                       bad.cycleAt(found.step), causes.at(static_cast<size_t>(found.cause)).reason);
}

Diagnostic describe(Severity severity, const Circuit& good, const Circuit& bad,
                    const Difference& found) {
    Diagnostic claim =
        diagnose(severity, bad.units[found.unit].location, claimOf(good, bad, found));
    claim.notes.push_back(found.twin
                              ? noteAt(good.units[found.twin].location,
                                       "in the good circuit, that is {}", called(good, found.twin))
                              : noteAt({}, "the good circuit has no such op"));
    for (const analysis::Step& operand : found.operands) {
        Diagnostic& note = claim.notes.emplace_back(
            noteAt(bad.units[operand.unit].location, "it got {}, from {}", equation(bad, operand),
                   quoteOp(bad.units[operand.unit])));
        if (note.place)
            note.place->lineText.clear();
    }
    for (size_t i = 0; found.cause == Cause::Race && i < 2; ++i) {
        const Circuit& circuit = i ? bad : good;
        const auto& store = found.stores.at(i);
        claim.notes.push_back(store ? noteAt(circuit.units[store->unit].location,
                                             "in the {} run, the word is that of {}, {}",
                                             i ? "bad" : "good", called(circuit, store->unit),
                                             nameOfToken(circuit, store->token))
                                    : noteAt({}, "in the {} run, no store has written the word yet",
                                             i ? "bad" : "good"));
    }
    return claim;
}

std::optional<found::Difference> differenceRecord(const Circuit& bad,
                                                  const std::optional<Difference>& found) {
    const auto valuesOf = [](const std::optional<Difference::Value>& value) {
        return value ? std::optional(makeValues(value->type, 1, value->limbs)) : std::nullopt;
    };
    if (!found)
        return {};
    return found::Difference{recordOf(bad, found->unit),
                             bad.nameOf(bad.channels[found->token.channel]),
                             found->token.number,
                             bad.cycleAt(found->step),
                             valuesOf(found->expected),
                             valuesOf(found->actual),
                             std::string(causes.at(static_cast<size_t>(found->cause)).name),
                             found->evidence != Evidence::None};
}

} // namespace

std::vector<Diagnostic> notesOn(const Circuit& good, const Circuit& bad,
                                const analysis::Diff& diff) {
    const analysis::Lockstep& runs = diff.runs;
    std::vector<Diagnostic> all;
    if (runs.good.outcome.status != Status::Finished)
        all.push_back(warningAt(good.location,
                                "the good circuit does not finish: its status is '{}'",
                                nameOf(runs.good.outcome.status)));
    if (runs.cutShort)
        all.push_back(noteAt({}, "the bad run was stopped after {}; --max-cycles sets that limit",
                             counted(runs.bad.outcome.cycles, "cycle")));
    for (const analysis::Twins& twins : runs.givenUp)
        all.push_back(warningAt(
            bad.producer(twins.bad).location,
            "one run got too far ahead of the other on {}, so not all of its tokens were compared",
            bad.nameOf(bad.channels[twins.bad])));
    if (diff.unpaired > 0)
        all.push_back(noteAt({},
                             "the good circuit has no twin for {} of the bad one, which are judged "
                             "by what uses them",
                             counted(diff.unpaired, "op")));

    if (diff.inner)
        all.push_back(describe(Severity::Note, good, bad, *diff.inner));
    if (diff.first) {
        all.push_back(describe(Severity::Error, good, bad, *diff.first));
        all.back().notes.push_back(
            noteAt({}, "{}", evidences.at(static_cast<size_t>(diff.first->evidence))));
    }
    return all;
}

std::string summarise(const Circuit& good, const Circuit& bad, const analysis::Diff& diff) {
    const found::Diff record = recordOf(good, bad, diff);
    const auto endOf = [&](size_t i) {
        return fmt::format("{}, {}", nameOf(record.statuses.at(i)),
                           counted(record.cycles.at(i), "cycle"));
    };
    const auto placeOf = [&](const Difference& found) {
        return fmt::format("{}, at line {}", called(bad, found.unit),
                           bad.units[found.unit].location.line());
    };

    std::string text = fmt::format("good: {}\nbad:  {}\n", endOf(0), endOf(1));
    if (diff.first)
        text += fmt::format("first difference: {}{}\n", placeOf(*diff.first),
                            diff.first->evidence == Evidence::None ? " (unsure)" : "");
    else if (diff.inner)
        text += fmt::format(
            "the results and memories are equal, although one op gives another token: {}\n",
            placeOf(*diff.inner));
    else
        text += diff.outcomesDiffer ? "the outcomes differ, but sluice is unsure why: no op was "
                                      "found that gives another token\n"
                                    : "no op gives another token\n";
    if (const auto& slower = record.slower)
        text += fmt::format("time is first lost at line {}: {}@{} comes in cycle {}, and not {}\n",
                            slower->unit.line, slower->channel, slower->token, slower->cycles[1],
                            slower->cycles[0]);
    return text;
}

found::Diff recordOf(const Circuit& good, const Circuit& bad, const analysis::Diff& diff) {
    const Outcome& expected = diff.runs.good.outcome;
    const Outcome& actual = diff.runs.bad.outcome;
    found::Diff record{{expected.cycles, actual.cycles},
                       {expected.status, actual.status},
                       differenceRecord(bad, diff.first),
                       differenceRecord(bad, diff.inner)};
    if (const auto& lag = diff.runs.firstLag; lag && actual.cycles > expected.cycles) {
        const Channel& channel = bad.channels[lag->twins.bad];
        record.slower = {recordOf(bad, channel.from.unit),
                         bad.nameOf(channel),
                         lag->number,
                         {good.cycleAt(lag->goodStep), bad.cycleAt(lag->badStep)}};
    }
    return record;
}

} // namespace sluice::report
