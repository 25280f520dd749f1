#include "engine/replay/recorder.h"

#include <algorithm>
#include <map>
#include <utility>

namespace sluice::engine {

using namespace logic;

namespace {

constexpr uint32_t noMove = UINT32_MAX;

uint32_t mostArguments(const Netlist& netlist) {
    uint32_t most = 0;
    for (const Node& node : netlist.nodes)
        most = std::max(most, node.op == Op::Call ? uint32_t{node.fields[2]} : 0);
    for (const Effect& effect : netlist.effects)
        most = std::max(most, effect.action == Action::Report ? effect.count : 0);
    return most;
}

Instruction constantInto(Slot to, uint64_t value) {
    return {Code::Constant, 64, to, uint32_t(value), uint32_t(value >> 32)};
}

} // namespace

/// Stands for the words of a folded device. Data is the position of a value in a list.
class Recorder::DeviceTracer final : public Tracer {
public:
    DeviceTracer(Recorder& recorder, const DeviceSpec& spec)
        : recorder_(recorder), first_(spec.firstRegister) {
        for (const Effect* effect : recorder.enabled_)
            if (effect->action == Action::Load && effect->target - first_ < spec.shared)
                loaded_[effect->target - first_] =
                    recorder.values_[recorder.netlist_.operands(*effect)[0]];
    }

    uint64_t event(uint32_t word) override {
        return loaded_.contains(word) ? loaded_[word].now : 0;
    }
    Data get(uint32_t word) override {
        data_.push_back(loaded_.contains(word)
                            ? loaded_[word]
                            : Value{recorder_.state_.slots[first_ + word], slotAt(first_ + word)});
        return data_.size() - 1;
    }
    void set(uint32_t word, Data data) override { stored_[word] = data; }
    bool areEqual(Data a, Data b) override {
        const bool equal = data_[a].now == data_[b].now;
        if (data_[a].slot != data_[b].slot)
            recorder_.guard(recorder_.emit(
                {Code::Eq, 64, 0, recorder_.slotOf(data_[a]), recorder_.slotOf(data_[b])}, equal));
        return equal;
    }

