#include "random_circuit.h"

namespace sluice::test {
namespace {

class DynamaticGenerator : public Generator {
public:
    explicit DynamaticGenerator(uint64_t seed) : Generator(seed, true) {}

    RandomCircuit make() { return generate("end"); }

private:
    std::string constant(int64_t number) {
        return add(1, "constant {} {{value = {} : {W}}} : <>, {T}", add(1, "source : <>"), number);
    }

    std::string condition(const std::string& of) {
        return add(1, "cmpi slt, {}, {} : {T}", of, constant(random_.between(-9, 9)));
    }

    std::string buffer(const std::string& of) {
        constexpr std::string_view types[] = {
            "ONE_SLOT_BREAK_DV", "ONE_SLOT_BREAK_R", "ONE_SLOT_BREAK_DVR", "COUNTER_BUFFER",
            "FIFO_BREAK_DV",     "FIFO_BREAK_NONE",  "SHIFT_REG_BREAK_DV"};
        constexpr int depths[] = {1, 2, 3, 4, 12, 70};
        const uint64_t type = random_.below(std::size(types));
        const int depth = anyOf(random_, depths);
        return add(1, "buffer {}, bufferType = {}, numSlots = {}, dvLatency = 3 : {T}", of,
                   types[type], type < 4 ? 1 : depth);
    }

    std::string arithmetic(const std::string& a, const std::string& b) {
        constexpr const char* ops[] = {"addi", "subi", "muli", "xori", "shrsi", "minui", "remsi"};
        return add(1, "{} {}, {} : {T}", anyOf(random_, ops), a, b);
    }

    std::string diamond() {
        const std::string in = value();
        const std::string steer = condition(in);
        const std::string sides = add(2, "cond_br {}, {} : <i1>, {T}", steer, in);
        const std::string left = buffer(sides + "#0");
        const std::string right = sides + "#1";
        switch (random_.below(3)) {
        case 0: return add(1, "merge {}, {} : {T}", left, right);
        case 1: return add(1, "mux {} [{}, {}] : <i1>, [{T}, {T}] to {T}", steer, right, left);
        default:
            return add(2, "control_merge [{}, {}] : [{T}, {T}] to {T}, <i1>", left, right) + "#0";
        }
    }

    std::string accumulator() {
        const std::string in = value();
        const std::string held =
            add(1, "init %v{} {{hw.parameters = {{INIT_TOKEN = true}}}} : {T}", count_ + 2);
        return add(1, "buffer {}, bufferType = FIFO_BREAK_DV, numSlots = 2, dvLatency = 1 : {T}",
                   arithmetic(held, in));
    }

    std::string inFloats() {
        constexpr const char* ops[] = {"addf", "mulf", "divf"};
        const std::string a = add(1, "sitofp {} : {T} to <f32>", value());
        const std::string b = add(1, "sitofp {} : {T} to <f32>", value());
        return add(1, "fptosi {} : <f32> to {T}",
                   add(1, "{} {}, {} {{latency = 2}} : <f32>", anyOf(random_, ops), a, b));
    }

    std::string memory() {
        const std::string array = add(1, "\"handshake.ram\"() {{initialValue = dense<5> : "
                                         "tensor<8x{W}>}} : () -> memref<8x{W}>");
        const std::string stored = value();
        const std::string store = add(2, "store[{}] {} : <i3>, {T}, <i3>, {T}",
                                      add(1, "trunci {} : {T} to <i3>", stored), stored);
        const std::string always = add(1, "source : <>");
        const std::string address = add(1, "trunci {} : {T} to <i3>", value());
        const std::string load =
            add(2, "load[{}] %v{}#0 : <i3>, {T}, <i3>, {T}", address, count_ + 1);
        add(2,
            "mem_controller[{0} : memref<8x{W}>] {1} ({2}#0, {3}#0, {3}#1) {1} : (<i3>, <i3>, {T}) "
            "-> {T}",
            array, always, load, store);
        return load + "#1";
    }

