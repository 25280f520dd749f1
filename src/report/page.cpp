#include <algorithm>
#include <map>

#include "report/dot.h"
#include "report/profile_report.h"
#include "support/text.h"

namespace sluice::report {
namespace {

constexpr std::string_view style = R"(
body { font: 14px sans-serif; margin: 0; display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); height: 100vh; }
main { overflow: auto; padding: 0 1.2em 2em; }
aside { overflow: auto; border-left: 1px solid #ccc; background: #fafafa; font: 12px monospace; }
aside div { white-space: pre; width: max-content; min-width: 100%; scroll-margin: 40vh 0; }
aside div::before { content: attr(data-n); display: inline-block; width: 3.5em; padding-right: 1em; text-align: right; color: #888; }
aside div:target { background: #ffe08a; }
h1 { font-size: 1.4em; } h2, summary { font-size: 1.1em; font-weight: bold; margin: 1em 0 .4em; }
pre { font-size: 11px; overflow-x: auto; margin: 0; }
table { border-collapse: collapse; } th, td { padding: .15em .8em .15em 0; text-align: left; vertical-align: top; }
#timeline { width: 100%; height: 60px; background: #f3f5f8; fill: #4878b0; }
.view { overflow: auto; max-height: 80vh; border: 1px solid #ccc; margin-top: .5em; }
.view svg { max-width: 100%; height: auto; } body:has(#full:checked) .view svg { max-width: none; }
)";

constexpr std::string_view script = R"(
const chooser = document.getElementById('chooser');
chooser?.addEventListener('change', () => document.querySelectorAll('.view').forEach((view, i) => {
  view.hidden = i !== chooser.selectedIndex;
}));
)";

/// A part of the circuit that is small enough to lay out and to read.
struct View {
    std::string title;
    std::vector<UnitId> units;
    std::vector<UnitId> culprits = {};
};

std::vector<View> viewsOf(const Report& report, const analysis::Profile& profile) {
    constexpr size_t mostUnits = 120;
    constexpr size_t mostViews = 60;
    const Circuit& circuit = report.circuit;
    std::vector<View> views;
    const auto addRing = [&](std::string title, const std::vector<UnitId>& ring) {
        if (!ring.empty() && views.size() < mostViews / 3)
            views.push_back(
                {std::move(title),
                 {ring.begin(), ring.begin() + std::min<ptrdiff_t>(std::ssize(ring), mostUnits)},
                 ring});
    };
    if (report.deadlock) {
        std::vector<UnitId> waiting;
        for (const analysis::Wait& wait : report.deadlock->waits)
            waiting.push_back(wait.unit);
        addRing("the deadlock", waiting);
    }
    for (const analysis::LoopProfile& loop : profile.loops)
        addRing(fmt::format("what limits the loop at line {}: {}",
                            circuit.units[loop.loop.header].location.line(), nameOf(loop.kind)),
                loop.ring);
    const std::vector<UnitId> culprits = views.empty() ? std::vector<UnitId>() : views[0].culprits;

    // A small circuit is one view. A large one is shown by instance and block, in the file's order.
    const bool small = circuit.units.size() <= 2 * mostUnits;
    std::map<std::tuple<ScopeId, int>, std::vector<UnitId>> blocks;
    for (const UnitId id : circuit.units.ids())
        blocks[small ? std::tuple(ScopeId{0}, -1)
                     : std::tuple(circuit.units[id].scope, circuit.units[id].block)]
            .push_back(id);
    for (auto& [key, units] : blocks) {
        const auto& [scope, block] = key;
        const auto lineOf = [&](UnitId id) { return circuit.units[id].location.line(); };
        std::ranges::stable_sort(units, {}, lineOf);
        for (size_t first = 0; first < units.size() && views.size() < mostViews;
             first += small ? units.size() : mostUnits) {
            const auto part = std::span(units).subspan(
                first, small ? units.size() : std::min(mostUnits, units.size() - first));
            const std::string where = circuit.qualified(
                scope, block >= 0 ? fmt::format("block {}, lines", block) : "lines");
            views.push_back({small ? "the whole circuit"
                                   : fmt::format("{} {} to {}", where, lineOf(part.front()),
                                                 lineOf(part.back())),
                             {part.begin(), part.end()},
                             culprits});
        }
    }
    return views;
}

std::string drawings(const Report& report, const analysis::Profile& profile,
                     std::vector<Diagnostic>& warnings) {
    Marks marks{.linksToLines = true};
    for (const analysis::ChannelProfile& channel : profile.channels)
        marks.stalled.add(static_cast<double>(channel.stalls) /
                          static_cast<double>(std::max<uint64_t>(
                              1, channel.transfers + channel.stalls + channel.idle)));
    const std::vector<View> views = viewsOf(report, profile);
    std::vector<std::string> graphs;
    for (const View& view : views) {
        marks.culprits = IdVector<UnitId, bool>(report.circuit.units.size());
        for (const UnitId id : view.culprits)
            marks.culprits[id] = true;
        graphs.push_back(writeDot(report.circuit, view.units, marks));
    }
    const std::vector<std::string> pictures = layOut(graphs);
    if (pictures.empty()) {
        warnings.push_back(warningAt(
            {}, "the page has no drawing of the circuit: Graphviz's dot is missing, or failed"));
        return "<p>There is no drawing of the circuit: Graphviz's <code>dot</code> is missing, or "
               "failed.</p>\n";
    }
    std::string html = "<select id=\"chooser\" autocomplete=\"off\">";
    for (const View& view : views)
        html += fmt::format("<option>{}</option>", escapeMarkup(view.title));
    html += "</select> <label><input type=\"checkbox\" id=\"full\">full size</label>\n"
            "<p>The redder a channel, the longer it is stalled. The cause is yellow. A click on a "
            "unit shows its line.</p>\n";
    for (size_t i = 0; i < pictures.size(); ++i)
        html += fmt::format("<div class=\"view\"{}>{}</div>\n", i ? " hidden" : "", pictures[i]);
    return html;
}

std::string timeline(const analysis::Profile& profile) {
    const uint64_t most =
        std::max<uint64_t>(1, profile.activity.empty() ? 0 : std::ranges::max(profile.activity));
    std::string html =
        fmt::format(R"(<svg id="timeline" viewBox="0 0 {} 100" preserveAspectRatio="none">)",
                    std::max<size_t>(1, profile.activity.size()));
    for (size_t i = 0; i < profile.activity.size(); ++i) {
        const double height =
            100.0 * static_cast<double>(profile.activity[i]) / static_cast<double>(most);
        html += fmt::format(
            R"(<rect x="{}" y="{:.1f}" width="1" height="{:.1f}"><title>{} from cycle {}</title></rect>)",
            i, 100 - height, height, counted(profile.activity[i], "transfer"),
            grouped(i * profile.cyclesPerSpan));
    }
    return html + "</svg>\n";
}

std::string tableMarkup(const ReportTable& table) {
    std::string html = "<table><tr><th>line";
    for (const std::string& heading : table.headings)
        html += "<th>" + escapeMarkup(heading);
    for (const TableRow& row : table.rows) {
        html += fmt::format("\n<tr><td><a href=\"#L{0}\">{0}</a>", row.line);
        for (const std::string& cell : row.cells)
            html += "<td>" + escapeMarkup(cell);
    }
    return table.rows.empty() ? "<p>None.</p>\n" : html + "</table>\n";
}

/// The values are folded away below the first line, unless some are wrong.
std::string summaryMarkup(const Report& report) {
    const std::string summary = escapeMarkup(summarise(report));
    const size_t headline = summary.find('\n');
    std::string messages;
    for (const Diagnostic& diagnostic : report.outcome.diagnostics)
        messages += escapeMarkup(render(diagnostic));
    return fmt::format("<details{}><summary>{}</summary><pre>{}</pre></details>\n<pre>{}</pre>\n",
                       report.verdict.differences > 0 ? " open" : "", summary.substr(0, headline),
                       summary.substr(headline), messages);
}

std::string numberedLines(std::string_view text) {
    std::string html;
    for (int line = 1; !text.empty(); ++line) {
        const size_t end = std::min(text.find('\n'), text.size());
        html += fmt::format("<div id=\"L{0}\" data-n=\"{0}\">{1}</div>\n", line,
                            escapeMarkup(text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return html;
}

} // namespace

std::string writePage(const Report& report, const analysis::Profile& profile,
                      std::vector<Diagnostic>& warnings) {
    const std::vector<ReportTable> tables = tablesOf(report.circuit, profile);
    std::string html = fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{0}</title>\n"
        "<style>{1}</style>\n<main><h1>Profile of @{0}</h1>\n{2}<h2>Loops</h2>\n{3}"
        "<h2>Transfers over time</h2>\n{4}<h2>The circuit</h2>\n{5}",
        escapeMarkup(report.circuit.name), style, summaryMarkup(report), tableMarkup(tables[0]),
        timeline(profile), drawings(report, profile, warnings));
    for (const ReportTable& table : std::span(tables).subspan(1))
        html += fmt::format("<details><summary>{} ({})</summary>\n{}</details>\n", table.title,
                            grouped(table.rows.size()), tableMarkup(table));
    return html + fmt::format("</main>\n<aside>{}</aside>\n<script>{}</script></html>\n",
                              numberedLines(report.circuit.source->text()), script);
}

} // namespace sluice::report
