#include "report/dot.h"

#include <array>
#include <set>

#include "support/programs.h"
#include "support/text.h"

namespace sluice::report {
namespace {

/// Graphviz reads entities in a label, and backslashes too.
std::string asLabel(std::string_view text) {
    std::string label;
    for (const char c : escapeMarkup(clip(text)))
        label += c == '\\' ? "\\\\" : std::string(1, c);
    return label;
}

/// Leaves out what the page's style says once, and the ids, which each drawing numbers from 1.
/// Quotes and angle brackets in a label are entities by now.
std::string compacted(std::string_view svg) {
    constexpr std::pair<std::string_view, std::string_view> needless[] = {
        {" id=\"", "\""},          {" font-family=\"", "\""},
        {" font-size=\"", "\""},   {" text-anchor=\"", "\""},
        {" xlink:title=\"", "\""}, {"<!--", "-->"},
        {"<title>", "</title>"},   {"\n", ""}};
    std::string text;
    while (!svg.empty()) {
        const auto* part = std::ranges::find_if(
            needless, [&](const auto& each) { return svg.starts_with(each.first); });
        if (part == std::end(needless))
            text += svg[0];
        svg.remove_prefix(part == std::end(needless)
                              ? 1
                              : svg.find(part->second, part->first.size()) + part->second.size());
    }
    return text;
}

std::string_view shapeOf(UnitRole role) {
    switch (role) {
    case UnitRole::Argument:
    case UnitRole::Result: return "ellipse";
    case UnitRole::Buffer: return "box3d";
    case UnitRole::Memory: return "cylinder";
    case UnitRole::Merge:
    case UnitRole::Mux: return "invtrapezium";
    case UnitRole::Branch: return "trapezium";
    default: return "box";
    }
}

} // namespace

std::string anchorOf(const Circuit& circuit, UnitId unit, ChannelId channel) {
    return fmt::format("#{}{}-L{}", channel ? 'c' : 'u', channel ? channel.index : unit.index,
                       circuit.units[unit].location.lineInText());
}

std::string writeDot(const Circuit& circuit, std::span<const UnitId> units, const Marks& marks,
                     const std::set<UnitId>& holders) {
    const std::set<UnitId> inside(units.begin(), units.end());
    std::set<UnitId> drawn = inside;
    std::set<ChannelId> channels;
    for (const UnitId id : units)
        for (const auto* pins : {&circuit.units[id].inputs, &circuit.units[id].outputs})
            for (const ChannelId channel : *pins) {
                const std::array ends{circuit.channels[channel].from.unit,
                                      circuit.channels[channel].to.unit};
                if (!marks.withNeighbours &&
                    !(inside.contains(ends[0]) && inside.contains(ends[1])))
                    continue;
                channels.insert(channel);
                drawn.insert(ends.begin(), ends.end());
            }

    std::string text =
        fmt::format("digraph \"{}\" {{\n  graph [nodesep={}, ranksep={}];\n"
                    "  node [fontname=sans, fontsize=10, height=0.3, margin=0.05, "
                    "style=filled, fillcolor=white];\n",
                    asLabel(circuit.name), marks.forPage ? 0.4 : 0.2, marks.forPage ? 0.45 : 0.3);
    for (const UnitId id : drawn) {
        const Unit& unit = circuit.units[id];
        text += fmt::format("  u{} [label=\"{}\\n{}{}\", shape={}", id.index, asLabel(unit.op),
                            asLabel(circuit.nameOf(unit)),
                            holders.contains(id) ? "\\n0000000000" : "", shapeOf(unit.role()));
        if (const double heat = marks.heat.empty() ? 0 : marks.heat[id]; heat > 0)
            text += fmt::format(", fillcolor=\"#ff{:02x}{:02x}\"", 240 - int(90 * heat),
                                190 - int(110 * heat));
        if (!inside.contains(id))
            text += ", color=gray, fontcolor=gray30";
        if (marks.forPage)
            text += fmt::format(R"(, class="u{}{}", URL="{}")", id.index,
                                inside.contains(id) ? " own" : "", anchorOf(circuit, id));
        text += "];\n";
    }
    for (const ChannelId id : channels) {
        const Channel& channel = circuit.channels[id];
        text += fmt::format("  u{} -> u{} [tooltip=\"{}\"{}", channel.from.unit.index,
                            channel.to.unit.index, asLabel(circuit.nameOf(channel)),
                            channel.type.width() ? "" : ", style=dashed");
        if (marks.forPage)
            text += fmt::format(R"(, class="c{} own{}")", id.index,
                                marks.path.contains(id) ? " path" : "");
        text += "];\n";
    }
    return text + "}\n";
}

std::vector<std::string> layOut(const std::vector<std::string>& graphs) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> in(std::tmpfile(), close);
    const std::unique_ptr<std::FILE, decltype(close)> out(std::tmpfile(), close);
    if (!in || !out)
        return {};
    for (const std::string& graph : graphs)
        std::fwrite(graph.data(), 1, graph.size(), in.get());
    if (std::fseek(in.get(), 0, SEEK_SET) != 0)
        return {};

    const auto dot = startProgram({"dot", "-q", "-Tsvg", "-Gnslimit=2", "-Gmclimit=0.3"},
                                  fileno(in.get()), fileno(out.get()));
    if (!dot || !endsWell(*dot))
        return {};

    std::fseek(out.get(), 0, SEEK_END);
    std::string text(std::ftell(out.get()), '\0');
    std::fseek(out.get(), 0, SEEK_SET);
    text.resize(std::fread(text.data(), 1, text.size(), out.get()));
    std::vector<std::string> drawings;
    for (size_t begin = text.find("<svg"); begin != std::string::npos;
         begin = text.find("<svg", begin + 1))
        drawings.push_back(compacted(
            std::string_view(text).substr(begin, text.find("</svg>", begin) + 6 - begin)));
    return drawings.size() == graphs.size() ? drawings : std::vector<std::string>();
}

} // namespace sluice::report
