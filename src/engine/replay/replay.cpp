#include "engine/replay/replay.h"

#include <algorithm>
#include <utility>

namespace sluice::engine {
namespace {

/// `run` returns after so many recordings.
constexpr uint32_t recordingsPerRun = 16;
/// A compilation costs as much as this many more instructions, for its calls to the system.
constexpr uint64_t compilationOverhead = 200;
/// To leave a program and enter one costs as much as interpreting this many instructions.
constexpr uint64_t entranceWork = 10;
/// While a recorded instruction is compiled, it takes about this much memory.
constexpr size_t bytesToCompile = 160;

} // namespace

Replay::Replay(const TierShared& shared)
    : shared_(shared), netlist_(shared.workspace.netlist), state_(shared.workspace.state),
      states_(netlist_), folds_(netlist_, shared.tuning.cyclesToFold),
      recorder_(netlist_, state_, folds_),
      workLimit_(compilationOverhead * shared.tuning.runsToCompile) {
    inRecorder_ = states_.encode(state_.slots);
    reload();
}

void Replay::reload() {
    folds_.fold(state_);
    inSlots_ = states_.encode(state_.slots);
    current_ = table_.stateOf(inSlots_);
    entrances_.resize(table_.entries.size());
}

void Replay::clear() {
    settleTallies();
    for (const auto& [reg, value] : catchUp(inSlots_))
        state_.slots[reg] = value;
    for (const auto& [reg, value] : catchUp(inRecorder_))
        recorder_.setControl(reg, value);
    chunks_.clear();
    chunkBytes_ = 0;
    entrances_ = std::vector<Entrance>();
    table_ = Table();
    states_.clear();
    inRecorder_ = states_.encode(state_.slots);
    folds_.unfold(state_);
    reload();
    ++shared_.statistics.clears;
}

size_t Replay::bytes() const {
    return table_.bytes() + states_.bytes() + bytesOf(entrances_) + chunkBytes_;
}

bool Replay::run(uint64_t until) {
    Statistics& statistics = shared_.statistics;
    if (folds_.review(statistics.replayCycles, statistics.recordings))
        reload();
    const uint64_t start = state_.cycle;
    const uint64_t compilations = statistics.compilations;
    Stop stop = Stop::Entrance;
    uint32_t recordings = 0;
    while (state_.cycle < until && stop != Stop::Paused) {
        if (stop != Stop::Miss && entrances_[current_].chunk)
            runCompiled(until);
        stop = state_.cycle < until ? interpret(until) : Stop::Reached;
        if (stop == Stop::Costly)
            considerCompiling();
        if (stop == Stop::Miss && ++recordings > recordingsPerRun)
            break;
        if (stop == Stop::Miss)
            record();
    }
    for (const auto& [reg, value] : catchUp(inSlots_))
        state_.slots[reg] = value;
    folds_.unfold(state_);
    isFolding_ = folds_.isOn() && (recordings > 0 || statistics.compilations > compilations);
    statistics.foldedCycles += folds_.isOn() ? state_.cycle - start : 0;
    statistics.replayCycles += state_.cycle - start;
    statistics.states = table_.roots.size();
    statistics.paths = table_.paths.size();
    return stop == Stop::Paused;
}

std::span<const ControlStates::Change> Replay::catchUp(ControlStates::Root& root) {
    const ControlStates::Root now = table_.roots[current_];
    changes_.clear();
    states_.difference(std::exchange(root, now), now, changes_);
    return changes_;
}

void Replay::record() {
    if (3 * bytes() > shared_.tierBytes()) // a vector that grows is there three times for a moment
        clear();
    for (const auto& [reg, value] : catchUp(inRecorder_))
        recorder_.setControl(reg, value);
    Recording& recording = recorder_.record();
    const StateNumber next = table_.stateOf(states_.apply(inRecorder_, recording.changes));
    table_.add(current_, recording, next);
    entrances_.resize(table_.entries.size());
    ++shared_.statistics.recordings;
}

void Replay::runCompiled(uint64_t until) {
    const auto [chunk, block] = entrances_[current_];
    const uint64_t start = state_.cycle;
    current_ = StateNumber{
        chunk->program->run(block, start + std::min(until - start, chunk->cyclesToFusing))};
    const uint64_t cycles = state_.cycle - start;
    shared_.statistics.nativeCycles += shared_.runsNative() ? cycles : 0;
    work_ += entranceWork;

    // A trace does not start unless it can end, so the limit may never be met exactly.
    chunk->cyclesToFusing -= cycles;
    if (chunk->cyclesToFusing < mostTraceCycles) {
        chunk->cyclesToFusing = UINT64_MAX;
        collectRuns();
        compile(WarmStates(table_, current_), Loops::Fused);
    }
}

void Replay::considerCompiling() {
    collectRuns();
    const WarmStates warm(table_, current_);
    const uint64_t cost =
        (warm.instructions() + compilationOverhead) * shared_.tuning.runsToCompile;
    const auto isKnown = [&](const auto& state) {
        const Chunk* chunk = entrances_[state.first].chunk;
        return chunk && chunk->instructions == warm.instructions();
    };
    if (work_ < cost) {
        workLimit_ = cost;
        return;
    }
    if (std::ranges::none_of(warm.paths(), isKnown))
        compile(warm, Loops::Plain);
    work_ = 0;
    workLimit_ = cost;
}

void Replay::compile(const WarmStates& warm, Loops loops) {
    if (warm.paths().empty() ||
        bytes() + bytesToCompile * warm.instructions() > shared_.tierBytes())
        return;
    Traces traces = makeTraces(netlist_, table_, warm, loops);
    for (code::Block& block : traces.blocks)
        block.counted = loops == Loops::Plain || netlist_.tallies > 0;

    Chunk& chunk = chunks_.emplace_back(
        Chunk{shared_.compile(std::move(traces.blocks), shared_.workspace), std::move(traces.paths),
              warm.instructions(), UINT64_MAX, traces.heads.size()});
    if (loops == Loops::Plain)
        chunk.cyclesToFusing = mostTraceCycles + shared_.tuning.runsToFuse * warm.paths().size();
    chunk.bytes = chunk.program->bytes() + bytesOf(chunk.paths);
    for (const std::vector<PathNumber>& paths : chunk.paths)
        chunk.bytes += bytesOf(paths);
    chunkBytes_ += chunk.bytes;

    for (const auto& [state, paths] : warm.paths())
        if (Chunk* old = std::exchange(entrances_[state], {}).chunk)
            --old->entrances;
    for (const auto& [state, block] : traces.heads)
        entrances_[state] = {&chunk, block};
    std::erase_if(chunks_, [&](const Chunk& old) {
        chunkBytes_ -= old.entrances == 0 ? old.bytes : 0;
        return old.entrances == 0;
    });
}

void Replay::collectRuns() {
    for (Chunk& chunk : chunks_) {
        const std::span<Tally> runs = chunk.program->runs();
        for (size_t block = 0; block < runs.size(); ++block) {
            if (runs[block].count == 0)
                continue;
            Tally ofPath = runs[block];
            for (const PathNumber path : chunk.paths[block]) {
                table_.paths[path].runs.add(ofPath);
                ++ofPath.first;
                ++ofPath.last;
            }
            runs[block].count = 0;
        }
    }
}

void Replay::settleTallies() {
    collectRuns();
    table_.settleTallies(state_.tallies);
}

Replay::Stop Replay::interpret(uint64_t until) {
    uint64_t* const slots = state_.slots.data();
    Words* const arrays = state_.arrays.data();
    const Instruction* const code = table_.code.data();
    bool paused = false;

    for (const Instruction* next = code + table_.entries[current_];;) {
        const Instruction& i = *next++;
        switch (i.code) {
#define SLUICE_ROW(name, arity, value)                                                             \
    case Code::name:                                                                               \
        slots[i.to] = evaluate(logic::Op::name, i.width, slots[i.a], slots[i.b], slots[i.c]);      \
        break;
            SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
        case Code::Move: slots[i.to] = slots[i.a]; break;
        case Code::Constant: slots[i.to] = i.constant(); break;
        case Code::Read: slots[i.to] = arrays[i.b][slots[i.a]]; break;
        case Code::Write: arrays[i.to].set(slots[i.a], slots[i.b]); break;
        case Code::Call: slots[i.to] = netlist_.functions[i.b]({slots + i.a, i.c}); break;
        case Code::Step: state_.step(netlist_.devices[i.to]); break;
        case Code::Report:
            shared_.workspace.listener.report(i.to, state_.cycle, {slots + i.a, i.c});
            break;
        case Code::Pause: paused = true; break;
        case Code::Miss: return Stop::Miss;
        case Code::Guard:
            if (slots[i.a] != i.b)
                next = code + i.to;
            break;
        case Code::End:
            table_.paths[i.a].runs.add({1, state_.cycle, state_.cycle});
            ++state_.cycle;
            current_ = StateNumber{i.to};
            work_ += i.b;
            if (paused || state_.cycle == until)
                return paused ? Stop::Paused : Stop::Reached;
            if (work_ >= workLimit_)
                return Stop::Costly;
            if (entrances_[current_].chunk)
                return Stop::Entrance;
            next = code + table_.entries[current_];
            break;
        }
    }
}

} // namespace sluice::engine
