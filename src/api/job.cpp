#include "api/data.h"
#include "api/options/project.h"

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
        settings.arguments.push_back(api::readGiven({"in", argument, {}}, settings.files));
    return settings;
}

/// A design that was loaded for a job keeps only what chose its circuit.
std::shared_ptr<Design::Data> designData(const api::Settings& settings, Circuit circuit,
                                         std::vector<Diagnostic> remarks) {
    api::Settings own;
    own.build = settings.build;
    own.files = settings.files;
    return std::make_shared<Design::Data>(std::move(own), std::move(circuit), std::move(remarks));
}

} // namespace

Job::Job(const Design& design, const Options& options)
    : design_(design),
      data_(std::make_shared<Data>(jobData(options, [loaded = design.data_](const Options& own) {
          return settingsAfter(*loaded, own);
      }))) {}

Job Job::open(const std::filesystem::path& path, const Options& options,
              const std::vector<std::string>& arguments, const Monitor& monitor) {
    Data data = jobData(options, std::bind_front(settingsOfCommand, arguments));
    const Stopwatch loading;
    std::vector<Diagnostic> remarks;
    const auto stage = [&](std::string_view text) {
        if (monitor.stage)
            monitor.stage(text);
        if (monitor.progress)
            monitor.progress(0);
    };
    Circuit circuit = api::openCircuit(path, data.settings, remarks, {monitor.interrupted, stage});
    if (monitor.stage)
        monitor.stage("");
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
    api::Settings& settings = edit().settings;
    settings.inputs.push_back(
        {std::string(name), api::readGiven({"in", value, {}}, settings.files)});
}

void Job::set(std::string_view name, const Values& values) {
    api::Settings& settings = edit().settings;
    settings.inputs.push_back({std::string(name), givenOf(values)});
    settings.files.add(values.files());
}

void Job::expect(std::string_view memory, const Values& values) {
    api::Settings& settings = edit().settings;
    settings.expect.memories.push_back({std::string(memory), givenOf(values)});
    settings.files.add(values.files());
}

const InputFiles& Job::files() const {
    return data_->settings.files;
}

void Job::protect(const InputFiles& files) {
    edit().settings.files.add(files);
}

} // namespace sluice
