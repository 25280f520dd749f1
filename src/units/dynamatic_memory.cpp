#include "support/text.h"
#include "units/basic.h"
#include "units/dynamatic.h"
#include "units/insight.h"
#include "units/lsq_ports.h"

namespace sluice::units::dynamatic {
namespace {

using logic::Register;
using logic::Role;

/// One read or write that an interface may make in this cycle.
struct Request {
    Bit granted;
    Word address;
    Word data = {};
    size_t input = 0; ///< where it comes from, for messages
};

/// The array behind an interface, with one read port and one write port. At most one request of
/// each kind is granted. Gives the word that each read gets, which its user holds in a register.
std::vector<Word> serve(const Wiring& unit, std::span<const Request> reads,
                        std::span<const Request> writes, bool internal) {
    const logic::Array& array = unit.array();
    std::vector<Word> writeOffsets;
    for (const Request& write : writes) {
        const Address address = locate(unit, {write.address});
        checkRange(unit, write.input, write.granted, address, "writes");
        array.write(write.granted & address.inside, address.offset, write.data);
        writeOffsets.push_back(address.offset);
        unit.access(write.input, true, write.granted, address.offset, write.data, internal ? 1 : -1,
                    write.input + 1);
    }

    const Register last = unit.logic().newRegister(Role::Data, array.width);
    std::vector<Word> words;
    std::vector<Bit> grants;
    for (const Request& read : reads) {
        const Address address = locate(unit, {read.address});
        Word word = array[address.offset];
        if (internal) {
            checkRange(unit, read.input, read.granted, address, "reads");
        } else {
            // The testbench's array shows a write to a read of the same cycle. A correct C program
            // can read out of range, since the front end evaluates both sides of && and ||.
            for (size_t i = 0; i < writes.size(); ++i)
                word = logic::select(
                    writes[i].granted,
                    logic::select(equal(writeOffsets[i], address.offset), writes[i].data, word),
                    word);
            word = logic::select(address.inside, word, last);
            unit.accessWarning(read.input, read.granted & !address.inside,
                               "reads outside its array, and gets the last word that was read, as "
                               "in Dynamatic's testbench");
        }
        words.push_back(word);
        unit.access(read.input, false, read.granted, address.offset, word, 0);
        grants.push_back(read.granted);
    }
    if (!reads.empty())
        last.load(unit.any(grants), pick(grants, words));
    return words;
}

/// Grants the lowest of the requests, which are given as if all were granted.
void arbitrate(std::vector<Request>& requests) {
    std::vector<Bit> wanted;
    wanted.reserve(requests.size());
    for (const Request& request : requests)
        wanted.push_back(request.granted);
    const std::vector<Bit> grants = lowest(wanted);
    for (size_t i = 0; i < requests.size(); ++i)
        requests[i].granted = grants[i];
}

/// Gives the flags that say whether `memStart` and `ctrlEnd` have come.
std::array<Bit, 2> endController(const Wiring& unit, Bit idle) {
    const Link& start = unit.ins().front();
    const Link& control = unit.ins().back();
    const Link& end = unit.outs().back();
    const Flag running = unit.logic().flag();
    const Flag ending = unit.logic().flag();
    start.accept(!running);
    control.accept(!ending);
    end.offer(running & ending & idle);
    running.next(logic::select(running, !end.transfer, start.valid));
    ending.next((ending | control.valid) & !end.transfer);
    unit.derives(unit.outs().size() - 1, {Lineage::Rule::Computed, {0, unit.ins().size() - 1}});
    return {running, ending};
}

/// `awaited` are the inputs that tell a controller or a queue of its stores.
void endsPatiently(const Wiring& unit, std::vector<size_t> awaited) {
    unit.isPatient({.kind = Passage::Kind::End,
                    .lane = Lane{{0, unit.ins().size() - 1}, {unit.outs().size() - 1}},
                    .awaits = std::move(awaited)});
}

/// A queue that has its array to itself gives the words of program order.
void queuesPatiently(const Wiring& unit) {
    std::vector<size_t> groups;
    for (const auto& [input, accesses] : unit.insight().queues.back().groups) {
        groups.push_back(input);
        unit.isPatient({Passage::Kind::Turn, Lane{{input}, {}}});
        for (const auto& [writes, address, output] : accesses) {
            if (writes)
                unit.isPatient({.lane = Lane{{address + 1}, {}}});
            unit.isPatient(writes ? Passage{.lane = Lane{{address}, {}}}
                                  : Passage{.lane = Lane{{address}, {output}},
                                            .room = Passage::anyRoom,
                                            .latency = 1});
        }
    }
    endsPatiently(unit, std::move(groups));
}

/// Why a controller has not ended.
void explainEnd(const Wiring& unit, std::array<Bit, 2> frame, Word pending,
                const std::vector<size_t>& stores, const std::vector<size_t>& counts) {
    const size_t control = unit.ins().size() - 1;
    unit.explain(
        {frame[0], frame[1], pending},
        [=, end = unit.outs().size() - 1](const Question& q) -> Answer {
            const int64_t owed = signedValue(q.value(pending), 32);
            if (!q.aboutOutput || q.pin != end)
                return {};
            if (!q.value(frame[0]) || !q.value(frame[1]))
                return {{q.value(frame[0]) ? control : 0},
                        q.value(frame[0]) ? "has not been told that the kernel ends"
                                          : "has not been started"};
            return owed > 0
                       ? Answer{stores, fmt::format("is still owed {}", counted(owed, "store"))}
                       : Answer{counts, fmt::format("has made {} that no block has announced",
                                                    counted(-owed, "store"))};
        });
}

void endQueue(const Wiring& unit, Bit idle) {
    const Link& start = unit.ins().front();
    const Link& control = unit.ins().back();
    const Link& end = unit.outs().back();
    const Flag startReady = unit.logic().flag(true);
    const Flag endReady = unit.logic().flag();
    const Flag ended = unit.logic().flag(); // it never clears, so a second call needs a reset
    const Bit quiet = control.valid & idle;
    start.accept(startReady);
    control.accept(endReady);
    end.offer(ended);
    ended.next(ended | quiet);
    endReady.next((!control.transfer) & (endReady | quiet));
    startReady.next(end.transfer | (startReady & !start.valid));
}

/// The widest address that reaches a queue, and the input of its first access of one kind.
struct QueueInputs {
    unsigned addressWidth = 0;
    std::array<size_t, 2> onlyInput = {}; ///< for each kind of access, if it has a single port

