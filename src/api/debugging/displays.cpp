#include "api/debugging/displays.h"

#include <fmt/ranges.h>

#include "api/options/moments.h"
#include "report/state_report.h"
#include "report/token_report.h"
#include "simulation/aftermath.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::api {

namespace {

constexpr size_t columns = 100;
constexpr int linesInList = 10;

/// `%x = 7`, or just the name for a token without data.
std::string offerOn(Run& run, ChannelId id) {
    const Channel& channel = run.circuit().channels[id];
    return run.circuit().nameOf(channel) +
           (channel.type.width()
                ? " = " + clip(formatLiteral(analysis::valueIn(run, id), channel.type))
                : "");
}

std::string wordOf(Run& run, MemoryId id, uint64_t offset) {
    const Type& type = run.circuit().memories[id].type.element();
    return formatLiteral(WordSpan(run.contents(id)).token(offset, type.limbs()), type);
}

std::string listOf(const std::string& name, WordSpan values, size_t count, const Type& type) {
    const std::string start = fmt::format("  {} = ", name);
    return fmt::format("{}{}\n", start, trim(report::preview(values, count, type, start.size())));
}

std::string showToken(Moves& moves, analysis::Token token) {
    const Circuit& circuit = moves.session.run().circuit();
    analysis::History& history = moves.history();
    const auto event = history.event(token);
    if (!event)
        fail({}, "there is no {}; that channel has {} in this run",
             report::nameOfToken(circuit, token),
             counted(history.total(analysis::History::streamOf(token.channel)), "token"));
    return fmt::format("  {} = {}, offered in cycle {}, and {}\n",
                       report::nameOfToken(circuit, token),
                       report::spelled(event->value, circuit.channels[token.channel].type),
                       circuit.cycleAt(event->offered),
                       event->step < history.steps()
                           ? fmt::format("taken in cycle {}", circuit.cycleAt(event->step))
                           : "not taken");
}

} // namespace

std::string showPlace(Moves& moves) {
    Run& run = moves.session.run();
    const Circuit& circuit = run.circuit();
    const std::string start = fmt::format("cycle {}: ", run.cycles());
    if (const auto status = run.status())
        return start +
               (status == Status::Finished ? "the run has finished"
                : status == Status::Fault  ? "the run has ended with a fault in the cycle before"
                : status == Status::Limit
                    ? "the run has reached --max-cycles"
                    : fmt::format("the run hangs from cycle {} on", run.length())) +
               '\n';

    const IdVector<ChannelId, bool> endless = endlessChannels(circuit);
    std::string moving;
    size_t leftOut = 0;
    for (const ChannelId id : circuit.channels.ids()) {
        if (endless[id] || circuit.channels[id].added || circuit.producer(id).added ||
            analysis::flowIn(run, id) != analysis::Flow::Transfer)
            continue;
        if (start.size() + moving.size() < columns * 2 / 3)
            moving += (moving.empty() ? "" : ", ") + offerOn(run, id);
        else
            ++leftOut;
    }
    return start + (moving.empty() ? "no token moves" : moving) +
           (leftOut ? fmt::format(", and {} more\n", grouped(leftOut)) : "\n");
}

std::string showStop(Moves& moves, const Moves::Stop& stop) {
    Run& run = moves.session.run();
    const Circuit& circuit = run.circuit();
    const analysis::Hit& hit = stop.hit;
    const analysis::Condition& condition = moves.breakpoints()[hit.condition].condition;
    const Unit& unit = hit.channel ? circuit.producer(hit.channel) : circuit.units[hit.store];
    std::string event;
    if (hit.channel) {
        event =
            report::equation(
                circuit, {{}, {hit.channel, run.transfers()[hit.channel].count}, 0, hit.value}) +
            (condition.stall ? fmt::format(" has stalled for {}", counted(condition.stall, "cycle"))
                             : "");
    } else {
        const Memory& memory = circuit.memories[condition.memory];
        const bool isInside = hit.offset < wordsIn(run.stimulus().memories[condition.memory].shape);
        event = fmt::format("{}[{}] gets {}{}", circuit.nameOf(memory), hit.offset,
                            formatLiteral(hit.value, memory.type.element()),
                            isInside ? " in place of " + wordOf(run, condition.memory, hit.offset)
                                     : ", out of range");
    }
    moves.line = unit.location.lineInText();
    return fmt::format("breakpoint {}, cycle {}: {}\n{:>6}  {}\n", stop.breakpoint, run.cycles(),
                       event, moves.line, report::quoteOp(unit));
}

