#include "report/token_report.h"

#include <algorithm>

#include "circuit/names.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::report {
namespace {

using analysis::Difference;
using analysis::Step;

std::string nameOfToken(const Circuit& circuit, analysis::Token token) {
    return fmt::format("{}@{}", circuit.nameOf(circuit.channels[token.channel]), token.number);
}

std::string spelled(LimbSpan value, const Type& type) {
    return type.is(Type::Kind::None) ? "a token" : formatLiteral(value, type);
}

std::string spelled(const std::optional<Difference::Value>& value) {
    return value ? spelled(value->limbs, value->type) : "nothing";
}

std::string equation(const Circuit& circuit, const Step& step) {
    return fmt::format("{} = {}", nameOfToken(circuit, step.token),
                       spelled(step.value, circuit.channels[step.token.channel].type));
}

/// The line of a unit's op, without the attributes and types that would hide what it says.
std::string quoteOp(const Unit& unit) {
    if (unit.kind == UnitKind::Argument)
        return "argument " + unit.name;
    const std::string line = unit.location.source->placeAt(unit.location.offset).lineText;
    const std::string_view op =
        trim(std::string_view(line).substr(0, std::min(line.find(" {"), line.rfind(" : "))));
    const bool saysAll = unit.detail.empty() || op.find(unit.detail) != op.npos;
    return clip(op) + (saysAll ? "" : fmt::format(" ({})", clip(unit.detail)));
}

class Tree {
public:
    /// A step that several others use is drawn under the nearest of them.
    Tree(const Circuit& circuit, std::span<const Step> steps, bool whole)
        : circuit_(circuit), steps_(steps), parents_(steps.size(), none), open_(steps.size()) {
        size_t rows = 1;
        std::vector<size_t> waiting{0};
        for (size_t next = 0; next < waiting.size() && rows < (whole ? mostRows : rowsOnScreen);
             ++next) {
            const Step& step = steps[waiting[next]];
            const Unit& unit = circuit.units[step.unit];
            open_[waiting[next]] = !step.cut;
            rows += step.from.size();
            // Conditions lead back through every iteration, and would hide the value's own way.
            const bool steered = !whole && (unit.kind == UnitKind::Mux ||
                                            unit.kind == UnitKind::Branch || unit.traits().chooses);
            for (const size_t source :
                 std::span(step.from).subspan(steered && !step.from.empty() ? 1 : 0))
                if (source > 0 && parents_[source] == none)
                    parents_[waiting.emplace_back(source)] = waiting[next];
        }
        add(0, "", "", true);
    }

    std::string text() const {
        size_t width = 0;
        for (const Row& row : rows_)
            width = std::max(width, row.tree.size());
        width = std::min(width, widestTree);
        std::string text =
            fmt::format("  {:>5} {:>10}  {:<{}}  op\n", "line", "cycle", "token", width);
        for (const auto& [step, tree, note] : rows_)
            text += fmt::format("  {:>5} {:>10}  {:<{}}  {}\n",
                                circuit_.units[step->unit].location.line(),
                                circuit_.cycleAt(step->step), tree, width, note);
        return text;
    }

    const Step* firstCut = nullptr;

private:
    static constexpr size_t none = SIZE_MAX;
    static constexpr size_t widestTree = 60;
    static constexpr size_t rowsOnScreen = 24;
    static constexpr size_t mostRows = 2000;
    struct Row {
        const Step* step;
        std::string tree, note;
    };

    void add(size_t at, const std::string& branch, const std::string& indent, bool isHome) {
        const Step& step = steps_[at];
        const bool drawn = isHome && open_[at];
        const bool cut = !drawn && (step.cut || !step.from.empty());
        firstCut = firstCut || !cut || open_[at] ? firstCut : &step;
        rows_.push_back(
            {&step, branch + equation(circuit_, step) + (cut ? " ..." : ""),
             quoteOp(circuit_.units[step.unit]) + (step.remark.empty() ? "" : "; " + step.remark)});
        const std::string stem = indent.substr(0, widestTree);
        for (auto source = step.from.begin(); drawn && source != step.from.end(); ++source) {
            const bool last = source + 1 == step.from.end();
            add(*source, stem + (last ? "`-" : "|-"), stem + (last ? "  " : "| "),
                parents_[*source] == at && std::ranges::find(step.from, *source) == source);
        }
    }

    const Circuit& circuit_;
    std::span<const Step> steps_;
    std::vector<size_t> parents_;
    std::vector<bool> open_; ///< its sources are drawn
    std::vector<Row> rows_;
};

std::string endOf(const Outcome& outcome) {
    return fmt::format("{}, {}", nameOf(outcome.status), counted(outcome.cycles, "cycle"));
}

std::string_view wordsFor(Difference::Cause cause) {
    constexpr std::array<std::string_view, 6> words{"op",   "wiring", "width",
                                                    "race", "order",  "missing"};
    return words.at(static_cast<size_t>(cause));
}

} // namespace

std::string drawSteps(const Circuit& circuit, std::span<const Step> steps, bool whole) {
    const Tree tree(circuit, steps, whole);
    return tree.text() + (tree.firstCut
                              ? fmt::format("It goes on at each \"...\": ask again with a token, "
                                            "as in --of '{}', or with --depth N\n",
                                            nameOfToken(circuit, tree.firstCut->token))
                              : "");
}