    QueueInputs(const Wiring& unit, const QueueShape& shape, size_t input) {
        for (const std::vector<Access>& group : shape.groups) {
            ++input;
            for (const Access access : group) {
                addressWidth = std::max(addressWidth, unit.in(input).data.width);
                onlyInput.at(static_cast<size_t>(access)) = shape.ports(access) == 1 ? input : 0;
                input += access == Access::Load ? 1 : 2;
            }
        }
    }
};

QueueShape withSetting(const Wiring& unit, QueueShape shape) {
    shape.setDepths(unit.setting(shape.loadDepth), unit.setting(shape.storeDepth, 1));
    return shape;
}

} // namespace

Word arrayPorts(const Wiring& unit, const ArrayPorts& ports) {
    const Request read{ports.loadEnable, ports.loadAddress};
    const Request write{ports.storeEnable, ports.storeAddress, ports.storeData};
    const Register loaded = unit.logic().newRegister(Role::Data, unit.array().width);
    const bool internal = unit.arrayName().find("mem:") != std::string::npos;
    loaded.load(read.granted, serve(unit, {&read, 1}, {&write, 1}, internal)[0]);

    std::vector<AccessPort>& known = unit.insight().accesses;
    unit.insight().opaqueAccesses.insert(unit.insight().opaqueAccesses.end(), known.end() - 2,
                                         known.end());
    known.resize(known.size() - 2);
    return loaded;
}

Behaviour memoryController(std::vector<ControllerPort> ports, Surroundings surroundings) {
    auto equations = [ports = std::move(ports), surroundings](Wiring& unit) {
        const Register pending = unit.logic().newRegister(Role::Data, 32);
        Word announced = pending;
        Bit anyCount = unit.bit(false);
        std::vector<Request> reads;
        std::vector<Request> writes;
        std::vector<size_t> storeInputs;
        std::vector<size_t> countInputs;
        size_t input = surroundings.framed ? 1 : 0;
        for (const ControllerPort port : ports) {
            const Link& in = unit.in(input);
            if (port == ControllerPort::Load) {
                unit.lane({{input}, {reads.size()}});
                unit.isPatient({.lane = Lane{{input}, {reads.size()}}, .room = 1, .latency = 1});
                unit.derives(reads.size(), {Lineage::Rule::Read, {input}});
                reads.push_back({in.valid & unit.out(reads.size()).ready, in.data, {}, input});
            } else if (port == ControllerPort::Store) {
                const Link& data = unit.in(input + 1);
                unit.lane({{input, input + 1}, {}});
                unit.isPatient({.lane = Lane{{input, input + 1}, {}}});
                storeInputs.insert(storeInputs.end(), {input, input + 1});
                writes.push_back({in.valid & data.valid, in.data, data.data, input++});
            } else {
                countInputs.push_back(input);
                unit.isPatient({.lane = Lane{{input}, {}}});
                in.accept(unit.bit(true));
                announced = logic::select(in.valid, announced + resize(in.data, 32), announced);
                anyCount = anyCount | in.valid;
            }
            ++input;
        }
        arbitrate(reads);
        arbitrate(writes);

        const std::vector<Word> words = serve(unit, reads, writes, surroundings.internal);
        for (size_t i = 0; i < reads.size(); ++i) {
            unit.in(reads[i].input).accept(reads[i].granted);
            const Link read = unit.link(words[i].width);
            read.offer(reads[i].granted, words[i]);
            unit.shows(i, fifo(read, unit.out(i), 1, breaksDataAndValid));
        }
        Bit stores = unit.bit(false);
        for (const Request& write : writes) {
            unit.in(write.input).accept(write.granted);
            unit.in(write.input + 1).accept(write.granted);
            stores = stores | write.granted;
        }
        pending.load(anyCount | stores,
                     logic::select(stores, announced - pending.like(1), announced));

        const Bit idle = (!anyCount) & decide(equal(pending, 0));
        if (!surroundings.framed)
            return unit.outs().back().offer(idle);
        explainEnd(unit, endController(unit, idle), pending, storeInputs, countInputs);
        endsPatiently(unit, countInputs);
    };
    return {UnitRole::Memory, std::move(equations)};
}

Behaviour masterQueue(QueueShape shape, Surroundings surroundings) {
    auto equations = [stated = std::move(shape), surroundings](Wiring& unit) {
        using At = QueueLayout;
        const QueueShape shape = withSetting(unit, stated);
        const size_t first = surroundings.framed ? 1 : 0;
        const QueueInputs inputs(unit, shape, first);
        QueuePorts queue(unit, shape, first);
        const Request read{queue.flag(At::ReadValid),
                           queue.word(At::ReadAddress, inputs.addressWidth),
                           {},
                           inputs.onlyInput[0]};
        const Request write{queue.flag(At::WriteValid),
                            queue.word(At::WriteAddress, inputs.addressWidth),
                            queue.word(At::WriteData, unit.array().width), inputs.onlyInput[1]};

        const Flag reading = unit.logic().flag();
        const Register reply = unit.logic().newRegister(Role::Data, unit.array().width);
        reading.next(read.granted);
        reply.load(read.granted, serve(unit, {&read, 1}, {&write, 1}, surroundings.internal)[0]);
        queue.finish(read.granted, write.granted, reading, reply);

        const Bit idle = (!queue.anyGroup()) & queue.isEmpty();
        if (!surroundings.framed)
            return unit.outs().back().offer(idle);
        endQueue(unit, idle);
        queuesPatiently(unit);
    };
    return {UnitRole::Memory,
            std::move(equations),
            {.ordersAccesses = true, .endsOnce = surroundings.framed, .knob = Knob::Depths}};
}

Behaviour slaveQueue(QueueShape shape) {
    auto equations = [stated = std::move(shape)](Wiring& unit) {
        using At = QueueLayout;
        const QueueShape shape = withSetting(unit, stated);
        QueuePorts queue(unit, shape, 0);
        const Links requests = unit.outs().last(3);
        const Link& reply = unit.ins().back();
        const auto offer = [&](const Link& out, uint32_t valid, uint32_t data) {
            out.offer(queue.flag(valid), resize(queue.word(data, 64), out.data.width));
        };
        offer(requests[0], At::ReadValid, At::ReadAddress);
        offer(requests[1], At::WriteValid, At::WriteAddress);
        offer(requests[2], At::WriteValid, At::WriteData);
        reply.accept(unit.bit(true));
        queue.finish(requests[0].transfer, requests[1].transfer & requests[2].ready, reply.valid,
                     reply.data);
    };
    return {UnitRole::Memory, std::move(equations), {.ordersAccesses = true, .knob = Knob::Depths}};
}

} // namespace sluice::units::dynamatic
