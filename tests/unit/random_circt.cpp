#include "random_circuit.h"

namespace sluice::test {
namespace {

class CirctGenerator : public Generator {
public:
    explicit CirctGenerator(uint64_t seed) : Generator(seed, false) {}

    RandomCircuit make() {
        RandomCircuit circuit = generate("return");
        circuit.options.emplace_back(random_.oneIn(2) ? "fifo=transparent" : "fifo=seq");
        if (random_.oneIn(3))
            circuit.options.insert(circuit.options.end(), {"buffer-all", "channel-depth=0"});
        return circuit;
    }

private:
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

    std::string makeUnit() override {
        const std::string first = value();
        switch (random_.below(11)) {
        case 0: return buffer(first);
        case 1:
        case 2: return diamond();
        case 3: return accumulator();
        case 4: return memory();
        case 5: return throughTuple();
        case 6: return add(2, "sync {}, {} : {T}, {T}", first, value()) + "#1";
        case 7: return buffer(add(2, "lazy_fork [2] {} : {T}", first) + "#0");
        case 8: return add(1, "comb.xor {0}, {1}, {0} : {T}", first, value());
        default: return arithmetic(first, value());
        }
    }
};

} // namespace

RandomCircuit randomCirct(uint64_t seed) {
    return CirctGenerator(seed).make();
}

} // namespace sluice::test
