#include "report/page/views.h"

#include <algorithm>
#include <map>

namespace sluice::report {
namespace {

/// Graphviz takes a fraction of a second for so many units, and far longer for more.
constexpr size_t unitsInView = 120;
constexpr size_t unitsInRing = 600;
constexpr size_t mostViews = 200;
constexpr size_t mostRingViews = 40;

IdVector<UnitId, double> heatOf(const Circuit& circuit,
                                const std::vector<analysis::Share>& shares) {
    IdVector<UnitId, double> heat(circuit.units.size());
    double most = 0;
    for (const analysis::Share& share : shares)
        most = std::max(most, heat[share.unit] += share.cycles);
    for (double& each : heat)
        each = most > 0 && each >= most / 100 ? each / most : 0;
    return heat;
}

View viewAlong(const Circuit& circuit, std::string title, const std::vector<ChannelId>& channels,
               IdVector<UnitId, double> heat) {
    std::set<UnitId> units;
    size_t shown = 0;
    for (; shown < channels.size() && units.size() < unitsInRing; ++shown)
        units.insert({circuit.channels[channels[shown]].from.unit,
                      circuit.channels[channels[shown]].to.unit});
    if (shown < channels.size())
        title += fmt::format(" (the first {} of {})", shown, counted(channels.size(), "channel"));
    return {std::move(title),
            {units.begin(), units.end()},
            {std::move(heat), {channels.begin(), channels.end()}, false, true}};
}

/// A small circuit is one view. A large one is shown by instance and block, in the file's order.
std::vector<View> partsOf(const Circuit& circuit) {
    const auto lineOf = [&](UnitId id) { return circuit.units[id].location.lineInText(); };
    const bool small = circuit.units.size() <= 2 * unitsInView;
    std::map<std::tuple<ScopeId, int>, std::vector<UnitId>> blocks;
    for (const UnitId id : circuit.units.ids())
        blocks[small ? std::tuple(ScopeId{0}, -1)
                     : std::tuple(circuit.units[id].scope, circuit.units[id].text.block)]
            .push_back(id);

    std::vector<View> views;
    for (auto& [key, units] : blocks) {
        const auto& [scope, block] = key;
        std::ranges::stable_sort(units, {}, lineOf);
        const size_t size = small ? units.size() : unitsInView;
        const std::string where =
            circuit.qualified(scope, block >= 0 ? fmt::format("block {}, lines", block) : "lines");
        for (size_t first = 0; first < units.size(); first += size) {
            const auto part = std::span(units).subspan(first, std::min(size, units.size() - first));
            views.push_back({small ? "the whole circuit"
                                   : fmt::format("{} {} to {}", where, lineOf(part.front()),
                                                 lineOf(part.back())),
                             {part.begin(), part.end()},
                             {}});
        }
    }
    return views;
}

} // namespace

Views::Views(const EndedRun& report, const analysis::Profile& profile) {
    const Circuit& circuit = report.circuit;
    const std::vector<ChannelId>& critical = profile.critical.channels;
    Marks marks{
        heatOf(circuit, profile.critical.hops), {critical.begin(), critical.end()}, true, true};
    if (report.deadlock && !report.deadlock->waits.empty()) {
        std::vector<ChannelId> channels;
        std::vector<analysis::Share> waiting;
        for (const analysis::Wait& wait : report.deadlock->waits) {
            // Room that an option has added lies between two units that wait for each other.
            for (ChannelId id = wait.channel; circuit.producer(id).isAddedBuffer();)
                channels.push_back(id = circuit.producer(id).inputs[0]);
            for (ChannelId id = wait.channel; circuit.consumer(id).isAddedBuffer();)
                channels.push_back(id = circuit.consumer(id).outputs[0]);
            channels.push_back(wait.channel);
            waiting.push_back({wait.unit, "", 1});
        }
        all.push_back(viewAlong(circuit, "the deadlock", channels, heatOf(circuit, waiting)));
        marks = {all[0].marks.heat, all[0].marks.path, true, true};
    }
    for (const analysis::LoopProfile& loop : profile.loops) {
        const bool drawn =
            !loop.limit.ring.empty() && !loop.limit.channels.empty() && all.size() < mostRingViews;
        ofLoops.push_back(drawn ? std::optional(all.size()) : std::nullopt);
        if (drawn)
            all.push_back(
                viewAlong(circuit,
                          fmt::format("the ring of the loop at line {}",
                                      circuit.units[loop.loop.header].location.lineInText()),
                          loop.limit.channels, heatOf(circuit, loop.limit.hops)));
    }
    for (View& view : partsOf(circuit)) {
        if (all.size() < mostViews)
            all.push_back({std::move(view.title), std::move(view.units), marks});
        else
            undrawn += view.units.size();
    }
}

} // namespace sluice::report
