#include "units/lsq_plain.h"

#include <algorithm>
#include <utility>

namespace sluice::units::dynamatic {
namespace {

/// The oldest entry of a port that still lacks something, or null.
template <class Entries, class Has>
auto* oldestWithout(Entries& entries, uint32_t port, Has has) {
    const auto found = std::ranges::find_if(
        entries, [&](const auto& entry) { return entry.port == port && !(entry.*has); });
    return found == entries.end() ? nullptr : &*found;
}

class QueueStep {
    using Layout = QueueLayout;
    using Load = PlainQueue::Load;
    using Store = PlainQueue::Store;

public:
    QueueStep(PlainQueue& queue, const Layout& at, logic::Tracer& words)
        : q_(queue), at_(at), words_(words) {}

    void run(const QueueShape& shape) {
        takeAnswers();
        offerData();
        letLoadsLeave();
        offerData();
        retireStore();
        takeOperands();
        for (Load& load : q_.loads)
            search(load);
        offerRead();
        offerWrite();
        allocate(shape);
    }

private:
    bool happens(Layout::Event event, uint32_t port) {
        return words_.event(at_.eventWord(event, port)) >> port % 64 & 1;
    }
    Load* firstToRead() {
        const auto found = std::ranges::find_if(q_.loads, &Load::mayRead);
        return found == q_.loads.end() ? nullptr : &*found;
    }

    /// A copy takes a cycle, as a word from memory does.
    void takeAnswers() {
        for (Load& load : q_.loads)
            load.hasData |= std::exchange(load.hasCopied, false);
        if (words_.event(Layout::Replied) && q_.awaited < q_.loads.size()) {
            q_.loads[q_.awaited].data = words_.get(Layout::ReplyData);
            q_.loads[q_.awaited].hasData = true;
        }
        if (words_.event(Layout::ReadTaken))
            firstToRead()->mayRead = false;
        q_.awaited = q_.picked;
    }

    /// A port's loads leave in order.
    void offerData() {
        for (uint32_t port = 0; port < at_.loadPorts; ++port)
            if (const Load* load = oldestWithout(q_.loads, port, &Load::hasLeft);
                load && load->hasData)
                words_.set(at_.portWord(Access::Load, port, Layout::Data), load->data);
    }

    void letLoadsLeave() {
        for (uint32_t port = 0; port < at_.loadPorts; ++port)
            if (happens(Layout::LoadData, port)) {
                Load& load = *oldestWithout(q_.loads, port, &Load::hasLeft);
                load.hasLeft = true;
                load.mayRead = false;
            }
        while (!q_.loads.empty() && q_.loads[0].hasLeft) {
            q_.loads.erase(q_.loads.begin());
            for (Store& store : q_.stores)
                store.olderLoads -= store.olderLoads > 0 ? 1 : 0;
            for (uint64_t* load : {&q_.picked, &q_.awaited})
                *load = *load == 0 || *load == PlainQueue::gone ? PlainQueue::gone : *load - 1;
        }
    }

    void retireStore() {
        if (!std::exchange(q_.wrote, words_.event(Layout::WriteTaken) != 0))
            return;
        q_.stores.erase(q_.stores.begin());
        for (Load& load : q_.loads)
            load.suspects -= load.suspects > 0 ? 1 : 0;
    }

    void takeOperands() {
        for (uint32_t port = 0; port < at_.storePorts; ++port) {
            if (happens(Layout::StoreAddress, port)) {
                Store& store = *oldestWithout(q_.stores, port, &Store::hasAddress);
                store.address = words_.get(at_.portWord(Access::Store, port, Layout::Address));
                store.hasAddress = true;
            }
            if (happens(Layout::StoreData, port)) {
                Store& store = *oldestWithout(q_.stores, port, &Store::hasData);
                store.data = words_.get(at_.portWord(Access::Store, port, Layout::Data));
                store.hasData = true;
            }
        }
        for (uint32_t port = 0; port < at_.loadPorts; ++port)
            if (happens(Layout::LoadAddress, port)) {
                Load& load = *oldestWithout(q_.loads, port, &Load::hasAddress);
                load.address = words_.get(at_.portWord(Access::Load, port, Layout::Address));
                load.hasAddress = load.searches = true;
            }
    }

