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

std::string_view shapeOf(UnitKind kind) {
    switch (kind) {
    case UnitKind::Argument:
    case UnitKind::Result: return "ellipse";
    case UnitKind::Buffer: return "box3d";
    case UnitKind::Memory: return "cylinder";
    case UnitKind::Merge:
    case UnitKind::Mux: return "invtrapezium";
    case UnitKind::Branch: return "trapezium";
    default: return "box";
    }
}

} // namespace

std::string writeDot(const Circuit& circuit, std::span<const UnitId> units, const Marks& marks) {
    const std::set<UnitId> inside(units.begin(), units.end());
    std::set<UnitId> drawn = inside;
    std::set<ChannelId> channels;
    for (const UnitId id : units)
        for (const auto* pins : {&circuit.units[id].inputs, &circuit.units[id].outputs})
            for (const ChannelId channel : *pins) {
                channels.insert(channel);
                drawn.insert(
                    {circuit.channels[channel].from.unit, circuit.channels[channel].to.unit});
            }

    std::string text = fmt::format("digraph \"{}\" {{\n  graph [nodesep=0.2, ranksep=0.3];\n"
                                   "  node [fontname=sans, fontsize=10, height=0.3, margin=0.05, "
                                   "style=filled, fillcolor=white];\n",
                                   asLabel(circuit.name));
    const auto isCulprit = [&](UnitId id) { return !marks.culprits.empty() && marks.culprits[id]; };
    for (const UnitId id : drawn) {
        const Unit& unit = circuit.units[id];
        text +=
            fmt::format("  u{} [label=\"{}\\n{}\", shape={}{}{}];\n", id.index, asLabel(unit.op),
                        asLabel(circuit.nameOf(unit)), shapeOf(unit.kind),
                        isCulprit(id)         ? ", fillcolor=\"#ffe08a\", penwidth=2, class=culprit"
                        : inside.contains(id) ? ""
                                              : ", color=gray, fontcolor=gray40",
                        marks.linksToLines ? fmt::format(", URL=\"#L{0}\", tooltip=\"line {0}\"",
                                                         unit.location.line())
                                           : "");
    }
    for (const ChannelId id : channels) {
        const Channel& channel = circuit.channels[id];
        const double stalled = marks.stalled.empty() ? 0 : marks.stalled[id];
        text += fmt::format("  u{} -> u{} [tooltip=\"{}\"{}{}];\n", channel.from.unit.index,
                            channel.to.unit.index, asLabel(circuit.nameOf(channel)),
                            channel.type.width() ? "" : ", style=dashed",
                            stalled > 0 ? fmt::format(", color=\"#{:02x}2020\", penwidth={:.1f}",
                                                      90 + int(165 * stalled), 1 + 3 * stalled)
                                        : "");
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
    std::rewind(in.get());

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
    std::rewind(out.get());
    text.resize(std::fread(text.data(), 1, text.size(), out.get()));
    std::vector<std::string> drawings;
    for (size_t begin = text.find("<svg"); begin != std::string::npos;
         begin = text.find("<svg", begin + 1))
        drawings.push_back(text.substr(begin, text.find("</svg>", begin) + 6 - begin));
    return drawings.size() == graphs.size() ? drawings : std::vector<std::string>();
}

} // namespace sluice::report
