// Each pass alone, on blocks that are small enough to work out by hand.

#include "catch.h"
#include "engine/code/passes.h"

namespace sluice::test {
namespace {

using namespace engine::code;

Value loadSlot(Block& block, uint64_t slot, unsigned width = 64) {
    return block.add(Kind::Load, width, {}, slot);
}

void storeSlot(Block& block, uint64_t slot, Value value) {
    block.add(Kind::Store, 64, {value}, slot);
}

/// A cycle that adds 1 to slot 0, unless that is 9, and moves its old value to slot 1.
Block countingCycle() {
    Block block;
    const Value count = loadSlot(block, 0);
    const Value atEnd = block.add(Kind::Eq, 64, {count, block.constant(9)});
    block.add(Kind::Guard, 1, {atEnd, block.constant(0)}, Target::leave(7).bits);
    storeSlot(block, 0, block.add(Kind::Add, 64, {count, block.constant(1)}));
    storeSlot(block, 1, count);
    return block;
}

size_t countOf(const Block& block, Kind kind) {
    return std::ranges::count(block.code, kind, &Instruction::kind);
}

} // namespace

TEST_CASE("simplify folds constants and shares equal instructions") {
    Block block;
    const Value six = block.add(Kind::Mul, 8, {block.constant(2), block.constant(3)});
    storeSlot(block, 1, block.add(Kind::Xor, 8, {loadSlot(block, 0, 8), six}));
    storeSlot(block, 2, block.add(Kind::Xor, 8, {six, loadSlot(block, 0, 8)}));
    CHECK(toText(simplify(block)) == "v0 = Constant [2]\n"
                                     "v1 = Constant [3]\n"
                                     "v2 = Constant [6]\n"
                                     "v3 = Load [0]\n"
                                     "v4 = Xor.8 v3, v2\n"
                                     "Store v4 [1]\n"
                                     "Store v4 [2]\n"
                                     "after 1: leave 0\n");
}

TEST_CASE(
    "simplify drops a mask that cannot change its operand, and a store that changes nothing") {
    Block block;
    const Value narrow = loadSlot(block, 0, 4);
    storeSlot(block, 0, block.add(Kind::And, 64, {narrow, block.constant(0xF)}));
    CHECK(countOf(simplify(block), Kind::Store) == 0);

    storeSlot(block, 1, block.add(Kind::And, 64, {narrow, block.constant(0x7)}));
    CHECK(countOf(simplify(block), Kind::And) == 1);
}

TEST_CASE("simplify leaves no division by a constant") {
    for (const uint64_t divisor : {7, 8}) {
        Block block;
        storeSlot(block, 1,
                  block.add(Kind::RemU, 32, {loadSlot(block, 0, 32), block.constant(divisor)}));
        const Block simple = simplify(block);
        CHECK(countOf(simple, Kind::RemU) + countOf(simple, Kind::DivU) == 0);
        CHECK(countOf(simple, Kind::MulHigh) == (divisor == 7 ? 1 : 0));
    }
}

TEST_CASE("simplify shares two reads of a word only if no write lies between them") {
    Block block;
    const Value address = loadSlot(block, 0, 3);
    storeSlot(block, 1, block.add(Kind::Read, 64, {address}, 0));
    storeSlot(block, 2, block.add(Kind::Read, 64, {address}, 0));
    CHECK(countOf(simplify(block), Kind::Read) == 1);

    block.add(Kind::Write, 64, {block.constant(0), address}, 0);
    storeSlot(block, 3, block.add(Kind::Read, 64, {address}, 0));
    CHECK(countOf(simplify(block), Kind::Read) == 2);
}

TEST_CASE("schedule drops what is dead, and stores to a slot after its old value has been used") {
    Block block;
    const Value first = loadSlot(block, 0);
    const Value second = loadSlot(block, 1);
    block.add(Kind::Mul, 64, {first, second});
    storeSlot(block, 1, first);
    storeSlot(block, 2, second);
    CHECK(toText(schedule(block)) == "v0 = Load [1]\n"
                                     "Store v0 [2]\n"
                                     "v2 = Load [0]\n"
                                     "Store v2 [1]\n"
                                     "after 1: leave 0\n");
}

TEST_CASE("fused cycles pass their values on without the slots, and exit before any effect") {
    Fusion fusion;
    for (int lap = 0; lap < 3; ++lap)
        REQUIRE(fusion.append(countingCycle()));
    const Block fused = std::move(fusion).finish();
    CHECK(fused.cycles == 3);
    CHECK(countOf(fused, Kind::Load) == 1);
    CHECK(countOf(fused, Kind::Guard) == 3);
    CHECK(countOf(fused, Kind::Store) == 2);
    CHECK(std::ranges::is_partitioned(fused.code, std::not_fn(&Instruction::isEffect)));
}

TEST_CASE("fusion refuses an exit that needs a written word, and anything behind a step") {
    Block writes;
    writes.add(Kind::Write, 64, {loadSlot(writes, 0, 3), loadSlot(writes, 1)}, 0);
    Block tests;
    tests.add(Kind::Guard, 1,
              {tests.add(Kind::Read, 64, {tests.constant(2)}, 0), tests.constant(0)});
    Block steps;
    steps.add(Kind::Step, 64, {steps.constant(1)}, 0);

    Fusion fusion;
    CHECK(fusion.append(tests));
    CHECK(fusion.append(writes));
    CHECK_FALSE(fusion.append(tests));
    CHECK(fusion.append(steps));
    CHECK_FALSE(fusion.append(countingCycle()));
    CHECK(fusion.cycles() == 3);
}

TEST_CASE("a block is dumped before the passes and after each") {
    std::vector<std::pair<std::string, std::string>> dumps;
    const Block result = optimise(countingCycle(), [&](std::string_view stage, const auto& text) {
        dumps.emplace_back(stage, text);
    });
    CHECK(dumps == decltype(dumps){{"input", toText(countingCycle())},
                                   {"simplify", toText(simplify(countingCycle()))},
                                   {"schedule", toText(result)}});
}

} // namespace sluice::test
