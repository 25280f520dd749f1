#include "report/profile_report.h"

#include <cmath>

#include <fmt/ranges.h>

#include "circuit/names.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::report {
namespace {

/// A word for a shell.
std::string quoted(const std::string& word) {
    const auto isPlain = [](char c) {
        return std::isalnum(c & 0x7F) ||
               std::string_view("%#=,.:/_-").find(c) != std::string_view::npos;
    };
    std::string text;
    for (const char c : word)
        text += c == '\'' ? "'\\''" : std::string(1, c);
    return std::ranges::all_of(word, isPlain) ? word : "'" + text + "'";
}

std::string asColumns(const Circuit& circuit, const ReportTable& table, size_t mostRows) {
    std::vector<TableRow> rows{{{}, table.headings}};
    rows.insert(rows.end(), table.rows.begin(),
                table.rows.begin() +
                    std::min<ptrdiff_t>(std::ssize(table.rows), static_cast<ptrdiff_t>(mostRows)));
    std::vector<size_t> widths(table.headings.size());
    for (const TableRow& row : rows)
        for (size_t i = 0; i + 1 < row.cells.size(); ++i)
            widths[i] = std::max(widths[i], row.cells[i].size());
    std::string text;
    for (const TableRow& row : rows) {
        text += fmt::format(
            "  {:>5}", row.unit ? fmt::to_string(circuit.units[row.unit].location.line()) : "line");
        for (size_t i = 0; i < row.cells.size(); ++i)
            text += fmt::format("  {:<{}}", row.cells[i], i + 1 < row.cells.size() ? widths[i] : 0);
        text += '\n';
    }
    return text;
}

Json remedyJson(const analysis::Limit& limit) {
    if (!limit.remedy)
        return Json::null();
    std::vector<Json> words;
    for (const auto& [option, value] : limit.remedy->changes)
        words.insert(words.end(), {Json("--" + option), Json(value)});
    return {{"options", words}, {"cycles", limit.remedy->cycles}};
}

Json loopJson(const Circuit& circuit, const analysis::LoopProfile& loop) {
    std::vector<Json> ring;
    ring.reserve(loop.limit.ring.size());
    for (const UnitId id : loop.limit.ring)
        ring.push_back(toJson(circuit, id));
    std::vector<Json> hops;
    hops.reserve(loop.limit.hops.size());
    for (const analysis::Share& hop : loop.limit.hops)
        hops.push_back({{"unit", toJson(circuit, hop.unit)},
                        {"waits", hop.waits},
                        {"cycles", std::round(hop.cycles * 1e6) / 1e6}});
    return {{"header", toJson(circuit, loop.loop.header)},
            {"iterations", loop.iterations.count},
            {"entries", loop.iterations.count - loop.iterations.gaps},
            {"ii", loop.iterations.ii()},
            {"limit", Json{{"kind", nameOf(loop.limit.kind)},
                           {"units", ring},
                           {"hops", hops},
                           {"remedy", remedyJson(loop.limit)}}}};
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

std::string headlineOf(const Circuit& circuit, const analysis::LoopProfile& loop) {
    const Unit& header = circuit.units[loop.loop.header];
    return fmt::format("loop at line {} ({}): II {:.2f} over {}{}", header.location.line(),
                       circuit.nameOf(header), loop.iterations.ii(),
                       counted(loop.iterations.count, "iteration"),
                       loop.limit.kind == analysis::LimitKind::None
                           ? ""
                           : fmt::format(", limited by {}", nameOf(loop.limit.kind)));
}

ReportTable hopsOf(const Circuit& circuit, const analysis::LoopProfile& loop, bool folded) {
    constexpr size_t mostNamed = 4;
    constexpr double leastShown = 0.005;
    ReportTable table{headlineOf(circuit, loop), {"cycles", "unit", "waits"}};
    const std::vector<analysis::Share>& hops = loop.limit.hops;
    for (auto hop = hops.begin(); hop != hops.end();) {
        const auto costly = std::find_if(hop, hops.end(), [&](const analysis::Share& other) {
            return other.cycles > 0 || other.waits != hop->waits;
        });
        if (!folded || costly - hop <= 1) {
            if (!folded || hop->cycles >= leastShown || hop->cycles == 0)
                table.rows.push_back({hop->unit,
                                      {hop->cycles > 0 ? fmt::format("{:.2f}", hop->cycles) : "0",
                                       called(circuit, hop->unit), std::string(hop->waits)}});
            ++hop;
            continue;
        }
        // Forks say least, so they are the first to go unnamed.
        std::vector<std::string> names;
        for (const analysis::Share& free : std::span(hop, costly))
            if (const Unit& unit = circuit.units[free.unit]; unit.kind != UnitKind::Fork)
                names.push_back(fmt::format("{}:{}", unit.op, unit.location.line()));
        if (names.size() > mostNamed)
            *(names.erase(names.begin() + mostNamed / 2, names.end() - mostNamed / 2) - 1) +=
                ", ...";
        table.rows.push_back(
            {hop->unit,
             {"0", counted(costly - hop, "hop"),
              fmt::format("{}, through {}", hop->waits,
                          names.empty() ? "forks" : fmt::to_string(fmt::join(names, ", ")))}});
        hop = costly;
    }
    return table;
}

std::string adviceOn(const analysis::Limit& limit, uint64_t cycles) {
    if (!limit.remedy)
        return limit.whyNoRemedy.empty() ? "" : "no remedy: " + limit.whyNoRemedy;
    std::string options;
    for (const auto& [option, value] : limit.remedy->changes)
        options += fmt::format(" --{} {}", option, quoted(value));
    return fmt::format("remedy: with{}, the run takes {} in place of {}", options,
                       counted(limit.remedy->cycles, "cycle"), grouped(cycles));
}

std::vector<ReportTable> tablesOf(const Circuit& circuit, const analysis::Profile& profile) {
    const auto nameOfUnit = [&](UnitId id) { return circuit.nameOf(circuit.units[id]); };

    ReportTable critical{"the critical path of the whole run, by unit",
                         {"cycles", "unit", "mostly waits"}};
    for (const analysis::Share& share : profile.critical.hops)
        critical.rows.push_back({share.unit,
                                 {grouped(static_cast<uint64_t>(share.cycles)),
                                  called(circuit, share.unit), std::string(share.waits)}});

    ReportTable guesses{"guesses", {"speculator", "right", "wrong", "dropped"}};
    for (const auto& [unit, right, wrong, dropped] : profile.guesses)
        guesses.rows.push_back(
            {unit, {nameOfUnit(unit), grouped(right), grouped(wrong), grouped(dropped)}});

    std::vector<ChannelAlias> names = circuit.channelNames();
    std::erase_if(names, [&](const ChannelAlias& alias) {
        return profile.channels[alias.channel].endless ||
               circuit.producer(alias.channel).traits().constant;
    });
    std::ranges::stable_sort(names, std::greater(), [&](const ChannelAlias& alias) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        return std::pair(channel.transfers > 1, channel.stalls); // one that is used once just waits
    });
    ReportTable channels{
        "channels, by stalled cycles; those with one token last, and constants left out",
        {"channel", "transfers", "stalls", "idle"}};
    for (const ChannelAlias& alias : names) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        channels.rows.push_back({circuit.channels[alias.channel].from.unit,
                                 {circuit.nameOf(alias), grouped(channel.transfers),
                                  grouped(channel.stalls), grouped(channel.idle)},
                                 alias.channel});
    }

