#pragma once

#include "cli/command.h"
#include "support/files.h"

namespace sluice::cli {

/// `settings`, with the options of the command line after them.
io::Settings applyOptions(const Invocation& invocation, io::Settings settings);
/// The settings of a case file, if there is one, and then those of the command line.
io::Settings settingsOf(const Invocation& invocation);

/// The path of an output, unless it is the circuit's own file.
std::filesystem::path besides(const Source& circuit, const std::filesystem::path& path);

/// The circuit and the inputs that a command line names. It is what every command that runs a
/// circuit starts from.
struct Job {
    /// Says the notes and warnings that loading gives.
    Job(const Invocation& invocation, Reply& reply);
    Job(io::Settings ready, Circuit loaded, bool json, Reply& reply);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    /// Runs it once, with its waveform, and fills the reply's status, text and JSON.
    io::Report run(Reply& reply, std::vector<Watcher*> watchers = {}) const;

    io::Settings settings;
    Circuit circuit;
    Stimulus stimulus;
    bool wantsJson;

private:
    void bind(std::vector<Diagnostic> remarks, Reply& reply);
    void saveCase(const io::Report& report, OutputGroup& files, Reply& reply) const;
};

} // namespace sluice::cli
