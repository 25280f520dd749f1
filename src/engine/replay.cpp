#include "engine/replay.h"

#include <algorithm>
#include <utility>

namespace sluice::engine {

Replay::Replay(std::span<const logic::Netlist> regions, State& state, Listener& listener,
               const Tuning& tuning, Statistics& statistics)
    : state_(state), tuning_(tuning), statistics_(statistics),
      slots_(regions, state), position_{regions[0], state, listener} {
    for (const logic::Netlist& netlist : regions)
        regions_.emplace_back(netlist, state, slots_);
    clear();
}

void Replay::reload() {
    position_.current.clear();
    for (Region& region : regions_) {
        region.inRecorder = region.inSlots = region.states.encode(state_.slots);
        position_.current.push_back(table_.stateOf(position_.current.size(), region.inSlots));
        for (uint32_t reg = 0; reg < region.netlist.registers.size(); ++reg)
            if (region.netlist.registers[reg].role == logic::Role::Control)
                region.recorder.setControl(reg, state_.slots[reg]);
    }
}

void Replay::clear() {
    settleTallies();
    table_ = Table();
    for (Region& region : regions_)
        region.states.clear();
    if (tuning_.top == Tier::Native && !statistics_.codeRefused)
        native_ = Native::make(slots_, table_, position_);
    reload();
}

size_t Replay::bytes() const {
    size_t total = table_.bytes() + (native_ ? native_->bytes() : 0);
    for (const Region& region : regions_)
        total += region.states.bytes();
    return total;
}

Replay::Stop Replay::run(uint64_t until, uint64_t& allowance) {
    position_.until = until;
    position_.stopped = false;
    Stop stop = Stop::Reached;
    uint64_t charged = UINT64_MAX; // the last cycle that was taken off the allowance
    for (bool tryNative = true; state_.cycle < position_.until;) {
        if (tryNative && runNative())
            break;
        const Pause pause = interpret();
        tryNative = pause == Pause::Hot;
        if (pause != Pause::Miss)
            continue;
        if (position_.region == 0 && bytes() > tuning_.tableBytes)
            stop = Stop::Full;
        else if (position_.region == 0 && allowance == 0)
            stop = Stop::Allowance;
        if (stop != Stop::Reached)
            break;
        if (std::exchange(charged, state_.cycle) != state_.cycle && allowance > 0)
            --allowance;
        record();
    }
    for (uint32_t region = 0; region < regions_.size(); ++region)
        for (const auto& [reg, value] : catchUp(region, regions_[region].inSlots))
            state_.slots[reg] = value;
    return position_.stopped ? Stop::Listener : stop;
}

/// Compiles the present state if it is hot, and runs native code if it has some. Gives whether that
/// came to the end.
bool Replay::runNative() {
    const StateNumber state = position_.current[position_.region];
    if (native_ && table_.heat[state] >= tuning_.heat) {
        const size_t before = native_->bytes();
        statistics_.codeRefused =
            !native_->compile(table_.takeWarmStates(state, position_.current));
        ++statistics_.compilations;
        statistics_.codeBytes += native_->bytes() - before;
        if (statistics_.codeRefused) {
            native_.reset();
            std::ranges::fill(table_.heat, 0);
            std::ranges::fill(table_.compiled, 0);
        }
    }
    if (!native_ || !native_->has(state))
        return false;
    const uint64_t start = state_.cycle;
    native_->run();
    statistics_.nativeCycles += state_.cycle - start;
    return state_.cycle == position_.until;
}

std::span<const ControlStates::Change> Replay::catchUp(uint32_t region, ControlStates::Root& root) {
    const ControlStates::Root now = table_.roots[position_.current[region]];
    changes_.clear();
    regions_[region].states.difference(std::exchange(root, now), now, changes_);
    return changes_;
}

void Replay::record() {
    const uint32_t number = position_.region;
    Region& region = regions_[number];
    for (const auto& [reg, value] : catchUp(number, region.inRecorder))
        region.recorder.setControl(reg, value);
    Recording& recording = region.recorder.record();
    const StateNumber next =
        table_.stateOf(number, region.states.apply(region.inRecorder, recording.changes));
    table_.add(position_.current[number], recording, next, (number + 1) % regions_.size(),
               state_.cycle);
    ++statistics_.recordings;
}

Replay::Pause Replay::interpret() {
    uint64_t* const slots = state_.slots.data();
    Limbs* const arrays = state_.arrays.data();
    const Instruction* const code = table_.code.data();
    StateNumber* const current = position_.current.data();
    const logic::Netlist& netlist = position_.netlist;
    StateNumber state = current[position_.region];

    for (const Instruction* next = code + table_.entries[state];;) {
        const Instruction& i = *next++;
        switch (i.code) {
#define SLUICE_ROW(name, arity, value)                                                             \
    case Code::name:                                                                               \
        slots[i.to] = evaluate(logic::Op::name, i.width, slots[i.a], slots[i.b], slots[i.c]);      \
        break;
            SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
        case Code::Move: slots[i.to] = slots[i.a]; break;
        case Code::Read: slots[i.to] = arrays[i.b][slots[i.a]]; break;
        case Code::Write: arrays[i.to][slots[i.a]] = slots[i.b]; break;
        case Code::Call: slots[i.to] = netlist.functions[i.b]({slots + i.a, i.c}); break;
        case Code::Step: netlist.devices[i.to].device->step(slots + i.a); break;
        case Code::Report: position_.report(i.to, state_.cycle, {slots + i.a, i.c}); break;
        case Code::Miss: return Pause::Miss;
        case Code::Guard:
            if (slots[i.a] != i.b)
                next = code + i.to;
            break;
        case Code::End:
            ++table_.paths[i.a].runs.count;
            table_.paths[i.a].runs.last = state_.cycle;
            table_.heat[state] += native_ ? 1 : 0;
            current[i.b] = i.to;
            position_.region = i.c;
            state = current[i.c];
            if (i.c == 0 && ++state_.cycle == position_.until)
                return Pause::Reached;
            if (table_.compiled[state] || table_.heat[state] >= tuning_.heat)
                return Pause::Hot;
            next = code + table_.entries[state];
            break;
        }
    }
}

} // namespace sluice::engine