    std::vector<analysis::Level> fullest = profile.levels;
    std::ranges::stable_sort(fullest, std::greater(), &analysis::Level::highest);
    ReportTable levels{"buffers and queues, by highest occupancy",
                       {"unit", "slots or depth", "highest occupancy"}};
    for (const analysis::Level& level : fullest)
        levels.rows.push_back(
            {level.unit,
             {nameOfUnit(level.unit), level.capacity ? grouped(level.capacity) : "",
              counted(level.highest, level.of)}});

    ReportTable left{"tokens left at the end", {"unit", "tokens"}};
    for (const auto& [unit, count] : leftovers(circuit, profile))
        left.rows.push_back({unit, {nameOfUnit(unit), grouped(count)}});

    if (guesses.rows.empty())
        return {critical, channels, levels, left};
    return {critical, guesses, channels, levels, left};
}

std::string summarise(const Report& report, const analysis::Profile& profile) {
    constexpr size_t mostRows = 8;
    constexpr size_t mostRings = 3;
    const Circuit& circuit = report.circuit;
    const auto advice = [&](const analysis::Limit& limit) {
        return limit.remedy ? fmt::format("  {}\n", adviceOn(limit, report.outcome.cycles)) : "";
    };
    std::string text = profile.loops.empty() ? "\nloops: none\n" : "\nloops, the busiest first\n";
    for (size_t i = 0, rings = 0; i < std::min(profile.loops.size(), mostRows); ++i) {
        const analysis::LoopProfile& loop = profile.loops[i];
        text += headlineOf(circuit, loop) + "\n";
        if (loop.limit.kind != analysis::LimitKind::None && rings++ < mostRings)
            text += asColumns(circuit, hopsOf(circuit, loop, true), loop.limit.hops.size());
        text += advice(loop.limit);
    }
    if (profile.loops.size() > mostRows)
        text +=
            fmt::format("--json and --html have all {}\n", counted(profile.loops.size(), "loop"));

    for (bool first = true; const ReportTable& table : tablesOf(circuit, profile)) {
        const size_t count = table.rows.size();
        text += fmt::format("\n{}{}\n", table.title,
                            count == 0 ? ": none"
                            : count > mostRows
                                ? fmt::format(" (the first {} of {})", mostRows, grouped(count))
                                : "");
        text += count ? asColumns(circuit, table, mostRows) : "";
        text += std::exchange(first, false) ? advice(profile.critical) : "";
    }
    return text;
}

