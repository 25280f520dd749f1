#include "sluice/suite.h"

#include "api/options/obeyed.h"
#include "api/options/project.h"
#include "support/stopwatch.h"

namespace sluice {

namespace {

Options optionsOf(const SuiteEntry& entry, Options options) {
    if (!entry.isFolder())
        options.emplace_back("case", entry.path.string());
    return options;
}

Options without(Options options, api::Group group) {
    std::erase_if(options, [&](const auto& option) {
        return option.first != "case" && api::optionNamed(option.first).group == group;
    });
    return options;
}

std::string errorsOf(const Report& report) {
    std::string errors;
    for (const Diagnostic& diagnostic : report.diagnostics())
        errors += diagnostic.severity == Severity::Error ? render(diagnostic) : "";
    return errors;
}

std::string whyNothingWasChecked(const SuiteEntry& entry, const api::CheckOptions& checks) {
    if (checks.expectsValuesOnly && (checks.expect.cycles || !checks.expect.transfers.empty()))
        return "the case expects only timing, which --expect values leaves out";
    return entry.isFolder()
               ? "its vectors have no output"
               : "the case expects nothing; simulate --save-case records what a run gives";
}

/// Gives why it fails, and sets the figures.
std::string judgeCase(const SuiteEntry& entry, const Options& options, const Monitor& monitor,
                      CaseResult& result) {
    checkOptions(options, "test");
    if (!exists(entry.circuit))
        return fmt::format("the case has no circuit: {} is missing\n", entry.circuit.string());

    const Options all = optionsOf(entry, options);
    Status wanted = Status::Finished;
    Status status = Status::Finished;
    std::string differences;
    std::string errors;
    try {
        api::Settings settings;
        api::applyOptions(settings, all);
        wanted = settings.expect.status.value_or(wanted);

        const Options ofVerify = without(all, api::Group::Suite);
        const Report report =
            Job::open(entry.circuit, without(ofVerify, api::Group::Search), {}, monitor)
                .simulate(monitor);
        status = report.status();
        differences = report.differences();
        errors = errorsOf(report);
        result.status = status;
        if (status != Status::Interrupted) {
            const found::Run run = report.run();
            std::tie(result.cycles, result.slots, result.bits) =
                std::tie(run.cycles, run.slots, run.bits);
            if (run.checked == 0)
                differences +=
                    fmt::format("nothing was checked: {}\n", whyNothingWasChecked(entry, settings));
        }
        if (settings.verifies && differences.empty() && status == Status::Finished) {
            Monitor quiet = monitor; // the warnings have been given
            quiet.say = {};
            const Report verified = Job::open(entry.circuit, ofVerify, {}, quiet).verify(quiet);
            status = verified.status();
            differences = verified.differences();
            errors = errorsOf(verified);
        }
    } catch (const Error& error) {
        status = error.status();
        result.status = result.cycles ? result.status : status;
        errors = render(error.diagnostic());
    }

    if (differences.empty() && status == wanted)
        return "";
    if (differences.empty() && (wanted != Status::Finished || errors.empty()))
        differences = fmt::format("status: {}, expected {}\n", nameOf(status), nameOf(wanted));
    return differences + errors;
}

} // namespace

CaseResult runCase(const SuiteEntry& entry, const Options& options, const Monitor& monitor) {
    CaseResult result{entry.path.string()};
    Monitor noting = monitor;
    noting.say = [&](const Diagnostic& diagnostic) {
        if (diagnostic.severity == Severity::Warning)
            result.warnings.push_back(render(diagnostic));
        if (monitor.say)
            monitor.say(diagnostic);
    };
    const Stopwatch watch;
    result.failure = judgeCase(entry, options, noting, result);
    result.seconds = watch.seconds();
    return result;
}

std::string whyItFails(const SuiteEntry& entry, const Options& options, const Monitor& monitor) {
    return runCase(entry, options, monitor).failure;
}

InputFiles filesOf(const SuiteEntry& entry, const Options& options) {
    api::Settings settings;
    settings.files.add(api::circuitInFolder(entry.circuit).value_or(entry.circuit));
    try {
        api::applyOptions(settings, optionsOf(entry, options));
        if (settings.against)
            settings.files.add(*settings.against);
        std::vector<Diagnostic> remarks;
        if (is_directory(entry.circuit) || settings.vectors) // the circuit says which vectors
        {
            settings.build.knownOps = "builtin";
            api::openCircuit(entry.circuit, settings, remarks);
        }
    } catch (const Error&) { // NOLINT(*-empty-catch): its run will get no further either
    }
    return settings.files;
}

} // namespace sluice
