#include "analysis/trials.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "support/cores.h"

namespace sluice::analysis {
namespace {

/// Guesses further ahead than this are seldom all right.
constexpr size_t mostThreads = 8;
/// Each thread has a copy of the memories. Together those may have this many words, or be two.
constexpr uint64_t wordsInAllThreads = uint64_t{1} << 27;
/// Tasks that have ended may wait for a slow one before them, but no more than so many.
constexpr size_t longestLine = 64;
constexpr std::chrono::milliseconds betweenPulses(2);

struct Cancelled {};

struct Running {
    explicit Running(Trials::Task work) : task(std::move(work)) {}

    Trials::Task task;
    std::atomic<bool> cancelled = false;
    std::atomic<uint64_t> cycles = 0;
    std::atomic<bool> done = false;
    std::exception_ptr thrown;
};

using Line = std::deque<std::shared_ptr<Running>>;

/// Threads that run tasks. Those that are not done when it ends are cancelled.
class Workers {
public:
    Workers(const Experiment& base, size_t count) : base_(base) {
        try {
            while (threads_.size() < count)
                threads_.emplace_back(&Workers::work, this);
        } catch (const std::system_error&) {
            // The system allows no more, and fewer give the same answer.
        }
    }
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    ~Workers() {
        cancelAll();
        {
            const std::lock_guard lock(mutex_);
            closing_ = true;
        }
        hasWork_.notify_all();
        for (std::thread& thread : threads_)
            thread.join();
    }

    bool any() const { return !threads_.empty(); }
    /// The tasks that are neither settled nor cancelled, the oldest first.
    Line line;

    /// One task more than there are threads spares each the wait for the next.
    bool wantsMore() const {
        const auto isOpen = [](const auto& running) { return !running->done; };
        return line.size() < longestLine &&
               static_cast<size_t>(std::ranges::count_if(line, isOpen)) <= threads_.size();
    }

    void add(Trials::Task task) {
        line.push_back(std::make_shared<Running>(std::move(task)));
        {
            const std::lock_guard lock(mutex_);
            waiting_.push_back(line.back());
        }
        hasWork_.notify_one();
    }

    void cancelAll() {
        const std::lock_guard lock(mutex_);
        for (const auto& running : line)
            running->cancelled = true;
        line.clear();
        waiting_.clear();
    }

    /// Returns when a task has ended, or when the next pulse is due.
    void await() {
        std::unique_lock lock(mutex_);
        hasEnded_.wait_for(lock, betweenPulses, [&] { return ended_; });
        ended_ = false;
    }

private:
    void work() {
        std::unique_lock lock(mutex_);
        while (true) {
            hasWork_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
            if (closing_)
                return;
            const std::shared_ptr<Running> running = std::move(waiting_.front());
            waiting_.pop_front();
            lock.unlock();
            run(*running);
            lock.lock();
            running->done = ended_ = true;
            hasEnded_.notify_one();
        }
    }

    void run(Running& running) const {
        try {
            Experiment own = base_;
            own.supervision.threads = 1;
            own.supervision.pulse = [&running](uint64_t cycles) {
                running.cycles.store(cycles, std::memory_order_relaxed);
                if (running.cancelled)
                    throw Cancelled();
            };
            running.task.run(Trials(std::move(own)));
        } catch (...) {
            running.thrown = std::current_exception();
        }
    }

    const Experiment& base_;
    std::mutex mutex_;
    std::condition_variable hasWork_, hasEnded_;
    Line waiting_;
    bool ended_ = false;
    bool closing_ = false;
    std::vector<std::thread> threads_;
};

size_t threadsFor(const Experiment& experiment) {
    const Supervision& supervision = experiment.supervision;
    if (experiment.circuit().callsOut || supervision.tuning.dump)
        return 1;
    if (supervision.threads > 0)
        return supervision.threads;
    uint64_t words = 1;
    for (const Contents& contents : experiment.stimulus->memories)
        words += wordsIn(contents.shape);
    return std::min({usableCores(), mostThreads, std::max<size_t>(2, wordsInAllThreads / words)});
}

} // namespace

Trials::Trials(Experiment base) : base_(std::move(base)), threads_(threadsFor(base_)) {}

void Trials::pursue(const std::function<std::optional<Task>()>& next) const {
    Workers workers(base_, threads_ > 1 ? threads_ : 0);
    if (!workers.any()) {
        for (std::optional<Task> task; (task = next()); task->settle())
            task->run(*this);
        return;
    }
    while (true) {
        for (std::optional<Task> task; workers.wantsMore() && (task = next());)
            workers.add(std::move(*task));
        if (workers.line.empty())
            return;
        const std::shared_ptr<Running> oldest = workers.line.front();
        if (base_.supervision.pulse)
            base_.supervision.pulse(oldest->cycles);
        if (!oldest->done) {
            workers.await();
            continue;
        }
        workers.line.pop_front();
        if (oldest->thrown)
            std::rethrow_exception(oldest->thrown);
        if (!oldest->task.settle())
            workers.cancelAll();
    }
}

} // namespace sluice::analysis
