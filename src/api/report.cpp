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

report::Json figuresJson(const Report::Figures& figures) {
    return {
        {"status", nameOf(figures.status)}, {"cycles", figures.cycles}, {"slots", figures.slots}};
}

std::string figuresText(const Report::Figures& figures) {
    return fmt::format("{}, {}, {}", nameOf(figures.status), counted(figures.cycles, "cycle"),
                       counted(figures.slots, "slot"));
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
    if (data.profile)
        text += report::summarise(data.experiment->circuit(), *data.profile);
    if (data.speeds)
        text = text.substr(0, text.find('\n') + 1) + speedsText(*data.speeds);
    if (data.sizing)
        text = fmt::format("before: {}\nafter:  {}\n{} went into it\n", figuresText(before()),
                           figuresText(after()), counted(data.sizing->simulations, "simulation"));
    return text + data.text;
}

std::string Report::json() const {
    const Data& data = *data_;
    report::Json object = data.run ? report::toJson(*data.run) : data.json;
    if (data.profile)
        object.merge(report::toJson(data.experiment->circuit(), *data.profile));
    if (data.sizing)
        object = {{"before", figuresJson(before())},
                  {"after", figuresJson(after())},
                  {"simulations", data.sizing->simulations}};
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
    const auto& [tokens, values] = run.outcome.results[index];
    return makeValues(run.circuit.results[index].type, tokens, values);
}

Values Report::memory(std::string_view name) const {
    const report::Report& run = partOf(data_->run, "run");
    const MemoryId memory = requireMemory(run.circuit, name, {});
    return wordsOf(run.circuit.memories[memory], run.outcome.memories[memory]);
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
                         loop.iterations,
                         loop.ii,
                         std::string(nameOf(loop.kind)),
                         {}});
        for (const UnitId id : loop.ring)
            loops.back().units.push_back(unitOf(circuit, id));
    }
    return loops;
}

std::vector<Report::Speed> Report::speeds() const {
    return partOf(data_->speeds, "speeds");
}

Report::Figures Report::before() const {
    const auto [status, cycles, slots] = partOf(data_->sizing, "sizing").before;
    return {status, cycles, slots};
}

Report::Figures Report::after() const {
    const auto [status, cycles, slots] = partOf(data_->sizing, "sizing").after;
    return {status, cycles, slots};
}

std::string Report::sizedCircuit() const {
    return partOf(data_->sizing, "sizing").text;
}

} // namespace sluice
