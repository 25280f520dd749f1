#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>

#include "sluice/design.h"

#include "sluice/values.h"

namespace sluice {

/// A channel during one cycle. A token is transferred if it is both valid and ready.
struct ChannelState {
    bool valid = false;
    bool ready = false;
    Values data; ///< one token while it is valid, and otherwise none
};

/// One run of a design. Use it on one thread at a time; two of them share nothing that changes.
///
/// Inputs and callbacks are given before the run starts, which any other call makes it do. That
/// call throws `Error` if an input does not fit. So do unknown names, and calls out of turn.
class Simulator {
public:
    /// `options` are those of a run, such as `stall`, `tokens`, `random` and `max-cycles`.
    explicit Simulator(const Design& design, const Options& options = {});
    Simulator(Simulator&&) noexcept;
    Simulator& operator=(Simulator&&) noexcept;
    ~Simulator();

    /// Gives an argument or a memory a value as `--in` takes it: "7", "2,3,4" or "@a.npy".
    void set(std::string_view name, std::string_view value);
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    void set(std::string_view name, Number value) {
        setNumbers(name, Values::Numbers(std::vector<Number>{value}), false);
    }
    /// The words of a memory in row-major order, or a stream of calls.
    template <class Number>
    void set(std::string_view name, const std::vector<Number>& values) {
        setNumbers(name, Values::Numbers(values), true);
    }
    void set(std::string_view name, const Values& values);

    /// Leaves a port to this program: an argument offers what was set and then what is pushed, and
    /// a result can be held. Results then give as many tokens as come, unless `tokens` says
    /// otherwise. While a port is open or held, waiting on it is no deadlock.
    void open(std::string_view port);
    /// Opens every port, but for control arguments that are always valid.
    void open();
    /// Writes a waveform, which is complete when the run ends or this simulator does.
    void writeWaveform(const std::filesystem::path& path);

    /// `step` and `run` call this for each token that crosses a channel, in the order of cycles.
    /// `run` does so in batches, so the simulator may be further on by then.
    void onTransfer(std::string_view channel,
                    std::function<void(int64_t cycle, const Values& token)> callback);

    /// Queues a token at an open argument. It can be taken in the cycle that the next `step` runs.
    void push(std::string_view argument, std::string_view value);
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    void push(std::string_view argument, Number value) {
        pushNumbers(argument, Values::Numbers(std::vector<Number>{value}));
    }
    /// Any number of tokens, such as those that `pull` gave.
    void push(std::string_view argument, const Values& tokens);
    /// A control token.
    void push(std::string_view argument);
    /// How many tokens an argument has that the circuit has not taken.
    uint64_t waiting(std::string_view argument);
    /// Says that an argument gets no more tokens.
    void close(std::string_view argument);
    /// Keeps an open result from being ready, or lets it go again.
    void hold(std::string_view result, bool held = true);
    /// The oldest token of a result that has not been pulled. It runs until there is one, but for
    /// no more than `cycles`, and gives up as soon as it is certain that none can come.
    std::optional<Values> pull(std::string_view result, uint64_t cycles = UINT64_MAX);

    /// Closes the open ports, and lets go of those that are held.
    void closeAll();
    /// Does that, and runs to the end.
    /// Gives `Finished`, `Deadlock`, `Fault`, or `Limit` for `max-cycles`.
    Status run();
    /// Runs some more cycles, and gives how the run ended if it has. A hang takes some hundreds of
    /// cycles to be noticed, and longer in a large circuit.
    std::optional<Status> step(uint64_t cycles = 1);

    /// All that a run is at one moment. It is cheap to copy, and can be restored any number of
    /// times.
    class Snapshot {
    public:
        struct Data;
        /// What had been done to the run until then, as bytes for `replay`.
        std::string history() const;

    private:
        friend class Simulator;
        explicit Snapshot(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

        std::shared_ptr<const Data> data_;
    };
    Snapshot snapshot();
    /// Goes back or forward to a snapshot, inputs and results included. It may be that of another
    /// simulator of the same design that has followed the same channels, and opened a port if this
    /// one has. A waveform cannot follow, so it is refused with one.
    void restore(const Snapshot& snapshot);
    /// Does all that again, which brings a run with the same inputs and open ports to the same
    /// moment. It must not have moved yet.
    void replay(std::string_view history);

    /// How many have been run. After a deadlock, the first in which nothing useful moved.
    uint64_t cycles();
    /// In the cycle that the next `step` runs.
    ChannelState channel(std::string_view name);
    /// What an output has delivered so far.
    Values result(std::string_view name);
    Values memory(std::string_view name);
    /// The notes and warnings so far, and then the fault or the deadlock, with its cause.
    std::vector<Diagnostic> diagnostics();

    class Session;

private:
    friend class Debugger;
    friend class Job;
    explicit Simulator(std::unique_ptr<Session> session);
    void setNumbers(std::string_view name, const Values::Numbers& numbers, bool list);
    void pushNumbers(std::string_view argument, const Values::Numbers& numbers);

    std::unique_ptr<Session> session_;
};

} // namespace sluice
