#pragma once

#include "units/insight.h"
#include "units/lsq_device.h"
#include "units/wiring.h"

namespace sluice::units::dynamatic {

/// Which inputs of a queue's unit its groups and ports are. A store's data follows its address.
struct QueuePins {
    std::vector<size_t> groups = {}, loads = {}, stores = {};
    bool framed = false;
    size_t inputs = 0;
};

/// The events of a queue's device, and what each is to an output that it changes.
DeviceEvents queueEvents(const QueueLayout& at, std::span<const std::vector<Bit>> transfers,
                         Bit readTaken, Bit writeTaken, Bit replied);

/// Has a queue say which entry blocks it.
void explainQueue(const Wiring& unit, const QueueOrder& queue, const QueuePins& pins);

} // namespace sluice::units::dynamatic
