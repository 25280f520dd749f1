#include <algorithm>

#include "dialects/dynamatic/dialect.h"
#include "dialects/dynamatic/memory_forms.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::dialects::dynamatic {
namespace {

namespace unit = units::dynamatic;
using unit::Access;
using unit::ControllerPort;

/// Nothing in an interface says what an operand is. The op that it comes from does.
enum class Sender { Load, Store, Queue, Other };

Sender senderOf(const OpSite& site, size_t operand) {
    const auto [op, result] =
        site.sourceOf(operand, {"fork", "lazy_fork", "extsi", "extui", "trunci", "buffer"});
    if (op == "lsq")
        return Sender::Queue;
    if (result == 0 && op.ends_with("load"))
        return Sender::Load;
    return result == 0 && op.ends_with("store") ? Sender::Store : Sender::Other;
}

bool isControl(const OpSite& site, size_t operand) {
    return operand < site.inputs() && site.in(operand).is(Type::Kind::None);
}

/// Checks an access whose address is at `operand`, and gives the operand after it.
size_t checkAccess(const OpSite& site, size_t operand, size_t end, Access access,
                   const Type& word) {
    const size_t next = operand + (access == Access::Load ? 1 : 2);
    if (next > end)
        site.reject("ends in the middle of a port");
    site.expectIndex(site.in(operand));
    if (site.in(operand).width() > 64)
        refuse(site.op().location, "sluice does not model addresses of more than 64 bits");
    if (access == Access::Store)
        site.expectIn(operand + 1, word);
    return next;
}

/// The array of an interface, and what surrounds it.
struct Interface {
    MemoryId memory;
    Type word;
    unit::Surroundings surroundings;

    Interface(OpSite& site, bool framed)
        : memory(site.takeArray()), word(site.memory(memory).type.element()) {
        if (site.memory(memory).type.shape().size() != 1)
            site.reject("needs a memref of one dimension, not {}",
                        site.memory(memory).type.spelling());
        surroundings = {site.sourceOf(0, {}).op == "ram", framed};
        if (!framed)
            site.note("a memory without memStart and ctrlEnd is done whenever it is idle");
    }

    /// Its ports lie between these operands.
    size_t begin() const { return surroundings.framed ? 2 : 1; }
    size_t end(const OpSite& site) const { return site.inputs() - (surroundings.framed ? 1 : 0); }

