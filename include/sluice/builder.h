#pragma once

// Writes handshake IR. A channel is a stream of tokens, and an operator on channels is a unit that
// takes one token from each. A channel may be used any number of times: forks and sinks are added.
// A mistake throws `Error`, with the line of the program that has made it.

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sluice/design.h"

namespace sluice::build {

struct Body;

/// A line of a program; by default, that of the call.
struct Where {
    explicit Where(std::string_view name = __builtin_FILE(), int number = __builtin_LINE())
        : file(name), line(number) {}

    std::string_view file;
    int line;
};

/// While one lives, what this thread builds is said to come from its line. The outermost counts.
class From {
public:
    explicit From(const Where& where = Where(__builtin_FILE(), __builtin_LINE()));
    From(const From&) = delete;
    From& operator=(const From&) = delete;
    ~From();

private:
    bool isOutermost_;
};

/// The last parameter of what builds something.
#define SLUICE_HERE                                                                                \
    const ::sluice::build::Where& where = ::sluice::build::Where(__builtin_FILE(), __builtin_LINE())

/// It takes the type of what it is used with, and must fit that.
struct Number {
    template <std::integral Integer>
    Number(Integer value) : text(std::to_string(value)) {}
    Number(double value);
    /// As `--in` takes one. In hexadecimal, it gives the bits of a float.
    explicit Number(std::string literal) : text(std::move(literal)) {}

    std::string text;
};

class Function;

class Channel {
public:
    Channel() = default;
    Channel(std::shared_ptr<Body> body, uint32_t id) : body_(std::move(body)), id_(id) {}

    /// As MLIR spells it. Operators take the integers of `ui8` as unsigned, and those of `i8` as
    /// signed.
    std::string type() const;
    Function function() const;
    /// Gives it a name in the text and in reports, unless it has one.
    Channel named(std::string_view name, SLUICE_HERE) const;
    /// Closes a ring: this channel of `Function::feedback` has the tokens of another.
    void connect(const Channel& source, SLUICE_HERE) const;

    /// An endless stream of a number of the same type. Each use gets a constant of its own.
    Channel like(const Number& number, SLUICE_HERE) const;
    /// The same numbers in another type. An integer is cut, and a float rounded.
    Channel to(std::string_view type, SLUICE_HERE) const;
    /// The same bits in another type.
    Channel bitsAs(std::string_view type, SLUICE_HERE) const;

    /// Stages with a latency of one cycle and room for two tokens each.
    Channel buffered(size_t stages = 1, SLUICE_HERE) const;
    /// CIRCT builds one like as many stages, and Dynamatic with no latency.
    Channel fifo(size_t depth, SLUICE_HERE) const;
    /// A delay line: what the stream was `count` tokens ago, and before its start `initial`.
    Channel delayed(size_t count = 1, const Number& initial = 0, SLUICE_HERE) const;
    /// Each token, `times` over.
    Channel repeated(size_t times, SLUICE_HERE) const;
    /// The last of every `count` tokens.
    Channel every(size_t count, SLUICE_HERE) const;
    /// Each token waits until `tick` has one too.
    Channel paced(const Channel& tick, SLUICE_HERE) const;

    /// The fields of a tuple, or the elements of a vector.
    std::vector<Channel> parts(SLUICE_HERE) const;
    /// One of those. That of a vector may be chosen by a channel.
    Channel at(const std::variant<int64_t, Channel>& position, SLUICE_HERE) const;
    /// A vector with one element replaced.
    Channel with(const std::variant<int64_t, Channel>& position, const Channel& element,
                 SLUICE_HERE) const;
    /// A vector of so many copies.
    Channel broadcast(size_t size, SLUICE_HERE) const;

    /// For the builder itself.
    const std::shared_ptr<Body>& body() const;
    uint32_t id() const { return id_; }

private:
    std::shared_ptr<Body> body_;
    uint32_t id_ = 0;
};

using Channels = std::vector<Channel>;

/// A channel or a number, with the line that uses it. Beside a vector, a scalar is broadcast.
struct Operand {
    Operand(Channel channel, SLUICE_HERE) : value(std::move(channel)), place(where) {}
    template <class Value>
    requires std::is_arithmetic_v<Value> || std::same_as<Value, Number> Operand(const Value& number,
                                                                                SLUICE_HERE)
        : value(Number(number)), place(where) {}

