#include "random_circuit.h"

#include <fmt/ranges.h>

namespace sluice::test {

Generator::Generator(uint64_t seed, bool bracketed) : random_(seed) {
    constexpr const char* types[] = {"i7", "i32", "i32", "i64", "i70"};
    word_ = anyOf(random_, types);
    type_ = bracketed ? "<" + word_ + ">" : word_;
}

RandomCircuit Generator::generate(std::string_view terminator) {
    for (uint64_t i = 3 + random_.below(14); i > 0; --i)
        values_.push_back(makeUnit());
    RandomCircuit circuit;
    circuit.text = fmt::format(
        "handshake.func @f(%a: {0}, %b: {0}) -> ({0}, {0}) {{\n{1}{2} {3}, {4} : {0}, {0}\n}}\n",
        type_, body_, terminator, values_.back(), values_[values_.size() - 2]);
    for (const char* name : {"a", "b"})
        circuit.options.push_back(fmt::format("in={}={}", name, randomList(random_, 60, -60, 60)));
    for (const char* port : {"a", "b", "out0", "out1"})
        circuit.options.push_back(fmt::format("stall={}={}", port, randomPattern(random_)));
    circuit.options.insert(circuit.options.end(),
                           {"max-cycles=600", fmt::format("latency=muli={}", random_.below(5)),
                            fmt::format("channel-depth={}", random_.below(3)),
                            fmt::format("hardware-faults={}", random_.oneIn(3))});
    return circuit;
}

RandomCircuit lengthened(RandomCircuit circuit, size_t tokens, uint64_t seed) {
    Random random(seed);
    for (std::string& option : circuit.options) {
        if (option.starts_with("in="))
            option += "," + randomList(random, tokens, -60, 60);
        if (option.starts_with("max-cycles="))
            option = fmt::format("max-cycles={}", 4 * tokens);
        // Busy stretches and long rests, so that what was assumed of the run stops being true.
        for (int stretch = 0; stretch < 6 && option.starts_with("stall="); ++stretch)
            for (uint64_t i = random.below(400), closed = 1 + random.below(5); i > 0; --i)
                option += random.oneIn(closed) ? '0' : '1';
    }
    return circuit;
}

std::string Generator::value() {
    return values_[values_.size() - 1 - random_.below(std::min<size_t>(values_.size(), 4))];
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