std::string showThing(Moves& moves, std::string_view name) {
    Run& run = moves.session.run();
    const Circuit& circuit = run.circuit();
    if (const MemoryId id = findMemory(circuit, name)) {
        const Type& type = circuit.memories[id].type.element();
        const Words words = run.contents(id);
        return listOf(std::string(name), words, words.size() / type.limbs(), type);
    }

    std::vector<ChannelAlias> channels;
    const auto add = [&](ChannelId id) {
        channels.push_back({circuit.channels[id].name, circuit.channels[id].scope, id});
    };
    if (const UnitId id = findUnit(circuit, name);
        id && !moves.session.design().channels().find(name)) {
        std::ranges::for_each(circuit.units[id].inputs, add);
        std::ranges::for_each(circuit.units[id].outputs, add);
    } else if (name.find_first_of("*?") != name.npos) {
        channels = chooseChannels(circuit, {std::string(name)}, "print");
    } else if (const Subject subject = readSubject(run.experiment(), name, "print");
               subject.memory) {
        return fmt::format("  {} = {}\n", name, wordOf(run, subject.memory, subject.offset));
    } else if (subject.number) {
        return showToken(moves, {subject.channel, *subject.number});
    } else {
        add(subject.channel);
    }

    std::string text = report::summarise(report::stateOf(run, channels), true);
    if (const auto result = std::ranges::find(circuit.results, name, &Port::name);
        result != circuit.results.end()) {
        const auto& [tokens, values] = run.record().deliveries[result - circuit.results.begin()];
        text += tokens && result->carriesData()
                    ? listOf(result->name, values, tokens, result->type)
                    : fmt::format("  {} has taken {}\n", name, counted(tokens, "token"));
    }
    return text;
}

std::string showSource(Moves& moves, std::string_view text) {
    Run& run = moves.session.run();
    const Circuit& circuit = run.circuit();
    const Source* source = circuit.source.get();
    int middle = moves.line ? moves.line : circuit.location.lineInText() + linesInList / 2;
    if (const auto number = toNumber<int>(text)) {
        middle = std::max(*number, 0);
    } else if (!text.empty()) {
        const UnitId named = findUnit(circuit, text);
        const Subject subject = named ? Subject() : readSubject(run.experiment(), text, "list");
        const Location place = named            ? circuit.units[named].location
                               : subject.memory ? circuit.memories[subject.memory].location
                                                : circuit.producer(subject.channel).location;
        std::tie(source, middle) = std::pair(place.source, place.lineInText());
    }
    const int lines = source->lineAt(source->text().size() - 1);
    const int first = std::max(1, middle - linesInList / 2);
    if (first > lines || (!text.empty() && middle > lines))
        fail({}, "list: {} has only {}", source->name(), counted(lines, "line"));

    std::map<int, std::vector<std::string>> offers;
    for (const ChannelId id : circuit.channels.ids())
        if (const Unit& unit = circuit.producer(id);
            !unit.added && unit.location.source == source &&
            std::abs(unit.location.lineInText() - first) <= linesInList)
            if (const analysis::Flow flow = analysis::flowIn(run, id); hasToken(flow))
                offers[unit.location.lineInText()].push_back(
                    fmt::format("{}: {}", nameOf(flow), offerOn(run, id)));
    std::string shown;
    for (int line = first; line < first + linesInList && line <= lines; ++line) {
        const Place place =
            source->placeAt(line > 1 ? source->endOfLine(line - 1) : source->start());
        shown += fmt::format("{:>6}  {}\n", line, place.lineText);
        if (offers.contains(line))
            shown += fmt::format("{:>12}{}\n", "^ ", listed(offers[line]));
    }
    moves.line = first + linesInList + linesInList / 2;
    return shown;
}

} // namespace sluice::api
