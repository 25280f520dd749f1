#include "engine/tables/sampler.h"

#include <algorithm>
#include <utility>

#include "engine/code/translate.h"

namespace sluice::engine::tables {
namespace {

/// A signal that changes on events costs as much as this many compiled nodes.
constexpr uint64_t nodesPerChange = 50;
/// Enough cycles to tell how busy events are.
constexpr uint64_t cyclesToJudge = 16;
/// While a node is compiled, it takes about this much memory.
constexpr size_t bytesPerNode = 300;

} // namespace

Sampler::Sampler(const TierShared& shared, Sample& sample)
    : shared_(shared), netlist_(shared.workspace.netlist), state_(shared.workspace.state),
      sample_(sample), events_(netlist_, state_, shared.workspace.listener, this) {}

bool Sampler::run(uint64_t cycles) {
    const auto most = static_cast<unsigned>(std::min<uint64_t>(cycles, sample_.cyclesAtOnce()));
    if (program_ && runCompiled(most) == most)
        return false;
    const bool paused = runEvents();
    if (!program_ && eventCycles_ % cyclesToJudge == 0 &&
        std::exchange(changes_, 0) * nodesPerChange > cyclesToJudge * netlist_.nodes.size() &&
        bytesPerNode * netlist_.nodes.size() < shared_.tierBytes())
        compile();
    return paused;
}

/// Beside the program, this only runs the cycles that pause, and they are not recorded.
bool Sampler::runEvents() {
    if (std::exchange(eventsStale_, false))
        events_.reload();
    const bool paused = events_.run(state_.cycle + 1);
    sample_.advance(program_ ? 0 : 1);
    ++eventCycles_;
    ++shared_.statistics.eventCycles;
    return paused;
}

void Sampler::changes(Signal signal, uint64_t value) {
    changes_ += eventCycles_ > 0 ? 1 : 0;
    for (unsigned bit = 0; bit < sample_.widthOf(signal) && !program_; ++bit)
        sample_.record(signal, bit, value >> bit, 1);
}

unsigned Sampler::runCompiled(unsigned cycles) {
    const uint64_t first = state_.cycle;
    program_->run(0, first + cycles);
    cycles = static_cast<unsigned>(state_.cycle - first);
    if (cycles == 0)
        return 0;
    const uint64_t* values = &state_.slots[netlist_.registers.size()];
    for (const auto [signal, bit] : bits_)
        sample_.record(signal, bit, *values++, cycles);
    for (const auto [tally, slot] : counted_)
        if (const uint64_t fired = state_.slots[slot] << (64 - cycles))
            state_.tallies[tally].add({static_cast<uint64_t>(std::popcount(fired)),
                                       first + std::countl_zero(fired),
                                       first + 63 - std::countr_zero(fired)});
    sample_.advance(cycles);
    shared_.statistics.gateCycles += cycles;
    eventsStale_ = true;
    return cycles;
}

void Sampler::compile() {
    using code::Kind;
    using logic::Action;
    code::Block block;
    std::vector<code::Value> values;
    values.reserve(netlist_.nodes.size());
    for (const logic::Node& node : netlist_.nodes)
        values.push_back(addNode(block, netlist_, node, netlist_.operands(node), values));
    for (const logic::Effect& effect : netlist_.effects)
        if (effect.action == Action::Pause)
            block.add(Kind::Guard, 1, {values[effect.enable], block.constant(0)},
                      code::Target().bits);

    std::vector<uint32_t> slotOf(netlist_.nodes.size());
    for (const Signal signal : netlist_.signals()) {
        for (uint32_t bit = 0; bit < sample_.widthOf(signal); ++bit) {
            const uint32_t slot = slotOf[signal] = netlist_.registers.size() + bits_.size();
            code::Value value = values[signal];
            if (sample_.widthOf(signal) > 1)
                value = block.add(Kind::And, 64,
                                  {block.add(Kind::ShrU, 64, {value, block.constant(bit)}),
                                   values[logic::oneSignal]});
            const code::Value earlier = block.add(
                Kind::Shl, 64, {block.add(Kind::Load, 64, {}, slot), values[logic::oneSignal]});
            block.add(Kind::Store, 64, {block.add(Kind::Add, 64, {earlier, value})}, slot);
            bits_.push_back({signal, bit});
        }
    }
    for (const bool steps : {false, true})
        for (const logic::Effect& effect : netlist_.effects) {
            if (effect.action == Action::Pause || (effect.action == Action::Step) != steps)
                continue;
            if (effect.action == Action::Count)
                counted_.push_back({effect.target, slotOf[effect.enable]});
            else
                addEffect(block, netlist_, effect, netlist_.operands(effect), values);
        }
    block.next = code::Target::block(0);
    state_.needSlots(netlist_.registers.size() + bits_.size());
    std::vector<code::Block> blocks;
    blocks.push_back(std::move(block));
    program_ = shared_.compile(std::move(blocks), shared_.workspace);
}

} // namespace sluice::engine::tables
