#include "api/simulation.h"
#include "api/verifying/question.h"
#include "api/verifying/reproduction.h"
#include "report/diff_report.h"
#include "report/verify_report.h"
#include "support/text.h"

namespace sluice::api {
namespace {

/// The search, and then an ordinary run of what it has found. That run explains the failure, writes
/// the files, and is the check that the finding's options show it.
class Verifier {
public:
    Verifier(const Design::Data& design, const Job::Data& job, const Design::Data* good,
             const Monitor& monitor)
        : design_(design), job_(job), options_(job.settings, "verify"), monitor_(monitor),
          question_(questionOf(design, good, options_, supervisionFor(options_.tuning, monitor))),
          variants_(question_) {
        if (!options_.expectsValuesOnly &&
            std::ranges::count(options_.given, "expect", &GivenOption::name) > 0)
            fail({}, "'verify' changes the cycles, and so takes only --expect values");
        if (monitor.stage)
            question_.progress = [&](uint64_t trials) {
                monitor.stage(fmt::format("{} so far", counted(trials, "trial")));
            };
        OutputFiles files(options_.files); // a bad name shows before the search
        for (const auto& path : {options_.savedCase, options_.waveform.file, options_.page})
            if (path)
                files.open(*path);
    }

    Report carryOut() {
        try {
            verify::search(variants_, result_);
            if (result_.finding) {
                verify::shrink(variants_, *result_.finding);
                compareRuns(*result_.finding);
                ofPlainRun_ = verify::blamePlainRun(variants_, *result_.finding);
            }
        } catch (const Execution::Interruption&) {
            report::Verified verified = resultWith({});
            const std::string differences = report::differencesOf(verified);
            return Report(std::make_shared<Report::Data>(Report::Data{
                Status::Interrupted, {}, differences, {}, {}, {}, std::move(verified)}));
        }
        if (!result_.finding && !result_.inputs)
            explainLackOfInputs();
        return show();
    }

private:
    [[noreturn]] void explainLackOfInputs() const {
        if (question_.variesInputs())
            fail({},
                 "the reference has finished on none of {}; give values with --in, or bounds with "
                 "--range",
                 counted(result_.trials, "drawn input"));
        if (question_.against)
            fail(question_.against->circuit().location,
                 "the reference does not finish on these inputs, so there is nothing to compare "
                 "with");
        throw Error(Status::Limit,
                    errorAt({}, "the plain run has not ended after {}, so nothing is verified",
                            counted(options_.maxCycles, "cycle")));
    }

    /// Asks `diff` where the failing run departs from the reference.
    void compareRuns(const verify::Finding& finding) {
        using enum verify::Failure::Kind;
        const bool isPlain = finding.trial.isPlain();
        const verify::Failure::Kind kind = finding.failure.kind;
        if (question_.against ? kind != Value && kind != Deadlock : kind != Value || isPlain)
            return;
        const Experiment good = variants_.referenceFor(finding.trial, question_.plain.supervision);
        const Experiment bad = variants_.of(finding.trial, question_.plain.supervision);
        const uint64_t limit = finding.failure.stoppedAfter;
        const analysis::Diff diff = analysis::findDifference(good, bad, limit ? limit : UINT64_MAX);
        explanation_ = report::notesOn(good.circuit(), bad.circuit(), diff);
        if (!diff.first)
            return;
        blamed_ = report::recordOf(bad.circuit(), diff.first->unit);
        std::vector<Diagnostic>& notes = explanation_.back().notes;
        if (question_.against)
            return;
        // There is only one circuit, so the notes on the op's twin and on the evidence say nothing.
        notes.pop_back();
        notes.erase(notes.begin());
    }

    report::Verified resultWith(std::optional<report::EndedRun> shown) const {
        report::Verified verified{std::move(shown), report::recordOf(question_, result_)};
        if (!result_.finding || !verified.record.finding)
            return verified;
        const Options own = optionsOf(variants_, *result_.finding);
        found::Verification::Finding& finding = *verified.record.finding;
        finding.options =
            asWords(withAllElse(own, options_, question_, *result_.finding->trial.inputs));
        verified.words = asWords(own);
        const auto& run = verified.shown;
        if (blamed_)
            finding.unit = blamed_;
        else if (run && run->deadlock && !run->deadlock->waits.empty())
            finding.unit = report::recordOf(run->circuit, run->deadlock->waits[0].unit);
        return verified;
    }

