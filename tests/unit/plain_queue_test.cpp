// The queue's device and its folding, held equal to the plain queue in every cycle.

#include "catch.h"
#include "random_circuit.h"
#include "units/lsq_device.h"

namespace sluice::test {
namespace {

using units::dynamatic::Access;
using units::dynamatic::PlainQueue;
using units::dynamatic::QueueShape;
using At = units::dynamatic::QueueLayout;

/// Data is simply the values.
struct PlainWords final : logic::Tracer {
    explicit PlainWords(Limbs& all) : words(all), before(all) {}
    uint64_t event(uint32_t word) override { return before[word]; }
    Data get(uint32_t word) override { return before[word]; }
    void set(uint32_t word, Data data) override { words[word] = data; }
    bool areEqual(Data a, Data b) override { return a == b; }

    Limbs& words;
    Limbs before;
};

QueueShape randomShape(Random& random) {
    QueueShape shape;
    for (uint64_t group = random.oneIn(20) ? 70 : 1 + random.below(3); group > 0; --group)
        for (auto& accesses = shape.groups.emplace_back(); accesses.empty() || !random.oneIn(3);)
            accesses.push_back(random.oneIn(2) ? Access::Load : Access::Store);
    if (random.oneIn(6))
        shape.groups = {{Access::Load, Access::Store}};
    constexpr uint64_t depths[] = {1, 2, 3, 5, 16, 31, 32, 33, 64, 100, 513};
    shape.setDepths(anyOf(random, depths), anyOf(random, depths));
    return shape;
}

/// Transfers that the queue's outputs allow, as words to load. Replies may come late, as they do
/// through a buffer.
std::vector<std::pair<uint32_t, uint64_t>> randomInputs(Random& random, const QueueShape& shape,
                                                        const PlainQueue& queue, uint64_t phase,
                                                        int& owed) {
    const At at(shape);
    std::map<uint32_t, uint64_t> words;
    const auto allows = [&](uint32_t flag) {
        return queue.output(at, flag) == 1 &&
               random.below(1 + (Random::scramble(phase + flag) & 7)) < 2;
    };
    const auto transfer = [&](Access kind, uint32_t port, At::PortWord flag, At::Event event,
                              At::PortWord word, uint64_t range) {
        if (!allows(at.portWord(kind, port, flag)))
            return;
        words[at.eventWord(event, port)] |= uint64_t{1} << port % 64;
        if (range > 0)
            words[at.portWord(kind, port, word)] = random.below(range) * 16;
    };
    for (uint32_t port = 0; port < at.loadPorts; ++port) {
        transfer(Access::Load, port, At::AddressReady, At::LoadAddress, At::Address, 5);
        transfer(Access::Load, port, At::DataValid, At::LoadData, At::Data, 0);
    }
    for (uint32_t port = 0; port < at.storePorts; ++port) {
        transfer(Access::Store, port, At::AddressReady, At::StoreAddress, At::Address, 5);
        transfer(Access::Store, port, At::DataReady, At::StoreData, At::Data, 1000);
    }
    if (owed > 0 && !random.oneIn(2000)) {
        --owed;
        words[At::Replied] = 1;
        words[At::ReplyData] = random.next();
    }
    owed += static_cast<int>(words[At::ReadTaken] = allows(At::ReadValid));
    words[At::WriteTaken] = allows(At::WriteValid);
    const auto group = static_cast<uint32_t>(random.below(shape.groups.size()));
    if (queue.loads.size() + std::ranges::count(shape.groups[group], Access::Load) <=
            shape.loadDepth &&
        queue.stores.size() + std::ranges::count(shape.groups[group], Access::Store) <=
            shape.storeDepth &&
        random.below(1 + phase % 9) == 0)
        words[at.eventWord(At::Group, group)] = uint64_t{1} << group % 64;
    return {words.begin(), words.end()};
}

} // namespace

TEST_CASE("the queue's device is in the state of the plain queue after every cycle", "[queue]") {
    uint64_t copies = 0;
    uint64_t reads = 0;
    for (uint64_t seed = 1; seed <= 120; ++seed) {
        Random random(seed);
        const QueueShape shape = randomShape(random);
        const auto device = makeQueueDevice(shape);
        const auto folding = device->makeFolding();
        const At& at = device->at;
        Limbs words(device->ownWords() + device->foldedWords());
        Limbs plainWords(at.portWord(Access::Store, at.storePorts, At::Address));
        PlainQueue plain;
        int owed = 0;
        for (uint64_t cycle = 0; cycle < 400; ++cycle) {
            const auto inputs = randomInputs(random, shape, plain, seed + cycle / 100, owed);
            for (const auto& [word, value] : inputs)
                words[word] = plainWords[word] = value;
            PlainWords tracer(plainWords);
            plain.step(shape, at, tracer);
            plain.forEachDatum([](uint64_t /*data*/, size_t /*place*/) {});
            std::fill(plainWords.begin() + At::ReadTaken, plainWords.begin() + at.firstPort, 0);
            device->step(words.data());
            if (folding && random.oneIn(40))
                folding->unfold(folding->fold(words.data()), words.data());

            bool agree = device->read(words.data()) == plain;
            for (uint32_t word = At::ReadValid; word < plainWords.size(); ++word) {
                const std::optional<uint64_t> flag = plain.output(at, word);
                if (!flag && word != At::ReplyData)
                    agree &= words[word] == plainWords[word];
                else if (flag && (word < at.firstPort ||
                                  *flag)) // a port's flag is a mask, which may have several words
                    agree &= std::any_of(&words[word],
                                         &words[word] + (word < at.firstPort ? 1 : at.maskWords),
                                         std::identity()) == (*flag != 0);
            }
            if (!agree)
                FAIL("seed " << seed << ", cycle " << cycle);
            copies += std::ranges::count_if(plain.loads, &PlainQueue::Load::hasCopied);
            reads += words[At::ReadValid];
        }
    }
    CHECK(copies > 1000);
    CHECK(reads > 3000);
}

} // namespace sluice::test
