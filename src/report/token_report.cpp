#include "report/token_report.h"

#include <algorithm>

#include "circuit/names.h"
#include "report/report.h"
#include "report/values.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::report {
using analysis::Step;

std::string nameOfToken(const Circuit& circuit, analysis::Token token) {
    return fmt::format("{}@{}", circuit.nameOf(circuit.channels[token.channel]), token.number);
}

std::string spelled(LimbSpan value, const Type& type) {
    return type.is(Type::Kind::None) ? "a token" : formatLiteral(value, type);
}

std::string equation(const Circuit& circuit, const Step& step) {
    return fmt::format("{} = {}", nameOfToken(circuit, step.token),
                       spelled(step.value, circuit.channels[step.token.channel].type));
}

std::string quoteOp(const Unit& unit) {
    if (unit.is(UnitRole::Argument))
        return "argument " + unit.name;
    const std::string line = unit.location.source->placeAt(unit.location.offset).lineText;
    const std::string_view op =
        trim(std::string_view(line).substr(0, std::min(line.find(" {"), line.rfind(" : "))));
    const bool saysAll = unit.text.detail.empty() || op.find(unit.text.detail) != op.npos;
    return clip(op) + (saysAll ? "" : fmt::format(" ({})", clip(unit.text.detail)));
}

namespace {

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
            const bool steered = !whole && isSteered(unit.role());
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

} // namespace

std::string drawSteps(const Circuit& circuit, std::span<const Step> steps, bool whole,
                      std::string_view again) {
    const Tree tree(circuit, steps, whole);
    return tree.text() +
           (tree.firstCut
                ? fmt::format(
                      "It goes on at each \"...\": ask again with a token, as in {}\n",
                      fmt::format(fmt::runtime(again), nameOfToken(circuit, tree.firstCut->token)))
                : "");
}

std::vector<found::Step> recordOf(const Circuit& circuit, std::span<const Step> steps) {
    std::vector<found::Step> all;
    for (const Step& step : steps) {
        const Channel& channel = circuit.channels[step.token.channel];
        all.push_back({recordOf(circuit, step.unit),
                       {circuit.nameOf(channel), step.token.number, circuit.cycleAt(step.step),
                        makeValues(channel.type, 1, step.value)},
                       step.from,
                       step.cut ? "its sources are left out" : step.remark});
    }
    return all;
}

} // namespace sluice::report
