#include "engine/replay.h"

namespace sluice::engine {

Replay::Replay(const logic::Netlist& netlist, State& state, Listener& listener, size_t tableBytes)
    : netlist_(netlist), state_(state), listener_(listener), tableBytes_(tableBytes),
      states_(netlist), recorder_(netlist, state) {
    reload();
}

void Replay::reload() {
    inRecorder_ = inSlots_ = states_.encode(state_.slots);
    current_ = table_.stateOf(inSlots_);
    for (uint32_t reg = 0; reg < netlist_.registers.size(); ++reg)
        if (netlist_.registers[reg].role == logic::Role::Control)
            recorder_.setControl(reg, state_.slots[reg]);
}

void Replay::clear() {
    settleTallies();
    table_ = Table();
    states_.clear();
    reload();
}

Replay::Stop Replay::run(uint64_t until, uint64_t& allowance) {
    Stop stop = Stop::Reached;
    while (stop == Stop::Reached && state_.cycle < until) {
        if (interpret(until)) {
            stop = Stop::Listener;
        } else if (state_.cycle == until) {
            break;
        } else if (table_.bytes() + states_.bytes() > tableBytes_) {
            stop = Stop::Full;
        } else if (allowance == 0) {
            stop = Stop::Allowance;
        } else {
            --allowance;
            record();
        }
    }
    for (const auto& [reg, value] : catchUp(inSlots_))
        state_.slots[reg] = value;
    return stop;
}

std::span<const ControlStates::Change> Replay::catchUp(ControlStates::Root& root) {
    changes_.clear();
    states_.difference(root, table_.roots[current_], changes_);
    root = table_.roots[current_];
    return changes_;
}

void Replay::record() {
    for (const auto& [reg, value] : catchUp(inRecorder_))
        recorder_.setControl(reg, value);
    Recording& recording = recorder_.record();
    const StateNumber next = table_.stateOf(states_.apply(inRecorder_, recording.changes));
    table_.add(current_, recording, next, state_.cycle);
}

bool Replay::interpret(uint64_t until) {
    uint64_t* const slots = state_.slots.data();
    Limbs* const arrays = state_.arrays.data();
    const Instruction* const code = table_.code.data();
    const uint32_t* const entries = table_.entries.data();
    Table::Path* const paths = table_.paths.data();
    uint64_t cycle = state_.cycle;
    StateNumber current = current_;
    bool stopped = false;

    for (const Instruction* next = code + entries[current];;) {
        const Instruction& i = *next++;
        switch (i.code) {
#define SLUICE_ROW(name, arity, value)                                                             \
    case Code::name:                                                                               \
        slots[i.to] = evaluate(logic::Op::name, i.width, slots[i.a], slots[i.b], slots[i.c]);      \
        continue;
            SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
        case Code::Move: slots[i.to] = slots[i.a]; continue;
        case Code::Read: slots[i.to] = arrays[i.b][slots[i.a]]; continue;
        case Code::Write: arrays[i.to][slots[i.a]] = slots[i.b]; continue;
        case Code::Call: slots[i.to] = netlist_.functions[i.b]({slots + i.a, i.c}); continue;
        case Code::Step: netlist_.devices[i.to].device->step(slots + i.a); continue;
        case Code::Guard:
            if (slots[i.a] != i.b)
                next = code + i.to;
            continue;
        case Code::Report:
            if (listener_.report(i.to, cycle, {slots + i.a, i.c})) {
                stopped = true;
                until = cycle + 1;
            }
            continue;
        case Code::End:
            ++paths[i.a].runs.count;
            paths[i.a].runs.last = cycle;
            current = i.to;
            next = code + entries[current];
            if (++cycle < until)
                continue;
            break;
        case Code::Miss: break;
        }
        state_.cycle = cycle;
        current_ = current;
        return stopped;
    }
}

} // namespace sluice::engine
