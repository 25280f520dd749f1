#include "engine/tables/tables.h"

#include <algorithm>
#include <utility>

#include "engine/tables/cycle.h"
#include "engine/tables/entries.h"

namespace sluice::engine {
namespace {

/// A sampled cycle costs some tens on tables, so to review a plan after this many times the
/// cycles of the first sample costs a percent or two. The next review is four times as far off.
constexpr uint64_t samplesToReview = 1024;
/// Resting signals are forgotten if fewer than this share of those that have changed are active. A
/// review is keener, since it comes seldom, and so does the cost of being wrong.
constexpr double shareToForget = 0.3;
constexpr double shareToForgetInReview = 0.6;
/// Most entries are filled within this many times the cycles of the first sample.
constexpr uint64_t samplesToFill = 8;
/// A table that fills this many times the variety that it was planned for was misjudged.
constexpr uint64_t overgrowth = 64;
/// It is split, and so is each that has so many times fewer fills.
constexpr uint64_t shareOfOvergrown = 4;
constexpr uint16_t leastVariety = 4;
/// Above so many nodes, the entries of all clusters would leave the cache, and take long to fill.
constexpr size_t nodesOfFullVariety = 12'000;
/// Cycles that break assumptions come in runs, so the plan is tried ever more rarely, up to this.
constexpr uint64_t longestBurst = 64;
/// About what a node of the residue takes while it is planned and compiled, and afterwards.
constexpr size_t bytesToPlan = 120;
constexpr size_t bytesPlanned = 80;

uint16_t firstVariety(const TierShared& shared) {
    const bool isLarge = shared.workspace.netlist.nodes.size() > nodesOfFullVariety;
    return static_cast<uint16_t>(
        std::max<uint32_t>(leastVariety, shared.tuning.variety / (isLarge ? 2 : 1)));
}

tables::Plan planFor(const tables::Tasks& tasks, const tables::Residue& residue,
                     const tables::Sample& sample, std::span<const uint16_t> mostVariety) {
    tables::Variety variety(tasks, residue, sample, mostVariety);
    return {tasks, findClusters(tasks, variety)};
}

} // namespace

/// Each member is made from those before it.
struct Tables::Planned {
    Planned(const TierShared& shared, const code::Workspace& workspace, tables::Residue rest,
            const tables::Sample& sample, std::span<const uint16_t> variety)
        : residue(std::move(rest)), tasks(workspace.netlist, residue),
          plan(planFor(tasks, residue, sample, variety)), entries(tasks, plan),
          sampled(sample.length()) {
        const std::vector<tables::Section> sections = findSections(tasks, plan, residue, sample);
        shared.statistics.sections += sections.size();
        program = shared.compile(
            writeCycle(workspace.netlist, tasks, plan, sections, workspace.state), workspace);
    }

    size_t bytes() const {
        return bytesPlanned * residue.netlist.nodes.size() + entries.bytes() + program->bytes();
    }

