#include "report/size_report.h"

#include "circuit/names.h"
#include "report/shell.h"
#include "support/text.h"

namespace sluice::report {

namespace {

found::Figures figuresOf(const analysis::SizeFigures& figures) {
    return {figures.status,  figures.cycles, figures.slots,
            figures.entries, figures.bits,   figures.queueBits};
}

found::Figures figuresOf(const Circuit& circuit, std::span<const Site> sites,
                         const analysis::SizedPoint& point) {
    found::Figures figures = figuresOf(point.figures);
    for (size_t i = 0; i < point.slots.size(); ++i) {
        const Site& site = sites[i];
        if (site.queue) {
            figures.queues.push_back({circuit.nameOf(circuit.units[site.queue]),
                                      {site.written, sites[i + 1].written},
                                      {point.slots[i], point.slots[i + 1]}});
            ++i;
        } else if (point.slots[i] != site.written) {
            figures.changes.push_back({site.written ? circuit.nameOf(circuit.channels[site.channel])
                                                    : nameForRoom(circuit, site.channel),
                                       site.written, point.slots[i]});
        }
    }
    for (const Unit& unit : circuit.units)
        if (const auto [loads, stores] = unit.capacity.depths;
            loads > 0 &&
            std::ranges::count(figures.queues, circuit.nameOf(unit), &found::Depths::unit) == 0)
            figures.queues.push_back({circuit.nameOf(unit), {loads, stores}, {loads, stores}});
    return figures;
}

std::string changesText(const found::Figures& figures) {
    constexpr size_t mostListed = 20;
    std::string text;
    for (const auto& [channel, from, to] :
         std::span(figures.changes).first(std::min(mostListed, figures.changes.size())))
        text += fmt::format("  {}: {} to {}\n", channel, grouped(from), counted(to, "slot"));
    if (figures.changes.size() > mostListed)
        text += fmt::format("  --json has all {}\n", counted(figures.changes.size(), "change"));
    for (const auto& [unit, from, to] : figures.queues)
        text += fmt::format("  {}: depths {}{}\n", unit, fmt::join(from, ","),
                            from == to ? ", as before" : fmt::format(" to {}", fmt::join(to, ",")));
    return text;
}

std::string figuresText(const found::Figures& figures) {
    return fmt::format("{}, {}, {}, {}{}", nameOf(figures.status), counted(figures.cycles, "cycle"),
                       counted(figures.slots, "slot"), counted(figures.bits, "bit"),
                       figures.entries
                           ? fmt::format(", {} in queues of {}", grouped(figures.entries),
                                         counted(figures.queueBits, "bit"))
                           : "");
}

std::string sizedFor(const analysis::Sizing& sizing) {
    if (sizing.shuffled.empty())
        return "the given inputs alone; on others it may be slower, or hang";
    const auto endOf = [](const analysis::SizeFigures& run) {
        return run.status == Status::Finished ? grouped(run.cycles)
                                              : std::string(nameOf(run.status));
    };
    std::vector<std::string> cycles;
    cycles.reserve(sizing.shuffled.size());
    for (const auto& [before, after] : sizing.shuffled)
        cycles.push_back(fmt::format("{} ({})", endOf(after), endOf(before)));
    return fmt::format(
        "the given inputs, and tried on {} of their data, with cycles (and before) of {}",
        counted(cycles.size(), "shuffle"), listed(cycles));
}

} // namespace

std::optional<Diagnostic> noteOnLatency(const Circuit& circuit, std::span<const Site> sites,
                                        const analysis::Sizing& sizing) {
    if (circuit.bufferSpelling == BufferSpelling::Dynamatic ||
        circuit.bufferSpelling == BufferSpelling::OlderDynamatic)
        return {}; // what can be resized there takes one cycle at any size
    std::vector<std::pair<uint64_t, ChannelId>> cuts;
    for (size_t i = 0; i < sizing.slots.size(); ++i)
        if (!sites[i].queue && sizing.slots[i] < sites[i].written &&
            circuit.producer(sites[i].channel).capacity.room == Room::Resizable)
            cuts.emplace_back(sites[i].written - sizing.slots[i], sites[i].channel);
    if (cuts.empty())
        return {};
    const auto [cycles, channel] =
        std::ranges::max(cuts, {}, [](const auto& cut) { return cut.first; });
    const std::string name = circuit.nameOf(circuit.channels[channel]);
    return noteAt(circuit.producer(channel).location,
                  "this takes {} of latency out of {}{}; if those stages stand for an operator, "
                  "pass --keep {}",
                  counted(cycles, "cycle"), name,
                  cuts.size() > 1 ? fmt::format(", and some out of {}",
                                                counted(cuts.size() - 1, "other buffer"))
                                  : "",
                  forShell(name, "%#=,.:/_-"));
}

found::Sizing recordOf(const Circuit& circuit, std::span<const Site> sites,
                       const analysis::Sizing& sizing) {
    std::vector<uint64_t> written;
    std::ranges::transform(sites, std::back_inserter(written), &Site::written);
    found::Sizing record{figuresOf(circuit, sites, {sizing.before, written}),
                         figuresOf(circuit, sites, {sizing.after, sizing.slots}),
                         sizing.simulations, sizedFor(sizing)};
    for (const auto& [before, after] : sizing.shuffled)
        record.shuffled.push_back({figuresOf(before), figuresOf(after)});
    for (const analysis::SizedPoint& point : sizing.front)
        record.pareto.push_back(figuresOf(circuit, sites, point));
    return record;
}

std::string summarise(const found::Sizing& sizing) {
    std::string text =
        fmt::format("before: {}\nafter:  {}\n{}{} went into it\n", figuresText(sizing.before),
                    figuresText(sizing.after), changesText(sizing.after),
                    counted(sizing.simulations, "simulation"));
    if (sizing.after.status == Status::Finished)
        text += fmt::format("sized for {}\n", sizing.sizedFor);

    constexpr std::string_view row = "  {:>12}{:>10}{:>10}{:>12}{}\n";
    if (!sizing.pareto.empty())
        text += "the front; --pareto-out writes its circuits\n" +
                fmt::format(row, "cycles", "slots", "entries", "bits", "");
    for (const found::Figures& point : sizing.pareto)
        text += fmt::format(row, grouped(point.cycles), grouped(point.slots),
                            grouped(point.entries), grouped(point.bits + point.queueBits),
                            point.file.empty() ? "" : "  " + point.file);
    return text;
}

} // namespace sluice::report
