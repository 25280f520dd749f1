#include "rtl/exercise.h"

#include "rtl/stepper.h"
#include "sluice/random.h"

namespace sluice::rtl {

namespace {

using logic::Word;
using Role = Connection::Role;

constexpr unsigned mostAddressBits = 16;

/// A circuit of only that unit, which comes last, with a port on each of its channels.
Circuit isolate(const Circuit& circuit, Unit unit) {
    Circuit alone;
    alone.hardwareFaults = true;
    for (ChannelId& id : unit.inputs)
        alone.add({"argument",
                   {UnitRole::Argument},
                   "",
                   {},
                   {0},
                   {},
                   {id = alone.channels.add({circuit.channels[id].type, ""})}});
    for (ChannelId& id : unit.outputs)
        alone.add({"return",
                   {UnitRole::Result},
                   "",
                   {},
                   {0},
                   {id = alone.channels.add({circuit.channels[id].type, ""})}});
    if (unit.memory)
        unit.memory = alone.memories.add(circuit.memories[unit.memory]);
    unit.scope = {0};
    alone.add(std::move(unit));
    return alone;
}

/// An array is as large as its addresses reach, so that few of them are faults.
units::Shapes shapesFor(const Circuit& alone, const Connections& connections) {
    unsigned bits = 1;
    for (const Connection& connection : connections)
        if (connection.role == Role::LoadAddress || connection.role == Role::StoreAddress)
            bits = std::max(bits, connection.width);
    return units::Shapes(alone.memories.size(), {int64_t{1} << std::min(bits, mostAddressBits)});
}

uint64_t randomLimb(Random& random, unsigned width, bool small) {
    const uint64_t top = uint64_t{1} << (width - 1);
    const std::array extremes{uint64_t{0}, uint64_t{1}, top,
                              top - 1,     UINT64_MAX,  random.below(uint64_t{2} * width)};
    return (small             ? random.below(4)
            : random.oneIn(4) ? extremes.at(random.below(extremes.size()))
                              : random.next()) &
           maskOf(width);
}

/// How eager one channel's partner is. That changes now and then.
class Mood {
public:
    bool acts(Random& random) {
        if (left_-- == 0) {
            constexpr std::array eighths{0, 1, 4, 7, 8, 8};
            odds_ = eighths.at(random.below(eighths.size()));
            left_ = random.between(4, 64);
        }
        return random.below(8) < odds_;
    }

private:
    uint64_t odds_ = 0;
    int64_t left_ = 0;
};

} // namespace

std::string describe(const Connection& connection) {
    constexpr std::array parts{"valid",    "ready",   "data",      "mark",     "loadEn",
                               "loadAddr", "storeEn", "storeAddr", "storeData"};
    const char* const part = parts.at(static_cast<size_t>(connection.role));
    return connection.isOfChannel()
               ? fmt::format("the {} of {} {}", part, connection.ofResult ? "result" : "operand",
                             connection.channel)
               : part;
}

Exercise::Exercise(const Circuit& circuit, Unit unit, Connections connections)
    : connections_(std::move(connections)),
      alone_(isolate(circuit, std::move(unit))), unit_{static_cast<uint32_t>(alone_.units.size() -
                                                                             1)},
      hardware_(alone_, shapesFor(alone_, connections_)) {
    drivePorts();
    for (const Connection& connection : connections_) {
        const Probe& probe = probes_.emplace_back(probeOf(connection));
        hardware_.keep(probe.value);
        hardware_.keep(probe.counts);
    }
}

void Exercise::drivePorts() {
    logic::Builder& logic = hardware_.logic();
    for (const ChannelId id : alone_.units[unit_].inputs) {
        const units::Link& link = hardware_.link(id);
        const Word valid = valids_.emplace_back(logic.driven(1));
        const Word token =
            tokens_.emplace_back(logic.newRegister(logic::Role::Data, link.token.width));
        // Dynamatic's mux shows the mark of an idle select, which sluice takes as 0.
        link.offer(decide(valid),
                   link.hasMark()
                       ? select(valid, token, resize(resize(token, link.data.width), token.width))
                       : token);
        for (unsigned i = 0; i < link.token.limbs(); ++i)
            logic.draft().registers[tokens_.back().index + i].driven = true;
    }
    for (const ChannelId id : alone_.units[unit_].outputs)
        hardware_.link(id).accept(decide(readies_.emplace_back(logic.driven(1))));
}

Exercise::Probe Exercise::probeOf(const Connection& connection) {
    const Word always = hardware_.logic().bit(true);
    if (connection.role > Role::LoadData)
        return {~always, ~always};
    if (!connection.isOfChannel())
        return probeOfArray(connection);

    const Unit& unit = alone_.units[unit_];
    const units::Link& link =
        hardware_.link((connection.ofResult ? unit.outputs : unit.inputs)[connection.channel]);
    if (connection.isControl())
        return {connection.role == Role::Valid ? link.valid : link.ready, always};
    return {connection.role == Role::Mark ? link.mark() : link.data,
            connection.ofResult ? link.valid : always};
}

Exercise::Probe Exercise::probeOfArray(const Connection& connection) {
    logic::Builder& logic = hardware_.logic();
    const Role role = connection.role;
    const bool writes =
        role == Role::StoreEnable || role == Role::StoreAddress || role == Role::StoreData;
    logic::Bit any = logic.bit(false);
    Word value = logic.constant(0, connection.width);
    for (const units::AccessPort& access : hardware_.insight().allAccesses()) {
        if (access.writes != writes)
            continue;
        any = any | access.happens;
        value = select(
            access.happens,
            resize(role == Role::StoreData || role == Role::LoadData ? access.word : access.offset,
                   connection.width),
            value);
    }
    if (role != Role::LoadData)
        return connection.isControl() ? Probe{any, logic.bit(true)} : Probe{value, any};

    const logic::Register loaded = logic.newRegister(logic::Role::Data, connection.width);
    loaded.load(any, value);
    return {loaded, logic.bit(true)};
}

std::string Exercise::identity() {
    const logic::Netlist& draft = hardware_.logic().draft();
    Limbs all(draft.lists.begin(), draft.lists.end());
    for (const logic::Node& node : draft.nodes)
        all.insert(all.end(),
                   {node.value(), uint64_t{node.fields[2]} << 16 | uint64_t{node.width} << 8 |
                                      static_cast<uint64_t>(node.op)});
    for (const logic::Effect& effect : draft.effects)
        all.insert(all.end(), {effect.enable, effect.target});
    for (const logic::RegisterSpec& spec : draft.registers)
        all.insert(all.end(), {spec.initial, spec.width});
    const Unit& unit = alone_.units[unit_];
    all.insert(all.end(), unit.capacity.depths.begin(), unit.capacity.depths.end());
    for (const Connection& own : connections_)
        all.insert(all.end(), {static_cast<uint64_t>(own.role), own.channel, own.offset,
                               own.ofResult ? 1U : 0U});
    return fmt::format("{} {} ", unit.op, unit.text.detail)
        .append(reinterpret_cast<const char*>(all.data()), 8 * all.size());
}

Recording Exercise::record(const Plan& plan) {
    const Unit& unit = alone_.units[unit_];
    const logic::Compiled compiled = hardware_.compile();
    units::Record said;
    Stepper stepper(compiled.netlist, [&](uint32_t tag, uint64_t cycle, LimbSpan values) {
        hardware_.handle(said, tag, cycle, values);
    });
    const auto limbsNow = [&](Word word) {
        Limbs limbs(word.limbs());
        for (unsigned i = 0; i < limbs.size(); ++i)
            limbs[i] = stepper.value(compiled.signals[word.limb(i).signal]);
        return limbs;
    };
    // Two groups must not reach a queue in one cycle.
    const auto isGroup = [&](size_t i) {
        return unit.traits().ordersAccesses && tokens_[i].width == 0 &&
               (!unit.memory || (i > 0 && i + 1 < tokens_.size()));
    };

    // A controller answers a queue in the cycle after it has taken an address, and never unasked.
    // It takes both parts of a store together.
    const bool hasController =
        unit.traits().ordersAccesses && !unit.memory && unit.outputs.size() >= 3;
    bool asked = false;

    Random random(1);
    std::vector<Mood> moods(valids_.size() + readies_.size());
    std::vector<bool> offered;
    Recording recording;
    for (size_t cycle = 0; cycle < plan.cycles; ++cycle) {
        Recording::Row row{cycle == 0 ||
                           (plan.resets && (cycle % plan.episode == 0 || !said.faults.empty()))};
        if (row.afterReset) {
            stepper.reset();
            said = {};
            asked = false;
            offered.assign(valids_.size(), false);
            for (size_t i = 0; unit.memory && i < stepper.state().arrays[0].size(); ++i)
                stepper.edit().arrays[0].set(
                    i, Random::scramble(i + 1) &
                           maskOf(std::min(64U, hardware_.array(unit.memory).width)));
        }

        bool hasGroup = false;
        for (size_t i = 0; i < valids_.size(); ++i)
            hasGroup |= offered[i] && isGroup(i);
        for (size_t i = 0; i < valids_.size(); ++i) {
            const bool acts =
                hasController && i + 1 == valids_.size() ? asked : moods[i].acts(random);
            if (acts && !offered[i] && !(isGroup(i) && std::exchange(hasGroup, true))) {
                offered[i] = true;
                for (unsigned limb = 0; limb < tokens_[i].limbs(); ++limb)
                    stepper.set(static_cast<logic::RegisterId>(tokens_[i].index + limb),
                                randomLimb(random, tokens_[i].limb(limb).width,
                                           cycle / plan.episode % 2 == 0));
            }
            stepper.set(valids_[i].index, offered[i] ? 1 : 0);
        }
        bool ready = false;
        for (size_t i = 0; i < readies_.size(); ++i) {
            if (!hasController || i + 1 < readies_.size())
                ready = moods[valids_.size() + i].acts(random);
            stepper.set(readies_[i].index, ready ? 1 : 0);
        }

        for (size_t i = 0; i < probes_.size(); ++i) {
            const bool wanted = plan.withValues || !connections_[i].isOutput() ||
                                connections_[i].role != Role::Data;
            row.values.push_back(
                wanted && limbsNow(probes_[i].counts)[0] ? limbsNow(probes_[i].value) : Limbs());
        }
        for (size_t i = 0; i < valids_.size(); ++i)
            offered[i] = offered[i] && !limbsNow(hardware_.link(unit.inputs[i]).ready)[0];
        if (hasController) {
            const units::Link& address = hardware_.link(unit.outputs[unit.outputs.size() - 3]);
            asked = limbsNow(address.valid)[0] && limbsNow(address.ready)[0];
        }
        stepper.step();
        if (said.faults.empty())
            recording.rows.push_back(std::move(row));
        else if (!plan.resets)
            break;
    }
    return recording;
}

std::optional<Departure> compare(const Recording& recording, const Gates& gates) {
    Stepper stepper(gates.netlist);
    for (size_t cycle = 0; cycle < recording.rows.size(); ++cycle) {
        const auto& [afterReset, values] = recording.rows[cycle];
        if (afterReset)
            stepper.reset();
        for (size_t i = 0; i < values.size(); ++i)
            for (size_t limb = 0; limb < gates.inputs[i].size(); ++limb)
                stepper.set(gates.inputs[i][limb], values[i][limb]);
        for (size_t i = 0; i < values.size(); ++i)
            for (size_t limb = 0; limb < std::min(values[i].size(), gates.outputs[i].size());
                 ++limb)
                if (stepper.value(gates.outputs[i][limb]) != values[i][limb])
                    return Departure{cycle, describe(gates.connections[i])};
        stepper.step();
    }
    return {};
}

} // namespace sluice::rtl