    Unit& build(OpSite& site, size_t loads, size_t stores, Behaviour behaviour) const {
        site.expectCounts(site.inputs(), loads + 1);
        for (size_t i = 0; i <= loads; ++i)
            site.expectOut(i, i < loads ? word : Type::none());
        site.memory(memory).read = loads > 0;
        site.memory(memory).written = stores > 0;
        Unit& built = site.build(std::move(behaviour));
        built.memory = memory;
        for (size_t i = begin(); i < end(site); ++i)
            site.fixInput(i);
        for (size_t i = 0; i < loads; ++i)
            site.fixOutput(i);
        return built;
    }
};

bool isFramed(const OpSite& site) {
    return site.inputs() >= 3 && isControl(site, 1) && isControl(site, site.inputs() - 1);
}

void buildController(OpSite& site) {
    site.expectAtLeast(1, 1);
    const Interface interface(site, isFramed(site));
    const size_t end = interface.end(site);
    std::vector<ControllerPort> ports;
    for (size_t operand = interface.begin(); operand < end;) {
        const Sender sender = senderOf(site, operand);
        if (sender == Sender::Load || sender == Sender::Queue) {
            operand = checkAccess(site, operand, end, Access::Load, interface.word);
            ports.push_back(ControllerPort::Load);
        }
        if (sender == Sender::Store || sender == Sender::Queue) {
            operand = checkAccess(site, operand, end, Access::Store, interface.word);
            ports.push_back(ControllerPort::Store);
        }
        if (sender == Sender::Other) {
            site.expectIndex(site.in(operand++));
            ports.push_back(ControllerPort::Count);
        }
    }
    interface.build(site, std::ranges::count(ports, ControllerPort::Load),
                    std::ranges::count(ports, ControllerPort::Store),
                    unit::memoryController(ports, interface.surroundings));
}

void setDepths(const OpSite& site, unit::QueueShape& shape) {
    site.knows("handshake.lsqDepth");
    if (const auto chosen = site.options().queueDepths) {
        site.obeys("lsq-depth");
        std::tie(shape.loadDepth, shape.storeDepth) = *chosen;
    } else if (const auto stated = site.attribute("handshake.lsqDepth")) {
        ir::Parser text = stated->parser();
        while (!text.at(ir::TokenKind::End) && !text.accept("["))
            text.take();
        shape.loadDepth = text.expectInteger();
        text.expect(",");
        shape.storeDepth = text.expectInteger();
    }
    shape.setDepths(shape.loadDepth, shape.storeDepth);
    if (std::max(shape.loadDepth, shape.storeDepth) > limits::queueEntries)
        site.reject("is deeper than the limit of {} entries", grouped(limits::queueEntries));
}

/// Reads the groups among the operands from `begin` to `end`. Each starts with its control.
unit::QueueShape readGroups(const OpSite& site, size_t begin, size_t end, const Type& word) {
    if (word.limbs() != 1)
        refuse(site.op().location, "sluice does not model a queue of {} words", word.spelling());
    unit::QueueShape shape;
    for (size_t operand = begin; operand < end;) {
        if (isControl(site, operand)) {
            shape.groups.emplace_back();
            ++operand;
            continue;
        }
        const Sender sender = senderOf(site, operand);
        if (shape.groups.empty() || (sender != Sender::Load && sender != Sender::Store))
            fail(site.op().operands[operand].span.location(),
                 "this operand of a queue is neither a group's control nor the address of a load "
                 "or store in a group");
        shape.groups.back().push_back(sender == Sender::Load ? Access::Load : Access::Store);
        operand = checkAccess(site, operand, end, shape.groups.back().back(), word);
    }
    if (shape.groups.empty())
        site.reject("needs at least one group");
    if (const auto sizes = site.attribute("groupSizes");
        sizes && !std::ranges::equal(sizes->list(), shape.groups, {}, &ir::AttributeValue::integer,
                                     [](const auto& group) { return std::ssize(group); }))
        fail(sizes->location(), "these sizes are not those of the groups among the operands");
    setDepths(site, shape);
    return shape;
}

void noteDepths(Unit& queue, unit::QueueShape shape) {
    queue.capacity.depths = {uint32_t(shape.loadDepth), uint32_t(shape.storeDepth)};
    shape.setDepths(1, 1);
    queue.capacity.leastDepths = {uint32_t(shape.loadDepth), uint32_t(shape.storeDepth)};
}

void buildSlaveQueue(OpSite& site) {
    const Type& word = site.in(site.inputs() - 1);
    const unit::QueueShape shape = readGroups(site, 0, site.inputs() - 1, word);
    const size_t loads = shape.ports(Access::Load);
    site.expectCounts(site.inputs(), loads + 3);
    for (size_t i = 0; i < site.outputs(); ++i) {
        if (i == loads || i == loads + 1)
            site.expectIndex(site.out(i));
        else
            site.expectOut(i, word);
    }
    noteDepths(site.build(unit::slaveQueue(shape)), shape);
    for (size_t i = 0; i < site.inputs(); ++i)
        site.fixInput(i);
    for (size_t i = 0; i < site.outputs(); ++i)
        site.fixOutput(i);
}

void buildQueue(OpSite& site) {
    site.expectAtLeast(2, 1);
    if (isControl(site, 0)) {
        buildSlaveQueue(site);
        return;
    }
    const Interface interface(site, isFramed(site));
    const unit::QueueShape shape =
        readGroups(site, interface.begin(), interface.end(site), interface.word);
    noteDepths(interface.build(site, shape.ports(Access::Load), shape.ports(Access::Store),
                               unit::masterQueue(shape, interface.surroundings)),
               shape);
}

void buildAccess(OpSite& site, Behaviour behaviour) {
    site.expectCounts(2, 2);
    site.expectIndex(site.in(0));
    site.expectOut(0, site.in(0));
    site.expectOut(1, site.in(1));
    site.build(std::move(behaviour));
}

void buildLoad(OpSite& site) {
    buildAccess(site, unit::load());
}

void buildStore(OpSite& site) {
    buildAccess(site, unit::store());
}

void buildRam(OpSite& site) {
    site.expectCounts(0, 1);
    if (!site.out().is(Type::Kind::MemRef) ||
        std::ranges::count(site.out().shape(), Type::dynamicSize) > 0)
        site.reject("gives a memref of static size, not {}", site.out().spelling());
    Memory& memory = site.memory(site.defineArray());
    if (const auto initial = site.attribute("initialValue"))
        memory.initial = std::make_shared<Limbs>(
            initial->dense(site.out().element(), wordsIn(site.out().shape())));
}

constexpr OpDefinition memoryTable[] = {
    {"load", parseAccess, buildLoad},     {"store", parseAccess, buildStore},
    {"mc_load", parseAccess, buildLoad},  {"mc_store", parseAccess, buildStore},
    {"lsq_load", parseAccess, buildLoad}, {"lsq_store", parseAccess, buildStore},
    {"d_load", parseAccess, buildLoad},   {"d_store", parseAccess, buildStore},
    {"lsq", parseQueue, buildQueue},      {"mem_controller", parseController, buildController},
    {"ram", nullptr, buildRam},
};

} // namespace

std::span<const OpDefinition> memoryOps() {
    return memoryTable;
}

} // namespace sluice::dialects::dynamatic
