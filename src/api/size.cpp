#include "api/cases/compare.h"

#include "analysis/sizing/search.h"
#include "api/execution.h"
#include "api/options/memories.h"
#include "dialects/rebuffer.h"
#include "report/size_report.h"
#include "simulation/aftermath.h"
#include "support/text.h"
#include "units/edits.h"
#include <set>

namespace sluice {

namespace {

/// The options of each case, and last the job's own. Those have the files of all.
std::vector<api::SizeOptions> optionsOfCases(const Job::Data& job) {
    api::SizeOptions last(job.settings, "size");
    const dialects::BuildOptions& build = last.build;
    const auto turns = [&](Knob knob) {
        return std::ranges::count(build.unitSettings, knob, &dialects::UnitSetting::knob) > 0;
    };
    if (!build.room.empty() || turns(Knob::Slots))
        fail({}, "'size' chooses the slots itself, and so takes neither --slots nor --room");
    if (!last.expectsValuesOnly &&
        std::ranges::count(last.given, "expect", &api::GivenOption::name) > 0)
        fail({}, "'size' changes the cycles, and so takes only --expect values");
    if (last.queues && (build.queueDepths || turns(Knob::Depths)))
        fail({}, "--queues chooses the depths itself, and so takes no --lsq-depth");

    std::vector<api::SizeOptions> all;
    for (const auto& settingsOf : job.earlierCases) {
        dialects::BuildOptions own = all.emplace_back(settingsOf(), "size").build;
        // A folder may have chosen these.
        own.verilog = own.verilog ? own.verilog : build.verilog;
        own.hardwareFaults = own.hardwareFaults ? own.hardwareFaults : build.hardwareFaults;
        if (own != build)
            fail({},
                 "case {} has other options for the circuit than the last case; one file cannot be "
                 "sized for both",
                 all.size());
        last.files.add(all.back().files);
    }
    all.push_back(std::move(last));
    return all;
}

/// It is explained on the user's own circuit, so that the lines and the ops are those of the file.
void explainIncurable(api::Execution& command, std::span<const analysis::SizingCase> cases) {
    Experiment roomy = command.experiment().on(units::edited(
        command.experiment().circuit(), {units::AddRoomEverywhere{analysis::plentyOfSlots}}));
    for (const auto& [stimulus, maxCycles] : cases) {
        roomy.stimulus = stimulus;
        if (Run run(roomy); run.run(maxCycles) == Status::Deadlock) {
            command.say({Severity::Error,
                         "more room cannot cure this deadlock; with plenty on every channel, this "
                         "is what remains",
                         {},
                         notesOn(roomy.circuit(), analysis::explainDeadlock(run))});
            return;
        }
    }
}

/// A case's values must hold on the new circuit. Its cycles, and a hang, were those of the old one.
void verify(api::Execution& command, const Experiment& sized, api::SizeOptions options) {
    options.expectsValuesOnly = true;
    options.expect.status.reset();
    Run run(sized);
    run.run(options.maxCycles);
    Outcome outcome = outcomeOf(run);
    if (outcome.status == Status::Fault)
        command.say(outcome.diagnostics.back());
    if (outcome.status != Status::Finished)
        return;

    const api::Expectation expectation = options.expectation();
    const report::Verdict verdict = api::Comparison(sized.circuit(), expectation).judge(outcome);
    for (const auto& [what, expected, actual] : verdict.mismatches)
        command.say(errorAt({}, "{} is {}, but {} is expected", what, actual, expected));
    command.differences += describeDifferences(verdict);

    std::ranges::move(runOn(run).warnings, std::back_inserter(outcome.diagnostics));
    if (options.races || options.failsOnRace)
        command.findRaces(sized, outcome.cycles, options.seed, outcome.diagnostics);
    command.say(outcome.diagnostics);
}

void warnOfOtherData(api::Execution& command, const analysis::Sizing& sizing, bool hasTarget) {
    for (const auto& [before, after] : sizing.shuffled)
        if (after.status != Status::Finished ||
            (before.status == Status::Finished && after.cycles > before.cycles && !hasTarget)) {
            command.say(warningAt({},
                                  "on a shuffle of the data, the sized circuit ends in '{}' after "
                                  "{}, where the file takes {}; add such data as another --case",
                                  nameOf(after.status), counted(after.cycles, "cycle"),
                                  grouped(before.cycles)));
            return;
        }
}

struct SizeRequest {
    const Design::Data& design;
    std::vector<api::SizeOptions> cases;
    analysis::SizingGoal goal;
    std::filesystem::path output;
};

/// The circuit, with what the patterns name made fixed. A callee's text stands for all its
/// instances.
Circuit withKept(Circuit circuit, const std::vector<std::string>& patterns) {
    std::set<size_t> offsets;
    for (const std::string& pattern : patterns) {
        std::vector<const Unit*> named;
        if (const UnitId unit = findUnit(circuit, pattern))
            named.push_back(&circuit.units[unit]);
        else
            for (const ChannelAlias& alias : chooseChannels(circuit, {pattern}, "--keep"))
                named.push_back(&circuit.producer(alias.channel));
        std::erase_if(named, [](const Unit* unit) {
            return !unit->is(UnitRole::Buffer) && unit->capacity.depths[0] == 0;
        });
        if (named.empty())
            fail({}, "--keep: '{}' names no buffer and no queue", pattern);
        for (const Unit* unit : named)
            offsets.insert(unit->location.offset);
    }
    for (Unit& unit : circuit.units)
        if (unit.location.source == circuit.source.get() &&
            offsets.contains(unit.location.offset)) {
            unit.capacity.room = Room::Fixed;
            unit.capacity.leastDepths = {}; // which no queue that is sized has
        }
    return circuit;
}

/// The search, and what it works on.
struct SizeWork {
    Circuit circuit;
    std::optional<dialects::Rebufferer> rewriter;
    analysis::Sizing sizing;
};

void sizeCases(api::Execution& command, const SizeRequest& request, SizeWork& work) {
    analysis::Sizing& sizing = work.sizing;
    const api::SizeOptions& options = request.cases.back();
    std::vector<Diagnostic> repeated;
    const auto memories = api::chooseMemories(request.design.circuit(), options, repeated);
    std::vector<analysis::SizingCase> cases;
    for (const api::SizeOptions& own : request.cases) {
        if (api::chooseMemories(request.design.circuit(), own, repeated) != memories)
            fail({}, "case {} has other memories behind ports than the last case",
                 cases.size() + 1);
        cases.push_back({request.design.prepare(own, repeated).stimulus, own.maxCycles});
        if (!cases.back().stimulus->gates.empty())
            fail({}, "'size' changes the channels, and so takes --pause only for a port");
    }

    const Experiment& file = command.experiment();
    if (options.queues && file.circuit().entries() == 0)
        command.say(warningAt({}, "--queues applies to nothing: @{} has no load-store queue",
                              file.circuit().name));
    work.circuit = withKept(file.circuit(), options.kept);
    const dialects::Rebufferer& rewriter =
        work.rewriter.emplace(work.circuit, options.build, memories, options.queues);
    sizeBuffers(file, rewriter, cases, request.goal, sizing);

    const auto target = request.goal.target;
    warnOfOtherData(command, sizing, target.has_value());
    command.status = sizing.after.status;
    if (sizing.fragile) {
        command.status = sizing.before.status;
        command.say(errorAt(
            {},
            "the room that cures this run makes the circuit fail under other timings, which the "
            "file survives, so nothing is written; 'verify' shows what depends on the timing"));
        return;
    }
    if (const auto note = report::noteOnLatency(work.circuit, rewriter.sites(), sizing))
        command.say(*note);
    if (sizing.incurable)
        explainIncurable(command, cases);
    if (target && sizing.after.status == Status::Finished && sizing.after.cycles > *target)
        command.say(warningAt({}, "room alone does not reach {}; the fewest found are {}",
                              counted(*target, "cycle"), grouped(sizing.after.cycles)));

    const std::string_view unwritten =
        work.circuit.source->name() == Source::built ? Source::built : "<sized>";
    Experiment sized = file.on(rewriter.loadAs(
        request.output.empty() ? std::string(unwritten) : request.output.string(), sizing.text));
    for (size_t i = 0; i < cases.size(); ++i) {
        sized.stimulus = cases[i].stimulus;
        verify(command, sized, request.cases[i]);
    }
}

} // namespace

Report Job::size(const std::filesystem::path& output, std::optional<uint64_t> targetCycles,
                 const Monitor& monitor) const {
    SizeRequest request{*design_.data_, optionsOfCases(*data_), {}, output};
    const api::SizeOptions& options = request.cases.back();
    request.goal = {targetCycles, options.pareto || options.paretoFolder, options.seed};
    if (options.paretoFolder && !is_directory(*options.paretoFolder))
        fail({}, "--pareto-out: there is no folder {}", options.paretoFolder->string());
    if (monitor.stage)
        request.goal.progress = [&](uint64_t simulations, const analysis::SizeFigures& best) {
            monitor.stage(fmt::format("{} so far; the best is: {}, {}, {}",
                                      counted(simulations, "simulation"), nameOf(best.status),
                                      counted(best.cycles, "cycle"), counted(best.bits, "bit")));
        };

    api::Execution command(request.design, *data_, options, options, api::Execution::Runs::Again,
                           monitor);
    OutputFile* const file = output.empty() ? nullptr : &command.files.open(output);
    SizeWork search;
    const analysis::Sizing& sizing = search.sizing;
    const auto conclude = [&](bool writes) {
        if (file && writes && !sizing.fragile)
            file->write(sizing.text);
        report::SizeResult result{
            report::recordOf(search.circuit, search.rewriter->sites(), sizing), sizing.text, {}};
        for (size_t i = 0; i < sizing.front.size(); ++i) {
            result.textsOfFront.push_back(search.rewriter->text(sizing.front[i].slots, false));
            if (!options.paretoFolder || !writes || sizing.fragile)
                continue;
            found::Figures& point = result.record.pareto[i];
            point.file = *options.paretoFolder /
                         fmt::format("{}-{}.mlir", identifierOf(search.circuit.name), point.cycles);
            command.files.open(point.file).write(result.textsOfFront.back());
        }
        command.files.commit();
        return report::Result(std::move(result));
    };

    const auto work = [&] {
        sizeCases(command, request, search);
        return conclude(command.status == Status::Finished ||
                        !exists(output)); // a failed run leaves what is there
    };
    const auto keepBest = [&] {
        if (sizing.text.empty() || sizing.after.status != Status::Finished) {
            command.say(
                noteAt({}, "no circuit that finishes was found yet, so nothing is written"));
            return report::Result();
        }
        command.say(noteAt({}, "the search was stopped, so this is only the best so far{}",
                           sizing.prefix
                               ? fmt::format("; it was tried only on the first {} of each output",
                                             counted(sizing.prefix, "token"))
                               : ""));
        return conclude(true);
    };
    return command.carryOut(work, keepBest);
}

} // namespace sluice
