#include "children.h"

#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "invocation.h"
#include "support/orphans.h"
#include "terminal.h"

namespace sluice::cli {
namespace {

CaseResult crashWith(std::string failure) {
    return {.name = {}, .failure = std::move(failure), .crashed = true, .status = Status::Internal};
}

/// A process that writes its answer into a pipe. It is killed if it is not waited for.
class Child {
public:
    Child(size_t task, const std::function<Children::Answer(size_t)>& work) : task_(task) {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0 || (process_ = fork()) < 0)
            badUsage("cannot start a process: {}", std::strerror(errno));
        if (process_ == 0) {
            dieWithParent();
            restoreSignals();
            const CaseResult result = work(task);
            const std::string answer =
                nlohmann::json::array({result.failure, result.crashed, result.warnings,
                                       result.status, result.cycles.has_value(),
                                       result.cycles.value_or(0), result.slots.value_or(0),
                                       result.bits.value_or(0)})
                    .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
            std::FILE* const file = fdopen(ends[1], "w");
            std::fwrite(answer.data(), 1, answer.size(), file);
            _exit(std::fclose(file) == 0 ? 0 : 1);
        }
        close(ends[1]);
        pipe_ = ends[0];
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (process_ > 0 && kill(process_, SIGKILL) == 0)
            waitpid(process_, nullptr, 0);
        close(pipe_);
    }

    size_t task() const { return task_; }
    double seconds() const { return secondsSince(start_); }
    pollfd toPoll() const { return {pipe_, POLLIN, 0}; }

    /// Takes what is in the pipe. Gives the answer once that is closed.
    std::optional<Children::Answer> receive() {
        std::array<char, 4096> block{};
        if (const ssize_t count = read(pipe_, block.data(), block.size()); count != 0) {
            answer_.append(block.data(), std::max<ssize_t>(count, 0));
            return {};
        }
        int status = 0;
        waitpid(std::exchange(process_, 0), &status, 0);
        if (WIFSIGNALED(status))
            return crashWith(fmt::format("its process was ended by a signal: {}\n",
                                         strsignal(WTERMSIG(status))));
        const auto answer = nlohmann::json::parse(answer_, nullptr, false);
        if (status != 0 || !answer.is_array())
            return crashWith("its process gave no answer\n");
        CaseResult result{{},
                          0,
                          answer[0].get<std::string>(),
                          answer[1].get<bool>(),
                          answer[2].get<std::vector<std::string>>(),
                          answer[3].get<Status>()};
        if (answer[4].get<bool>())
            std::tie(result.cycles, result.slots, result.bits) = std::tuple(
                answer[5].get<uint64_t>(), answer[6].get<uint64_t>(), answer[7].get<uint64_t>());
        return result;
    }

private:
    size_t task_;
    pid_t process_ = 0;
    int pipe_ = -1;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::string answer_;
};

} // namespace

void Children::run(size_t tasks) const {
    std::list<Child> running;
    for (size_t next = 0; next < tasks || !running.empty();) {
        while (next < tasks && running.size() < atOnce)
            running.emplace_back(next++, work);
        std::vector<pollfd> pipes;
        for (const Child& child : running)
            pipes.push_back(child.toPoll());
        poll(pipes.data(), pipes.size(), 20);
        if (interrupted())
            return;
        auto polled = pipes.begin();
        running.remove_if([&](Child& child) {
            std::optional<Answer> answer;
            if (polled++->revents)
                answer = child.receive();
            else if (child.seconds() > timeout)
                answer = Answer{.name = {},
                                .failure = fmt::format("timed out after {} s\n", timeout),
                                .status = Status::Limit};
            if (answer)
                done(child.task(), *answer, child.seconds());
            return answer.has_value();
        });
    }
}

} // namespace sluice::cli
