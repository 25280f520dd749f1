#include "engine/table.h"

#include "support/random.h"

namespace sluice::engine {
namespace {

template <class... Items>
size_t capacityBytes(const std::vector<Items>&... vectors) {
    return ((vectors.capacity() * sizeof(Items)) + ...);
}

} // namespace

StateNumber Table::stateOf(ControlStates::Root root) {
    const auto fresh = static_cast<StateNumber>(roots.size());
    const StateNumber state =
        numbers.intern(scramble(root), fresh, [&](StateNumber s) { return roots[s] == root; });
    if (state == fresh) {
        roots.push_back(root);
        entries.push_back(unrecorded);
    }
    return state;
}

void Table::add(StateNumber state, const Recording& recording, StateNumber next, uint64_t cycle) {
    auto rest = recording.instructions.begin();
    uint32_t* link = &entries[state];
    while (*link != unrecorded) {
        Instruction* known = &code[*link];
        for (; known->code != Code::Guard || known->b == rest->b; ++known)
            ++rest;
        ++rest;
        link = &known->to;
    }
    *link = static_cast<uint32_t>(code.size());
    code.insert(code.end(), rest, recording.instructions.end());
    code.push_back({Code::End, 64, next, static_cast<uint32_t>(paths.size())});

    paths.push_back({{0, cycle, cycle},
                     static_cast<uint32_t>(tallies.size()),
                     static_cast<uint32_t>(recording.tallies.size())});
    tallies.insert(tallies.end(), recording.tallies.begin(), recording.tallies.end());
}

void Table::settleTallies(std::vector<Tally>& into) {
    for (Path& path : paths) {
        if (path.runs.count == 0)
            continue;
        for (const uint32_t tally : std::span(tallies).subspan(path.firstTally, path.tallyCount))
            into[tally].add(path.runs);
        path.runs.count = 0;
    }
}

size_t Table::bytes() const {
    return capacityBytes(code, entries, roots, paths, tallies) + numbers.bytes();
}

} // namespace sluice::engine
