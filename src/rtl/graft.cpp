#include "rtl/graft.h"

#include "rtl/control.h"
#include "units/dynamatic.h"
#include "units/insight.h"

namespace sluice::rtl {

namespace {

using logic::Bit;
using logic::Node;
using logic::Op;
using logic::Signal;
using logic::Word;
using Role = Connection::Role;

/// Copies gates into the netlist of a circuit.
class Graft {
public:
    Graft(const Gates& gates, const Division& division, units::Wiring& unit)
        : gates_(gates), netlist_(gates.netlist), division_(division), unit_(unit),
          logic_(unit.logic()), registers_(netlist_.registers.size()) {
        addInputs();
        for (const logic::ArraySpec& spec : netlist_.arrays)
            arrays_.push_back(logic_.array(spec.size, 64, spec.initial));
        for (const Signal signal : netlist_.signals())
            addNode(signal);
        for (const logic::Effect& effect : netlist_.effects)
            addEffect(effect);
        for (const auto& [name, reg] : gates.registers)
            unit.insight().registers.emplace_back(unit.id(), registers_[reg]);
    }

    /// `token` replaces what the gates give on the first result.
    void connect(std::optional<Word> token) const {
        for (size_t i = 0; i < unit_.ins().size(); ++i)
            unit_.in(i).accept(decide(output(Role::Ready, i, false).value_or(unit_.bit(false))));
        for (size_t i = 0; i < unit_.outs().size(); ++i) {
            const units::Link& out = unit_.out(i);
            const Word data = output(Role::Data, i, true).value_or(out.data.like(0));
            out.offer(
                decide(output(Role::Valid, i, true).value_or(unit_.bit(false))),
                token ? *token
                      : out.marked(data, output(Role::Mark, i, true).value_or(unit_.bit(false))));
        }
        if (!unit_.circuit().units[unit_.id()].memory)
            return;

        const auto port = [&](Role role, unsigned width) {
            return output(role, 0, false).value_or(logic_.constant(0, width));
        };
        const Word loaded = units::dynamatic::arrayPorts(
            unit_, {decide(port(Role::LoadEnable, 1)), port(Role::LoadAddress, 1),
                    decide(port(Role::StoreEnable, 1)), port(Role::StoreAddress, 1),
                    resize(port(Role::StoreData, 1), unit_.array().width)});
        if (loadData_.builder)
            logic_.drive(loadData_, resize(loaded, loadData_.width));
    }

private:
    std::optional<Word> output(Role role, size_t channel, bool ofResult) const {
        for (size_t i = 0; i < gates_.connections.size(); ++i)
            if (const Connection& own = gates_.connections[i];
                own.role == role && own.channel == channel && own.ofResult == ofResult &&
                own.isOutput())
                return logic_.fromLimbs(
                    own.width, [&](unsigned limb) { return wordOf(gates_.outputs[i][limb]); });
        return {};
    }

    Word wordOf(Signal signal, unsigned width = 64) const {
        return {&logic_, became_[signal], width};
    }

    void addInputs() {
        for (size_t i = 0; i < gates_.connections.size(); ++i) {
            const Connection& input = gates_.connections[i];
            if (gates_.inputs[i].empty())
                continue;
            Word word =
                input.role == Role::LoadData ? loadData_ = logic_.wire(input.width) : Word();
            if (input.isOfChannel()) {
                const units::Link& link =
                    input.ofResult ? unit_.out(input.channel) : unit_.in(input.channel);
                word = input.role == Role::Valid   ? link.valid
                       : input.role == Role::Ready ? link.ready
                       : input.role == Role::Mark  ? link.mark()
                                                   : link.data;
            }
            for (unsigned limb = 0; limb < word.limbs(); ++limb)
                static_cast<Word&>(registers_[gates_.inputs[i][limb]]) = word.limb(limb);

            controlInputs_[gates_.inputs[i][0]] = input.isControl();
        }
    }

