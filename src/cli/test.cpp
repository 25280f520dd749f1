#include <algorithm>

#include <sched.h>
#include <spdlog/spdlog.h>

#include "cli/children.h"
#include "cli/job.h"
#include "cli/terminal.h"
#include "io/suite.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

std::string errorsOf(const Reply& reply) {
    std::string text;
    for (const Diagnostic& diagnostic : reply.diagnostics)
        if (diagnostic.severity == Severity::Error)
            text += render(diagnostic);
    return text;
}

/// Runs a case, with the options of the command line after its own. Gives why it fails, if it does.
std::string whyItFails(const io::SuiteEntry& entry, Invocation invocation) {
    spdlog::set_level(spdlog::level::off);
    invocation.words = {entry.circuit.string()};
    if (!entry.isFolder())
        invocation.options.emplace_back("case", entry.path.string());
    Reply reply;
    Status wanted = Status::Finished;
    std::string differences;
    reply.guard([&] {
        const io::Expectation expect = settingsOf(invocation).expect;
        if (!entry.isFolder() && !expect.checksAnything())
            fail({}, "the case expects nothing; simulate --save-case records what a run gives");
        wanted = expect.status.value_or(wanted);
        const Job job(invocation, reply);
        differences = describeDifferences(job.run(reply).verdict);
    });
    if (differences.empty() && reply.status != wanted && wanted != Status::Finished)
        differences =
            fmt::format("status: {}, expected {}\n", nameOf(reply.status), nameOf(wanted));
    if (differences.empty() && reply.status == wanted)
        return "";
    const std::string text = differences + errorsOf(reply);
    return text.empty() ? fmt::format("status: {}\n", nameOf(reply.status)) : text;
}

/// Every Nth case, so that neighbours, which tend to be alike in length, are spread out.
std::vector<io::SuiteEntry> shardOf(const std::vector<io::SuiteEntry>& all, std::string_view text) {
    const size_t slash = std::min(text.find('/'), text.size());
    const size_t index = toNumber<uint32_t>(text.substr(0, slash)).value_or(0);
    const size_t count =
        toNumber<uint32_t>(text.substr(std::min(slash + 1, text.size()))).value_or(0);
    if (index < 1 || index > count)
        fail({}, "--shard needs I/N, with I from 1 to N, not '{}'", clip(text));
    std::vector<io::SuiteEntry> part;
    for (size_t i = index - 1; i < all.size(); i += count)
        part.push_back(all[i]);
    return part;
}

template <class Number>
Number positiveOption(const Invocation& invocation, std::string_view name, Number otherwise) {
    const auto text = invocation.option(name);
    const Number number = text ? toNumber<Number>(*text).value_or(0) : otherwise;
    if (!(number > 0))
        fail({}, "--{} needs a number above 0, not '{}'", name, clip(text.value_or("")));
    return number;
}

/// Those that a batch scheduler has left to this process, and not all that the machine has.
size_t usableCores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string lineOf(const io::CaseResult& result) {
    std::string text = fmt::format("{} {} ({:.0f} ms)", result.failure.empty() ? "pass" : "FAIL",
                                   result.name, result.seconds * 1e3);
    for (const char c : result.failure.empty() ? "" : '\n' + std::string(trim(result.failure)))
        text.append(1, c).append(c == '\n' ? 4 : 0, ' ');
    return text + '\n';
}

void sumUp(const std::vector<io::CaseResult>& results, Reply& reply) {
    std::vector<io::Json> cases;
    uint64_t failed = 0;
    for (const auto& [name, seconds, failure] : results) {
        cases.push_back({{"name", name},
                         {"result", std::string_view(failure.empty() ? "passed" : "failed")},
                         {"seconds", seconds},
                         {"message", failure}});
        failed += failure.empty() ? 0 : 1;
    }
    reply.failed |= failed > 0;
    reply.text = fmt::format("{} passed, {} failed\n", results.size() - failed, failed);
    reply.json = {{"passed", results.size() - failed}, {"failed", failed}, {"cases", cases}};
}

void test(const Invocation& invocation, Reply& reply) {
    if (invocation.words.empty())
        fail({}, "give the folders or the case files to run");
    applyOptions(invocation, {}); // a bad option is bad usage, and not a failure of each case
    const std::vector<io::SuiteEntry> all = io::findCases(invocation.words);
    const auto entries = shardOf(all, invocation.option("shard").value_or("1/1"));
    std::optional<OutputFile> junit;
    if (const auto path = invocation.option("junit"))
        junit.emplace(*path);
    if (all.empty()) {
        reply.say(errorAt(
            {}, "no case found: X.json and X.LABEL.json are cases if X.mlir is beside them"));
        reply.failed = true;
    }

    const Stopwatch whole;
    std::vector<io::CaseResult> results(entries.size());
    const auto record = [&](size_t i, std::string failure, double seconds) {
        results[i] = {entries[i].path.string(), seconds, std::move(failure)};
        if (!invocation.json() && (!invocation.option("quiet") || !results[i].failure.empty()))
            writeStandardOutput(lineOf(results[i]));
    };
    Children{positiveOption(invocation, "jobs", usableCores()),
             positiveOption(invocation, "timeout", 60.0),
             [&](size_t i) { return whyItFails(entries[i], invocation); }, record}
        .run(entries.size());
    std::erase_if(results, [](const io::CaseResult& result) { return result.name.empty(); });
    sumUp(results, reply);
    if (interrupted()) {
        reply.status = Status::Interrupted;
    } else if (junit) {
        junit->write(writeJunit(results, whole.seconds()));
        junit->commit();
    }
}

} // namespace

Command testCommand() {
    return {"test",
            "PATH...",
            "Run every case and Dynamatic output folder, and check what it expects",
            Command::Takes::SuiteOptions,
            {{"jobs", "N", "How many cases run at once; by default one for each core", "j"},
             {"shard", "I/N", "Run only the Ith of N parts of the suite, from 1"},
             {"junit", "FILE", "Also write a JUnit report"},
             {"timeout", "SECONDS", "A case fails if it takes longer; by default 60"}},
            test};
}

} // namespace sluice::cli
