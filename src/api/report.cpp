#include "api/data.h"
#include "report/profile_report.h"
#include "support/text.h"

namespace sluice {
namespace {

template <class Part>
const Part& partOf(const std::optional<Part>& part, std::string_view what) {
    if (!part)
        fail({}, "this report has no {}", what);
    return *part;
}

Report::Unit unitOf(const Circuit& circuit, UnitId id) {
    const Unit& unit = circuit.units[id];
    return {circuit.nameOf(unit), std::string(unit.op), unit.location.line()};
}

const analysis::Limit& limitOf(const Report::Data& data, size_t loop) {
    const auto& loops = partOf(data.profile, "profile").loops;
    if (loop >= loops.size())
        fail({}, "this profile has {}, and so no loop {}", counted(loops.size(), "loop"), loop);
    return loops[loop].limit;
}

std::vector<Report::Hop> hopsOf(const Circuit& circuit, const analysis::Limit& limit) {
    std::vector<Report::Hop> hops;
    hops.reserve(limit.hops.size());
    for (const analysis::Share& share : limit.hops)
        hops.push_back({unitOf(circuit, share.unit), std::string(share.waits), share.cycles});
    return hops;
}

report::Json figuresJson(const analysis::SizeFigures& figures) {
    return {{"status", nameOf(figures.status)},
            {"cycles", figures.cycles},
            {"slots", figures.slots},
            {"entries", figures.entries}};
}

std::string figuresText(const analysis::SizeFigures& figures) {
    return fmt::format("{}, {}, {}{}", nameOf(figures.status), counted(figures.cycles, "cycle"),
                       counted(figures.slots, "slot"),
                       figures.entries ? fmt::format(", {} in queues", grouped(figures.entries))
                                       : "");
}

std::string sizedFor(const analysis::Sizing& sizing) {
    if (sizing.shuffled.empty())
        return "the given inputs alone; on others it may be slower, or hang";
    std::vector<std::string> cycles;
    cycles.reserve(sizing.shuffled.size());
    for (const auto& [before, after] : sizing.shuffled)
        cycles.push_back(
            fmt::format("{} ({})",
                        after.status == Status::Finished ? grouped(after.cycles)
                                                         : std::string(nameOf(after.status)),
                        before.status == Status::Finished ? grouped(before.cycles)
                                                          : std::string(nameOf(before.status))));
    return fmt::format(
        "the given inputs, and tried on {} of their data, with cycles (and before) of {}",
        counted(cycles.size(), "shuffle"), listed(cycles));
}

std::string sizingText(const analysis::Sizing& sizing) {
    std::string text =
        fmt::format("before: {}\nafter:  {}\n{} went into it\n", figuresText(sizing.before),
                    figuresText(sizing.after), counted(sizing.simulations, "simulation"));
    if (sizing.after.status == Status::Finished)
        text += fmt::format("sized for {}\n", sizedFor(sizing));
    constexpr std::string_view row = "  {:>12}{:>10}{:>10}\n";
    if (!sizing.front.empty())
        text += "the front; --target-cycles searches for one of these\n" +
                fmt::format(row, "cycles", "slots", "entries");
    for (const analysis::SizeFigures& point : sizing.front)
        text +=
            fmt::format(row, grouped(point.cycles), grouped(point.slots), grouped(point.entries));
    return text;
}

report::Json sizingJson(const analysis::Sizing& sizing) {
    std::vector<report::Json> shuffled;
    shuffled.reserve(sizing.shuffled.size());
    for (const auto& [before, after] : sizing.shuffled)
        shuffled.push_back({{"before", figuresJson(before)}, {"after", figuresJson(after)}});
    std::vector<report::Json> front;
    std::ranges::transform(sizing.front, std::back_inserter(front), figuresJson);
    return {{"before", figuresJson(sizing.before)},
            {"after", figuresJson(sizing.after)},
            {"simulations", sizing.simulations},
            {"sized_for", sizedFor(sizing)},
            {"shuffled", shuffled},
            {"pareto", front}};
}

std::string speedsText(const std::vector<Report::Speed>& speeds) {
    constexpr std::string_view row = "  {:<14}{:>12}{:>14}\n";
    std::string text = speeds.empty() ? "" : fmt::format(row, "engine", "cycles/s", "transfers/s");
    for (const auto& [engine, cycles, transfers] : speeds)
        text += fmt::format(row, engine, withPrefix(cycles), withPrefix(transfers));
    return text;
}

} // namespace

Status Report::status() const {
    return data_->status;
}

bool Report::failed() const {
    return !data_->differences.empty();
}

std::string Report::differences() const {
    return data_->differences;
}

const std::vector<Diagnostic>& Report::diagnostics() const {
    return data_->diagnostics;
}

std::string Report::text() const {
    const Data& data = *data_;
    std::string text = !data.run       ? ""
                       : data.asRunner ? answerAsRunner(*data.run)
                                       : summarise(*data.run);
    if (data.ofRun == Data::Shown::FirstLine)
        text = text.substr(0, text.find('\n') + 1) + data.differences;
    else if (data.ofRun == Data::Shown::Nothing)
        text.clear();
    if (data.profile)
        text += report::summarise(partOf(data.run, "run"), *data.profile);
    if (data.speeds)
        text = text.substr(0, text.find('\n') + 1) + speedsText(*data.speeds);
    if (data.sizing)
        text = sizingText(*data.sizing);
    return text + data.text;
}

std::string Report::json() const {
    const Data& data = *data_;
    report::Json object = data.run ? report::toJson(*data.run) : data.json;
    object.merge(data.more);
    if (data.profile)
        object.merge(report::toJson(data.experiment->circuit(), *data.profile));
    if (data.sizing)
        object = sizingJson(*data.sizing);
    if (data.speeds) {
        std::vector<report::Json> engines;
        for (const auto& [engine, cycles, transfers] : *data.speeds)
            engines.push_back({{"engine", engine},
                               {"cycles_per_second", cycles},
                               {"transfers_per_second", transfers}});
        object.merge({{"engines", engines}});
    }
    return object.dump();
}

uint64_t Report::cycles() const {
    return partOf(data_->run, "run").outcome.cycles;
}

uint64_t Report::slots() const {
    return partOf(data_->run, "run").circuit.slots();
}

std::optional<uint64_t> Report::still() const {
    return partOf(data_->run, "run").still;
}

Values Report::result(std::string_view name) const {
    const report::Report& run = partOf(data_->run, "run");
    const size_t index = requireResult(run.circuit, name);
    return tokensOf(run.circuit.results[index], run.outcome.results[index],
                    run.stimulus.wantsOne(index));
}

Values Report::memory(std::string_view name) const {
    const report::Report& run = partOf(data_->run, "run");
    const MemoryId memory = requireMemory(run.circuit, name, {});
    return wordsOf(run.circuit.memories[memory], run.stimulus.memories[memory].shape,
                   {data_, &run.outcome.memories[memory]});
}

std::vector<std::string> Report::results() const {
    return portNames(partOf(data_->run, "run").circuit.results);
}

std::vector<std::string> Report::memories() const {
    return memoryNames(partOf(data_->run, "run").circuit);
}

std::string Report::page() const {
    std::vector<Diagnostic> onThePage;
    return report::writePage(partOf(data_->run, "run"), partOf(data_->profile, "profile"),
                             onThePage);
}

std::vector<Report::Race> Report::races() const {
    const report::Report& run = partOf(data_->run, "run");
    std::vector<Race> races;
    for (const analysis::Race& race : partOf(run.races, "races: they need the option 'races'"))
        races.push_back({std::string(race.kind()),
                         run.circuit.nameOf(run.circuit.memories[race.memory]), race.address,
                         unitOf(run.circuit, race.first), unitOf(run.circuit, race.second)});
    return races;
}

std::vector<Report::Loop> Report::loops() const {
    std::vector<Loop> loops;
    for (const analysis::LoopProfile& loop : partOf(data_->profile, "profile").loops) {
        const Circuit& circuit = data_->experiment->circuit();
        loops.push_back({unitOf(circuit, loop.loop.header),
                         loop.iterations.count,
                         loop.iterations.ii(),
                         std::string(nameOf(loop.limit.kind)),
                         {}});
        for (const UnitId id : loop.limit.ring)
            loops.back().units.push_back(unitOf(circuit, id));
    }
    return loops;
}

std::vector<Report::Hop> Report::hops(size_t loop) const {
    return hopsOf(data_->experiment->circuit(), limitOf(*data_, loop));
}

std::optional<Report::Remedy> Report::remedy(size_t loop) const {
    const auto& remedy = limitOf(*data_, loop).remedy;
    return remedy ? std::optional(Remedy{remedy->changes, remedy->cycles}) : std::nullopt;
}

std::vector<Report::Hop> Report::critical() const {
    return hopsOf(data_->experiment->circuit(), partOf(data_->profile, "profile").critical);
}

std::vector<Report::Speed> Report::speeds() const {
    return partOf(data_->speeds, "speeds");
}

Report::Figures Report::before() const {
    const auto [status, cycles, slots, entries] = partOf(data_->sizing, "sizing").before;
    return {status, cycles, slots};
}

Report::Figures Report::after() const {
    const auto [status, cycles, slots, entries] = partOf(data_->sizing, "sizing").after;
    return {status, cycles, slots};
}

std::string Report::sizedCircuit() const {
    return partOf(data_->sizing, "sizing").text;
}

} // namespace sluice
