#include "report/profile_report.h"

#include <fmt/ranges.h>

#include "circuit/names.h"

#include <algorithm>
#include <numeric>

#include "report/shell.h"
#include "support/text.h"

namespace sluice::report {
namespace {

std::string quoted(const std::string& word) {
    return forShell(word, "%#=,.:/_-");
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

/// "0: 12%  1-2: 88%", in a few ranges of levels.
std::string sharesOf(std::span<const uint64_t> histogram) {
    constexpr size_t mostRanges = 5;
    const size_t step = (histogram.size() + mostRanges - 1) / mostRanges;
    const auto sumOf = [](std::span<const uint64_t> some) {
        return std::accumulate(some.begin(), some.end(), 0.0);
    };
    std::string text;
    for (size_t first = 0; first < histogram.size(); first += step) {
        const size_t count = std::min(step, histogram.size() - first);
        if (const double cycles = sumOf(histogram.subspan(first, count)); cycles > 0)
            text += fmt::format("{}{}{}: {:.0f}%", text.empty() ? "" : ", ", first,
                                count > 1 ? fmt::format("-{}", first + count - 1) : "",
                                100 * cycles / sumOf(histogram));
    }
    return text;
}

std::optional<found::Remedy> remedyOf(const analysis::Limit& limit) {
    constexpr std::array options{"room", "slots", "lsq-depth", "memory", "memory", "memory"};
    constexpr std::array keys{"", "", "", "outstanding:", "banks:", "interval:"};
    if (!limit.remedy)
        return {};
    found::Remedy remedy{{}, limit.remedy->cycles};
    for (const auto& [kind, target, numbers] : limit.remedy->changes)
        remedy.options.emplace_back(options.at(static_cast<size_t>(kind)),
                                    fmt::format("{}={}{}", target,
                                                keys.at(static_cast<size_t>(kind)),
                                                fmt::join(numbers, ",")));
    return remedy;
}

std::vector<found::Hop> hopRecords(const Circuit& circuit, const analysis::Limit& limit) {
    std::vector<found::Hop> hops;
    hops.reserve(limit.hops.size());
    for (const auto& [unit, waits, cycles] : limit.hops)
        hops.push_back({recordOf(circuit, unit), std::string(waits), cycles});
    return hops;
}

found::Loop loopRecord(const Circuit& circuit, const analysis::LoopProfile& loop) {
    const analysis::Iterations& iterations = loop.iterations;
    found::Loop record{recordOf(circuit, loop.loop.header),
                       iterations.count,
                       iterations.ii(),
                       std::string(nameOf(loop.limit.kind)),
                       {},
                       iterations.count - iterations.gaps,
                       hopRecords(circuit, loop.limit),
                       remedyOf(loop.limit),
                       iterations.median};
    for (const auto& [number, blocks, throughput, header] : loop.solved)
        record.cfdfcs.push_back({number, blocks, throughput});
    for (const UnitId id : loop.limit.ring)
        record.units.push_back(recordOf(circuit, id));
    return record;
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
        const bool endless = unit.is(UnitRole::Source) || unit.is(UnitRole::Memory) ||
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

std::string pacesOf(const analysis::LoopProfile& loop) {
    std::vector<std::string> planned;
    planned.reserve(loop.solved.size());
    for (const SolvedCycle& cycle : loop.solved)
        planned.push_back(fmt::format("{:.3g}", cycle.throughput));
    return fmt::format("median II {}{}", loop.iterations.median,
                       planned.empty() ? ""
                                       : fmt::format("; throughput {:.3g}, where the solver has {}",
                                                     1 / loop.iterations.ii(), listed(planned)));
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
            if (const Unit& unit = circuit.units[free.unit]; unit.role() != UnitRole::Fork)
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
    const auto remedy = remedyOf(limit);
    if (!remedy)
        return limit.whyNoRemedy.empty() ? "" : "no remedy: " + limit.whyNoRemedy;
    std::string options;
    for (const auto& [option, value] : remedy->options)
        options += fmt::format(" --{} {}", option, quoted(value));
    return fmt::format("remedy: with{}, the run takes {} in place of {}", options,
                       counted(remedy->cycles, "cycle"), grouped(cycles));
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
                       {"unit", "slots or depth", "highest occupancy", "share of the cycles"}};
    for (const analysis::Level& level : fullest)
        levels.rows.push_back(
            {level.unit,
             {nameOfUnit(level.unit), level.capacity ? grouped(level.capacity) : "",
              counted(level.highest, level.of), sharesOf(level.histogram)}});

    ReportTable left{"tokens left at the end", {"unit", "tokens"}};
    for (const auto& [unit, count] : leftovers(circuit, profile))
        left.rows.push_back({unit, {nameOfUnit(unit), grouped(count)}});

    if (guesses.rows.empty())
        return {critical, channels, levels, left};
    return {critical, guesses, channels, levels, left};
}

std::string summarise(const EndedRun& report, const analysis::Profile& profile) {
    constexpr size_t mostRows = 8;
    constexpr size_t mostRings = 3;
    const Circuit& circuit = report.circuit;
    std::string lastAdvice;
    const auto advice = [&](const analysis::Limit& limit) -> std::string {
        if (!limit.remedy)
            return "";
        const std::string own = adviceOn(limit, report.outcome.cycles);
        return fmt::format("  {}\n",
                           std::exchange(lastAdvice, own) == own ? "remedy: the same" : own);
    };
    std::string text = profile.loops.empty() ? "\nloops: none\n" : "\nloops, the busiest first\n";
    for (size_t i = 0, rings = 0; i < std::min(profile.loops.size(), mostRows); ++i) {
        const analysis::LoopProfile& loop = profile.loops[i];
        text += fmt::format("{}\n  {}\n", headlineOf(circuit, loop), pacesOf(loop));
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

found::Profile recordOf(const Circuit& circuit, const analysis::Profile& profile) {
    found::Profile record;
    record.critical = hopRecords(circuit, profile.critical);
    record.remedy = remedyOf(profile.critical);
    for (const analysis::LoopProfile& loop : profile.loops)
        record.loops.push_back(loopRecord(circuit, loop));
    for (const auto& [unit, right, wrong, dropped] : profile.guesses)
        record.guesses.push_back({recordOf(circuit, unit), right, wrong, dropped});
    for (const ChannelAlias& alias : circuit.channelNames()) {
        const analysis::ChannelProfile& channel = profile.channels[alias.channel];
        record.channels.push_back(
            {circuit.nameOf(alias), channel.transfers, channel.stalls, channel.idle});
    }
    for (const analysis::Level& level : profile.levels)
        record.occupancy.push_back({recordOf(circuit, level.unit), fmt::format("{}s", level.of),
                                    level.highest, level.capacity, level.histogram});
    for (const auto& [unit, count] : leftovers(circuit, profile))
        record.left.push_back({recordOf(circuit, unit), count});
    return record;
}

} // namespace sluice::report
