#include "engine/tables/phases.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace sluice::engine::tables {
namespace {

/// A job is *ready* when its own cluster could do it, and *done* when it is in a phase. A cluster
/// whose jobs are all ready goes first. Otherwise it is the one that the longest chain waits for.
class PhaseFinder {
public:
    PhaseFinder(const Jobs& jobs, const std::vector<Cluster>& clusters)
        : progress_(jobs.all().size()), ready_(clusters.size()) {
        for (uint32_t cluster = 0; cluster < clusters.size(); ++cluster) {
            unready_.push_back(clusters[cluster].size());
            for (const JobNumber job : clusters[cluster])
                progress_[job].cluster = cluster;
        }
        for (auto job = static_cast<JobNumber>(progress_.size()); job-- > 0;) {
            for (const Signal source : jobs.sourcesOf(jobs.all()[job])) {
                if (jobs.originOf(source) == Origin::State)
                    continue;
                Progress& maker = progress_[jobs.makerOf(source)];
                const bool inside = isInside(jobs.makerOf(source), job);
                maker.readers.push_back(job);
                maker.leaves |= !inside;
                maker.height = std::max(maker.height, progress_[job].height +
                                                          (!inside && jobs.all()[job].isTabled()));
                ++progress_[job].missing;
            }
            if (progress_[job].missing == 0)
                unblocked_.push_back(job);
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
        std::vector<JobNumber> readers;
    };

    bool isInside(JobNumber maker, JobNumber reader) const {
        return progress_[maker].cluster == progress_[reader].cluster &&
               progress_[maker].cluster != Phase::untabled;
    }

    void tellReaders(JobNumber job, bool inside) {
        for (const JobNumber reader : progress_[job].readers)
            if (isInside(job, reader) == inside && --progress_[reader].missing == 0)
                unblocked_.push_back(reader);
    }

    void spread() {
        while (!unblocked_.empty()) {
            const JobNumber job = unblocked_.back();
            unblocked_.pop_back();
            const uint32_t cluster = progress_[job].cluster;
            if (cluster == Phase::untabled) {
                phases_.push_back({cluster, {job}});
                tellReaders(job, false);
                continue;
            }
            ready_[cluster].push_back(job);
            tellReaders(job, true);
            if (--unready_[cluster] == 0)
                complete_.push(cluster);
            else if (progress_[job].leaves)
                wanted_.emplace(progress_[job].height, job);
        }
    }

    void addPhase(uint32_t cluster) {
        phases_.push_back({cluster, std::exchange(ready_[cluster], {})});
        std::ranges::sort(phases_.back().jobs);
        for (const JobNumber job : phases_.back().jobs) {
            progress_[job].done = true;
            tellReaders(job, false);
        }
    }

    std::vector<Progress> progress_;
    std::vector<std::vector<JobNumber>> ready_; ///< of each cluster, and not done
    std::vector<size_t> unready_;
    std::vector<JobNumber> unblocked_;
    std::queue<uint32_t> complete_;
    std::priority_queue<std::pair<uint32_t, JobNumber>> wanted_;
    std::vector<Phase> phases_;
};

} // namespace

std::vector<Phase> findPhases(const Jobs& jobs, const std::vector<Cluster>& clusters) {
    return PhaseFinder(jobs, clusters).run();
}

} // namespace sluice::engine::tables
