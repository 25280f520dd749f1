#include "units/lsq_layout.h"

#include <algorithm>

namespace sluice::units::dynamatic {

size_t QueueShape::ports(Access kind) const {
    size_t count = 0;
    for (const std::vector<Access>& group : groups)
        count += std::ranges::count(group, kind);
    return count;
}

void QueueShape::setDepths(uint64_t loads, uint64_t stores) {
    loadDepth = loads;
    storeDepth = stores;
    for (const std::vector<Access>& group : groups) {
        loadDepth = std::max<uint64_t>(loadDepth, std::ranges::count(group, Access::Load) + 1);
        storeDepth = std::max<uint64_t>(storeDepth, std::ranges::count(group, Access::Store) + 1);
    }
}

QueueLayout::QueueLayout(const QueueShape& shape)
    : loadPorts(shape.ports(Access::Load)), storePorts(shape.ports(Access::Store)),
      eventWords(limbsFor(std::max({loadPorts, storePorts, uint32_t(shape.groups.size()), 1U}))) {
    const uint64_t depth = std::max(shape.loadDepth, shape.storeDepth);
    maskWords = *std::ranges::find_if(maskSizes, [&](uint32_t words) {
        return depth <= 32 * words && (words > 1 || eventWords == 1);
    });
    firstPort = FixedWords + Events * eventWords;
    portStride = AddressReady + (PortWords - AddressReady) * maskWords;
}

} // namespace sluice::units::dynamatic
