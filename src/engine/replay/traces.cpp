#include "engine/replay/traces.h"

#include <algorithm>
#include <set>

#include "engine/replay/lower.h"

namespace sluice::engine {
namespace {

using code::Target;

/// A trace is cut here. A longer one gains little, and is copied for each way that leads into it.
constexpr size_t longestTrace = 400;
/// Laps are added to a fused loop up to these limits, beyond which its code falls out of the cache.
constexpr size_t mostLaps = 8;
constexpr size_t longestLoop = 12'000;
/// Nor is a lap added if all of them together would then run through less often than this.
constexpr double leastChance = 0.85;

class TraceMaker {
public:
    TraceMaker(const logic::Netlist& netlist, const Table& table, const WarmStates& warm)
        : table_(table), warm_(warm.paths()), lowering_(netlist) {
        addHead(warm.start());
        for (const auto& [state, paths] : warm_)
            if (paths.size() > 1)
                addHead(state);
    }

    Traces make(Loops loops) && {
        while (!waiting_.empty()) {
            const Choice choice = std::move(waiting_.back());
            waiting_.pop_back();
            addTrace(choice);
        }
        if (loops == Loops::Fused)
            for (const auto& [head, block] : std::map(traces_.heads))
                fuseLoop(head);
        for (size_t i = 0; i < traces_.blocks.size(); ++i) {
            const StateNumber next = table_.stateAfter(traces_.paths[i].back());
            const auto head = traces_.heads.find(next);
            traces_.blocks[i].next =
                head == traces_.heads.end() ? Target::leave(next) : Target::block(head->second);
        }
        return std::move(traces_);
    }

private:
    /// A block that has to tell some paths of a state apart. They agree in the first guards.
    struct Choice {
        uint32_t block;
        StateNumber state;
        std::vector<PathNumber> paths;
        size_t guardsPassed;
    };

    uint32_t addBlock() {
        traces_.blocks.emplace_back();
        traces_.paths.emplace_back();
        return static_cast<uint32_t>(traces_.blocks.size() - 1);
    }

    void addHead(StateNumber state) {
        if (!warm_.contains(state) || traces_.heads.contains(state))
            return;
        const uint32_t block = traces_.heads[state] = addBlock();
        waiting_.push_back({block, state, warm_.at(state), 0});
    }

    const std::vector<bool>& guardsOf(StateNumber state, PathNumber path) {
        const auto [entry, isNew] = guards_.try_emplace(path);
        if (isNew)
            for (const Instruction& i : table_.instructionsOf(state, path))
                if (i.code == Code::Guard)
                    entry->second.push_back(i.b != 0);
        return entry->second;
    }

    /// The block runs the most frequent path. Each of its guards leads to a choice among the rest.
    void addTrace(const Choice& choice) {
        const PathNumber path = choice.paths[0];
        std::map<size_t, std::vector<PathNumber>> others;
        for (const PathNumber other : std::span(choice.paths).subspan(1)) {
            const std::vector<bool>& own = guardsOf(choice.state, path);
            const std::vector<bool>& theirs = guardsOf(choice.state, other);
            others[std::mismatch(own.begin(), own.end(), theirs.begin()).first - own.begin()]
                .push_back(other);
        }
        const Target back = Target::leave(choice.state);
        code::Fusion fusion;
        fusion.append(lowering_.lower(
            table_.instructionsOf(choice.state, path), [&](size_t guard) -> std::optional<Target> {
                if (guard < choice.guardsPassed)
                    return {};
                if (!others.contains(guard))
                    return back;
                waiting_.push_back({addBlock(), choice.state, others[guard], guard + 1});
                return Target::block(waiting_.back().block);
            }));

        std::vector<PathNumber> paths{path};
        for (StateNumber state = table_.stateAfter(path);
             warm_.contains(state) && !traces_.heads.contains(state);
             state = table_.stateAfter(paths.back())) {
            if (fusion.size() > longestTrace || paths.size() == mostTraceCycles ||
                !extend(fusion, state, back)) {
                addHead(state);
                break;
            }
            paths.push_back(warm_.at(state)[0]);
        }
        setBlock(choice.block, std::move(fusion), std::move(paths), back);
    }