    Job::Data jobToShow(const std::optional<verify::Finding>& finding) const {
        Job::Data job{job_.settings, {}, job_.secondsToLoad};
        Settings& settings = job.settings;
        std::erase_if(settings.given, [](const GivenOption& option) {
            return optionNamed(option.name).group == Group::Search || option.name == "max-cycles";
        });
        settings.maxCycles = UINT64_MAX; // it was for the reference

        for (const auto& [name, value] : finding
                                             ? optionsOf(variants_, *finding)
                                             : optionsOf(variants_, verify::Trial{result_.inputs}))
            applyOption(settings, {name, value, {}});
        settings.expectsValuesOnly = true;
        if (finding) {
            settings.expect = expectationOf(*finding, question_.plain.circuit(), options_.expect);
        } else {
            settings.savedCase.reset();
            if (!question_.stated)
                settings.expect = {};
            settings.expect.status.reset();
        }
        return job;
    }

    /// The case is then one without pauses, which expects the values of the calls held apart.
    void savePlainRun() const {
        Job::Data job = jobToShow(ofPlainRun_);
        static_cast<OutputOptions&>(job.settings) = {.outputs = {},
                                                     .waveform = {},
                                                     .page = {},
                                                     .pageWindow = {},
                                                     .savedCase = options_.savedCase,
                                                     .simFolder = {}};
        const Monitor quiet;
        Simulation simulation(design_, job, "verify", Execution::Runs::Once, quiet);
        simulation.replacesCase = true;
        simulation.carryOut({}, [](report::EndedRun& run) { return std::move(run); });
    }

    Report show() const {
        Job::Data job = jobToShow(result_.finding);
        if (ofPlainRun_ && std::exchange(job.settings.savedCase, std::nullopt))
            savePlainRun();
        std::optional<Design::Data> roomy;
        if (result_.finding && result_.finding->trial.isRoomy)
            roomy.emplace(design_.settings, variants_.roomy.models->circuit(), design_.remarks);
        Simulation simulation(roomy ? *roomy : design_, job, "verify", Execution::Runs::Once,
                              monitor_);
        simulation.replacesCase = true;
        Execution& command = simulation.command;
        return simulation.carryOut({}, [&](report::EndedRun& run) {
            if (command.status != Status::Interrupted) {
                if (result_.finding && command.status == Status::Finished &&
                    command.differences.empty())
                    throw std::logic_error("a trial has failed, but not the run with its options");
                command.status = Status::Finished;
            }
            command.say(explanation_);
            if (ofPlainRun_)
                command.say(noteAt({},
                                   "the plain run is likely the wrong one, since the same calls "
                                   "give other values one at a time{}",
                                   options_.savedCase ? "; the saved case expects those" : ""));
            if (options_.savedCase && !result_.finding)
                command.say(noteAt({}, "nothing has failed, so no case is saved"));
            report::Verified verified = resultWith(std::move(run));
            command.differences = report::differencesOf(verified);
            return verified;
        });
    }

    const Design::Data& design_;
    const Job::Data& job_;
    const VerifyOptions options_;
    const Monitor& monitor_;
    verify::Question question_;
    const verify::Variants variants_;
    verify::Verification result_;
    std::optional<verify::Finding> ofPlainRun_;
    std::vector<Diagnostic> explanation_;
    std::optional<found::Unit> blamed_;
};

} // namespace
} // namespace sluice::api

sluice::Report sluice::Job::verify(const Monitor& monitor) const {
    Data job = *data_;
    const auto good =
        job.settings.against ? api::openReference(*job.settings.against, job.settings) : nullptr;
    return api::Verifier(*design_.data_, job, good.get(), monitor).carryOut();
}

sluice::Report sluice::Job::verify(const Design& good, const Monitor& monitor) const {
    if (data_->settings.against)
        fail({}, "there are two references: the option 'against', and a design");
    Data job = *data_;
    job.settings.files.add(good.data_->settings.files);
    return api::Verifier(*design_.data_, job, good.data_.get(), monitor).carryOut();
}
