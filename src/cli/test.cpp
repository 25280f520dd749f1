#include <algorithm>

#include <nlohmann/json.hpp>

#include <spdlog/spdlog.h>

#include "children.h"
#include "command.h"
#include "sluice/files.h"
#include "sluice/options.h"
#include "sluice/suite.h"
#include "suite_summary.h"
#include "support/cores.h"
#include "support/shard.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

/// Runs in a process of its own. Whatever sluice itself does wrong there counts as a crash.
CaseResult runInChild(const SuiteEntry& entry, const Options& options) {
    spdlog::set_level(spdlog::level::off);
    Reply reply;
    CaseResult result;
    reply.guard([&] { result = runCase(entry, options); });
    for (const Diagnostic& diagnostic : reply.diagnostics())
        result.failure += render(diagnostic);
    result.crashed = reply.status == Status::Internal;
    result.status = result.crashed ? Status::Internal : result.status;
    return result;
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

/// That finding is about the suite, so no case gets it.
bool takeFailOnSlower(Options& options) {
    bool fails = false;
    for (auto& [name, value] : options) {
        if (name != "fail-on")
            continue;
        std::vector<std::string_view> findings = splitList(value);
        fails = std::erase(findings, "slower") > 0;
        if (fails)
            value = findings.empty() ? "" : fmt::to_string(fmt::join(findings, ","));
        if (value.empty() && fails)
            name.clear();
    }
    std::erase_if(options, [](const auto& option) { return option.first.empty(); });
    return fails;
}

void judgeChange(const SuiteChange& change, size_t inBaseline, bool failsOnSlower, Reply& reply) {
    const size_t matched =
        std::ranges::count_if(change.cases, [](const auto& own) { return own.before.has_value(); });
    const size_t slower = std::ranges::count(change.cases, true, &SuiteChange::Case::isSlower);
    if (matched == 0 && !change.cases.empty()) {
        reply.say({Severity::Error, "--baseline: none of its cases has the name of one of these"});
        reply.failed = true;
    } else if (matched < inBaseline) {
        reply.say({Severity::Note,
                   fmt::format("--baseline: {} of its {} did not run now",
                               grouped(inBaseline - matched), counted(inBaseline, "case"))});
    }
    if (failsOnSlower && slower > 0) {
        reply.say({Severity::Error,
                   fmt::format("--fail-on slower: {} slower than in the baseline",
                               counted(slower, "case") + (slower > 1 ? " are" : " is"))});
        reply.failed = true;
    }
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
    const bool failsOnSlower = invocation.option("baseline") && takeFailOnSlower(options);
    checkOptions(options, "test"); // a bad option is bad usage, and not a failure of each case
    const std::vector<SuiteEntry> all = findCases(invocation.words);
    const auto entries = shardOf(all, invocation.option("shard").value_or("1/1"));
    const std::filesystem::path report = invocation.file("junit");
    const std::filesystem::path table = invocation.file("csv");
    InputFiles inputs;
    const auto baseline = invocation.option("baseline")
                              ? readBaseline(invocation.file("baseline"), inputs)
                              : std::vector<CaseResult>();
    for (size_t i = 0; i < all.size() && (exists(report) || exists(table));
         ++i) // a new file can be no input
        inputs.add(filesOf(all[i], options));
    OutputFiles files(std::move(inputs));
    OutputFile* const junit = report.empty() ? nullptr : &files.open(report);
    OutputFile* const csv = table.empty() ? nullptr : &files.open(table);
    if (all.empty()) {
        reply.say({Severity::Error,
                   "no case found: X.json and X.LABEL.json are cases if X.mlir is beside them"});
        reply.failed = true;
    }

    const auto start = std::chrono::steady_clock::now();
    std::vector<CaseResult> results(entries.size());
    const auto record = [&](size_t i, Children::Answer answer, double seconds) {
        results[i] = std::move(answer);
        results[i].name = entries[i].path.string();
        results[i].seconds = seconds;
        if (!reply.asJson && (!invocation.flag("quiet") || !results[i].failure.empty()))
            writeStandardOutput(lineOf(results[i]));
    };
    Children{positiveOption(invocation, "jobs", usableCores()),
             positiveOption(invocation, "timeout", 60.0),
             [&](size_t i) { return runInChild(entries[i], options); }, record}
        .run(entries.size());
    std::erase_if(results, [](const CaseResult& result) { return result.name.empty(); });
    const auto change = baseline.empty() ? std::nullopt : std::optional(compare(results, baseline));
    sumUp(results, change, reply);
    if (interrupted()) {
        reply.status = Status::Interrupted;
        return;
    }
    if (change)
        judgeChange(*change, baseline.size(), failsOnSlower, reply);
    if (junit)
        junit->write(junitOf(results, secondsSince(start)));
    if (csv)
        csv->write(csvOf(results, change));
    files.commit();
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
             {"csv", "FILE", "Also write a table of each case's cycles, slots and bits"},
             {"baseline", "FILE", "Compare those with what an earlier run with --json has printed"},
             {"timeout", "SECONDS", "A case fails if it takes longer; by default 60"}},
            test};
}

} // namespace sluice::cli
