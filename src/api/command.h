#pragma once

#include "api/data.h"
#include "support/files.h"

namespace sluice::api {

/// One command of a job while it runs. Every run that it makes starts from its experiment, and so
/// has its engine, its progress and its cancellation.
class Command {
public:
    Command(const Design::Data& loaded, const Job::Data& job, const Monitor& monitor);

    /// Gives what `work` has put into `found`, also if that is interrupted.
    /// `salvage` is then called last.
    Report carryOut(const std::function<void()>& work, const std::function<void()>& salvage = {});

    void say(const Diagnostic& diagnostic);
    void say(const std::vector<Diagnostic>& diagnostics);
    /// The design with other inputs, in this command's context.
    Experiment prepare(const Settings& other, std::vector<Diagnostic>& remarks) const;
    /// The path of an output, unless the command reads that file. A case may be saved over itself.
    std::filesystem::path besidesInputs(const std::filesystem::path& path,
                                        bool mayBeCase = false) const;
    /// The circuit of the run, loaded again with more options.
    Circuit rebuild(const Options& options) const;
    /// Another circuit, with the memories that this run has behind its ports.
    Circuit withMemories(Circuit circuit) const;
    const Experiment& experiment() const { return *found.experiment; }

    /// Runs the circuit once, judges and explains that, and writes the files that the options name.
    const report::Report& simulate(std::vector<Watcher*> watchers = {});

    const Design::Data& design;
    const Settings& settings;
    Report::Data found;

private:
    void log(const std::string& line) const;
    void logStatistics(const engine::Statistics& statistics) const;
    void explain(Run& run, report::Report& report);
    void saveCase(OutputGroup& files);
    void failOnFindings();

    const Monitor& monitor_;
    Context context_;
};

/// The path of an output, unless it is the circuit's own file.
std::filesystem::path besides(const Source& circuit, const std::filesystem::path& path);

} // namespace sluice::api