    std::variant<Channel, Number> value;
    Where place;
};

/// An op of `arith` or `math` whose result has the type of its operands, such as "math.sqrt".
Channel apply(std::string_view op, const std::vector<Operand>& operands, SLUICE_HERE);
/// `cmpi` or `cmpf`, with a predicate such as "sge" or "uno".
Channel compare(std::string_view predicate, const Operand& a, const Operand& b);

Channel operator+(const Operand& a, const Operand& b);
Channel operator-(const Operand& a, const Operand& b);
Channel operator*(const Operand& a, const Operand& b);
/// Of integers, these two round toward zero.
Channel operator/(const Operand& a, const Operand& b);
Channel operator%(const Operand& a, const Operand& b);
Channel operator&(const Operand& a, const Operand& b);
Channel operator|(const Operand& a, const Operand& b);
Channel operator^(const Operand& a, const Operand& b);
Channel operator<<(const Operand& a, const Operand& b);
Channel operator>>(const Operand& a, const Operand& b);
Channel operator==(const Operand& a, const Operand& b);
Channel operator!=(const Operand& a, const Operand& b);
Channel operator<(const Operand& a, const Operand& b);
Channel operator<=(const Operand& a, const Operand& b);
Channel operator>(const Operand& a, const Operand& b);
Channel operator>=(const Operand& a, const Operand& b);
Channel operator-(const Operand& a);
Channel operator~(const Operand& a);
Channel minimum(const Operand& a, const Operand& b);
Channel maximum(const Operand& a, const Operand& b);
Channel absolute(const Operand& a);

/// Takes a token from all three.
Channel select(const Channel& condition, const Operand& ifTrue, const Operand& ifFalse);
/// Takes a token only from the stream that the condition names.
Channel choose(const Channel& condition, const Operand& ifTrue, const Operand& ifFalse);
/// The tokens for which the condition holds, and the others.
std::pair<Channel, Channel> branch(const Channel& condition, const Channel& value, SLUICE_HERE);
/// The first of those two.
Channel keep(const Channel& condition, const Channel& value, SLUICE_HERE);
/// The tokens of all, as they come. Their order depends on the timing.
Channel merge(const Channels& channels, SLUICE_HERE);
/// A control token for each token of all of them.
Channel join(const Channels& channels, SLUICE_HERE);
Channel tupleOf(const Channels& fields, SLUICE_HERE);
Channel vectorOf(const Channels& elements, SLUICE_HERE);

/// The indices of a loop nest, outermost first. They start again after the last trip.
struct Nest {
    Channels index;
    Channels atEnd; ///< whether each index has its last value
    Channel last;   ///< whether all have
};

/// A nest that makes one trip for each token of `tick`.
Nest counters(const Channel& tick, const std::vector<size_t>& extents, SLUICE_HERE);
/// A nest that runs once for each token of `start`.
Nest loop(const Channel& start, const std::vector<size_t>& extents, SLUICE_HERE);

/// Each load and each store is a port of its own. Nothing orders two of them but their tokens.
class Memory {
public:
    Memory(std::shared_ptr<Body> body, size_t index) : body_(std::move(body)), index_(index) {}

    /// While the token of a load is stalled, its word follows later stores.
    Channel load(const Channel& address, SLUICE_HERE) const;
    /// Each load waits for a control token. Gives the words, and a control token for each.
    std::pair<Channel, Channel> loadAfter(const Channel& control, const Channel& address,
                                          SLUICE_HERE) const;
    /// Gives a control token for each store that is done.
    Channel store(const Channel& address, const Operand& word) const;
    Channel storeAfter(const Channel& control, const Channel& address, const Operand& word) const;

private:
    std::pair<Channel, Channel> addLoad(const std::optional<Channel>& control,
                                        const Channel& address) const;
    Channel addStore(const std::optional<Channel>& control, const Channel& address,
                     const Operand& word) const;

    std::shared_ptr<Body> body_;
    size_t index_;
};

/// It is a handle, as channels and memories are.
class Function {
public:
    explicit Function(std::shared_ptr<Body> body) : body_(std::move(body)) {}

    /// Control tokens have the type "none".
    Channel input(std::string_view name, std::string_view type, SLUICE_HERE) const;
    void output(std::string_view name, const Channel& channel, SLUICE_HERE) const;
    /// A channel that can be used before `connect` says what it has.
    Channel feedback(std::string_view type, SLUICE_HERE) const;
    /// An endless stream of a number. Each use gets a constant of its own.
    Channel constant(const Number& number, std::string_view type, SLUICE_HERE) const;
    /// An endless stream of control tokens, likewise.
    Channel source(SLUICE_HERE) const;
    /// A nest that runs as fast as its indices are taken, at up to one trip in each cycle.
    Nest counters(const std::vector<size_t>& extents, SLUICE_HERE) const;
    /// A copy of another function. Gives its outputs.
    Channels instance(const Function& callee, const Channels& inputs, SLUICE_HERE) const;

    /// One inside the circuit.
    Memory memory(size_t words, std::string_view type, SLUICE_HERE) const;
    /// One that is an argument.
    Memory array(std::string_view name, size_t words, std::string_view type, SLUICE_HERE) const;
    /// One behind ports, which the options `memory-latency` and `memory` give its timing.
    Memory outside(std::string_view name, std::string_view type, SLUICE_HERE) const;

    /// Any other op. In `form`, `$` stands for the next operand, and `*` for all that are left.
    Channels op(std::string_view form, const Channels& operands,
                const std::vector<std::string>& types, SLUICE_HERE) const;
    /// An array argument, as an operand of such an op.
    Channel memref(std::string_view name, size_t words, std::string_view type, SLUICE_HERE) const;
    /// Starts a paragraph of the text.
    void section(std::string_view about) const;

private:
    std::shared_ptr<Body> body_;
};

class Module {
public:
    /// In "dynamatic", there are no tuples, vectors, joins, memories or instances but by `op`.
    explicit Module(std::string_view dialect = "circt", SLUICE_HERE);

    /// The top function is the one that has no instance.
    Function function(std::string_view name, std::string_view about = "", SLUICE_HERE);
    /// One whose body is a callback, another file or RTL. Takes the types of its ports.
    Function external(std::string_view name, const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs, SLUICE_HERE);

    /// With `locations`, each op names the line that has made it.
    std::string text(bool locations = true) const;
    /// Its errors and reports have the lines of the program.
    Design design(const Options& options = {}, const Design::Externals& externals = {}) const;

private:
    bool isDynamatic_;
    std::vector<std::shared_ptr<Body>> functions_;
};

} // namespace sluice::build
