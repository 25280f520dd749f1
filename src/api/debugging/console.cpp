// The commands of `sluice debug`.

#include <set>

#include <boost/algorithm/string/split.hpp>
#include <fmt/ranges.h>

#include "api/debugging/displays.h"
#include "api/debugging/moves.h"
#include "api/options/moments.h"
#include "support/text.h"

namespace sluice {

using api::Moves;

namespace {

using Text = std::string_view;

uint64_t countIn(Text text, Text command) {
    const auto count = text.empty() ? 1 : toNumber<uint64_t>(text);
    if (!count)
        fail({}, "{} takes a number of cycles, not '{}'", command, clip(text));
    return *count;
}

Text needed(Text text, Text message) {
    if (text.empty())
        fail({}, "{}", message);
    return text;
}

std::vector<std::string> itemsOf(Text text, Text separators) {
    std::vector<std::string> words;
    boost::split(words, text, [&](char c) { return separators.find(c) != Text::npos; });
    std::erase(words, "");
    return words;
}

std::string stepOn(Moves& moves, Text text) {
    moves.session.step(countIn(text, "step"));
    return api::showPlace(moves);
}

std::string stepBack(Moves& moves, Text text) {
    const uint64_t now = moves.session.run().steps();
    moves.session.goTo(now - std::min(now, countIn(text, "back")));
    return api::showPlace(moves);
}

std::string jump(Moves& moves, Text text) {
    moves.goTo(
        needed(text, "goto needs a cycle, an event as for break, or fault, deadlock or end"));
    return api::showPlace(moves);
}

std::string goOn(Moves& moves, Text /*nothing*/) {
    Run& run = moves.session.run();
    const uint64_t before = run.steps();
    if (const auto stop = moves.resume())
        return api::showStop(moves, *stop);
    const Status status = run.status().value_or(Status::Finished);
    if (status != Status::Fault && status != Status::Deadlock)
        return api::showPlace(moves);
    const std::string reason = status == Status::Fault
                                   ? run.record().faults.begin()->second.message
                                   : fmt::format("the run hangs from cycle {} on", run.length());
    moves.session.goTo(std::max(before, api::stepOfEnding(run, "end", "")));
    return fmt::format("{}: {}\n{}", nameOf(status), reason, api::showPlace(moves));
}

std::string goBack(Moves& moves, Text /*nothing*/) {
    const auto stop = moves.reverse();
    return stop ? api::showStop(moves, *stop) : "the start of the run\n" + api::showPlace(moves);
}

std::string setBreakpoint(Moves& moves, Text text) {
    return fmt::format("breakpoint {}: {}\n", moves.breakAt(text), text);
}

std::string deleteBreakpoints(Moves& moves, Text text) {
    while (text.empty() && !moves.breakpoints().empty())
        moves.remove(moves.breakpoints()[0].number);
    for (const std::string& word : itemsOf(text, " \t,")) {
        const auto number = toNumber<size_t>(word);
        if (!number)
            fail({}, "delete takes the numbers of breakpoints, not '{}'", clip(word));
        moves.remove(*number);
    }
    return "";
}

std::string listBreakpoints(Moves& moves, Text topic) {
    if (!Text("breakpoints").starts_with(topic))
        fail({}, "info has only 'info breakpoints'");
    std::string text;
    for (const Moves::Breakpoint& breakpoint : moves.breakpoints())
        text += fmt::format("breakpoint {}: {}\n", breakpoint.number, breakpoint.text);
    return text.empty() ? "there are no breakpoints\n" : text;
}

std::string showState(Moves& moves, Text text) {
    const Circuit& circuit = moves.session.run().circuit();
    return moves.state(chooseChannels(circuit, itemsOf(text, " \t,"), "state"), !text.empty())
        .text();
}

std::string explainOrigin(Moves& moves, Text text) {
    const size_t blank = text.find_last_of(" \t");
    const auto depth =
        blank == Text::npos ? std::nullopt : toNumber<uint64_t>(text.substr(blank + 1));
    const Report report = moves.why(needed(depth ? trim(text.substr(0, blank)) : text,
                                           "why needs a channel, CHANNEL@N or MEMORY[INDEX]"),
                                    depth);
    std::string shown = report.text();
    for (const Diagnostic& note : report.diagnostics())
        shown += note.message + '\n';
    return shown;
}

std::string explainWait(Moves& moves, Text text) {
    Run& run = moves.session.run();
    for (size_t i = 0; text.empty() && i < run.circuit().results.size(); ++i)
        if (run.record().deliveries[i].tokens < run.stimulus().results[i].tokens)
            text = run.circuit().results[i].name;
    return moves.waits(needed(text, "every result is complete; name a unit"));
}

std::string showHelp(Moves& moves, Text topic);

struct ConsoleCommand {
    Text name;
    Text others; ///< its further names, as in gdb
    Text argument;
    Text help;
    std::string (*run)(Moves&, Text); ///< null to quit
};

constexpr ConsoleCommand consoleCommands[] = {
    {"step", "s n next", "[N]", "Go N cycles on, by default 1", stepOn},
    {"back", "rs rn reverse-step reverse-next", "[N]", "Go N cycles back", stepBack},
    {"goto", "", "WHEN",
     "Go to a cycle, to fault, deadlock or end, or to the first event as for break", jump},
    {"continue", "c run r", "", "Go on to the next breakpoint, or else to the end", goOn},
    {"reverse-continue", "rc", "", "Go back to the last breakpoint, or else to cycle 0", goBack},
    {"break", "b watch", "WHAT",
     "Stop at LINE, UNIT, CHANNEL, CHANNEL@N, CHANNEL=VALUE, a store to MEMORY[INDEX], or "
     "[CHANNEL] stall N",
     setBreakpoint},
    {"delete", "d", "[N...]", "Delete those breakpoints, or all", deleteBreakpoints},
    {"info", "i", "breakpoints", "List the breakpoints", listBreakpoints},
    {"print", "p", "NAME", "Show a channel, a unit, CHANNEL@N, a result, a memory or MEMORY[INDEX]",
     [](Moves& moves, Text text) {
         return api::showThing(moves, needed(text, "print needs a name; 'state' shows everything"));
     }},
    {"state", "", "[PATTERN...]", "Show all tokens, or those channels", showState},
    {"list", "l", "[LINE|UNIT]", "Show the source, with the tokens on offer", api::showSource},
    {"why", "", "WHAT [DEPTH]",
     "Show how the value of a channel, CHANNEL@N or MEMORY[INDEX] came about", explainOrigin},
    {"waits", "", "[UNIT]",
     "Say why a unit does not fire now; by default a result that is not complete", explainWait},
    {"where", "", "", "Show the cycle", [](Moves& moves, Text) { return api::showPlace(moves); }},
    {"help", "h ?", "[COMMAND]", "List the commands", showHelp},
    {"quit", "q exit", "", "Leave", nullptr}};

/// The start of a name will do, if no other has it.
const ConsoleCommand& commandNamed(Text word) {
    std::vector<std::string> names;
    std::vector<std::string> begun;
    for (const ConsoleCommand& command : consoleCommands) {
        if (command.name == word || std::ranges::count(itemsOf(command.others, " "), word) > 0)
            return command;
        if (names.emplace_back(command.name).starts_with(word))
            begun.emplace_back(command.name);
    }
    if (begun.size() > 1)
        fail({}, "'{}' could be {}", word, fmt::join(begun, " or "));
    if (begun.empty())
        fail({}, "unknown command '{}'; {}", clip(word),
             nearestName(word, names) ? suggest(word, names) : "'help' lists them");
    return commandNamed(begun[0]);
}

std::string showHelp(Moves& /*moves*/, Text topic) {
    std::string text;
    for (const auto& [name, others, argument, help, run] :
         topic.empty() ? std::span<const ConsoleCommand>(consoleCommands)
                       : std::span(&commandNamed(topic), 1))
        text += fmt::format(
            "  {:<20}{}{}\n", fmt::format("{} {}", name, argument), help,
            others.empty() ? ""
                           : fmt::format(" ({})", others.substr(0, topic.empty() ? others.find(' ')
                                                                                 : Text::npos)));
    return text;
}

} // namespace

std::optional<std::string> Debugger::command(std::string_view line) {
    line = trim(line);
    if (line.empty() || line.starts_with('#'))
        return "";
    const size_t blank = std::min(line.find_first_of(" \t"), line.size());
    const ConsoleCommand& command = commandNamed(line.substr(0, blank));
    const Text argument = trim(line.substr(blank));
    if (command.argument.empty() && !argument.empty())
        fail({}, "{} takes nothing after it, so '{}' means nothing", command.name, clip(argument));
    if (!command.run)
        return {};
    try {
        return command.run(*moves_, argument);
    } catch (const Error& error) {
        if (error.status() != Status::Interrupted)
            throw;
        return "interrupted\n" + api::showPlace(*moves_);
    }
}

std::vector<std::string> Debugger::completions(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const size_t start = line.find_last_of(" \t,") + 1;
    std::set<std::string> words;
    const auto offer = [&](const std::string& word) {
        if (word.starts_with(line.substr(start)))
            words.insert(word);
    };
    if (start == 0 || line.starts_with('h')) {
        for (const ConsoleCommand& command : consoleCommands)
            offer(std::string(command.name));
        return {words.begin(), words.end()};
    }
    const Circuit& circuit = session_->run().circuit();
    for (const ChannelAlias& alias : circuit.channelNames())
        offer(circuit.nameOf(alias));
    for (const Unit& unit : circuit.units)
        offer(circuit.nameOf(unit));
    std::ranges::for_each(memoryNames(circuit), offer);
    if (line.starts_with('g'))
        std::ranges::for_each(itemsOf("fault deadlock end", " "), offer);
    return {words.begin(), words.end()};
}

} // namespace sluice
