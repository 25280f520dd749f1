// The plain queue counts from its oldest entry, so its control repeats whenever the accesses do.
// Its addresses and values lie in words of their own, and move down with their entries.

#include <map>

#include "units/lsq_device.h"

namespace sluice::units::dynamatic {
namespace {

constexpr uint64_t deepestFolded = 64;

class QueueFolding final : public logic::Folding {
public:
    explicit QueueFolding(const QueueDevice& device)
        : device_(device), firstWord_(device.ownWords()) {}

    uint32_t fold(uint64_t* words) override {
        return numberOf(device_.read(words),
                        [&](uint32_t word, uint64_t data) { words[word] = data; });
    }

    void unfold(uint32_t state, uint64_t* words) const override {
        device_.write(withData(state, [&](uint32_t word) { return words[word]; }), words);
    }

    std::optional<uint64_t> outputOf(uint32_t state, uint32_t word) const override {
        return states_[state - 1]->output(device_.at, word);
    }

    uint32_t step(uint32_t state, logic::Tracer& tracer) override {
        PlainQueue queue = withData(state, [&](uint32_t word) { return tracer.get(word); });
        queue.step(device_.shape, device_.at, tracer);
        return numberOf(std::move(queue),
                        [&](uint32_t word, uint64_t data) { tracer.set(word, data); });
    }

    size_t states() const override { return states_.size(); }

private:
    template <class Get>
    PlainQueue withData(uint32_t state, Get get) const {
        PlainQueue queue = *states_[state - 1];
        queue.forEachDatum(
            [&](PlainQueue::Data& data, size_t place) { data = get(firstWord_ + place); });
        return queue;
    }

    template <class Set>
    uint32_t numberOf(PlainQueue queue, Set set) {
        queue.forEachDatum([&](PlainQueue::Data& data, size_t place) {
            set(firstWord_ + place, std::exchange(data, 0));
        });
        const auto [entry, isNew] = numbers_.try_emplace(std::move(queue), states_.size() + 1);
        if (isNew)
            states_.push_back(&entry->first);
        return entry->second;
    }

    const QueueDevice& device_;
    uint32_t firstWord_;
    std::map<PlainQueue, uint32_t> numbers_;
    std::vector<const PlainQueue*> states_;
};

} // namespace

size_t QueueDevice::foldedWords() const {
    const uint64_t depth = std::max(shape.loadDepth, shape.storeDepth);
    return depth <= deepestFolded ? 4 * depth : 0;
}

bool QueueDevice::areAlike(const uint64_t* words, const uint64_t* others) const {
    bool alike = true;
    for (const uint32_t word :
         {QueueLayout::ReadAddress, QueueLayout::WriteAddress, QueueLayout::WriteData})
        alike &= words[word] == others[word];
    for (uint32_t port = 0; port < at.loadPorts; ++port) {
        const uint32_t word = at.portWord(Access::Load, port, QueueLayout::Data);
        alike &= words[word] == others[word];
    }
    return alike && read(words) == read(others);
}

std::unique_ptr<logic::Folding> QueueDevice::makeFolding() const {
    return foldedWords() ? std::make_unique<QueueFolding>(*this) : nullptr;
}

} // namespace sluice::units::dynamatic