    void finish() {
        for (const auto& [word, data] : stored_)
            recorder_.load(first_ + word, data_[data]);
    }

private:
    Recorder& recorder_;
    uint32_t first_;
    std::map<uint32_t, Value> loaded_;
    std::map<uint32_t, Data> stored_;
    std::vector<Value> data_;
};

Recorder::Recorder(const Netlist& netlist, State& state, const Folds& folds)
    : netlist_(netlist), state_(state), folds_(folds), foldedStates_(netlist.devices.size()),
      firstArgument_(slotAt(netlist.registers.size())),
      firstScratch_(slotAt(firstArgument_ + mostArguments(netlist))),
      fanout_(netlist, Fanout::Reach::Control), control_(netlist.nodes.size()),
      agenda_(netlist.nodes.size() + netlist.effects.size()), candidates_(netlist.effects.size()),
      values_(netlist.nodes.size()), readers_(netlist.registers.size()),
      moveInto_(netlist.registers.size(), noMove) {
    state.needSlots(firstScratch_);
    for (size_t device = 0; device < foldedStates_.size(); ++device)
        foldedStates_[device] = state.slots[netlist.devices[device].folded];
    for (const Signal signal : netlist.signals()) {
        const Node& node = netlist.nodes[signal];
        const auto [a, b, c] = node.fields;
        if (!node.control)
            continue;
        if (node.op == Op::Constant)
            control_[signal] = Partial::of(node.value());
        else if (node.op == Op::Register)
            control_[signal] = Partial::of(state.slots[a]);
        else if (node.op != Op::Decide)
            control_[signal] = evaluatePartly(node, control_[a], control_[b], control_[c]);
    }
    for (uint32_t i = 0; i < netlist.effects.size(); ++i)
        candidates_.assign(i, !control_[netlist.effects[i].enable].is(0));
}

void Recorder::setControl(uint32_t reg, uint64_t value) {
    if (const uint32_t device = folds_.deviceOf(reg); device != Folds::noDevice)
        foldedStates_[device] = value;
    const Signal signal = fanout_.signalOf(reg);
    if (signal == noSignal || control_[signal].is(value))
        return;
    control_[signal] = Partial::of(value);
    for (const uint32_t reader : fanout_.readers(signal))
        agenda_.insert(reader);
}

void Recorder::settleControl() {
    const auto nodes = static_cast<uint32_t>(netlist_.nodes.size());
    agenda_.drain([&](uint32_t index) {
        if (index >= nodes) {
            candidates_.assign(index - nodes,
                               !control_[netlist_.effects[index - nodes].enable].is(0));
            return;
        }
        const Node& node = netlist_.nodes[index];
        const auto [a, b, c] = node.fields;
        const Partial value = evaluatePartly(node, control_[a], control_[b], control_[c]);
        if (value == control_[index])
            return;
        control_[index] = value;
        for (const uint32_t reader : fanout_.readers(signalAt(index)))
            agenda_.insert(reader);
    });
}

Recording& Recorder::record() {
    settleControl();
    if (++serial_ == 0) {
        values_.assign(values_.size(), {});
        guardedIn_.clear();
        serial_ = 1;
    }
    nextScratch_ = firstScratch_;
    recording_.instructions.clear();
    recording_.changes.clear();
    recording_.tallies.clear();
    enabled_.clear();
    moves_.clear();
    constantLoads_.clear();

    candidates_.forEach([&](uint32_t index) { prepare(netlist_.effects[index]); });
    for (const Effect* effect : enabled_)
        if (effect->action == Action::Step && foldedStates_[effect->target])
            trace(effect->target);
    for (const Effect* effect : enabled_)
        addEffect(*effect);
    addMoves();
    recording_.instructions.insert(recording_.instructions.end(), constantLoads_.begin(),
                                   constantLoads_.end());
    for (const Effect* effect : enabled_)
        if (effect->action == Action::Step && !foldedStates_[effect->target])
            recording_.instructions.push_back({Code::Step, 64, effect->target});
    state_.needSlots(nextScratch_ + 1); // one more breaks rings of moves
    return recording_;
}

void Recorder::prepare(const Effect& effect) {
    if (!resolve(effect.enable).now)
        return;
    for (const Signal operand : netlist_.operands(effect))
        resolve(operand);
    enabled_.push_back(&effect);
}

uint32_t Recorder::foldedStateOf(uint32_t reg) const {
    const uint32_t device = folds_.deviceOf(reg);
    return device == Folds::noDevice ? 0 : foldedStates_[device];
}

void Recorder::trace(uint32_t device) {
    const DeviceSpec& spec = netlist_.devices[device];
    DeviceTracer tracer(*this, spec);
    recording_.changes.push_back({spec.folded, folds_[device].step(foldedStates_[device], tracer)});
    tracer.finish();
}

void Recorder::load(uint32_t reg, const Value& value) {
    if (value.slot == fixed)
        constantLoads_.push_back(constantInto(slotAt(reg), value.now));
    else if (value.slot != reg)
        moves_.push_back({slotAt(reg), value.slot});
}

void Recorder::addEffect(const Effect& effect) {
    const auto operands = netlist_.operands(effect);
    switch (effect.action) {
    case Action::Load:
        if (netlist_.loadsControl(effect))
            recording_.changes.push_back({effect.target, values_[operands[0]].now});
        else if (!foldedStateOf(effect.target))
            load(effect.target, values_[operands[0]]);
        break;
    case Action::Write:
        recording_.instructions.push_back(
            {Code::Write, 64, effect.target, slotOf(operands[0]), slotOf(operands[1])});
        break;
    case Action::Step: break; // it comes after the moves
    case Action::Pause: recording_.instructions.push_back({Code::Pause}); break;
    case Action::Count: recording_.tallies.push_back(effect.target); break;
    case Action::Report:
        passArguments(operands);
        recording_.instructions.push_back(
            {Code::Report, 64, effect.target, firstArgument_, 0, effect.count});
        break;
    }
}

/// Registers load all at once, so a move must wait for those that read its target.
void Recorder::addMoves() {
    const auto isRegister = [&](Slot slot) { return slot < firstArgument_; };
    for (uint32_t i = 0; i < moves_.size(); ++i) {
        moveInto_[moves_[i].to] = i;
        if (isRegister(moves_[i].from))
            ++readers_[moves_[i].from];
    }
    // Emits the move into `to`, then the one that this frees, and so on. `saved` is in scratch.
    const auto emitChain = [&](Slot to, Slot saved) {
        while (isRegister(to) && moveInto_[to] != noMove && readers_[to] == 0) {
            const Slot from = moves_[std::exchange(moveInto_[to], noMove)].from;
            recording_.instructions.push_back(
                {Code::Move, 64, to, from == saved ? nextScratch_ : from});
            if (isRegister(from) && from != saved)
                --readers_[from];
            to = from;
        }
    };
    for (const Move& move : moves_)
        emitChain(move.to, fixed);
    for (const Move& move : moves_) { // only rings are left
        if (moveInto_[move.to] == noMove)
            continue;
        recording_.instructions.push_back({Code::Move, 64, nextScratch_, move.to});
        readers_[move.to] = 0;
        emitChain(move.to, move.to);
    }
}

/// Depth first, on a stack of its own: a path can be as long as the circuit.
const Recorder::Value& Recorder::resolve(Signal root) {
    if (!isResolved(root))
        stack_.push_back(root);
    while (!stack_.empty()) {
        const Signal signal = stack_.back();
        const Node& node = netlist_.nodes[signal];
        if (const Signal missing = missingOperand(node); missing != noSignal) {
            stack_.push_back(missing);
        } else {
            values_[signal] = compute(node);
            values_[signal].recording = serial_;
            stack_.pop_back();
        }
    }
    return values_[root];
}

inline bool Recorder::isResolved(Signal signal) {
    if (control_[signal].known)
        values_[signal] = {control_[signal].value, fixed, serial_};
    return values_[signal].recording == serial_;
}

/// The next operand that the node's value hangs on, if any.
inline Signal Recorder::missingOperand(const Node& node) {
    const auto [a, b, c] = node.fields;
    if (isOperator(node.op)) {
        if (control_[b].known && absorbs(node.op, node.width, control_[b].value))
            return isResolved(b) ? noSignal : b;
        if (!isResolved(a))
            return a;
        if (values_[a].slot == fixed && absorbs(node.op, node.width, values_[a].now))
            return noSignal;
        if (values_[a].slot == fixed && node.op == Op::Select) {
            const Signal chosen = values_[a].now ? b : c;
            return isResolved(chosen) ? noSignal : chosen;
        }
    }
    for (const Signal operand : netlist_.operands(node))
        if (!isResolved(operand))
            return operand;
    return noSignal;
}

Recorder::Value Recorder::compute(const Node& node) {
    const auto [a, b, c] = node.fields;
    switch (node.op) {
    case Op::Register:
        if (const uint32_t state = foldedStateOf(a))
            if (const uint32_t device = folds_.deviceOf(a);
                const auto output = folds_[device].outputOf(
                    state, uint32_t{a} - netlist_.devices[device].firstRegister))
                return {*output, fixed};
        return {state_.slots[a], slotAt(a)};
    case Op::Decide: return guard(values_[a]);
    case Op::Read: return emit({Code::Read, 64, 0, slotOf(a), b}, state_.arrays[b][values_[a].now]);
    case Op::Call:
        passArguments(netlist_.operands(node));
        return emit({Code::Call, 64, 0, firstArgument_, a, c},
                    netlist_.functions[a](LimbSpan(state_.slots).subspan(firstArgument_, c)));
    default: return computeOperator(node);
    }
}

Recorder::Value Recorder::computeOperator(const Node& node) {
    const auto [a, b, c] = node.fields;
    const auto isFixed = [&](Signal s) { return isResolved(s) && values_[s].slot == fixed; };
    if (node.op == Op::Select && isFixed(a))
        return values_[values_[a].now ? b : c];
    for (const Signal operand : {a, b})
        if (isFixed(operand) && absorbs(node.op, node.width, values_[operand].now))
            return values_[operand];
    // Operands that the operator does not have are the constant 0.
    const bool folds = std::ranges::count_if(node.fields, isFixed) == 3;
    const uint64_t now =
        evaluate(node.op, node.width, values_[a].now, values_[b].now, values_[c].now);
    if (folds)
        return {now, fixed};
    std::array<Slot, 3> slots = {};
    for (unsigned i = 0; i < arityOf(node.op); ++i)
        slots[i] = slotOf(node.fields[i]);
    return emit({static_cast<Code>(node.op), node.width, 0, slots[0], slots[1], slots[2]}, now);
}

Recorder::Value Recorder::guard(const Value& bit) {
    if (bit.slot == fixed)
        return bit;
    guardedIn_.resize(std::max<size_t>(guardedIn_.size(), nextScratch_));
    if (std::exchange(guardedIn_[bit.slot], serial_) != serial_)
        recording_.instructions.push_back({Code::Guard, 1, 0, bit.slot, uint32_t(bit.now)});
    return {bit.now, fixed};
}

Recorder::Value Recorder::emit(Instruction instruction, uint64_t now) {
    const Slot slot = std::exchange(nextScratch_, slotAt(nextScratch_ + 1));
    instruction.to = slot;
    recording_.instructions.push_back(instruction);
    return {now, slot};
}

void Recorder::passArguments(std::span<const Signal> signals) {
    Slot argument = firstArgument_;
    for (const Signal signal : signals) {
        const Value& value = values_[signal];
        recording_.instructions.push_back(value.slot == fixed
                                              ? constantInto(argument, value.now)
                                              : Instruction{Code::Move, 64, argument, value.slot});
        state_.slots[argument] = value.now;
        argument = slotAt(argument + 1);
    }
}

Slot Recorder::slotOf(const Value& value) {
    return value.slot == fixed ? emit(constantInto({}, value.now), value.now).slot : value.slot;
}

} // namespace sluice::engine
