#pragma once

#include <bit>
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
        setNumbers(name, std::vector<Number>{value}, false);
    }
    /// The words of a memory in row-major order, or a stream of calls.
    template <class Number>
    void set(std::string_view name, const std::vector<Number>& values) {
        setNumbers(name, values, true);
    }

    /// `step` and `run` call this for each token that crosses a channel, in the order of cycles.
    /// `run` does so in batches, so the simulator may be further on by then.
    void onTransfer(std::string_view channel,
                    std::function<void(int64_t cycle, const Values& token)> callback);

    /// Runs to the end. Gives `Finished`, `Deadlock`, `Fault`, or `Limit` for `max-cycles`.
    Status run();
    /// Runs some more cycles, and gives how the run ended if it has. A hang takes some hundreds of
    /// cycles to be noticed.
    std::optional<Status> step(uint64_t cycles = 1);

    /// How many have been run. After a deadlock, the first in which nothing useful moved.
    uint64_t cycles();
    /// In the cycle that the next `step` runs.
    ChannelState channel(std::string_view name);
    /// What an output has delivered so far.
    Values result(std::string_view name);
    Values memory(std::string_view name);
    /// The notes and warnings so far, and then the fault or the deadlock, with its cause.
    std::vector<Diagnostic> diagnostics();

private:
    enum class Encoding { Unsigned, Signed, Double };

    template <class Number>
    void setNumbers(std::string_view name, const std::vector<Number>& values, bool list) {
        static_assert(std::is_arithmetic_v<Number> && sizeof(Number) <= 8);
        constexpr bool real = std::is_floating_point_v<Number>;
        std::vector<uint64_t> words;
        words.reserve(values.size());
        for (const Number value : values)
            words.push_back(real ? std::bit_cast<uint64_t>(static_cast<double>(value))
                                 : static_cast<uint64_t>(value));
        setWords(name, std::move(words),
                 real                       ? Encoding::Double
                 : std::is_signed_v<Number> ? Encoding::Signed
                                            : Encoding::Unsigned,
                 list);
    }
    void setWords(std::string_view name, std::vector<uint64_t> words, Encoding encoding, bool list);

    class Run;
    std::unique_ptr<Run> run_;
};

} // namespace sluice
