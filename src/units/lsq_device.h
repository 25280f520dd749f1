#pragma once

#include "units/lsq_plain.h"

namespace sluice::units::dynamatic {

/// The queue as a device.
class QueueDevice : public logic::Device {
public:
    explicit QueueDevice(const QueueShape& of) : shape(of), at(of) {}

    /// Those that its step needs. If it can be folded, the words for that follow.
    virtual size_t ownWords() const = 0;
    virtual PlainQueue read(const uint64_t* words) const = 0;
    /// Leaves the words of the ports' data as they are.
    virtual void write(const PlainQueue& queue, uint64_t* words) const = 0;

    /// It has no folding if it is deep, since its data would move too far.
    size_t foldedWords() const;
    bool areAlike(const uint64_t* words, const uint64_t* others) const override;
    std::unique_ptr<logic::Folding> makeFolding() const override;

    const QueueShape shape;
    const QueueLayout at;
};

std::shared_ptr<const QueueDevice> makeQueueDevice(const QueueShape& shape);

} // namespace sluice::units::dynamatic
