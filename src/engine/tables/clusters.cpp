#include "engine/tables/clusters.h"

#include <algorithm>
#include <queue>

#include <boost/pending/disjoint_sets.hpp>

namespace sluice::engine::tables {
namespace {

/// A cluster stops growing after so many neighbours did not fit, but for those that add nothing.
constexpr int mostMisfits = 12;
/// To cut a gate from its reader makes one lookup wait for another. To cut state off does not.
constexpr int gateWeight = 3;
constexpr int stateWeight = 1;

constexpr uint32_t noPart = UINT32_MAX;

class Clustering {
public:
    Clustering(const Tasks& tasks, Variety& variety)
        : tasks_(tasks), variety_(variety), partOf_(tasks.all().size(), noPart) {}

    std::vector<Cluster> run() {
        std::vector<Cluster> parts;
        for (Cluster& stretch : stretches()) {
            variety_.clear();
            if (variety_.tryAdding(signalsSeenBy(stretch))) {
                parts.push_back(std::move(stretch));
                continue;
            }
            std::vector<Cluster> single;
            for (const TaskNumber task : stretch)
                single.push_back({task});
            std::ranges::move(join(single), std::back_inserter(parts));
        }
        return join(parts);
    }

private:
    struct Part {
        std::vector<Signal> signals;
        std::vector<std::pair<uint32_t, int>> neighbours; ///< with weights
        int weight = 0;                                   ///< of all those
        int pull = 0;                                     ///< towards the cluster that is growing
        uint32_t metBy = noPart;                          ///< the seed of that cluster
        uint32_t refusedBy = noPart;
        bool taken = false;
    };

    std::vector<Cluster> stretches() const {
        const std::vector<Task>& all = tasks_.all();
        boost::disjoint_sets_with_storage<> sets(all.size());
        for (size_t task = 0; task < all.size(); ++task)
            for (const Signal source : tasks_.sourcesOf(all[task]))
                if (all[task].isTabled() && tasks_.originOf(source) == Origin::Gate)
                    sets.union_set(task, size_t{tasks_.makerOf(source)});
        std::vector<Cluster> found;
        std::vector<uint32_t> numbers(all.size(), noPart);
        for (size_t task = 0; task < all.size(); ++task) {
            if (!all[task].isTabled())
                continue;
            uint32_t& number = numbers[sets.find_set(task)];
            if (number == noPart) {
                number = static_cast<uint32_t>(found.size());
                found.emplace_back();
            }
            found[number].push_back(static_cast<TaskNumber>(task));
        }
        return found;
    }

    /// Its registers, and what it takes from outside.
    std::vector<Signal> signalsSeenBy(const Cluster& cluster) const {
        std::vector<Signal> signals;
        for (const TaskNumber number : cluster) {
            const Task& task = tasks_.all()[number];
            if (task.kind == Task::Kind::Load && tasks_.registerOf(task) != logic::noSignal)
                signals.push_back(tasks_.registerOf(task));
            for (const Signal source : tasks_.sourcesOf(task))
                if (!std::ranges::binary_search(cluster, tasks_.makerOf(source)))
                    signals.push_back(source);
        }
        return signals;
    }

    std::vector<Part> describe(const std::vector<Cluster>& clusters) {
        std::vector<Part> parts(clusters.size());
        for (uint32_t i = 0; i < clusters.size(); ++i)
            for (const TaskNumber task : clusters[i])
                partOf_[task] = i;
        for (uint32_t i = 0; i < clusters.size(); ++i) {
            std::vector<Signal>& signals = parts[i].signals = signalsSeenBy(clusters[i]);
            std::ranges::sort(signals);
            signals.erase(std::unique(signals.begin(), signals.end()), signals.end());
            for (const Signal signal : signals) {
                const uint32_t maker = partOf_[tasks_.makerOf(signal)];
                if (maker == noPart || maker == i)
                    continue;
                const int weight =
                    tasks_.originOf(signal) == Origin::Gate ? gateWeight : stateWeight;
                for (const auto& [from, to] : {std::pair(i, maker), std::pair(maker, i)}) {
                    parts[from].neighbours.emplace_back(to, weight);
                    parts[from].weight += weight;
                }
            }
        }
        for (const Cluster& cluster : clusters)
            for (const TaskNumber task : cluster)
                partOf_[task] = noPart;
        return parts;
    }

    std::vector<Cluster> join(const std::vector<Cluster>& clusters) {
        std::vector<Part> parts = describe(clusters);
        std::vector<Cluster> joined;
        for (uint32_t seed = 0; seed < parts.size(); ++seed) {
            if (parts[seed].taken)
                continue;
            Cluster& cluster = joined.emplace_back();
            for (const uint32_t part : grow(parts, seed))
                cluster.insert(cluster.end(), clusters[part].begin(), clusters[part].end());
            std::ranges::sort(cluster);
        }
        return joined;
    }

    /// Takes the neighbour that leaves the least cut, as long as one fits. When there is none, it
    /// goes on with parts that are no neighbours: that still saves a lookup.
    std::vector<uint32_t> grow(std::vector<Part>& parts, uint32_t seed) {
        std::vector<uint32_t> members;
        std::priority_queue<std::tuple<int, int64_t, uint32_t>> frontier;
        int64_t age = 0;
        int misfits = 0;
        const auto isKnown = [&](Signal signal) { return variety_.has(signal); };
        variety_.clear();
        for (uint32_t stranger = seed;
             !frontier.empty() || (misfits == 0 && stranger < parts.size());) {
            const uint32_t number = frontier.empty() ? stranger++ : std::get<2>(frontier.top());
            if (!frontier.empty())
                frontier.pop();
            Part& part = parts[number];
            if (part.taken || part.refusedBy == seed)
                continue;
            if (!(misfits < mostMisfits ? variety_.tryAdding(part.signals)
                                        : std::ranges::all_of(part.signals, isKnown))) {
                ++misfits;
                part.refusedBy = seed;
                if (number != seed)
                    continue;
            }
            part.taken = true;
            members.push_back(number);
            for (const auto& [other, weight] : part.neighbours) {
                Part& neighbour = parts[other];
                neighbour.pull =
                    (std::exchange(neighbour.metBy, seed) == seed ? neighbour.pull : 0) + weight;
                if (!neighbour.taken)
                    frontier.emplace(2 * neighbour.pull - neighbour.weight, --age, other);
            }
        }
        return members;
    }

    const Tasks& tasks_;
    Variety& variety_;
    std::vector<uint32_t> partOf_; ///< of each task
};

} // namespace

std::vector<Cluster> findClusters(const Tasks& tasks, Variety& variety) {
    return Clustering(tasks, variety).run();
}

} // namespace sluice::engine::tables
