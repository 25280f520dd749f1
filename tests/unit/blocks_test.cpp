// Random blocks, which must do the same after each pass and on each back end as they do when they
// are interpreted as written. They keep many values alive, so that registers run out.

#include "catch.h"
#include "engine/code/passes.h"
#include "engine/code/program.h"
#include "sluice/random.h"

namespace sluice::test {
namespace {

using namespace engine::code;

constexpr uint32_t blockSlots = 24;
constexpr uint64_t blockWords = 8;

class BlockGenerator {
public:
    explicit BlockGenerator(uint64_t seed) : random_(seed) {}

    /// It may have an exit, which is taken in one of `1 << rarity` cycles.
    Block make(Target exit = Target::leave(1), unsigned rarity = 6) {
        for (uint32_t slot = 0; slot < blockSlots; ++slot)
            values_.push_back(block_.add(Kind::Load, 64, {}, slot));
        for (uint64_t i = 10 + random_.below(150); i > 0; --i)
            values_.push_back(compute());
        if (random_.oneIn(3))
            block_.add(Kind::Guard, 1,
                       {block_.add(Kind::Eq, rarity,
                                   {ofWidth(rarity), block_.constant(37 & maskOf(rarity))}),
                        block_.constant(0)},
                       exit.bits);
        for (uint32_t slot = 0; slot < blockSlots; ++slot) {
            if (random_.oneIn(8))
                block_.add(Kind::Write, 64, {ofWidth(3), any()}, 0);
            if (random_.oneIn(8))
                block_.add(Kind::Report, 64, {ofWidth(1), any(), any()}, slot);
            if (!random_.oneIn(4))
                block_.add(Kind::Store, 64, {any()}, slot);
        }
        block_.next = Target::block(0);
        return block_;
    }

private:
    Value any() { return values_[random_.below(values_.size())]; }

    Value ofWidth(unsigned width) {
        if (random_.oneIn(5))
            return block_.constant((random_.oneIn(2) ? random_.below(9) : random_.next()) &
                                   maskOf(width));
        return block_.add(Kind::And, 64, {any(), block_.constant(maskOf(width))});
    }

    Value compute() {
        constexpr unsigned widths[] = {1, 5, 8, 31, 32, 33, 64, 64};
        const auto op = static_cast<logic::Op>(random_.below(size_t(logic::Op::FAdd)));
        const unsigned width = op == logic::Op::MulHigh ? 64 : widths[random_.below(8)];
        if (random_.oneIn(20))
            return block_.add(Kind::Read, 64, {ofWidth(3)}, 0);
        if (random_.oneIn(30))
            return block_.add(Kind::Call, 64, {any(), any()}, 0);
        if (op == logic::Op::Select)
            return block_.add(Kind::Select, 1, {ofWidth(1), any(), any()});
        if (op == logic::Op::SignExtend)
            return block_.add(Kind::SignExtend, width, {ofWidth(width)});
        return block_.add(kindOf(op), width, {ofWidth(width), ofWidth(width)});
    }

    Random random_;
    Block block_;
    std::vector<Value> values_;
};

struct Journal : engine::Listener {
    void report(uint32_t tag, uint64_t cycle, LimbSpan values) override {
        words.insert(words.end(), {tag, cycle, values[0], values[1]});
    }
    Limbs words;
};

/// All that some blocks do in 12 cycles.
Limbs effectsOf(const std::vector<Block>& blocks, bool native) {
    logic::Netlist netlist;
    for (uint32_t slot = 0; slot < blockSlots; ++slot)
        netlist.registers.push_back({logic::Role::Data, 64, Random::scramble(slot + 1)});
    netlist.arrays.push_back({blockWords, {}});
    netlist.functions.emplace_back(
        [](LimbSpan values) { return Random::scramble(values[0]) - values[1]; });
    engine::State state(netlist);
    Journal journal;
    const Workspace workspace{netlist, state, journal};
    const uint32_t exit =
        (native ? compileNative(blocks, workspace) : interpret(blocks, workspace))->run(0, 12);

    Limbs all{exit, state.cycle};
    for (const Limbs& part :
         {state.slots, WordSpan(state.arrays[0]).token(0, blockWords), journal.words})
        all.insert(all.end(), part.begin(), part.end());
    return all;
}

} // namespace

TEST_CASE("no pass and no back end changes what a random block does") {
    size_t fusions = 0;
    for (uint64_t seed = 1; seed <= 1500; ++seed) {
        const Block block = BlockGenerator(seed).make();
        CAPTURE(seed);
        const Limbs expected = effectsOf({block}, false);
        std::vector<std::vector<Block>> programs{
            {simplify(block)}, {schedule(block)}, {optimise(block)}};

        // Three laps at once, and where those do not run through, a single one.
        Block lap = block;
        for (Instruction& i : lap.code)
            i.number = i.isExit() ? Target::block(1).bits : i.number;
        Fusion fusion;
        if (fusion.append(lap) && fusion.append(lap) && fusion.append(lap)) {
            programs.push_back({optimise(std::move(fusion).finish()), optimise(block)});
            programs.back()[0].tooLong = Target::block(1);
            ++fusions;
        }
        for (const std::vector<Block>& program : programs)
            REQUIRE(effectsOf(program, false) == expected);
        for (size_t i = 1; i < programs.size() && hasNativeBackEnd(); ++i)
            REQUIRE(effectsOf(programs[i], true) == expected);
    }
    CHECK(fusions > 1000);
}

TEST_CASE("slots that stay in registers are right on every way from block to block") {
    constexpr uint32_t count = 5;
    for (uint64_t seed = 1; seed <= 300 && hasNativeBackEnd(); ++seed) {
        Random random(seed);
        std::vector<Block> program;
        for (uint32_t i = 0; i < count; ++i) {
            // An exit takes no cycle, so it must lead forward.
            const uint32_t later = i + 1 + random.below(count - i);
            Block block = BlockGenerator(random.next())
                              .make(later < count ? Target::block(later) : Target::leave(1), 2);
            block.next = Target::block(random.below(count));
            program.push_back(optimise(block));
        }
        CAPTURE(seed);
        REQUIRE(effectsOf(program, true) == effectsOf(program, false));
    }
}

} // namespace sluice::test