    tables::Residue residue;
    tables::Tasks tasks;
    tables::Plan plan;
    tables::Entries entries;
    std::unique_ptr<code::Program> program;
    uint32_t sampled; ///< the cycles that it was made from
    bool overgrown = false;
};

Tables::Tables(const TierShared& shared)
    : shared_(shared), netlist_(shared.workspace.netlist),
      state_(shared.workspace.state), workspace_{netlist_, state_, shared.workspace.listener,
                                                 std::bind_front(&Tables::fill, this)},
      sample_(netlist_, shared.tierBytes() / 4), sampler_(shared, sample_),
      variety_(netlist_.nodes.size(), firstVariety(shared)),
      nextReview_(samplesToReview * shared.tuning.sampleCycles) {
    sample_.openWindow(shared.tuning.sampleCycles);
    if (shared.tuning.method == Method::Tables) { // then even a short run must be on tables
        plan(std::vector<bool>(netlist_.nodes.size()));
        nextReview_ = 4 * uint64_t{shared.tuning.sampleCycles};
    }
}

Tables::~Tables() = default;

void Tables::reload() {
    entered_ = false;
    sampler_.reload();
}

bool Tables::isPreparing() const {
    return cyclesSampled_ + cyclesRun_ < samplesToFill * shared_.tuning.sampleCycles;
}

size_t Tables::bytes() const {
    return sample_.bytes() + sampler_.bytes() + (planned_ ? planned_->bytes() : 0);
}

void Tables::settleTallies() {
    if (planned_)
        planned_->entries.settleTallies(state_.tallies);
}

bool Tables::run(uint64_t until) {
    while (state_.cycle < until) {
        // The second half of a window is filled in one go, so that it has the ordinary cycles too.
        if (planned_ && cyclesDue_ == 0 && !sample_.isInSecondHalf())
            runPlanned(until);
        if (state_.cycle < until && runSampled(until))
            return true;
    }
    return false;
}

void Tables::runPlanned(uint64_t until) {
    const uint64_t start = state_.cycle;
    if (enter()) {
        const tables::Plan& plan = planned_->plan;
        planned_->program->run(0, start + std::min(until - start, nextReview_ - cyclesRun_));
        for (uint32_t cluster = 0; cluster < plan.clusters(); ++cluster) {
            const uint64_t entry =
                state_.slots[tables::entrySlot(netlist_, plan.lastTableOf(cluster))];
            planned_->entries.store(cluster, std::bit_cast<const void*>(entry), state_.slots);
        }
        sampler_.reload();
    }
    const uint64_t cycles = state_.cycle - start;
    cyclesRun_ += cycles;
    shared_.statistics.tableCycles += cycles;
    shared_.statistics.nativeCycles += shared_.runsNative() ? cycles : 0;

    if (planned_->overgrown) {
        splitOvergrown();
        dropPlan();
    } else if (cyclesRun_ == nextReview_) {
        nextReview_ = std::max(4 * nextReview_, samplesToReview * shared_.tuning.sampleCycles);
        reviewing_ = true;
        cyclesDue_ = sample_.cyclesLeft();
    } else if (state_.cycle < until) {
        burst_ = cycles > burst_ ? 1 : std::min(2 * burst_, longestBurst);
        cyclesDue_ = burst_;
    }
}

/// The clusters whose tables have grown most get less variety in the next plan. The rest stay as
/// they are.
void Tables::splitOvergrown() {
    const std::vector<tables::TablePlan>& all = planned_->plan.tables();
    uint64_t most = 0;
    for (uint32_t table = 0; table < all.size(); ++table)
        most = std::max(most, planned_->entries.fillsOf(table));
    std::vector<unsigned> halvings(planned_->plan.clusters());
    for (uint32_t table = 0; table < all.size(); ++table)
        halvings[all[table].cluster] |=
            planned_->entries.fillsOf(table) * shareOfOvergrown >= most ? 1 : 0;
    const std::vector<uint16_t> before = variety_;
    for (const tables::TablePlan& table : all) {
        std::vector<logic::Signal> signals = table.inputs;
        for (const tables::TablePlan::Load& load : table.loads)
            signals.push_back(load.now);
        for (const logic::Signal signal : signals)
            if (const logic::Signal origin =
                    signal == logic::noSignal ? signal : planned_->residue.origins[signal];
                origin != logic::noSignal && halvings[table.cluster])
                variety_[origin] = std::max<uint16_t>(leastVariety, before[origin] / 2);
    }
}

bool Tables::enter() {
    if (entered_)
        return true;
    for (const auto [reg, value] : planned_->residue.frozen)
        if (state_.slots[reg] != value)
            return false;
    const tables::Plan& plan = planned_->plan;
    for (uint32_t cluster = 0; cluster < plan.clusters(); ++cluster)
        state_.slots[tables::entrySlot(netlist_, plan.lastTableOf(cluster))] =
            std::bit_cast<uint64_t>(planned_->entries.entryInto(cluster, state_.slots));
    return entered_ = true;
}

const void* Tables::fill(uint32_t table, const void** row, uint32_t column) {
    ++shared_.statistics.fills;
    planned_->overgrown = bytes() > shared_.tierBytes() * 3 / 4 ||
                          planned_->entries.fillsOf(table) > overgrowth * shared_.tuning.variety;
    return planned_->overgrown ? nullptr : planned_->entries.fill(table, row, column);
}

bool Tables::runSampled(uint64_t until) {
    const uint64_t start = state_.cycle;
    const bool paused =
        sampler_.run(cyclesDue_ ? std::min(cyclesDue_, until - start) : until - start);
    entered_ = false;
    cyclesSampled_ += state_.cycle - start;
    cyclesDue_ -= std::min(cyclesDue_, state_.cycle - start);
    if (sample_.cyclesLeft() == 0)
        closeWindow();
    return paused;
}

void Tables::closeWindow() {
    const bool forgot = sample_.forgetResting(reviewing_ ? shareToForgetInReview : shareToForget);
    if (forgot || !reviewing_ || !planned_ || planned_->sampled == 0)
        plan(sample_.assume());
    const uint32_t cycles = shared_.tuning.sampleCycles;
    sample_.openWindow(sampler_.isCompiled() ? cycles : std::max(64U, cycles / 256 * 64));
    cyclesDue_ = 0;
    reviewing_ = false;
}

void Tables::dropPlan() {
    settleTallies();
    planned_.reset();
    entered_ = false;
}

void Tables::plan(const std::vector<bool>& assumed) {
    dropPlan();
    tables::Residue residue = tables::specialise(netlist_, assumed, sample_, state_.slots);
    if (bytesToPlan * residue.netlist.nodes.size() > shared_.tierBytes())
        return; // it stays with the sampler, until less of the circuit is active
    planned_ =
        std::make_unique<Planned>(shared_, workspace_, std::move(residue), sample_, variety_);
    ++shared_.statistics.plans;

    shared_.statistics.tables = planned_->plan.tables().size();
}

} // namespace sluice::engine