Json toJson(const Circuit& circuit, std::span<const Step> steps) {
    std::vector<Json> all;
    for (const Step& step : steps) {
        const Channel& channel = circuit.channels[step.token.channel];
        Json item{{"id", uint64_t{all.size()}},
                  {"unit", toJson(circuit, step.unit)},
                  {"channel", circuit.nameOf(channel)},
                  {"token", step.token.number},
                  {"cycle", circuit.cycleAt(step.step)},
                  {"value", toJson(step.value, channel.type)},
                  {"from", std::vector<Json>(step.from.begin(), step.from.end())}};
        if (step.cut || !step.remark.empty())
            item.merge({{"remark", step.cut ? "its sources are left out" : step.remark}});
        all.push_back(std::move(item));
    }
    return {{"steps", all}};
}

Diagnostic describe(const Circuit& good, const Circuit& bad, const Difference& difference) {
    using enum Difference::Cause;
    const auto& [cause, unit, token, step, twin, expected, actual, operands, stores] = difference;
    constexpr std::array<std::string_view, 5> reasons{
        "although what it got is the same", "since its operands come from other places",
        "since it has another width",
        "through a race: timing alone has changed the order of two accesses to one word",
        "since timing alone has changed the order in which its inputs come"};
    Diagnostic first =
        cause == Missing
            ? errorAt(bad.units[unit].location,
                      "{} never gives {}, although all before it is the same; the good circuit "
                      "gives {} in cycle {}",
                      called(bad, unit), nameOfToken(bad, token), spelled(expected),
                      good.cycleAt(step))
            : errorAt(bad.units[unit].location, "{} gives {} in place of {} as {}, in cycle {}, {}",
                      called(bad, unit), spelled(actual), spelled(expected),
                      nameOfToken(bad, token), bad.cycleAt(step),
                      reasons.at(static_cast<size_t>(cause)));
    first.notes.push_back(twin ? noteAt(good.units[twin].location,
                                        "in the good circuit, that is {}", called(good, twin))
                               : noteAt({}, "the good circuit has no such op"));
    for (const Step& operand : operands) {
        Diagnostic& note = first.notes.emplace_back(
            noteAt(bad.units[operand.unit].location, "it got {}, from {}", equation(bad, operand),
                   quoteOp(bad.units[operand.unit])));
        if (note.place)
            note.place->lineText.clear();
    }
    for (size_t i = 0; cause == Race && i < 2; ++i) {
        const Circuit& circuit = i ? bad : good;
        const auto& store = stores.at(i);
        first.notes.push_back(store ? noteAt(circuit.units[store->unit].location,
                                             "in the {} run, the word is that of {}, {}",
                                             i ? "bad" : "good", called(circuit, store->unit),
                                             nameOfToken(circuit, store->token))
                                    : noteAt({}, "in the {} run, no store has written the word yet",
                                             i ? "bad" : "good"));
    }
    return first;
}

std::string summarise(const Circuit& good, const Circuit& bad, const analysis::Diff& diff) {
    const analysis::Lockstep& runs = diff.runs;
    std::string text =
        fmt::format("good: {}\nbad:  {}\n", endOf(runs.good.outcome), endOf(runs.bad.outcome));
    if (diff.first)
        text += fmt::format(
            "first difference: {}, at line {}{}\n", called(bad, diff.first->unit),
            bad.units[diff.first->unit].location.line(),
            diff.sameOutcome ? "; the results and memories are the same all the same" : "");
    else
        text += diff.sameOutcome || runs.good.outcome.status == Status::Limit
                    ? "no op gives another token\n"
                    : "the outcomes differ, but no op was found that gives another token\n";
    if (const auto& lag = runs.firstLag; lag && runs.bad.outcome.cycles > runs.good.outcome.cycles)
        text += fmt::format("time is first lost at line {}: {} comes in cycle {}, and not {}\n",
                            bad.producer(lag->twins.bad).location.line(),
                            nameOfToken(bad, {lag->twins.bad, lag->number}),
                            bad.cycleAt(lag->badStep), good.cycleAt(lag->goodStep));
    return text;
}

Json toJson(const Circuit& good, const Circuit& bad, const analysis::Diff& diff) {
    const auto valueOf = [](const std::optional<Difference::Value>& value) {
        return value ? toJson(value->limbs, value->type) : Json::null();
    };
    Json first = Json::null();
    if (const auto& found = diff.first)
        first = {{"unit", toJson(bad, found->unit)},
                 {"channel", bad.nameOf(bad.channels[found->token.channel])},
                 {"token", found->token.number},
                 {"cycle", bad.cycleAt(found->step)},
                 {"expected", valueOf(found->expected)},
                 {"actual", valueOf(found->actual)},
                 {"cause", wordsFor(found->cause)}};
    const analysis::Lockstep& runs = diff.runs;
    Json slower = Json::null();
    if (const auto& lag = runs.firstLag; lag && runs.bad.outcome.cycles > runs.good.outcome.cycles)
        slower = {
            {"unit", toJson(bad, bad.channels[lag->twins.bad].from.unit)},
            {"channel", bad.nameOf(bad.channels[lag->twins.bad])},
            {"token", lag->number},
            {"cycles", std::vector<Json>{good.cycleAt(lag->goodStep), bad.cycleAt(lag->badStep)}}};
    return {{"first", first},
            {"cycles", std::vector<Json>{runs.good.outcome.cycles, runs.bad.outcome.cycles}},
            {"statuses",
             std::vector<Json>{nameOf(runs.good.outcome.status), nameOf(runs.bad.outcome.status)}},
            {"slower", slower}};
}

} // namespace sluice::report
