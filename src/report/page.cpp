#include <algorithm>
#include <cmath>

#include "circuit/names.h"
#include "page_assets.h"
#include "report/profile_report.h"
#include "report/views.h"
#include "support/text.h"

namespace sluice::report {
namespace {

std::string drawings(const Circuit& circuit, const Views& views, bool hangs,
                     std::vector<Diagnostic>& warnings) {
    std::vector<std::string> graphs;
    graphs.reserve(views.all.size());
    for (const View& view : views.all)
        graphs.push_back(writeDot(circuit, view.units, view.marks));
    const std::vector<std::string> pictures = layOut(graphs);

    std::string status = hangs ? "Red arrows and orange units wait for each other."
                               : "Red arrows are the critical path. The darker a unit, the more of "
                                 "its cycles are spent there.";
    if (pictures.empty() || views.undrawn > 0) {
        const std::string missing =
            pictures.empty() ? "no drawing of the circuit: Graphviz's dot is missing, or failed"
                             : fmt::format("no drawing of the last {} of this large circuit",
                                           counted(views.undrawn, "unit"));
        warnings.push_back(warningAt({}, "the page has {}", missing));
        status = fmt::format("{} There is {}.", pictures.empty() ? "" : status, missing);
    }

    std::string options;
    std::string html;
    for (size_t i = 0; i < pictures.size(); ++i) {
        options += fmt::format("<option>{}</option>", escapeMarkup(views.all[i].title));
        html += fmt::format("<div class=\"view\"{}>{}</div>\n", i ? " hidden" : "", pictures[i]);
    }
    return fmt::format(R"(<section id="drawing" aria-label="drawing"><div id="tools">
<select id="chooser" aria-label="part of the circuit" autocomplete="off">{}</select>
<button value="-" aria-label="zoom out">&minus;</button><button value="+" aria-label="zoom in">+</button><button value="0">fit</button></div>
<p id="status" role="status">{}</p>
<div id="canvas" tabindex="0" role="group" aria-label="Arrow keys pan; plus, minus and 0 zoom">{}</div></section>
)",
                       options, escapeMarkup(status), html);
}

std::string timeline(const EndedRun& report, const analysis::Profile& profile) {
    std::vector<double> rates;
    for (uint64_t first = 0; const uint64_t transfers : profile.activity) {
        rates.push_back(static_cast<double>(transfers) /
                        static_cast<double>(
                            std::clamp<uint64_t>(profile.steps - first, 1, profile.cyclesPerSpan)));
        first += profile.cyclesPerSpan;
    }
    const double most = std::ceil(std::max(1.0, rates.empty() ? 0 : std::ranges::max(rates)));
    std::string bars;
    for (size_t i = 0; i < rates.size(); ++i)
        bars += fmt::format(
            R"(<rect x="{}" y="{:.1f}" width="{}" height="100"><title>{:.1f} from cycle {}</title></rect>)",
            i * profile.cyclesPerSpan, 100 - 100 * rates[i] / most, profile.cyclesPerSpan, rates[i],
            report.circuit.cycleAt(i * profile.cyclesPerSpan));
    const bool hangs = report.outcome.status == Status::Deadlock;
    const uint64_t cycles = report.outcome.cycles;
    return fmt::format(
        R"(<div id="timeline"><div class="axis up"><span>{}</span><span>0</span></div>
<div class="plot"><svg role="img" aria-label="transfers in each cycle" viewBox="0 0 {} 100" preserveAspectRatio="none">{}</svg>{}</div>
<div class="axis along{}"><span>0</span><span>cycle</span><span>{}</span></div></div>
)",
        most, std::max<uint64_t>(1, profile.steps), bars,
        hangs ? fmt::format("<div class=\"hang\">deadlock from cycle {} on</div>", grouped(cycles))
              : "",
        hangs ? " hung" : "", grouped(cycles));
}

std::string tableMarkup(const Circuit& circuit, const ReportTable& table) {
    std::string html = "<table><tr><th>line";
    for (const std::string& heading : table.headings)
        html += "<th>" + escapeMarkup(heading);
    for (const TableRow& row : table.rows) {
        const std::string anchor = anchorOf(circuit, row.unit, row.channel);
        html += fmt::format("\n<tr><td><a href=\"{}\" tabindex=\"-1\">{}</a>", anchor,
                            circuit.units[row.unit].location.line());
        const size_t named = table.headings[0] == "cycles" ? 1 : 0;
        for (size_t i = 0; i < row.cells.size(); ++i) {
            const std::string cell = escapeMarkup(row.cells[i]);
            html += i == named ? fmt::format("<td><a href=\"{}\">{}</a>", anchor, cell)
                               : fmt::format("<td{}>{}",
                                             cell.find_first_not_of("0123456789.,") == cell.npos
                                                 ? " class=\"number\""
                                                 : "",
                                             cell);
        }
    }
    return table.rows.empty() ? "<p>None.</p>\n" : html + "</table>\n";
}

