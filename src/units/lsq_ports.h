#pragma once

#include "units/lsq_device.h"
#include "units/wiring.h"

namespace sluice::units::dynamatic {

/// A queue's device, wired to its groups and ports. The memory side is left to its user.
class QueuePorts {
public:
    QueuePorts(const Wiring& unit, const QueueShape& shape, size_t firstInput);

    Bit flag(uint32_t output, unsigned words = 1) const {
        return !decide(equal(word(output, 64 * words), 0));
    }
    Word word(uint32_t output, unsigned width) const { return device_.at(output, width); }
    Bit anyGroup() const { return anyGroup_; }
    Bit isEmpty() const;

    /// Call this once.
    void finish(Bit readTaken, Bit writeTaken, Bit replied, Word reply);

private:
    /// The entries that are not free for a group.
    Word held(Access kind) const;
    void addGroup(const Link& in, const QueueShape& shape, std::span<const Access> accesses);
    void addLoad(const Link& address);
    void addStore(const Link& address, const Link& data);
    void take(const Link& in, uint32_t ready, QueueLayout::Event event, uint32_t data);
    void set(uint32_t input, Bit when, Word value);

    const Wiring& unit_;
    QueueLayout at_;
    logic::DeviceWords device_;
    std::array<std::vector<Bit>, QueueLayout::Events> events_;
    std::vector<Word> inputs_;
    Bit anyGroup_;
};

} // namespace sluice::units::dynamatic
