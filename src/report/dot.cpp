#include "report/dot.h"

#include <array>
#include <set>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

/// Graphviz numbers the elements of each drawing from 1. Quotes in a label are entities by now.
std::string withoutIds(std::string_view svg) {
    constexpr std::string_view start = " id=\"";
    std::string text;
    for (size_t at = svg.find(start); at != svg.npos; at = svg.find(start)) {
        text += svg.substr(0, at);
        svg.remove_prefix(svg.find('"', at + start.size()) + 1);
    }
    return text.append(svg);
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
                       circuit.units[unit].location.line());
}

std::string writeDot(const Circuit& circuit, std::span<const UnitId> units, const Marks& marks) {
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

    std::string text = fmt::format("digraph \"{}\" {{\n  graph [nodesep=0.2, ranksep=0.3];\n"
                                   "  node [fontname=sans, fontsize=10, height=0.3, margin=0.05, "
                                   "style=filled, fillcolor=white];\n",
                                   asLabel(circuit.name));
    for (const UnitId id : drawn) {
        const Unit& unit = circuit.units[id];
        text += fmt::format("  u{} [label=\"{}\\n{}\", shape={}", id.index, asLabel(unit.op),
                            asLabel(circuit.nameOf(unit)), shapeOf(unit.role()));
        if (const double heat = marks.heat.empty() ? 0 : marks.heat[id]; heat > 0)
            text += fmt::format(", fillcolor=\"#ff{:02x}{:02x}\"", 240 - int(90 * heat),
                                190 - int(110 * heat));
        if (!inside.contains(id))
            text += ", color=gray, fontcolor=gray30";
        if (marks.forPage)
            text += fmt::format(R"(, class="u{}{}", URL="{}", tooltip="line {}")", id.index,
                                inside.contains(id) ? " own" : "", anchorOf(circuit, id),
                                unit.location.line());
        text += "];\n";
    }
    for (const ChannelId id : channels) {
        const Channel& channel = circuit.channels[id];
        text += fmt::format("  u{} -> u{} [tooltip=\"{}\"{}", channel.from.unit.index,
                            channel.to.unit.index, asLabel(circuit.nameOf(channel)),
                            channel.type.width() ? "" : ", style=dashed");
        if (marks.forPage)
            text += fmt::format(R"(, class="c{} own{}", color="{}", penwidth={})", id.index,
                                marks.path.contains(id) ? " path" : "",
                                marks.path.contains(id) ? "#c8321e" : "gray45",
                                marks.path.contains(id) ? 3 : 1);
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

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(in.get()), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
    std::array<std::string, 5> words{"dot", "-q", "-Tsvg", "-Gnslimit=2", "-Gmclimit=0.3"};
    std::array<char*, 6> command{};
    for (size_t i = 0; i < words.size(); ++i)
        command[i] = words[i].data();
    pid_t child = 0;
    int status = posix_spawnp(&child, "dot", &actions, nullptr, command.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0 || waitpid(child, &status, 0) != child || status != 0)
        return {};

    std::fseek(out.get(), 0, SEEK_END);
    std::string text(std::ftell(out.get()), '\0');
    std::fseek(out.get(), 0, SEEK_SET);
    text.resize(std::fread(text.data(), 1, text.size(), out.get()));
    std::vector<std::string> drawings;
    for (size_t begin = text.find("<svg"); begin != std::string::npos;
         begin = text.find("<svg", begin + 1))
        drawings.push_back(withoutIds(
            std::string_view(text).substr(begin, text.find("</svg>", begin) + 6 - begin)));
    return drawings.size() == graphs.size() ? drawings : std::vector<std::string>();
}

} // namespace sluice::report
