#include <algorithm>

#include <nlohmann/json.hpp>

#include <spdlog/spdlog.h>

#include "children.h"
#include "command.h"
#include "sluice/files.h"
#include "sluice/options.h"
#include "sluice/suite.h"
#include "support/cores.h"
#include "support/shard.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

/// Runs in a process of its own. Whatever sluice itself does wrong there counts as a crash.
Children::Answer runCase(const SuiteEntry& entry, const Options& options) {
    spdlog::set_level(spdlog::level::off);
    Reply reply;
    std::string failure;
    std::vector<std::string> warnings;
    const auto note = [&](const Diagnostic& diagnostic) {
        if (diagnostic.severity == Severity::Warning)
            warnings.push_back(render(diagnostic));
    };
    reply.guard([&] { failure = whyItFails(entry, options, {note}); });
    for (const Diagnostic& diagnostic : reply.diagnostics())
        failure += render(diagnostic);
    return {failure, reply.status == Status::Internal, warnings};
}

/// Every Nth case, so that neighbours, which tend to be alike in length, are spread out.
std::vector<SuiteEntry> shardOf(const std::vector<SuiteEntry>& all, std::string_view text) {
    const auto shard = Shard::parse(text);
    if (!shard)
        badUsage("--shard needs I/N, with I from 1 to N, not '{}'", clip(text));
    std::vector<SuiteEntry> part;
    for (size_t i = shard->index; i < all.size(); i += shard->count)
        part.push_back(all[i]);
    return part;
}

template <class Number>
Number positiveOption(const Invocation& invocation, std::string_view name, Number otherwise) {
    const auto text = invocation.option(name);
    const Number number = text ? toNumber<Number>(*text).value_or(0) : otherwise;
    if (!(number > 0))
        badUsage("--{} needs a number above 0, not '{}'", name, clip(text.value_or("")));
    return number;
}

std::string lineOf(const CaseResult& result) {
    std::string text = fmt::format("{} {} ({:.0f} ms)", result.failure.empty() ? "pass" : "FAIL",
                                   result.name, result.seconds * 1e3);
    std::string details = result.failure;
    for (const std::string& warning : result.warnings)
        details += warning;
    for (const char c :
         details.empty() ? "" : '\n' + details.substr(0, details.find_last_not_of('\n') + 1))
        text.append(1, c).append(c == '\n' ? 4 : 0, ' ');
    return text + '\n';
}

void sumUp(const std::vector<CaseResult>& results, Reply& reply) {
    auto cases = nlohmann::ordered_json::array();
    uint64_t failed = 0;
    uint64_t warned = 0;
    for (const auto& [name, seconds, failure, crashed, warnings] : results) {
        cases.push_back({{"name", name},
                         {"result", failure.empty() ? "passed" : "failed"},
                         {"seconds", seconds},
                         {"message", failure},
                         {"warnings", warnings.size()}});
        warned += warnings.size();
        failed += failure.empty() ? 0 : 1;
    }
    reply.failed |= failed > 0;
    reply.text = warned ? counted(warned, "warning") + '\n' : "";
    reply.text += fmt::format("{} passed, {} failed\n", results.size() - failed, failed);
    reply.addKeys({{"passed", results.size() - failed},
                   {"failed", failed},
                   {"warnings", warned},
                   {"cases", cases}});
}

void test(const Invocation& invocation, Reply& reply) {
    if (invocation.words.empty())
        badUsage("give the folders or the case files to run");
    Options options = invocation.libraryOptions();
    // Here these two divide the cases, and not the trials of one.
    std::erase_if(options, [](const auto& option) {
        return option.first == "jobs" || option.first == "shard";
    });
    if (invocation.flag("verify"))
        options.emplace_back("jobs", "1");
    checkOptions(options, "test"); // a bad option is bad usage, and not a failure of each case
    const std::vector<SuiteEntry> all = findCases(invocation.words);
    const auto entries = shardOf(all, invocation.option("shard").value_or("1/1"));
    const std::filesystem::path report = invocation.file("junit");
    InputFiles inputs;
    for (size_t i = 0; i < all.size() && exists(report); ++i) // a new file can be no input
        inputs.add(filesOf(all[i], options));
    OutputFiles files(std::move(inputs));
    OutputFile* const junit = report.empty() ? nullptr : &files.open(report);
    if (all.empty()) {
        reply.say({Severity::Error,
                   "no case found: X.json and X.LABEL.json are cases if X.mlir is beside them"});
        reply.failed = true;
    }

    const auto start = std::chrono::steady_clock::now();
    std::vector<CaseResult> results(entries.size());
    const auto record = [&](size_t i, Children::Answer answer, double seconds) {
        results[i] = {entries[i].path.string(), seconds, std::move(answer.failure), answer.crashed,
                      std::move(answer.warnings)};
        if (!reply.asJson && (!invocation.flag("quiet") || !results[i].failure.empty()))
            writeStandardOutput(lineOf(results[i]));
    };
    Children{positiveOption(invocation, "jobs", usableCores()),
             positiveOption(invocation, "timeout", 60.0),
             [&](size_t i) { return runCase(entries[i], options); }, record}
        .run(entries.size());
    std::erase_if(results, [](const CaseResult& result) { return result.name.empty(); });
    sumUp(results, reply);
    if (interrupted()) {
        reply.status = Status::Interrupted;
    } else if (junit) {
        junit->write(junitOf(results, secondsSince(start)));
        files.commit();
    }
}

} // namespace

Command testCommand() {
    return {"test",
            "PATH...",
            "Run every case and Dynamatic output folder, and check what it expects",
            "test",
            {{"jobs", "N", "How many cases run at once; by default one for each core", "j"},
             {"shard", "I/N", "Run only the Ith of N parts of the suite, from 1"},
             {"junit", "FILE", "Also write a JUnit report"},
             {"timeout", "SECONDS", "A case fails if it takes longer; by default 60"}},
            test};
}

} // namespace sluice::cli
