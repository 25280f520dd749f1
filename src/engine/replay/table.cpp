#include "engine/replay/table.h"

#include <algorithm>
#include <utility>

#include "sluice/random.h"

namespace sluice::engine {

StateNumber Table::stateOf(ControlStates::Root root) {
    const auto fresh = static_cast<StateNumber>(roots.size());
    const StateNumber state = numbers.intern(Random::scramble(root), fresh,
                                             [&](StateNumber s) { return roots[s] == root; });
    if (state == fresh) {
        roots.push_back(root);
        entries.push_back(unrecorded);
        newestPaths.push_back(noPath);
    }
    return state;
}

void Table::add(StateNumber state, const Recording& recording, StateNumber next) {
    const std::vector<Instruction>& instructions = recording.instructions;
    auto rest = instructions.begin();
    uint32_t fork = unrecorded;
    uint32_t* link = &entries[state];
    for (; *link != unrecorded; link = &code[fork].to, ++rest)
        for (fork = *link; code[fork].code != Code::Guard || code[fork].b == rest->b; ++fork)
            ++rest;
    *link = static_cast<uint32_t>(code.size());

    const auto path = static_cast<PathNumber>(paths.size());
    code.insert(code.end(), rest, instructions.end());
    code.push_back({Code::End, 64, next, path, static_cast<uint32_t>(instructions.size() + 1)});
    forks.push_back(fork);
    paths.push_back(
        {.runs = {},
         .firstTally = static_cast<uint32_t>(tallies.size()),
         .tallyCount = static_cast<uint32_t>(recording.tallies.size()),
         .end = static_cast<uint32_t>(code.size() - 1),
         .older = std::exchange(newestPaths[state], path),
         .pauses = std::ranges::count(instructions, Code::Pause, &Instruction::code) > 0});
    tallies.insert(tallies.end(), recording.tallies.begin(), recording.tallies.end());
}

std::vector<Instruction> Table::instructionsOf(StateNumber state, PathNumber path) const {
    std::vector<uint32_t> turns; // the guards that go their other way, the last first
    for (PathNumber at = path; forks[at] != unrecorded;) {
        turns.push_back(forks[at]);
        at = static_cast<PathNumber>(std::ranges::lower_bound(paths, forks[at], {}, &Path::end) -
                                     paths.begin());
    }
    std::vector<Instruction> instructions;
    instructions.reserve(lengthOf(path));
    for (uint32_t at = entries[state]; code[at].code != Code::End;) {
        instructions.push_back(code[at]);
        if (turns.empty() || turns.back() != at) {
            ++at;
        } else {
            instructions.back().b ^= 1;
            at = code[at].to;
            turns.pop_back();
        }
    }
    return instructions;
}

void Table::settleTallies(std::vector<Tally>& into) {
    for (Path& path : paths) {
        if (path.runs.count == 0)
            continue;
        for (const uint32_t tally : std::span(tallies).subspan(path.firstTally, path.tallyCount))
            into[tally].add(path.runs);
        path.runsSettled += std::exchange(path.runs.count, 0);
    }
}

size_t Table::bytes() const {
    return bytesOf(code, entries, roots, newestPaths, paths, forks, tallies) + numbers.bytes();
}

} // namespace sluice::engine