    std::string shared() {
        const std::string a = value();
        const std::string b = value();
        const std::string wrapper = add(4,
                                        "sharing_wrapper[{0}, {0}, {1}, {1}], [%v{2}] {{credits = "
                                        "array<i64: 2, 1>, latency = 4, "
                                        "numSharedOperands = 2, numSharedOperations = 2}} : ({T}, "
                                        "{T}, {T}, {T}, {T}) -> ({T}, {T}, {T}, {T})",
                                        a, b, count_ + 1);
        add(1, "addi {0}#2, {0}#3 {{latency = 4}} : {T}", wrapper);
        return wrapper + "#1";
    }

    std::string lazyLoop() {
        const std::string copies = add(2, "lazy_fork [2] {} : {T}", value());
        return add(1, "blocker {}#0, {} : {T}", copies, add(1, "init {}#1 : {T}", copies));
    }

    /// A buffer on a channel of any type, which breaks valid or ready.
    std::string breaker(const std::string& of, std::string_view type) {
        constexpr const char* kinds[] = {"ONE_SLOT_BREAK_R, numSlots = 1",
                                         "FIFO_BREAK_DV, numSlots = 3"};
        const std::string first =
            add(1, "buffer {}, bufferType = {}, dvLatency = 0 : {}", of, kinds[0], type);
        return add(1, "buffer {}, bufferType = {}, dvLatency = 1 : {}", first,
                   anyOf(random_, kinds), type);
    }

    /// Guesses the sign of a slow value, saves another, and commits their marked sum.
    std::string speculation() {
        const std::string marked = fmt::format("<{}, [spec: i1]>", word_);
        const auto enter = [&](const std::string& of) {
            return add(1, "non_spec {0} : {T} to {1}", of, marked);
        };
        const std::string in = value();
        const std::string truth =
            add(1, "non_spec {} : <i1> to <i1, [spec: i1]>", condition(buffer(buffer(in))));
        const std::string guesser =
            add(4,
                "speculator[{}] {} {{fifoDepth = {}}} : <[spec: i1]>, <i1, [spec: i1]>, <i1, "
                "[spec: i1]>, <i2>, <i2>, <i1>",
                add(1, "source : <[spec: i1]>"), truth, 1 + random_.below(5));
        const std::string guess = add(1, "extui {} : <i1, [spec: i1]> to {}",
                                      breaker(guesser + "#0", "<i1, [spec: i1]>"), marked);
        const std::string issue = breaker(guesser + "#1", "<i2>");
        const std::string history = breaker(guesser + "#2", "<i2>");
        const std::string saved =
            add(1, "spec_save_commit[{}, {}] {} {{fifoDepth = {}}} : {}, <i2>, <i2>", issue,
                history, enter(in), 2 + random_.below(6), marked);
        const std::string sum =
            add(1, "addi {}, {} {{latency = {}}} : {}", saved, guess, random_.below(3), marked);
        const std::string verdict = breaker(guesser + "#3", "<i1>");
        if (random_.oneIn(2))
            return add(1, "spec_commit[{}] {} : {}, {T}, <i1>", verdict, sum, marked);
        const std::string sides =
            add(2, "speculating_branch[{0}] {0} : {1}, {1}, {T}, {T}", sum, marked);
        return add(1, "merge {0}#0, {0}#1 : {T}", sides);
    }

    std::string rigid() {
        const std::string first = add(1, "ready_remover {} : {T}", value());
        return add(2, "valid_merger {}, {} : {T}, {T}", value(), first) + "#1";
    }

    std::string makeUnit() override {
        const std::string first = value();
        const std::string second = value();
        switch (random_.below(14)) {
        case 0:
        case 1: return buffer(first);
        case 2:
        case 3: return diamond();
        case 4: return accumulator();
        case 5: return memory();
        case 6:
            return add(1, "select {}[{}, {}] : <i1>, {T}", condition(first), buffer(second), first);
        case 7: return shared();
        case 8: return inFloats();
        case 9: return lazyLoop();
        case 10: return speculation();
        case 11: return random_.oneIn(2) ? rigid() : arithmetic(first, second);
        default: return arithmetic(first, second);
        }
    }
};

} // namespace

RandomCircuit randomDynamatic(uint64_t seed) {
    return DynamaticGenerator(seed).make();
}

} // namespace sluice::test
