#pragma once

#include "sluice/debugger.h"
#include "sluice/design.h"
#include "sluice/files.h"
#include "sluice/report.h"

namespace sluice {

/// A design with its inputs and options: what each command of the program starts from. It takes
/// every option, those that write files too, and `case`, which the others override.
///
/// A command refuses the options that it cannot obey. Bad input throws `Error`. A deadlock or a
/// fault is the report's status.
///
/// Commands may go through a run several times, but a bound function is asked once for each set of
/// tokens. Only `bench` asks it in each run.
class Job {
public:
    /// The design's options for the circuit stay as they are.
    explicit Job(const Design& design, const Options& options = {});
    /// From a file, a Dynamatic output folder, or standard input for "-". `arguments` are values
    /// for the data arguments, in order. The monitor follows any work on RTL, and can stop that
    /// with an `Error`.
    static Job open(const std::filesystem::path& path, const Options& options = {},
                    const std::vector<std::string>& arguments = {}, const Monitor& monitor = {});
    /// `name` stands for the text in messages.
    static Job parse(std::string text, std::string name, const Options& options = {});

    const Design& design() const { return design_; }
    /// Gives an argument or a memory its value, over any that an option or a case has.
    void set(std::string_view name, std::string_view value);
    void set(std::string_view name, const Values& values);
    /// What a memory must hold at the end.
    void expect(std::string_view memory, const Values& values);

    /// All that has been read for it. No command's output can replace one of them.
    const InputFiles& files() const;
    /// Adds to those.
    void protect(const InputFiles& files);

    Report simulate(const Monitor& monitor = {}) const;
    /// A path for the page stands for the option `html`.
    Report profile(const std::filesystem::path& page = {}, const Monitor& monitor = {}) const;
    /// Sizes for every `case`, and writes the circuit unless the path is empty. If it is
    /// interrupted, it writes the best so far.
    Report size(const std::filesystem::path& output = {}, std::optional<uint64_t> targetCycles = {},
                const Monitor& monitor = {}) const;

    Report bench(const Monitor& monitor = {}) const;

    struct Trace {
        std::vector<std::string> channels = {}; ///< patterns; none means all
        uint64_t firstCycle = 0;
        uint64_t lastCycle = UINT64_MAX;
        bool csv = false;
        /// If it is set, it gets the text piece by piece, and the report keeps no tokens.
        std::function<void(std::string_view)> write = {};
        bool stalls = false; ///< also the cycle in which a token starts to wait
        std::string accesses =
            {}; ///< a memory, whose loads and stores are listed in place of tokens
    };
    /// Lists tokens.
    Report trace(const Trace& wanted, const Monitor& monitor = {}) const;
    /// Shows one cycle, which may be given as an event. No patterns mean all channels.
    Report state(std::string_view at, const std::vector<std::string>& channels = {},
                 const Monitor& monitor = {}) const;
    /// Goes through the run once, and gives it at its fault or its hang, or else at cycle 0. If it
    /// is interrupted, the run stays where it is. The debugger keeps the monitor.
    Debugger debug(const Monitor& monitor = {}) const;
    /// Shows how a result, `MEMORY[INDEX]` or `CHANNEL@TOKEN` came about.
    Report why(std::string_view what, std::optional<uint64_t> depth = {},
               const Monitor& monitor = {}) const;
    /// Runs another design on the same inputs, with its own stalls. If the outcomes differ, the
    /// report has `failed`, and names the op that is to blame.
    Report diff(const Design& bad, const Monitor& monitor = {}) const;

    /// Looks for a timing or an input under which the run ends otherwise than it should. If it
    /// finds one, the report has `failed`. If it is interrupted, it has the result so far.
    Report verify(const Monitor& monitor = {}) const;
    /// The same, with a design in place of the option `against`.
    Report verify(const Design& good, const Monitor& monitor = {}) const;

    struct Data;

private:
    Job(Design design, std::shared_ptr<const Data> data)
        : design_(std::move(design)), data_(std::move(data)) {}
    Data& edit();

    Design design_;
    std::shared_ptr<const Data> data_;
};

/// Parses and verifies every function of every part of a file. Also writes their graphs for
/// Graphviz, unless that path is empty.
Report checkFile(const std::filesystem::path& path, const Options& options = {},
                 const std::filesystem::path& graph = {}, const Monitor& monitor = {});

} // namespace sluice
