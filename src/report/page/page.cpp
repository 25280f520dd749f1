#include "report/page/page.h"

#include <algorithm>
#include <cmath>

#include "circuit/names.h"
#include "page_assets.h"
#include "report/page/recording.h"
#include "report/page/views.h"
#include "report/profile_report.h"
#include "support/text.h"

namespace sluice::report {
namespace {

std::string legendMarkup(bool hangs) {
    return fmt::format(
        R"(<details id="legend"><summary>legend</summary><ul>
<li><b class="transfer">▶</b> transfer, <b class="stall">■</b> stall: the token is not taken, <b class="accept">▽</b> accept: ready, but no token. An arrow without a sign is idle.
<li>A dashed arrow carries tokens without data. ● is a token inside a unit, the oldest first.
<li>{}
<li>Blue is what you have picked. A grey unit is a neighbour from another drawing.
<li>Keys: <kbd>,</kbd> and <kbd>.</kbd> step, <kbd>&lt;</kbd> and <kbd>&gt;</kbd> step by ten, <kbd>p</kbd> jumps between the panes. In the drawing, the arrows pan, and <kbd>+</kbd>, <kbd>-</kbd> and <kbd>0</kbd> zoom.</ul></details>)",
        hangs
            ? "The orange units wait for each other, along the arrows with a red band."
            : "A red band marks the ring in the drawing of a loop, and the run's critical path in "
              "the others. The darker a unit's orange, the more of those cycles are spent there.");
}

std::string drawings(const Circuit& circuit, const Views& views, const Recording& recording,
                     bool hangs, std::vector<Diagnostic>& warnings) {
    std::vector<std::string> graphs;
    graphs.reserve(views.all.size());
    for (const View& view : views.all)
        graphs.push_back(writeDot(circuit, view.units, view.marks, recording.holders));
    const std::vector<std::string> pictures = layOut(graphs);

    std::string status;
    if (pictures.empty() || views.undrawn > 0) {
        const std::string missing =
            pictures.empty() ? "no drawing of the circuit: Graphviz's dot is missing, or failed"
                             : fmt::format("no drawing of the last {} of this large circuit",
                                           counted(views.undrawn, "unit"));
        warnings.push_back(warningAt({}, "the page has {}", missing));
        status = fmt::format("There is {}.", missing);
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
<div id="player"{}><button value="-1" aria-label="step back">◀</button><button value="1" aria-label="step forward">▶</button>
<input id="slider" type="range" aria-label="cycle" autocomplete="off"><output id="cycle" for="slider"></output></div>{}<p id="missing">{}</p>
<div id="canvas" tabindex="0" role="group" aria-label="Arrow keys pan; plus, minus and 0 zoom">{}</div>
<div id="status" role="status"></div><div id="waves" aria-label="waveform"></div></section>
)",
                       options, recording.cycles ? "" : " hidden", legendMarkup(hangs),
                       escapeMarkup(status), html);
}

/// Round numbers from 0 to `last`, each at its place.
std::string ticks(uint64_t last) {
    constexpr uint64_t mostTicks = 5;
    uint64_t gap = 1;
    for (int i = 0; last / gap > mostTicks; ++i)
        gap = i % 3 == 1 ? gap / 2 * 5 : gap * 2;
    std::string html;
    for (uint64_t cycle = 0; cycle <= last; cycle += gap)
        html += fmt::format(R"(<span style="left:{:.1f}%">{}</span>)",
                            100.0 * static_cast<double>(cycle) /
                                static_cast<double>(std::max<uint64_t>(last, 1)),
                            grouped(cycle));
    return html;
}

