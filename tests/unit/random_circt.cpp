#include "random_circuit.h"

namespace sluice::test {
namespace {

class CirctGenerator : public Generator {
public:
    CirctGenerator(uint64_t seed, bool withRules) : Generator(seed, false), withRules_(withRules) {}

    RandomCircuit make() {
        RandomCircuit circuit = generate("return");
        circuit.options.emplace_back(random_.oneIn(2) ? "fifo=transparent" : "fifo=seq");
        if (random_.oneIn(3))
            circuit.options.insert(circuit.options.end(), {"buffer-all", "channel-depth=0"});
        if (withRules_)
            std::erase_if(circuit.options, [&](const std::string& option) {
                return option.starts_with("latency=") ||
                       (option.starts_with("stall=") && random_.oneIn(2));
            });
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

    /// Goes round as often as the low bits of a value say.
    std::string loop() {
        const std::string in = value();
        const std::string laps = add(1, "arith.andi {}, {} : {T}", in, constant(3));
        const auto ahead = [&](int ops) { return fmt::format("%v{}", count_ + ops); };
        const std::string again = add(1, "buffer [1] seq {} {{initValues = [0]}} : i1", ahead(4));
        const std::string left = add(1, "mux {} [{}, {}] : i1, {T}", again, laps, ahead(7));
        const std::string sum = add(1, "mux {} [{}, {}] : i1, {T}", again, in, ahead(9));
        const std::string goesOn = add(1, "arith.cmpi ne, {}, {} : {T}", left, constant(0));
        const std::string fewer = add(1, "arith.subi {}, {} : {T}", left, constant(1));
        add(1, "buffer [1] seq {}#0 : {T}", add(2, "cond_br {}, {} : {T}", goesOn, fewer));
        const std::string sides =
            add(2, "cond_br {}, {} : {T}", goesOn, add(1, "arith.addi {}, {} : {T}", sum, left));
        add(1, "buffer [{}] seq {}#0 : {T}", 1 + random_.below(2), sides);
        return sides + "#1";
    }

    /// A store and then a load, and the next store only after that.
    std::string orderedMemory() {
        const std::string stored = add(1, "arith.andi {}, {} : {T}", value(), constant(7));
        const std::string loaded = buffer(add(1, "arith.andi {}, {} : {T}", value(), constant(7)));
        const std::string array = fmt::format("%v{}", count_ + 3);
        const std::string turn = add(1, "buffer [1] seq {}#2 {{initValues = [0]}} : none", array);
        const std::string store = add(2, "store [{}] {}, {} : {T}, {T}", stored, value(), turn);
        const std::string load = add(2, "load [{0}] {1}#0, {1}#1 : {T}, {T}", loaded, array);
        add(3,
            "memory [ld = 1, st = 1] ({0}#0, {0}#1, {1}#1) {{id = {2} : i32, lsq = false}} : "
            "memref<8x{T}>, ({T}, {T}, {T}) -> ({T}, none, none)",
            store, load, count_ + 0);
        return add(1, "buffer [2] seq {}#0 : {T}", load);
    }

    /// A branch whose ways both have buffers, and a mux or a merge that is never offered two
    /// tokens.
    std::string bufferedDiamond() {
        const std::string in = value();
        const std::string steer = condition(in);
        const std::string sides = add(2, "cond_br {}, {} : {T}", steer, in);
        if (random_.oneIn(4)) {
            const std::string merged = add(2, "control_merge {0}#0, {0}#1 : {T}, index", sides);
            const std::string index = add(1, "buffer [1] seq {}#1 : index", merged);
            const std::string again = add(2, "cond_br {}, {} : {T}", steer, in);
            return add(1, "mux {} [{}, {}] : index, {T}", index, buffer(again + "#0"),
                       buffer(again + "#1"));
        }
        const std::string left = buffer(sides + "#0");
        const std::string right = buffer(arithmetic(sides + "#1", constant(3)));
        return add(1, "mux {} [{}, {}] : i1, {T}",
                   add(1, "buffer [{}] seq {} : i1", 1 + random_.below(5), steer), right, left);
    }

    std::string makeUnit() override {
        const std::string first = value();
        if (withRules_ && !random_.oneIn(3)) {
            const uint64_t kind = random_.below(8);
            return kind < 2   ? loop()
                   : kind < 5 ? bufferedDiamond()
                   : kind < 7 ? buffer(first)
                              : orderedMemory();
        }
        switch (random_.below(11)) {
        case 0: return buffer(first);
        case 1:
        case 2: return diamond();
        case 3: return accumulator();
        case 4: return memory();
        case 5: return throughTuple();
        case 6: return add(2, "sync {}, {} : {T}, {T}", first, value()) + "#1";
        case 7:
            return buffer(add(2, "{} [2] {} : {T}", withRules_ ? "fork" : "lazy_fork", first) +
                          "#0");
        case 8: return add(1, "comb.xor {0}, {1}, {0} : {T}", first, value());
        default: return arithmetic(first, value());
        }
    }

    bool withRules_;
};

} // namespace

RandomCircuit randomCirct(uint64_t seed) {
    return CirctGenerator(seed, false).make();
}

RandomCircuit randomWithRules(uint64_t seed) {
    return CirctGenerator(seed, true).make();
}

} // namespace sluice::test