std::string adviceMarkup(const analysis::Limit& limit, uint64_t cycles) {
    const std::string advice = escapeMarkup(adviceOn(limit, cycles));
    return advice.empty()
               ? ""
               : fmt::format("<p{}>{}</p>\n", limit.remedy ? " class=\"remedy\"" : "", advice);
}

std::string loopsMarkup(const EndedRun& report, const analysis::Profile& profile,
                        const Views& views) {
    const Circuit& circuit = report.circuit;
    std::string html = profile.loops.empty() ? "<p>None.</p>\n" : "";
    for (size_t i = 0; i < profile.loops.size(); ++i) {
        const analysis::LoopProfile& loop = profile.loops[i];
        const std::string anchor =
            views.ofLoops[i] ? fmt::format("#v{}-L{}", *views.ofLoops[i],
                                           circuit.units[loop.loop.header].location.line())
                             : anchorOf(circuit, loop.loop.header);
        html += fmt::format("<h3><a href=\"{}\">{}</a></h3>\n", anchor,
                            escapeMarkup(headlineOf(circuit, loop)));
        if (loop.limit.kind == analysis::LimitKind::None)
            continue;
        html += adviceMarkup(loop.limit, report.outcome.cycles);
        html +=
            fmt::format("<details{}><summary>its ring</summary>{}<details><summary>every "
                        "hop</summary>{}</details></details>\n",
                        i == 0 ? " open" : "", tableMarkup(circuit, hopsOf(circuit, loop, true)),
                        tableMarkup(circuit, hopsOf(circuit, loop, false)));
    }
    return html;
}

/// A note at the line of a unit that waits leads to that unit.
std::string diagnosticMarkup(const EndedRun& report, const Diagnostic& diagnostic) {
    std::string html =
        fmt::format("<li><span class=\"{0}\">{0}:</span> ", nameOf(diagnostic.severity));
    if (diagnostic.place && diagnostic.place->file == report.circuit.source->name()) {
        std::string anchor = fmt::format("#L{}", diagnostic.place->line);
        for (const analysis::Wait& wait :
             report.deadlock ? report.deadlock->waits : std::vector<analysis::Wait>())
            if (report.circuit.units[wait.unit].location.line() == diagnostic.place->line &&
                diagnostic.message.starts_with(called(report.circuit, wait.unit) + " "))
                anchor = anchorOf(report.circuit, wait.unit);
        html += fmt::format("<a href=\"{}\">line {}</a>: ", anchor, diagnostic.place->line);
    }
    html += escapeMarkup(diagnostic.message) + "<ul>";
    for (const Diagnostic& note : diagnostic.notes)
        html += diagnosticMarkup(report, note);
    return html + "</ul>\n";
}

/// The values are folded away below the first line, unless some are wrong.
std::string summaryMarkup(const EndedRun& report, const analysis::Profile& profile) {
    const std::string summary = escapeMarkup(summarise(report));
    const size_t headline = summary.find('\n');
    std::string messages;
    for (const auto& list : {report.outcome.diagnostics, notesOn(report.circuit, profile)})
        for (const Diagnostic& diagnostic : list)
            messages += diagnosticMarkup(report, diagnostic);
    return fmt::format("<details{}><summary>{}</summary><pre>{}</pre></details>\n<ul>{}</ul>\n",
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

std::string writePage(const EndedRun& report, const analysis::Profile& profile,
                      std::vector<Diagnostic>& warnings) {
    const Circuit& circuit = report.circuit;
    const Views views(report, profile);
    std::string html = fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{0}</title>\n"
        "<meta name=\"viewport\" content=\"width=device-width, "
        "initial-scale=1\"><style>{1}</style>\n"
        "<main tabindex=\"0\"><h1>Profile of @{0}</h1>\n{2}<h2>Transfers in each "
        "cycle</h2>\n{3}<h2>Loops, the busiest first</h2>\n{4}{5}",
        escapeMarkup(circuit.name), pageStyle, summaryMarkup(report, profile),
        timeline(report, profile), loopsMarkup(report, profile, views),
        profile.critical.remedy ? adviceMarkup(profile.critical, report.outcome.cycles) : "");
    for (bool first = true; const ReportTable& table : tablesOf(circuit, profile))
        html += fmt::format("<details{}><summary>{} ({})</summary>\n{}</details>\n",
                            std::exchange(first, false) && profile.loops.empty() ? " open" : "",
                            table.title, grouped(table.rows.size()), tableMarkup(circuit, table));
    return html + fmt::format("</main>\n{}<aside tabindex=\"0\" "
                              "aria-label=\"source\">{}</aside>\n<script>{}</script></html>\n",
                              drawings(circuit, views, report.deadlock.has_value(), warnings),
                              numberedLines(circuit.source->text()), pageScript);
}

} // namespace sluice::report