std::string timeline(const EndedRun& report, const analysis::Profile& profile) {
    struct Bar {
        int64_t first, end;
        double rate;
    };
    std::vector<Bar> all;
    double most = 1;
    for (uint64_t first = 0; const uint64_t transfers : profile.activity) {
        const uint64_t steps =
            std::clamp<uint64_t>(profile.steps - first, 1, profile.cyclesPerSpan);
        const Bar bar{std::max<int64_t>(0, report.circuit.cycleAt(first)),
                      report.circuit.cycleAt(first + steps),
                      static_cast<double>(transfers) / static_cast<double>(steps)};
        if (bar.first < bar.end)
            most = std::max(most, std::ceil(all.emplace_back(bar).rate));
        first += profile.cyclesPerSpan;
    }
    std::string bars;
    for (const auto& [first, end, rate] : all)
        bars += fmt::format(
            R"(<rect x="{}" y="{:.1f}" width="{}" height="100"><title>{}</title></rect>)", first,
            100 - 100 * rate / most, end - first,
            end == first + 1
                ? fmt::format("{:.0f} in cycle {}", rate, first)
                : fmt::format("a mean of {:.1f} in cycles {} to {}", rate, first, end - 1));
    const bool hangs = report.outcome.status == Status::Deadlock;
    const uint64_t cycles = report.outcome.cycles;
    return fmt::format(
        R"(<div id="timeline"><div class="axis up"><span>{}</span><span>0</span></div>
<div class="plot"><svg role="img" aria-label="transfers in each cycle" viewBox="0 0 {} 100" preserveAspectRatio="none">{}</svg>{}</div>
<div class="along{}">{}</div><div class="caption">cycle{}</div></div>
)",
        most, std::max<uint64_t>(1, cycles), bars,
        hangs ? fmt::format("<div class=\"hang\">deadlock from cycle {} on</div>", grouped(cycles))
              : "",
        hangs ? " hung" : "", ticks(cycles),
        profile.cyclesPerSpan > 1
            ? fmt::format("; each bar is the mean of {} cycles", grouped(profile.cyclesPerSpan))
            : "");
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
                                           circuit.units[loop.loop.header].location.lineInText())
                             : anchorOf(circuit, loop.loop.header);
        html += fmt::format("<h3><a href=\"{}\">{}</a></h3>\n", anchor,
                            escapeMarkup(headlineOf(circuit, loop)));
        html += fmt::format("<p>{}</p>\n", pacesOf(loop));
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

std::string writePage(const Profiled& found, const Supervision& supervision,
                      std::vector<Diagnostic>& warnings) {
    const EndedRun& report = found.run;
    const analysis::Profile& profile = found.profile;
    const Circuit& circuit = report.circuit;
    const Recording recording(found, supervision);
    if (recording.cycles == 0 && found.window != Window())
        warnings.push_back(warningAt({}, "the run ended before cycle {}, so the page plays nothing",
                                     found.window.firstCycle));
    const Views views(report, profile);

    std::string links = R"(<a href="#loops">loops</a>)";
    std::string tables;
    for (size_t i = 0; const ReportTable& table : tablesOf(circuit, profile)) {
        links += fmt::format(R"( <a href="#table{}">{}</a>)", i,
                             table.title.substr(0, table.title.find(',')));
        tables +=
            fmt::format("<details id=\"table{}\"{}><summary>{} ({})</summary>\n{}</details>\n", i,
                        i == 0 && profile.loops.empty() ? " open" : "", table.title,
                        grouped(table.rows.size()), tableMarkup(circuit, table));
        ++i;
    }
    return fmt::format(
        R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{0}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>{1}</style>
<main tabindex="0"><h1>A run of @{0}</h1><nav>{2}</nav>
{3}<h2>Transfers in each cycle</h2>
{4}<h2 id="loops">Loops, the busiest first</h2>
{5}{6}{7}</main>
{8}<aside tabindex="0" aria-label="source">{9}</aside>
<script>"use strict";
{10}start({11});</script></html>
)",
        escapeMarkup(circuit.name), pageStyle, links, summaryMarkup(report, profile),
        timeline(report, profile), loopsMarkup(report, profile, views),
        profile.critical.remedy ? adviceMarkup(profile.critical, report.outcome.cycles) : "",
        tables, drawings(circuit, views, recording, report.deadlock.has_value(), warnings),
        numberedLines(circuit.source->text()), pageScript, recording.json);
}

} // namespace sluice::report
