#include "engine/tables/phases.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace sluice::engine::tables {
namespace {

/// A task is *ready* when its own cluster could do it, and *done* when it is in a phase. A cluster
/// whose tasks are all ready goes first. Otherwise it is the one that the longest chain waits for.
class PhaseFinder {
public:
    PhaseFinder(const Tasks& tasks, const std::vector<Cluster>& clusters)
        : progress_(tasks.all().size()), ready_(clusters.size()) {
        for (uint32_t cluster = 0; cluster < clusters.size(); ++cluster) {
            unready_.push_back(clusters[cluster].size());
            for (const TaskNumber task : clusters[cluster])
                progress_[task].cluster = cluster;
        }
        for (auto task = static_cast<TaskNumber>(progress_.size()); task-- > 0;) {
            for (const Signal source : tasks.sourcesOf(tasks.all()[task])) {
                if (tasks.originOf(source) == Origin::State)
                    continue;
                Progress& maker = progress_[tasks.makerOf(source)];
                const bool inside = isInside(tasks.makerOf(source), task);
                maker.readers.push_back(task);
                maker.leaves |= !inside;
                maker.height =
                    std::max(maker.height,
                             progress_[task].height + (!inside && tasks.all()[task].isTabled()));
                ++progress_[task].missing;
            }
            if (progress_[task].missing == 0)
                unblocked_.push_back(task);
        }
    }

    std::vector<Phase> run() && {
        for (spread(); !complete_.empty() || !wanted_.empty(); spread()) {
            if (!complete_.empty()) {
                addPhase(complete_.front());
                complete_.pop();
                continue;
            }
            const Progress& wanted = progress_[wanted_.top().second];
            wanted_.pop();
            if (!wanted.done)
                addPhase(wanted.cluster);
        }
        return std::move(phases_);
    }

private:
    struct Progress {
        uint32_t cluster = Phase::untabled;
        uint32_t missing = 0;
        uint32_t height = 0; ///< the most lookups that follow it, one after another
        bool leaves = false; ///< its cluster
        bool done = false;
        std::vector<TaskNumber> readers;
    };

    bool isInside(TaskNumber maker, TaskNumber reader) const {
        return progress_[maker].cluster == progress_[reader].cluster &&
               progress_[maker].cluster != Phase::untabled;
    }

    void tellReaders(TaskNumber task, bool inside) {
        for (const TaskNumber reader : progress_[task].readers)
            if (isInside(task, reader) == inside && --progress_[reader].missing == 0)
                unblocked_.push_back(reader);
    }

    void spread() {
        while (!unblocked_.empty()) {
            const TaskNumber task = unblocked_.back();
            unblocked_.pop_back();
            const uint32_t cluster = progress_[task].cluster;
            if (cluster == Phase::untabled) {
                phases_.push_back({cluster, {task}});
                tellReaders(task, false);
                continue;
            }
            ready_[cluster].push_back(task);
            tellReaders(task, true);
            if (--unready_[cluster] == 0)
                complete_.push(cluster);
            else if (progress_[task].leaves)
                wanted_.emplace(progress_[task].height, task);
        }
    }

    void addPhase(uint32_t cluster) {
        phases_.push_back({cluster, std::exchange(ready_[cluster], {})});
        std::ranges::sort(phases_.back().tasks);
        for (const TaskNumber task : phases_.back().tasks) {
            progress_[task].done = true;
            tellReaders(task, false);
        }
    }

    std::vector<Progress> progress_;
    std::vector<std::vector<TaskNumber>> ready_; ///< of each cluster, and not done
    std::vector<size_t> unready_;
    std::vector<TaskNumber> unblocked_;
    std::queue<uint32_t> complete_;
    std::priority_queue<std::pair<uint32_t, TaskNumber>> wanted_;
    std::vector<Phase> phases_;
};

} // namespace

std::vector<Phase> findPhases(const Tasks& tasks, const std::vector<Cluster>& clusters) {
    return PhaseFinder(tasks, clusters).run();
}

} // namespace sluice::engine::tables
