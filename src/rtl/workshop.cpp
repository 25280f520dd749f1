#include "rtl/workshop.h"

#include <algorithm>
#include <csignal>
#include <future>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sluice/files.h"
#include "support/cores.h"
#include "support/limits.h"
#include "support/orphans.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

constexpr std::chrono::milliseconds betweenLooks(2);

[[noreturn]] void stopAsInterrupted() {
    throw Error(Status::Interrupted, {Severity::Error, "the work on the RTL was interrupted"});
}

std::filesystem::path findTool(const std::string& name) {
    const char* path = std::getenv("PATH"); // NOLINT(concurrency-mt-unsafe)
    std::vector<std::string> folders;
    boost::split(folders, std::string(path ? path : ""), [](char c) { return c == ':'; });
    for (const std::filesystem::path folder : folders)
        if (std::error_code error;
            is_regular_file(folder / name, error) && access((folder / name).c_str(), X_OK) == 0)
            return absolute(folder / name);
    refuse({},
           "the RTL cannot be read without {}; install it with: sudo apt-get install ghdl yosys. "
           "With --units builtin, known ops keep their built-in equations, and need no tool",
           name);
}

/// In the child of a process that has threads, so it allocates nothing.
[[noreturn]] void becomeTool(const char* folder, char* const* words) {
    dieWithParent();
    const rlimit time{limits::toolSeconds, limits::toolSeconds + 1};
    const rlimit memory{limits::toolBytes, limits::toolBytes};
    const rlimit file{limits::fileBytes, limits::fileBytes};
    const rlimit core{0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_FSIZE, &file);
    setrlimit(RLIMIT_CORE, &core);
    setrlimit(RLIMIT_DATA, &memory);
    constexpr int anew = O_WRONLY | O_CREAT | O_TRUNC;
    if (chdir(folder) == 0 && dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
        dup2(open("tool.out", anew, 0600), STDOUT_FILENO) >= 0 &&
        dup2(open("tool.err", anew, 0600), STDERR_FILENO) >= 0)
        execv(words[0], words);
    _exit(127);
}

} // namespace

std::string identifyTools(Language language) {
    std::string identity;
    for (const char* name : {"yosys", "ghdl"}) {
        const std::filesystem::path tool = canonical(findTool(name));
        identity += fmt::format("{} {} {}\n", tool.string(), file_size(tool),
                                last_write_time(tool).time_since_epoch().count());
        if (language == Language::Verilog)
            break;
    }
    return identity;
}

std::string nameOfCopy(size_t position, Language language) {
    return fmt::format("file{}_{}", position, language == Language::Vhdl ? ".vhd" : ".sv");
}

std::string withNamesOf(const std::vector<HdlFile>& files, std::string text) {
    for (size_t i = 0; i < files.size(); ++i)
        boost::replace_all(text, nameOfCopy(i, files[i].language), files[i].source->name());
    return text;
}

std::vector<std::string>
Workshop::copy(const std::vector<HdlFile>& files,
               const std::function<std::string(std::string_view)>& change) {
    std::vector<std::string> names;
    for (size_t i = files.size(); i-- > 0;) {
        const auto& [source, language, includedAs] = files[i];
        std::string text = boost::replace_all_copy(
            std::string(source->text().substr(source->start())), "\r\n", "\n");
        std::ranges::replace(text, '\r', '\n'); // for Yosys, only this ends a comment
        write(includedAs.empty() ? names.emplace_back(nameOfCopy(i, language)) : includedAs,
              change ? change(text) : text);
    }
    return names;
}

void Workshop::write(const std::string& name, std::string_view text) const {
    create_directories((folder_.path() / name).parent_path());
    OutputFiles files({});
    files.open(folder_.path() / name).write(text);
    files.commit();
}

std::string Workshop::read(const std::string& name) const {
    return exists(folder_.path() / name)
               ? std::string(InputFiles().read(folder_.path() / name)->text())
               : "";
}

Workshop::Ended Workshop::attempt(const std::vector<std::string>& command) const {
    std::vector<std::string> words = command;
    words[0] = findTool(words[0]);
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);

    const pid_t child = fork();
    if (child == 0)
        becomeTool(folder_.path().c_str(), pointers.data());
    if (child < 0)
        fail({}, "cannot start {}", command[0]);

    int status = 0;
    for (const Stopwatch waiting; waitpid(child, &status, WNOHANG) == 0;
         std::this_thread::sleep_for(betweenLooks))
        if (cancelled_ ||
            waiting.seconds() > 10 * limits::toolSeconds) // it may wait, and use no time
            kill(child, SIGKILL);

    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (cancelled_ || signal == SIGINT || signal == SIGTERM)
        stopAsInterrupted();
    if (signal == SIGKILL) // that says nothing of the input, so it must not be remembered
        fail({}, "{} was killed, perhaps for want of memory", command[0]);
    if (signal == SIGXCPU)
        throw ToolFailure{fmt::format("{} has not ended within the limit of {} s", command[0],
                                      limits::toolSeconds)};
    return {status == 0, read("tool.out"), read("tool.err")};
}

Workshop::Ended Workshop::run(const std::vector<std::string>& command) const {
    constexpr size_t mostBytesQuoted = 2000;
    Ended ended = attempt(command);
    if (!ended.well) {
        const std::string& said = ended.messages.empty() ? ended.output : ended.messages;
        throw ToolFailure{fmt::format("{} says: {}", command[0],
                                      trim(std::string_view(said).substr(0, mostBytesQuoted)))};
    }
    return ended;
}

void onAllCores(size_t count, std::string_view doing, const Progress& progress,
                const std::function<void(size_t, const std::atomic<bool>&)>& work) {
    std::atomic<size_t> next = 0;
    std::atomic<size_t> done = 0;
    std::atomic<bool> cancelled = false;
    std::exception_ptr thrown; // only the first
    const auto serve = [&] {
        try {
            for (size_t i = 0; !cancelled && (i = next++) < count; ++done)
                work(i, cancelled);
        } catch (...) {
            if (!cancelled.exchange(true))
                thrown = std::current_exception();
        }
    };

    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(count, usableCores()))
        workers.push_back(std::async(std::launch::async, serve));
    for (const std::future<void>& worker : workers)
        while (worker.wait_for(10 * betweenLooks) != std::future_status::ready) {
            if (progress.interrupted && progress.interrupted())
                cancelled = true;
            if (progress.stage)
                progress.stage(fmt::format("{}: {} of {}", doing, done.load(), count));
        }
    if (thrown)
        std::rethrow_exception(thrown);
    if (cancelled)
        stopAsInterrupted();
}

} // namespace sluice::rtl
