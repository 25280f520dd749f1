#include "api/command.h"
#include "api/options/project.h"
#include "report/profile_report.h"
#include "support/stopwatch.h"

namespace sluice {
namespace {

/// `settingsOf` gives the settings for some options, of which the last case counts.
Job::Data jobData(const Options& options,
                  const std::function<api::Settings(const Options&)>& settingsOf) {
    Job::Data data{settingsOf(options)};
    for (const auto& option : options) {
        if (option.first != "case")
            continue;
        Options own = options;
        own.push_back(option);
        data.earlierCases.emplace_back([=] { return settingsOf(own); });
    }
    if (!data.earlierCases.empty())
        data.earlierCases.pop_back();
    return data;
}

api::Settings settingsOfCommand(const std::vector<std::string>& arguments, const Options& options) {
    api::Settings settings;
    api::applyOptions(settings, options);
    for (const std::string& argument : arguments)
        settings.arguments.push_back(api::readGiven({"in", argument, {}}));
    return settings;
}

/// A design that was loaded for a job keeps only what chose its circuit.
std::shared_ptr<Design::Data> designData(const api::Settings& settings, Circuit circuit,
                                         std::vector<Diagnostic> remarks) {
    api::Settings own;
    own.build = settings.build;
    return std::make_shared<Design::Data>(std::move(own), std::move(circuit), std::move(remarks));
}

} // namespace

Job::Job(const Design& design, const Options& options)
    : design_(design),
      data_(std::make_shared<Data>(jobData(options, [loaded = design.data_](const Options& own) {
          return settingsAfter(*loaded, own);
      }))) {}

Job Job::open(const std::filesystem::path& path, const Options& options,
              const std::vector<std::string>& arguments) {
    Data data = jobData(options, std::bind_front(settingsOfCommand, arguments));
    const Stopwatch loading;
    std::vector<Diagnostic> remarks;
    Circuit circuit = api::openCircuit(path, data.settings, remarks);
    data.secondsToLoad = loading.seconds();
    Design design(designData(data.settings, std::move(circuit), std::move(remarks)));
    return {std::move(design), std::make_shared<Data>(std::move(data))};
}

Job Job::parse(std::string text, std::string name, const Options& options) {
    Data data = jobData(options, std::bind_front(settingsOfCommand, std::vector<std::string>()));
    const Stopwatch loading;
    std::vector<Diagnostic> remarks;
    Circuit circuit = api::openText(std::move(text), std::move(name), data.settings, remarks);
    data.secondsToLoad = loading.seconds();
    Design design(designData(data.settings, std::move(circuit), std::move(remarks)));
    return {std::move(design), std::make_shared<Data>(std::move(data))};
}

/// Copies of a job share its data until one of them changes.
Job::Data& Job::edit() {
    const auto own = std::make_shared<Data>(*data_);
    data_ = own;
    return *own;
}

void Job::set(std::string_view name, std::string_view value) {
    edit().settings.inputs.push_back({std::string(name), api::readGiven({"in", value, {}})});
}

void Job::set(std::string_view name, const Values& values) {
    edit().settings.inputs.push_back({std::string(name), givenOf(values)});
}

void Job::expect(std::string_view memory, const Values& values) {
    edit().settings.expect.memories.push_back({std::string(memory), givenOf(values)});
}

Report Job::simulate(const Monitor& monitor) const {
    api::Command command(*design_.data_, *data_, monitor);
    return command.carryOut([&] { command.simulate(); });
}

Report Job::profile(const std::filesystem::path& page, const Monitor& monitor) const {
    api::Command command(*design_.data_, *data_, monitor);
    return command.carryOut([&] {
        std::optional<OutputFile> file;
        if (!page.empty())
            file.emplace(command.besidesInputs(page));
        analysis::Profiler profiler;
        const report::Report& report = command.simulate({&profiler});
        if (command.found.status == Status::Interrupted)
            return;
        // A hang, or the end of a drain, is found some time after it began. That time does not
        // count.
        if (report.cyclesRun > report.outcome.cycles) {
            Run again(command.experiment(), {.watchers = {&(profiler = {})}});
            again.run(report.outcome.cycles);
            profiler.finish(again);
        }
        walkPaths(command.experiment(), profiler.profile);
        findLimits(command.experiment(), report.outcome,
                   std::bind_front(&api::Command::rebuild, &command), profiler.profile);
        const analysis::Profile& profile =
            command.found.profile.emplace(std::move(profiler.profile));
        command.say(report::notesOn(report.circuit, profile));
        if (!file)
            return;
        std::vector<Diagnostic> warnings;
        file->write(writePage(report, profile, warnings));
        file->commit();
        command.say(warnings);
    });
}

} // namespace sluice
