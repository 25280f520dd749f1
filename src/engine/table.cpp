#include "engine/table.h"

#include <algorithm>

#include "support/random.h"

namespace sluice::engine {
namespace {

template <class... Items>
size_t capacityBytes(const std::vector<Items>&... vectors) {
    return ((vectors.capacity() * sizeof(Items)) + ...);
}

} // namespace

StateNumber Table::stateOf(uint32_t region, ControlStates::Root root) {
    const auto fresh = static_cast<StateNumber>(roots.size());
    const StateNumber state =
        numbers.intern(scramble(uint64_t{region} << 32 | root), fresh,
                       [&](StateNumber s) { return roots[s] == root && regions[s] == region; });
    if (state == fresh) {
        roots.push_back(root);
        entries.push_back(unrecorded);
        regions.push_back(region);
        heat.push_back(0);
        compiled.push_back(0);
    }
    return state;
}

void Table::add(StateNumber state, const Recording& recording, StateNumber next,
                uint32_t nextRegion, uint64_t cycle) {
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
    code.push_back(
        {Code::End, 64, next, static_cast<uint32_t>(paths.size()), regions[state], nextRegion});

    paths.push_back({{0, cycle, cycle},
                     static_cast<uint32_t>(tallies.size()),
                     static_cast<uint32_t>(recording.tallies.size())});
    tallies.insert(tallies.end(), recording.tallies.begin(), recording.tallies.end());
}

std::vector<StateNumber> Table::takeWarmStates(StateNumber hot,
                                               std::span<const StateNumber> others) {
    const int32_t warm = std::max(1, heat[hot] / 16);
    std::vector<StateNumber> taken;
    std::vector<StateNumber> waiting(others.begin(), others.end());
    waiting.push_back(hot);
    compiled[hot] = 0;
    while (!waiting.empty()) {
        const StateNumber state = waiting.back();
        waiting.pop_back();
        if (compiled[state] || heat[state] < warm)
            continue;
        taken.push_back(state);
        compiled[state] = 1;
        heat[state] = 0;
        const size_t firstSuccessor = waiting.size();
        for (std::vector<uint32_t> branches{entries[state]}; !branches.empty();) {
            const Instruction* i = &code[branches.back()];
            branches.pop_back();
            for (; i->code != Code::End; ++i, --heat[state])
                if (i->code == Code::Guard && i->to != unrecorded)
                    branches.push_back(i->to);
            waiting.push_back(i->to);
        }
        std::ranges::stable_sort(std::span(waiting).subspan(firstSuccessor), {},
                                 [&](StateNumber s) { return heat[s]; });
    }
    return taken;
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
    return capacityBytes(code, entries, roots, regions, heat, compiled, paths, tallies) +
           numbers.bytes();
}

} // namespace sluice::engine
