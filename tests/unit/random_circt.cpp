#include "random_circuit.h"

#include <fmt/ranges.h>

namespace sluice::test {
namespace {

class CirctGenerator {
public:
    explicit CirctGenerator(uint64_t seed) : random_(seed), type_(anyOf(random_, types)) {}

    RandomCircuit make() {
        for (uint64_t i = 3 + random_.below(14); i > 0; --i)
            addUnit();
        RandomCircuit circuit;
        circuit.text = fmt::format("handshake.func @f(%a: {0}, %b: {0}) -> ({0}, {0}) {{\n{1}"
                                   "return {2}, {3} : {0}, {0}\n}}\n",
                                   type_, body_, values_.back(), values_[values_.size() - 2]);
        for (const char* name : {"a", "b"})
            circuit.options.push_back(
                fmt::format("in={}={}", name, randomList(random_, 60, -60, 60)));
        for (const char* port : {"a", "b", "out0", "out1"})
            circuit.options.push_back(fmt::format("stall={}={}", port, randomPattern(random_)));
        circuit.options.insert(circuit.options.end(),
                               {"max-cycles=600", fmt::format("latency=muli={}", random_.below(5)),
                                fmt::format("channel-depth={}", random_.below(3)),
                                "fifo=transparent"});
        return circuit;
    }

private:
    static constexpr const char* types[] = {"i7", "i32", "i32", "i64", "i70"};

    /// Adds an op with `results` results. In `form`, `{T}` is the circuit's type.
    template <class... Args>
    std::string add(int results, std::string_view form, const Args&... args) {
        std::string name = fmt::format("%v{}", count_++);
        body_ += fmt::format("{}:{} = {}\n", name, results,
                             fmt::format(fmt::runtime(form), args..., fmt::arg("T", type_)));
        return name;
    }

    std::string value() {
        return values_[values_.size() - 1 - random_.below(std::min<size_t>(values_.size(), 4))];
    }
    std::string constant(int64_t number) { return add(1, "arith.constant {} : {T}", number); }

    std::string condition(const std::string& of) {
        constexpr const char* predicates[] = {"slt", "uge", "ne", "sgt"};
        return add(1, "arith.cmpi {}, {}, {} : {T}", anyOf(random_, predicates), of,
                   constant(random_.between(-9, 9)));
    }

    std::string buffer(const std::string& of) {
        constexpr int depths[] = {1, 1, 2, 2, 3, 5, 11, 70};
        return add(1, "buffer [{}] {} {} : {T}", anyOf(random_, depths),
                   random_.oneIn(2) ? "seq" : "fifo", of);
    }

    std::string arithmetic(const std::string& a, const std::string& b) {
        constexpr const char* ops[] = {"addi",  "subi",  "muli",  "xori", "andi",
                                       "divsi", "remui", "shrsi", "shli", "maxsi"};
        return add(1, "arith.{} {}, {} : {T}", anyOf(random_, ops), a, b);
    }

    std::string diamond() {
        const std::string in = value();
        const std::string steer = condition(in);
        const std::string sides = add(2, "cond_br {}, {} : {T}", steer, in);
        const std::string left = buffer(sides + "#0");
        const std::string right = arithmetic(sides + "#1", constant(3));
        switch (random_.below(3)) {
        case 0: return add(1, "merge {}, {} : {T}", left, right);
        case 1: return add(1, "mux {} [{}, {}] : i1, {T}", steer, right, left);
        default:
            return add(2, "control_merge {}, {} : {T}, {T}", left, right) +
                   (random_.oneIn(3) ? "#1" : "#0");
        }
    }

    std::string accumulator() {
        const std::string in = value();
        const uint64_t tokens = 1 + random_.below(3);
        const std::string held = add(1, "buffer [{}] seq %v{} {{initValues = [{}]}} : {T}", tokens,
                                     count_ + 1, randomList(random_, tokens, -9, 9));
        return arithmetic(held, in);
    }

    std::string memory() {
        const auto address = [&] {
            return add(1, "arith.andi {}, {} : {T}", value(), constant(7));
        };
        const std::string stored = address();
        const std::string ports =
            add(2, "store [{0}] {0}, {1} : {T}, {T}", stored, add(1, "source"));
        const std::string loaded = address();
        return add(3,
                   "memory [ld = 1, st = 1] ({0}#0, {0}#1, {1}) {{id = {2} : i32, lsq = false}} : "
                   "memref<{3}x{T}>, ({T}, {T}, {T}) -> ({T}, none, none)",
                   ports, loaded, count_ + 0, random_.oneIn(10) ? 7 : 8) +
               "#0";
    }

    std::string throughTuple() {
        const std::string first = value();
        const std::string tuple = add(1, "pack {}, {} : tuple<{T}, {T}>", first, value());
        const std::string held = add(1, "buffer [1] seq {} : tuple<{T}, {T}>", tuple);
        values_.push_back(add(2, "unpack {} : tuple<{T}, {T}>", held) + "#0");
        return values_.back().substr(0, values_.back().size() - 1) + "1";
    }

    std::string makeUnit() {
        const std::string first = value();
        switch (random_.below(10)) {
        case 0: return buffer(first);
        case 1:
        case 2: return diamond();
        case 3: return accumulator();
        case 4: return memory();
        case 5: return throughTuple();
        case 6: return add(2, "sync {}, {} : {T}, {T}", first, value()) + "#1";
        case 7: return buffer(add(2, "lazy_fork [2] {} : {T}", first) + "#0");
        default: return arithmetic(first, value());
        }
    }

    void addUnit() { values_.push_back(makeUnit()); }

    Random random_;
    std::string type_;
    std::string body_;
    std::vector<std::string> values_{"%a", "%b"};
    int count_ = 0;
};

} // namespace

RandomCircuit randomCirct(uint64_t seed) {
    return CirctGenerator(seed).make();
}

std::string randomPattern(Random& random) {
    std::string pattern = "1";
    for (uint64_t i = random.below(7); i > 0; --i)
        pattern += random.oneIn(2) ? '0' : '1';
    return pattern;
}

std::string randomList(Random& random, size_t count, int64_t low, int64_t high) {
    std::vector<int64_t> values(count);
    for (int64_t& value : values)
        value = random.between(low, high);
    return fmt::format("{}", fmt::join(values, ","));
}

} // namespace sluice::test
