#include "simulation/token_order/program.h"

#include <set>

#include "engine/code/passes.h"

namespace sluice::token_order {
namespace {

/// Stands for a time that lean code has not stored. It wins every maximum, so all that depends on
/// it shows.
constexpr uint64_t unknown = uint64_t{1} << 62;
/// A batch runs so many instructions with all stores: some in any case, and more for each time and
/// each word that a checkpoint may have.
constexpr uint64_t shortestBatch = 50'000;
constexpr uint64_t batchOfATime = 400;
constexpr uint64_t batchOfAWord = 8;
/// A time that is not stored anew within this share of a batch is kept.
constexpr uint64_t trialsInABatch = 4;
/// The times that lean code leaves out may be a little later than those that it has.
constexpr uint64_t slack = 16;

} // namespace

Program::Program(Flow flow, Runner& runner, const engine::TierShared& shared,
                 const std::vector<bool>& alwaysKept)
    : runner_(runner),
      shared_(shared), workspace_{runner.graph.layout, runner.state, runner.numbers},
      bounds_(applyBounds(flow, runner.graph, runner.state.slots)), blockOf_(flow.markings),
      times_(flow.times), stored_(times_.size()) {
    for (uint32_t edge = flow.edges.size(); edge-- > 0;)
        blockOf_[flow.edges[edge].from] = edge;
    compileCareful(flow);

    Flow::Times kept(times_.size());
    for (size_t time = 0; time < times_.size(); ++time)
        kept[time] = alwaysKept[times_[time]];
    live_ = flow.liveTimes(kept);
    runner.state.cycle = 0;
    save(older_, 0);
    const std::vector<Slot> rare = runCarefully(0, batch_ / trialsInABatch + 1);
    restore(older_);
    for (const Slot slot : rare)
        kept.set(flow.timeOf[slot]);
    if (!rare.empty())
        live_ = flow.liveTimes(kept);
    compileLean(flow);
}

void Program::compileCareful(const Flow& flow) {
    std::set<Slot> written;
    std::set<uint32_t> arrays;
    uint64_t instructions = 0;
    uint64_t counted = 0;
    for (const Flow::Edge& edge : flow.edges) {
        instructions += edge.runs * carefulBlocks_.emplace_back(edge.block).code.size();
        counted += edge.runs * edge.block.cycles;
        for (const code::Instruction& i : edge.block.code) {
            if (i.kind == code::Kind::Write)
                arrays.insert(i.lower());
            if (i.kind == code::Kind::Store && written.insert(i.lower()).second &&
                flow.timeOf[i.number] != none)
                stored_.set(flow.timeOf[i.number]);
        }
    }
    careful_ = interpret(carefulBlocks_, workspace_);
    written_.assign(written.begin(), written.end());
    writtenArrays_.assign(arrays.begin(), arrays.end());

    uint64_t batch = shortestBatch + batchOfATime * times_.size();
    for (const uint32_t array : arrays)
        batch += batchOfAWord * runner_.state.arrays[array].size();
    instructionsOfABlock_ = instructions / counted + 1;
    batch_ = batch / instructionsOfABlock_ + 1;
}

void Program::compileLean(Flow& flow) {
    std::vector<code::Block> blocks;
    Flow::Times stored(times_.size());
    for (Flow::Edge& edge : flow.edges) {
        for (code::Instruction& i : edge.block.code) {
            const uint32_t time = i.kind == code::Kind::Store ? flow.timeOf[i.number] : none;
            if (time == none)
                continue;
            if (live_[edge.to][time])
                stored.set(time);
            else
                i = {};
        }
        blocks.push_back(std::move(edge.block));
    }
    lean_ = shared_.compile(std::move(blocks), workspace_);

    const auto isTime = [&](Slot slot) { return flow.timeOf[slot] != none; };
    std::erase_if(written_, [&](Slot slot) { return isTime(slot) && !stored[flow.timeOf[slot]]; });
    writtenTimes_ = std::ranges::stable_partition(written_, isTime).begin() - written_.begin();
}

bool Program::mayStart() const {
    return std::ranges::all_of(
        bounds_, [&](const Bound& bound) { return bound.holds(runner_.state.slots); });
}

size_t Program::bytes() const {
    return 2 * careful_->bytes() + lean_->bytes() + live_.size() * times_.size() / 8;
}

void Program::save(Checkpoint& into, uint32_t marking) const {
    const engine::State& state = runner_.state;
    into.blocks = state.cycle;
    into.marking = marking;
    into.slots.resize(written_.size());
    std::ranges::transform(written_, into.slots.begin(),
                           [&](Slot slot) { return state.slots[slot]; });
    into.arrays.resize(writtenArrays_.size());
    for (size_t i = 0; i < writtenArrays_.size(); ++i)
        into.arrays[i] = state.arrays[writtenArrays_[i]];
    into.delivered.clear();
    for (const Limbs& tokens : runner_.numbers.delivered)
        into.delivered.push_back(tokens.size());
}

void Program::restore(const Checkpoint& from) {
    engine::State& state = runner_.state;
    state.cycle = from.blocks;
    for (size_t i = 0; i < written_.size(); ++i)
        state.slots[written_[i]] = from.slots[i];
    for (size_t i = 0; i < writtenArrays_.size(); ++i)
        state.arrays[writtenArrays_[i]].write(0, from.arrays[i]);
    for (size_t i = 0; i < from.delivered.size(); ++i)
        runner_.numbers.delivered[i].resize(from.delivered[i]);
}

std::vector<Slot> Program::runCarefully(uint32_t marking, uint64_t until) {
    std::vector<uint64_t>& slots = runner_.state.slots;
    for (size_t time = 0; time < times_.size(); ++time)
        if (stored_[time] && !live_[marking][time])
            slots[times_[time]] = unknown;
    careful_->run(blockOf_[marking], until);
    std::vector<Slot> left;
    std::ranges::copy_if(times_, std::back_inserter(left),
                         [&](Slot slot) { return slots[slot] >= unknown - epoch; });
    return left;
}

Program::Exit Program::run(const std::function<void()>& pulse) {
    engine::State& state = runner_.state;
    const auto latest = [&] {
        uint64_t time = 0;
        for (const Slot slot : std::span(written_).first(writtenTimes_))
            time = std::max(time, state.slots[slot]);
        return time + slack;
    };
    const uint64_t horizon = runner_.numbers.horizon;
    state.cycle = 0;
    save(first_, 0);
    newer_ = older_ = first_;
    firstTimes_.clear();
    for (const Slot slot : times_)
        firstTimes_.push_back(state.slots[slot]);
    Exit exit{0};
    uint64_t end = 0;
    for (uint64_t blocks = batch_ / trialsInABatch + 1, time = latest();; pulse()) {
        const uint32_t marking = lean_->run(blockOf_[exit.marking], end + blocks);
        const uint64_t before = std::exchange(time, latest());
        if ((exit.isNearEnd = time >= horizon || state.slots[runner_.graph.alarm] != 0))
            break;
        exit.marking = marking;
        if (std::exchange(end, state.cycle) + blocks > state.cycle)
            break;
        if (end >= newer_.blocks + batch_) {
            std::swap(older_, newer_);
            save(newer_, marking);
        }
        // The last batches are shorter, so that little is left to the runner.
        const double half = static_cast<double>(blocks) * static_cast<double>(horizon - time) /
                            static_cast<double>(2 * (std::max(time, before) - before) + 1);
        blocks = std::clamp<uint64_t>(static_cast<uint64_t>(std::min(half, 1e15)), 1,
                                      std::min(batch_, 2 * blocks));
    }

    exit.instructions = end * instructionsOfABlock_;
    restore(older_);
    if (older_.blocks == 0) // all times are known there
        careful_->run(0, end);
    else
        exit.lost = runCarefully(older_.marking, end);
    if (!exit.lost.empty()) {
        restore(first_);
        for (size_t time = 0; time < times_.size(); ++time)
            state.slots[times_[time]] = firstTimes_[time];
        shared_.compile(carefulBlocks_, workspace_)->run(0, end);
    }
    return exit;
}

} // namespace sluice::token_order
