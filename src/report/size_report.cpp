#include "report/size_report.h"

#include "support/text.h"

namespace sluice::report {

namespace {

found::Figures figuresOf(const analysis::SizeFigures& figures) {
    return {figures.status, figures.cycles, figures.slots, figures.entries};
}

std::string figuresText(const found::Figures& figures) {
    return fmt::format("{}, {}, {}{}", nameOf(figures.status), counted(figures.cycles, "cycle"),
                       counted(figures.slots, "slot"),
                       figures.entries ? fmt::format(", {} in queues", grouped(figures.entries))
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

found::Sizing recordOf(const analysis::Sizing& sizing) {
    found::Sizing record{figuresOf(sizing.before), figuresOf(sizing.after), sizing.simulations,
                         sizedFor(sizing)};
    for (const auto& [before, after] : sizing.shuffled)
        record.shuffled.push_back({figuresOf(before), figuresOf(after)});
    for (const analysis::SizeFigures& point : sizing.front)
        record.pareto.push_back(figuresOf(point));
    return record;
}

std::string summarise(const found::Sizing& sizing) {
    std::string text =
        fmt::format("before: {}\nafter:  {}\n{} went into it\n", figuresText(sizing.before),
                    figuresText(sizing.after), counted(sizing.simulations, "simulation"));
    if (sizing.after.status == Status::Finished)
        text += fmt::format("sized for {}\n", sizing.sizedFor);

    constexpr std::string_view row = "  {:>12}{:>10}{:>10}\n";
    if (!sizing.pareto.empty())
        text += "the front; --target-cycles searches for one of these\n" +
                fmt::format(row, "cycles", "slots", "entries");
    for (const found::Figures& point : sizing.pareto)
        text +=
            fmt::format(row, grouped(point.cycles), grouped(point.slots), grouped(point.entries));
    return text;
}

} // namespace sluice::report