    /// Adds a state's most frequent path.
    bool extend(code::Fusion& fusion, StateNumber state, Target exit) {
        return fusion.append(lowering_.lower(table_.instructionsOf(state, warm_.at(state)[0]),
                                             [&](size_t) { return exit; }));
    }

    void setBlock(uint32_t block, code::Fusion fusion, std::vector<PathNumber> paths, Target back) {
        traces_.blocks[block] = std::move(fusion).finish();
        traces_.blocks[block].tooLong = back;
        traces_.paths[block] = std::move(paths);
    }

    double chanceOfMostFrequent(StateNumber state) const {
        uint64_t all = 0;
        for (PathNumber p = table_.newestPaths[state]; p != noPath; p = table_.paths[p].older)
            all += table_.paths[p].allRuns();
        return static_cast<double>(table_.paths[warm_.at(state)[0]].allRuns()) /
               static_cast<double>(all);
    }

    /// Puts a block of whole laps in front of a head. If it does not run through, the head does.
    void fuseLoop(StateNumber head) {
        std::vector<StateNumber> lap;
        double chance = 1;
        size_t length = 0;
        for (StateNumber state = head; lap.empty() || state != head;
             state = table_.stateAfter(warm_.at(state)[0])) {
            if (!warm_.contains(state) || fused_.contains(state) || lap.size() == mostTraceCycles)
                return;
            lap.push_back(state);
            chance *= chanceOfMostFrequent(state);
            length += table_.lengthOf(warm_.at(state)[0]);
        }
        size_t laps = std::min({mostLaps, longestLoop / length, 2 * mostTraceCycles / lap.size()});
        while (laps > 0 && std::pow(chance, laps) < leastChance)
            --laps;

        const uint32_t plain = traces_.heads[head];
        for (; laps * lap.size() > traces_.paths[plain].size(); --laps) {
            code::Fusion fusion;
            std::vector<PathNumber> paths;
            while (paths.size() < laps * lap.size() &&
                   extend(fusion, lap[paths.size() % lap.size()], Target::block(plain)))
                paths.push_back(warm_.at(lap[paths.size() % lap.size()])[0]);
            if (paths.size() < laps * lap.size()) {
                laps = paths.size() / lap.size() + 1; // try the whole laps that could be fused
                continue;
            }
            traces_.heads[head] = addBlock();
            setBlock(traces_.heads[head], std::move(fusion), std::move(paths),
                     Target::block(plain));
            fused_.insert(lap.begin(), lap.end());
            return;
        }
    }

    const Table& table_;
    const std::map<StateNumber, std::vector<PathNumber>>& warm_;
    PathLowering lowering_;
    Traces traces_;
    std::vector<Choice> waiting_;
    std::map<PathNumber, std::vector<bool>> guards_; ///< which way each goes
    std::set<StateNumber> fused_;
};

} // namespace

WarmStates::WarmStates(const Table& table, StateNumber start) : start_(start) {
    for (std::vector<StateNumber> waiting{start}; !waiting.empty();) {
        const StateNumber state = waiting.back();
        waiting.pop_back();
        if (paths_.contains(state))
            continue;
        for (PathNumber p = table.newestPaths[state]; p != noPath; p = table.paths[p].older) {
            if (table.paths[p].allRuns() < 2 || table.paths[p].pauses)
                continue;
            paths_[state].push_back(p);
            instructions_ += table.lengthOf(p);
            waiting.push_back(table.stateAfter(p));
        }
    }
    for (auto& [state, paths] : paths_)
        std::ranges::stable_sort(paths, std::greater(),
                                 [&](PathNumber p) { return table.paths[p].allRuns(); });
}

Traces makeTraces(const logic::Netlist& netlist, const Table& table, const WarmStates& warm,
                  Loops loops) {
    return TraceMaker(netlist, table, warm).make(loops);
}

} // namespace sluice::engine