    void addNode(Signal signal) {
        Node node = netlist_.nodes[signal];
        const bool steers = division_.steers[signal];
        const auto operands = netlist_.operands(netlist_.nodes[signal]);
        bool control = node.op == Op::Register ? steers || controlInputs_[node.fields[0]]
                                               : node.op != Op::Read && node.op != Op::Call;
        for (const Signal operand : operands)
            control &= steers || isControl_[operand];
        isControl_.push_back(control);

        if (node.op == Op::Register) {
            const logic::RegisterSpec& spec = netlist_.registers[node.fields[0]];
            logic::Register& own = registers_[node.fields[0]];
            if (!own.builder)
                own = logic_.newRegister(steers ? logic::Role::Control : logic::Role::Data,
                                         spec.width, {&spec.initial, 1});
            became_.push_back(own.signal);
        } else if (node.op == Op::Read) {
            became_.push_back(arrays_[node.fields[1]][wordOf(node.fields[0])].signal);
        } else if (node.op == Op::Call) {
            std::vector<Word> words;
            std::ranges::transform(operands, std::back_inserter(words),
                                   [&](Signal s) { return wordOf(s); });
            became_.push_back(logic_.call(words, 64, netlist_.functions[node.fields[0]]).signal);
        } else {
            // Control comes first, so that idle data is never decided.
            if (steers && isBitwise(node.op) && division_.data[node.fields[0]])
                std::swap(node.fields[0], node.fields[1]);
            for (size_t i = 0; i < operands.size(); ++i)
                node.fields.at(i) = steers && division_.data[node.fields.at(i)]
                                        ? decide(wordOf(node.fields.at(i), 1)).signal
                                        : became_[node.fields.at(i)];
            node.control = node.op == Op::Constant || node.op == Op::Decide;
            became_.push_back(signal <= logic::oneSignal ? signal : logic_.add(node));
        }
    }

    /// Control that holds whenever `next` may be other than the register itself.
    Bit mayChange(Signal next, uint32_t reg, int depth) const {
        const Node& node = netlist_.nodes[next];
        const auto [condition, ifTrue, ifFalse] = node.fields;
        if (node.op != Op::Select || depth == 0 || !isControl_[condition])
            return logic_.bit(node.op != Op::Register || node.fields[0] != reg);
        const Bit one = mayChange(ifTrue, reg, depth - 1);
        const Bit other = mayChange(ifFalse, reg, depth - 1);
        return one.signal == other.signal ? one
                                          : select(Bit{&logic_, became_[condition]}, one, other);
    }

    void addEffect(const logic::Effect& effect) {
        constexpr int deepestEnable = 8;
        const auto operands = netlist_.operands(effect);
        if (effect.action == logic::Action::Write)
            arrays_[effect.target].write({&logic_, became_[effect.enable]}, wordOf(operands[0]),
                                         wordOf(operands[1]));
        else
            registers_[effect.target].load(mayChange(operands[0], effect.target, deepestEnable),
                                           wordOf(operands[0]));
    }

    const Gates& gates_;
    const logic::Netlist& netlist_;
    const Division& division_;
    units::Wiring& unit_;
    logic::Builder& logic_;
    std::vector<logic::Register> registers_; ///< or the signals of inputs
    std::vector<bool> controlInputs_ = std::vector<bool>(netlist_.registers.size());
    std::vector<logic::Array> arrays_;
    std::vector<Signal> became_;
    std::vector<bool> isControl_;
    Word loadData_;
};

/// The results of the operands that have been taken, the oldest first.
Word oldestResult(units::Wiring& unit, const std::function<void(units::Wiring&)>& values) {
    constexpr unsigned pointerBits = 8;
    const Bit takes = unit.in().transfer;
    std::vector<units::Link> operands;
    for (const units::Link& in : unit.ins())
        operands.emplace_back(in.another()).offer(takes, in.token);
    const units::Link result = unit.out().another();
    result.accept(unit.bit(true));
    units::Wiring inner = unit.over(operands, {result});
    values(inner);

    const logic::Array waiting = unit.logic().array(size_t{1} << pointerBits, result.token.width);
    const logic::Register head = unit.logic().newRegister(logic::Role::Data, pointerBits);
    const logic::Register tail = unit.logic().newRegister(logic::Role::Data, pointerBits);
    waiting.write(takes, tail, result.token);
    tail.load(takes, tail + tail.like(1));
    head.load(unit.out().transfer, head + head.like(1));
    return select(equal(head, tail), result.token, waiting[head]);
}

} // namespace

std::function<void(units::Wiring&)> equationsOf(std::shared_ptr<const Gates> gates,
                                                std::function<void(units::Wiring&)> values) {
    const auto division = std::make_shared<const Division>(divide(*gates));
    return [gates = std::move(gates), division, values = std::move(values)](units::Wiring& unit) {
        Graft(*gates, *division, unit)
            .connect(values ? std::optional(oldestResult(unit, values)) : std::nullopt);
    };
}

std::vector<RtlFinding::Register> registersOf(const Gates& gates) {
    std::vector<RtlFinding::Register> all;
    all.reserve(gates.registers.size());
    for (const auto& [name, reg] : gates.registers)
        all.push_back({name, gates.netlist.registers[reg].width});
    return all;
}

} // namespace sluice::rtl