std::vector<Diagnostic> notesOn(const Circuit& circuit, const analysis::Profile& profile) {
    std::vector<Diagnostic> notes;
    if (profile.walked + circuit.leadIn < profile.steps)
        notes.push_back(noteAt({},
                               "this run is long, so its paths are scaled up from samples of {}",
                               counted(profile.walked, "cycle")));
    for (const analysis::LoopProfile& loop : profile.loops)
        if (!loop.limit.whyNoRemedy.empty())
            notes.push_back(noteAt(circuit.units[loop.loop.header].location,
                                   "this loop has no remedy: {}", loop.limit.whyNoRemedy));
    if (!profile.critical.whyNoRemedy.empty() && profile.loops.empty())
        notes.push_back(noteAt({}, "there is no remedy: {}", profile.critical.whyNoRemedy));
    return notes;
}

Json toJson(const Circuit& circuit, const analysis::Profile& profile) {
    std::vector<Json> loops;
    loops.reserve(profile.loops.size());
    for (const analysis::LoopProfile& loop : profile.loops)
        loops.push_back(loopJson(circuit, loop));
    std::vector<Json> critical;
    critical.reserve(profile.critical.hops.size());
    for (const analysis::Share& share : profile.critical.hops)
        critical.push_back({{"unit", toJson(circuit, share.unit)},
                            {"cycles", static_cast<uint64_t>(share.cycles)},
                            {"waits", share.waits}});
    std::vector<Json> channels;
    for (const ChannelAlias& alias : circuit.channelNames()) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        channels.push_back({{"name", circuit.nameOf(alias)},
                            {"transfers", channel.transfers},
                            {"stalls", channel.stalls},
                            {"idle", channel.idle}});
    }
    std::vector<Json> levels;
    levels.reserve(profile.levels.size());
    for (const analysis::Level& level : profile.levels)
        levels.push_back({{"unit", toJson(circuit, level.unit)},
                          {"of", fmt::format("{}s", level.of)},
                          {"highest", level.highest},
                          {"capacity", level.capacity}});
    std::vector<Json> left;
    for (const auto& [unit, count] : leftovers(circuit, profile))
        left.push_back({{"unit", toJson(circuit, unit)}, {"tokens", count}});
    std::vector<Json> guesses;
    guesses.reserve(profile.guesses.size());
    for (const auto& [unit, right, wrong, dropped] : profile.guesses)
        guesses.push_back({{"unit", toJson(circuit, unit)},
                           {"right", right},
                           {"wrong", wrong},
                           {"dropped", dropped}});
    return {{"loops", loops},     {"critical", critical}, {"remedy", remedyJson(profile.critical)},
            {"guesses", guesses}, {"channels", channels}, {"occupancy", levels},
            {"left", left}};
}

} // namespace sluice::report