    /// A load waits for the youngest older store that has its address, or none yet.
    void search(Load& load) {
        for (; load.searches && load.suspects > 0; --load.suspects) {
            const Store& store = q_.stores[load.suspects - 1];
            if (!store.hasAddress)
                return;
            load.matches = load.matches || words_.areEqual(store.address, load.address);
            if (load.matches && !store.hasData)
                return;
            if (load.matches) {
                load = {.port = load.port,
                        .hasAddress = true,
                        .hasCopied = true,
                        .address = load.address,
                        .data = store.data};
                return;
            }
        }
        load.mayRead |= std::exchange(load.searches, false);
    }

    void offerRead() {
        if (const Load* load = firstToRead()) {
            q_.picked = load - q_.loads.data();
            words_.set(Layout::ReadAddress, load->address);
        }
    }

    /// The oldest store goes, unless an older load that has no data yet may have its address.
    void offerWrite() {
        const size_t next = q_.wrote ? 1 : 0;
        q_.offersWrite = false;
        if (next >= q_.stores.size() || !q_.stores[next].hasAddress || !q_.stores[next].hasData)
            return;
        const Store& store = q_.stores[next];
        for (const Load& load : std::span(q_.loads).first(store.olderLoads))
            if (!load.hasData && (!load.hasAddress || words_.areEqual(store.address, load.address)))
                return;
        q_.offersWrite = true;
        words_.set(Layout::WriteAddress, store.address);
        words_.set(Layout::WriteData, store.data);
    }

    /// Two groups at once are a fault, which ends the run.
    void allocate(const QueueShape& shape) {
        uint32_t loadPort = at_.loadPorts;
        uint32_t storePort = at_.storePorts;
        for (uint32_t group = shape.groups.size(); group-- > 0;) {
            loadPort -= std::ranges::count(shape.groups[group], Access::Load);
            storePort -= std::ranges::count(shape.groups[group], Access::Store);
            if (!happens(Layout::Group, group))
                continue;
            for (const Access access : shape.groups[group])
                if (access == Access::Load)
                    q_.loads.push_back({loadPort++, static_cast<uint32_t>(q_.stores.size())});
                else
                    q_.stores.push_back({storePort++, static_cast<uint32_t>(q_.loads.size())});
            return;
        }
    }

    PlainQueue& q_;
    const Layout& at_;
    logic::Tracer& words_;
};

} // namespace

void PlainQueue::step(const QueueShape& shape, const QueueLayout& at, logic::Tracer& words) {
    QueueStep(*this, at, words).run(shape);
}

std::optional<uint64_t> PlainQueue::output(const QueueLayout& at, uint32_t word) const {
    using enum QueueLayout::Word;
    switch (word) {
    case Busy: return wrote || awaited != picked || std::ranges::any_of(loads, &Load::hasCopied);
    case FirstLoad:
    case FirstStore: return 0;
    case EndOfLoads: return loads.size();
    case EndOfStores: return stores.size();
    case ReadValid: return std::ranges::any_of(loads, &Load::mayRead);
    case WriteValid: return offersWrite;
    default: break;
    }
    if (word < at.firstPort || (word - at.firstPort) % at.portStride < QueueLayout::AddressReady)
        return {};
    const uint32_t number = (word - at.firstPort) / at.portStride;
    const Access kind = number < at.loadPorts ? Access::Load : Access::Store;
    const uint32_t port = kind == Access::Load ? number : number - at.loadPorts;
    if (word == at.portWord(kind, port, QueueLayout::AddressReady))
        return kind == Access::Load ? oldestWithout(loads, port, &Load::hasAddress) != nullptr
                                    : oldestWithout(stores, port, &Store::hasAddress) != nullptr;
    if (kind == Access::Store)
        return word == at.portWord(kind, port, QueueLayout::DataReady) &&
               oldestWithout(stores, port, &Store::hasData);
    const Load* due = oldestWithout(loads, port, &Load::hasLeft);
    return word == at.portWord(kind, port, QueueLayout::DataValid) && due && due->hasData;
}

} // namespace sluice::units::dynamatic
