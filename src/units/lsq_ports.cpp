#include "units/lsq_ports.h"

#include <algorithm>

#include "units/lsq_waits.h"

namespace sluice::units::dynamatic {

namespace {

logic::DeviceSpec specOf(const QueueShape& shape) {
    const std::shared_ptr<const QueueDevice> device = makeQueueDevice(shape);
    return {device, Limbs(device->ownWords() + device->foldedWords()),
            device->at.portWord(Access::Store, device->at.storePorts, QueueLayout::Address)};
}

} // namespace

QueuePorts::QueuePorts(const Wiring& unit, const QueueShape& shape, size_t firstInput)
    : unit_(unit), at_(shape), device_(unit.logic().device(specOf(shape))),
      anyGroup_(unit.bit(false)) {
    size_t input = firstInput;
    Bit twoGroups = unit.bit(false);
    QueuePins pins{.framed = firstInput > 0, .inputs = unit.ins().size()};
    QueueOrder order{unit.id(), {}, shape.storeDepth};
    for (const std::vector<Access>& group : shape.groups) {
        twoGroups = twoGroups | (anyGroup_ & unit.in(input).valid);
        pins.groups.push_back(input);
        order.groups.push_back({input, {}});
        addGroup(unit.in(input++), shape, group);
        for (const Access access : group) {
            order.groups.back().accesses.push_back(
                {access == Access::Store, input, pins.loads.size()});
            (access == Access::Load ? pins.loads : pins.stores).push_back(input);
            if (access == Access::Load)
                addLoad(unit.in(input));
            else
                addStore(unit.in(input), unit.in(input + 1));
            input += access == Access::Load ? 1 : 2;
        }
    }
    order.read = [shape, first = device_.first.index](LimbSpan registers) {
        return makeQueueDevice(shape)->read(&registers[first]);
    };
    explainQueue(unit, order, pins);
    unit.insight().queues.push_back(std::move(order));
    for (const Access kind : {Access::Load, Access::Store}) {
        const logic::Register peak = unit.logic().newRegister(logic::Role::Data, 32);
        const Word most = select(apply(logic::Op::LtU, peak, held(kind)), held(kind), peak);
        peak.next(most);
        unit.gauge(kind == Access::Load ? "load" : "store", most, held(kind),
                   kind == Access::Load ? shape.loadDepth : shape.storeDepth);
    }
    unit.fault(twoGroups, {}, [](LimbSpan) {
        return "is offered two groups at once, so their order is lost; a lazy_fork and a buffer "
               "on the control path prevent that";
    });
}

void QueuePorts::addGroup(const Link& in, const QueueShape& shape,
                          std::span<const Access> accesses) {
    const auto hasRoom = [&](Access kind, uint64_t depth) -> Word {
        const uint64_t wanted = std::ranges::count(accesses, kind);
        return wanted ? below(held(kind), depth + 1 - wanted) : unit_.bit(true);
    };
    in.accept(
        decide(hasRoom(Access::Load, shape.loadDepth) & hasRoom(Access::Store, shape.storeDepth)));
    events_[QueueLayout::Group].push_back(in.transfer);
    anyGroup_ = anyGroup_ | in.valid;
}

void QueuePorts::addLoad(const Link& address) {
    using enum QueueLayout::PortWord;
    const auto port = static_cast<uint32_t>(events_[QueueLayout::LoadData].size());
    const auto at = [&](QueueLayout::PortWord word) {
        return at_.portWord(Access::Load, port, word);
    };
    const Link& out = unit_.out(port);
    take(address, at(AddressReady), QueueLayout::LoadAddress, at(Address));
    out.offer(flag(at(DataValid), at_.maskWords), word(at(Data), out.data.width));
    events_[QueueLayout::LoadData].push_back(out.transfer);
    unit_.derives(port, {Lineage::Rule::Queued});
}

void QueuePorts::addStore(const Link& address, const Link& data) {
    using enum QueueLayout::PortWord;
    const auto port = static_cast<uint32_t>(events_[QueueLayout::StoreData].size());
    const auto at = [&](QueueLayout::PortWord word) {
        return at_.portWord(Access::Store, port, word);
    };
    take(address, at(AddressReady), QueueLayout::StoreAddress, at(Address));
    take(data, at(DataReady), QueueLayout::StoreData, at(Data));
}

void QueuePorts::take(const Link& in, uint32_t ready, QueueLayout::Event event, uint32_t data) {
    in.accept(flag(ready, at_.maskWords));
    events_[event].push_back(in.transfer);
    if (in.data.width > 0)
        set(data, in.transfer, in.data);
}

void QueuePorts::set(uint32_t input, Bit when, Word value) {
    device_.at(input).load(when, value);
    inputs_.push_back(device_.at(input));
}

Word QueuePorts::held(Access kind) const {
    using enum QueueLayout::Word;
    return kind == Access::Load ? word(EndOfLoads, 32) - word(FirstLoad, 32)
                                : word(EndOfStores, 32) - word(FirstStore, 32);
}

Bit QueuePorts::isEmpty() const {
    return decide(equal(held(Access::Load) | held(Access::Store), 0));
}

void QueuePorts::finish(Bit readTaken, Bit writeTaken, Bit replied, Word reply) {
    Bit steps = readTaken | writeTaken | replied;
    set(QueueLayout::ReadTaken, readTaken, unit_.bit(true));
    set(QueueLayout::WriteTaken, writeTaken, unit_.bit(true));
    set(QueueLayout::Replied, replied, unit_.bit(true));
    set(QueueLayout::ReplyData, replied, reply);
    for (uint32_t event = 0; event < QueueLayout::Events; ++event) {
        for (uint32_t first = 0; first < events_[event].size(); first += 64) {
            const auto happen =
                std::span(events_[event])
                    .subspan(first, std::min<size_t>(64, events_[event].size() - first));
            Word bits = unit_.logic().constant(happen.size() == 1 ? 1 : 0, 64);
            for (uint32_t i = 0; i < happen.size() && happen.size() > 1; ++i)
                bits = bits | resize(happen[i], 64) << i;
            const Bit any = unit_.any(happen);
            set(at_.eventWord(QueueLayout::Event(event), first), any, bits);
            steps = steps | any;
        }
    }
    device_.step(steps | flag(QueueLayout::Busy), inputs_);

    DeviceEvents causes = queueEvents(at_, events_, readTaken, writeTaken, replied);
    causes.device = device_.device;
    for (const Word input : inputs_)
        causes.inputs.push_back(input.signal - device_.first.signal);
    unit_.insight().devices.push_back(std::move(causes));
}

} // namespace sluice::units::dynamatic
