#include <algorithm>

#include "analysis/deadlock.h"
#include "circuit/names.h"
#include "support/text.h"

namespace sluice::analysis {
namespace {

/// A longer ring has one line for each op, without its source, so that it fits a screen.
constexpr size_t mostQuoted = 6;
/// Of a still longer one, the middle is left out.
constexpr size_t mostShown = 30;

std::vector<Diagnostic> notesOnWaits(const Circuit& circuit, const std::vector<Wait>& waits) {
    std::vector<Diagnostic> notes;
    for (const Wait& wait : waits) {
        notes.push_back(noteAt(circuit.units[wait.unit].location, "{}", describe(circuit, wait)));
        if (auto& place = notes.back().place; place && waits.size() > mostQuoted)
            place->lineText.clear();
    }
    if (notes.size() > mostShown)
        notes.insert(notes.erase(notes.begin() + mostShown / 2, notes.end() - mostShown / 2),
                     noteAt({}, "and so on, through {}; --json has them all",
                            counted(waits.size() - mostShown, "more op")));
    return notes;
}

} // namespace

std::string describe(const Circuit& circuit, const Wait& wait) {
    return fmt::format("{} {}waits for {} on {}", called(circuit, wait.unit),
                       wait.state.empty() ? "" : wait.state + ", and ",
                       wait.forRoom ? "room" : "a token",
                       circuit.nameOf(circuit.channels[wait.channel]));
}

void explain(Diagnostic& error, const Circuit& circuit, const Deadlock& deadlock) {
    error.notes = notesOn(circuit, deadlock);
    if (deadlock.shortResults.empty())
        return;
    std::vector<std::string> lacks;
    std::string options;
    for (const auto& [index, tokens] : deadlock.shortResults) {
        const std::string& name = circuit.results[index].name;
        lacks.push_back(fmt::format("{} gets {}", name,
                                    tokens ? "only " + counted(tokens, "token") : "no token"));
        options += fmt::format(" --tokens {}={}", name, tokens);
    }
    error.message = fmt::format("deadlock: {}, and no output is taken until all have one. If that "
                                "is meant, pass{}, or --drain to take what each output gives",
                                listed(lacks), options);
}

std::vector<Diagnostic> notesOn(const Circuit& circuit, const Deadlock& deadlock) {
    const std::vector<Wait>& waits = deadlock.waits;
    if (waits.empty())
        return {};
    std::vector<Diagnostic> notes = notesOnWaits(circuit, waits);
    const Wait& last = waits.back();
    if (deadlock.ring)
        notes.back().message += ", which closes the ring";
    else
        notes.push_back(noteAt(circuit.units[last.on].location, "{} will never {}",
                               called(circuit, last.on),
                               last.forRoom ? "take another token" : "give another token there"));

    const auto stalled = std::ranges::find(waits, true, &Wait::forRoom);
    if (deadlock.cure)
        notes.push_back(noteAt(circuit.producer(deadlock.cure).location,
                               "more room cures it: with {} on {}, the run finishes",
                               counted(deadlock.cureSlots, "slot"),
                               nameForRoom(circuit, deadlock.cure)));
    else if (deadlock.ring && stalled != waits.end() && deadlock.shortResults.empty())
        notes.push_back(noteAt({}, "more room on {} would open this ring, but {}",
                               circuit.nameOf(circuit.channels[stalled->channel]),
                               deadlock.triedAll
                                   ? "no one channel was enough; 'sluice size' tries them all"
                                   : "not every channel was tried"));
    return notes;
}

} // namespace sluice::analysis
