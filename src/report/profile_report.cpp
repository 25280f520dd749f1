#include "report/profile_report.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::report {
namespace {

/// The ops of a ring that say most: forks and constants only pass things on.
std::string describeRing(const Circuit& circuit, const std::vector<UnitId>& ring) {
    std::vector<std::string> ops;
    for (const UnitId id : ring)
        if (const Unit& unit = circuit.units[id];
            unit.kind != UnitKind::Fork && !unit.traits().constant)
            ops.push_back(fmt::format("{}:{}", unit.op, unit.location.line()));
    return listed(ops);
}

/// Where a token is left: in a buffer, or on offer from a unit that made it.
std::vector<std::pair<UnitId, uint64_t>> leftovers(const Circuit& circuit,
                                                   const analysis::Profile& profile) {
    IdVector<UnitId, uint64_t> counts(circuit.units.size());
    for (const analysis::Level& level : profile.levels)
        counts[level.unit] += level.left;
    for (const ChannelId id : circuit.channels.ids()) {
        const Unit& unit = circuit.producer(id);
        const bool passedOn = std::ranges::any_of(
            unit.inputs, [&](ChannelId in) { return profile.channels[in].offered; });
        const bool endless = unit.kind == UnitKind::Source || unit.kind == UnitKind::Memory ||
                             std::ranges::any_of(circuit.arguments, [&](const Port& p) {
                                 return p.alwaysValid && p.unit == circuit.channels[id].from.unit;
                             });
        if (uint64_t& count = counts[circuit.channels[id].from.unit];
            profile.channels[id].offered && !passedOn && !endless)
            count = std::max<uint64_t>(count, 1);
    }
    std::vector<std::pair<UnitId, uint64_t>> left;
    for (const UnitId id : circuit.units.ids())
        if (counts[id] > 0)
            left.emplace_back(id, counts[id]);
    return left;
}

} // namespace

std::vector<ReportTable> tablesOf(const Circuit& circuit, const analysis::Profile& profile) {
    const auto lineOf = [&](UnitId id) { return circuit.units[id].location.line(); };
    const auto nameOfUnit = [&](UnitId id) { return circuit.nameOf(circuit.units[id]); };
    ReportTable loops{"loops", {"header", "iterations", "II", "limit", "ring (op:line)"}};
    for (const analysis::LoopProfile& loop : profile.loops)
        loops.rows.push_back({lineOf(loop.loop.header),
                              {nameOfUnit(loop.loop.header), grouped(loop.iterations),
                               fmt::format("{:.2f}", loop.ii), std::string(nameOf(loop.kind)),
                               describeRing(circuit, loop.ring)}});

    std::vector<ChannelAlias> names = circuit.channelNames();
    std::ranges::stable_sort(names, std::greater(), [&](const ChannelAlias& alias) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        return std::pair(channel.transfers > 1, channel.stalls); // one that is used once just waits
    });
    ReportTable channels{"channels", {"channel", "transfers", "stalls", "idle"}};
    for (const ChannelAlias& alias : names) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        channels.rows.push_back({circuit.producer(alias.channel).location.line(),
                                 {circuit.nameOf(alias), grouped(channel.transfers),
                                  grouped(channel.stalls), grouped(channel.idle)}});
    }

    std::vector<analysis::Level> fullest = profile.levels;
    std::ranges::stable_sort(fullest, std::greater(), &analysis::Level::highest);
    ReportTable levels{"buffers and queues", {"unit", "slots", "highest occupancy"}};
    for (const analysis::Level& level : fullest) {
        const uint64_t slots = circuit.units[level.unit].slots;
        levels.rows.push_back({lineOf(level.unit),
                               {nameOfUnit(level.unit), slots ? grouped(slots) : "",
                                counted(level.highest, level.of)}});
    }
    ReportTable left{"tokens left at the end", {"unit", "tokens"}};
    for (const auto& [unit, count] : leftovers(circuit, profile))
        left.rows.push_back({lineOf(unit), {nameOfUnit(unit), grouped(count)}});
    ReportTable guesses{"guesses", {"speculator", "right", "wrong", "dropped"}};
    for (const auto& [unit, right, wrong, dropped] : profile.guesses)
        guesses.rows.push_back(
            {lineOf(unit), {nameOfUnit(unit), grouped(right), grouped(wrong), grouped(dropped)}});

    if (guesses.rows.empty())
        return {loops, channels, levels, left};
    return {loops, guesses, channels, levels, left};
}

std::string summarise(const Circuit& circuit, const analysis::Profile& profile) {
    constexpr size_t mostRows = 8;
    std::string text;
    for (ReportTable& table : tablesOf(circuit, profile)) {
        const size_t count = table.rows.size();
        text += fmt::format("\n{}{}\n", table.title,
                            count == 0 ? ": none"
                            : count > mostRows
                                ? fmt::format(" (the first {} of {})", mostRows, grouped(count))
                                : "");
        table.rows.resize(std::min(count, mostRows));
        if (count > 0)
            table.rows.insert(table.rows.begin(), {0, table.headings});
        std::vector<size_t> widths(table.headings.size());
        for (const TableRow& row : table.rows)
            for (size_t i = 0; i + 1 < row.cells.size(); ++i)
                widths[i] = std::max(widths[i], row.cells[i].size());
        for (const TableRow& row : table.rows) {
            text += fmt::format("  {:>5}", row.line ? fmt::to_string(row.line) : "line");
            for (size_t i = 0; i < row.cells.size(); ++i)
                text += fmt::format("  {:<{}}", row.cells[i], widths[i]);
            text += '\n';
        }
    }
    return text;
}

Json toJson(const Circuit& circuit, const analysis::Profile& profile) {
    std::vector<Json> loops;
    for (const analysis::LoopProfile& loop : profile.loops) {
        std::vector<Json> ring;
        for (const UnitId id : loop.ring)
            ring.push_back(toJson(circuit, id));
        loops.push_back({{"header", toJson(circuit, loop.loop.header)},
                         {"iterations", loop.iterations},
                         {"ii", loop.ii},
                         {"limit", Json{{"kind", nameOf(loop.kind)}, {"units", ring}}}});
    }
    std::vector<Json> channels;
    for (const ChannelAlias& alias : circuit.channelNames()) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        channels.push_back({{"name", circuit.nameOf(alias)},
                            {"transfers", channel.transfers},
                            {"stalls", channel.stalls},
                            {"idle", channel.idle}});
    }
    std::vector<Json> levels;
    for (const analysis::Level& level : profile.levels)
        levels.push_back({{"unit", toJson(circuit, level.unit)},
                          {"of", fmt::format("{}s", level.of)},
                          {"highest", level.highest}});
    std::vector<Json> left;
    for (const auto& [unit, count] : leftovers(circuit, profile))
        left.push_back({{"unit", toJson(circuit, unit)}, {"tokens", count}});
    std::vector<Json> guesses;
    for (const auto& [unit, right, wrong, dropped] : profile.guesses)
        guesses.push_back({{"unit", toJson(circuit, unit)},
                           {"right", right},
                           {"wrong", wrong},
                           {"dropped", dropped}});
    return {{"loops", loops},
            {"guesses", guesses},
            {"channels", channels},
            {"occupancy", levels},
            {"left", left}};
}

} // namespace sluice::report
