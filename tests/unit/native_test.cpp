#include "catch.h"
#include "engine/engine.h"
#include "logic/compile.h"
#include "logic/expressions.h"
#include "sluice/random.h"

namespace sluice::test {
namespace {

using namespace logic;

struct Collector : engine::Listener {
    void report(uint32_t /*tag*/, uint64_t /*cycle*/, LimbSpan values) override {
        seen.insert(seen.end(), values.begin(), values.end());
    }
    Limbs seen;
};

Limbs edgeValues(Op op, unsigned width) {
    Limbs values{0,
                 1,
                 2,
                 width - 1,
                 width,
                 64,
                 ~uint64_t{0},
                 maskOf(width) >> 1,
                 ~(maskOf(width) >> 1),
                 0x80000000,
                 0x7FFFFFFF,
                 Random::scramble(width)};
    if (op >= Op::FAdd)
        for (const double real : {1.0, -2.5, 3e38, HUGE_VAL, -HUGE_VAL})
            values.push_back(width == 32 ? bitsOf(static_cast<float>(real)) : bitsOf(real));
    for (uint64_t& value : values)
        value &= maskOf(width);
    return values;
}

/// Applies an operator to every pair of values: with its operands in machine registers, in memory,
/// and as constants.
Netlist everyPair(Op op, unsigned width, const Limbs& values) {
    Builder builder;
    const Array table = builder.array(32, width, values);
    const Register step = builder.newRegister(Role::Data, 10);
    step.next(step + step.like(1));
    const Register held = builder.newRegister(Role::Data, width);
    const Word a = table[step];
    const Word b = table[step >> 5];
    held.next(a);

    std::vector<Word> results;
    const auto add = [&](Word x, Word y) {
        results.push_back(op == Op::Select       ? select(resize(step, 1), x, y)
                          : op == Op::SignExtend ? resizeSigned(x, 64)
                                                 : apply(op, x, y));
    };
    add(a, b);
    add(held, b);
    add(b, held);
    for (const uint64_t value : values) {
        add(a, builder.constant(value, width));
        add(builder.constant(value, width), held);
    }
    builder.report(builder.bit(true), 0, results);
    return compile(builder.draft(), {})->netlist;
}

/// Each tier alone, without native code and with it.
std::vector<engine::Tuning> forcedTiers() {
    using enum engine::Method;
    return {{.method = Tables, .native = false},
            {.method = Tables},
            {.method = Replay, .native = false, .runsToCompile = 0, .runsToFuse = 100},
            {.method = Replay, .runsToCompile = 0, .runsToFuse = 100}};
}

bool runsNative(const engine::Tuning& tuning) {
    return tuning.native && engine::code::hasNativeBackEnd();
}

enum class Thrower { Function, Device, Listener };

/// Throws when the first word has reached 5,000.
struct Tripwire : Device, engine::Listener {
    static uint64_t pass(uint64_t value) {
        return value < 5000 ? value : throw std::runtime_error("tripped");
    }
    void step(uint64_t* words) const override { pass(++words[0]); }
    void report(uint32_t /*tag*/, uint64_t /*cycle*/, LimbSpan values) override { pass(values[0]); }
};

Netlist throwingIn(Thrower thrower) {
    Builder builder;
    const Register count = builder.newRegister(Role::Data, 32);
    const Word passed =
        builder.call({count}, 32, [](LimbSpan values) { return Tripwire::pass(values[0]); });
    count.next((thrower == Thrower::Function ? passed : count) + count.like(1));
    if (thrower == Thrower::Device)
        builder.device({std::make_shared<Tripwire>(), Limbs(1), 1}).step(builder.bit(true), {});
    builder.report(builder.bit(true), 0, {resize(count, thrower == Thrower::Listener ? 32 : 1)});
    return compile(builder.draft(), {})->netlist;
}

void runTo(engine::Engine& engine, uint64_t until) {
    while (engine.state().cycle < until)
        engine.advance(until);
}

} // namespace

TEST_CASE("each operator gives the same in native code as on events") {
    for (auto op = Op::And; op != Op::Constant; op = static_cast<Op>(static_cast<int>(op) + 1)) {
        for (const unsigned width : {1, 2, 7, 8, 16, 31, 32, 33, 63, 64}) {
            if ((op == Op::MulHigh && width != 64) ||
                (op >= Op::FAdd && width != 32 && width != 64))
                continue;
            CAPTURE(static_cast<int>(op), width);
            const Netlist netlist = everyPair(op, width, edgeValues(op, width));
            Collector plain;
            engine::Engine events(netlist, plain, {.method = engine::Method::Events});
            runTo(events, 1100);
            REQUIRE(plain.seen.size() > 1100);
            for (const engine::Tuning& tuning : forcedTiers()) {
                Collector fast;
                engine::Engine engine(netlist, fast, tuning);
                runTo(engine, 1100);
                REQUIRE((fast.seen == plain.seen));
                REQUIRE(engine.statistics().eventCycles == 0);
                REQUIRE((engine.statistics().nativeCycles > 1024) == runsNative(tuning));
            }
        }
    }
}

TEST_CASE("what is thrown under native code reaches the engine's user") {
    for (const Thrower thrower : {Thrower::Function, Thrower::Device, Thrower::Listener}) {
        for (const engine::Tuning& tuning : forcedTiers()) {
            CAPTURE(thrower, tuning.method, tuning.native);
            const Netlist netlist = throwingIn(thrower);
            Tripwire listener;
            engine::Engine engine(netlist, listener, tuning);
            runTo(engine, 4900);
            REQUIRE((engine.statistics().nativeCycles > 4000) == runsNative(tuning));
            CHECK_THROWS_WITH(runTo(engine, UINT64_MAX), "tripped");
        }
    }
}

} // namespace sluice::test
