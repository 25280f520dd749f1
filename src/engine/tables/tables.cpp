#include "engine/tables/tables.h"

#include <algorithm>
#include <utility>

#include "engine/tables/cycle.h"
#include "engine/tables/entries.h"

namespace sluice::engine {
namespace {

/// A cycle on events costs some hundred on tables, so to renew a plan after this many times the
/// cycles of its sample costs a few percent. The next renewal is four times as far off.
constexpr uint64_t renewalAfterSamples = 4096;
/// Most entries are filled within this many times the cycles of a sample.
constexpr uint64_t fillingSamples = 16;
/// A table that fills this many times the variety that it was planned for was misjudged.
constexpr uint64_t overgrowth = 64;
constexpr uint32_t leastVariety = 4;
/// Cycles that break assumptions come in runs, so the plan is tried ever more rarely, up to this.
constexpr uint64_t longestBurst = 64;
/// About what a node of the residue takes while it is planned and compiled, and afterwards.
constexpr size_t bytesToPlan = 120;
constexpr size_t bytesPlanned = 80;

} // namespace

/// Each member is made from those before it.
struct Tables::Planned {
    Planned(const logic::Netlist& whole, tables::Residue rest, const tables::Sample& sample,
            uint32_t mostVariety)
        : residue(std::move(rest)), jobs(whole, residue), plan([&] {
              tables::Variety variety(jobs, residue, sample, mostVariety);
              return makePlan(jobs, findClusters(jobs, variety));
          }()),
          entries(jobs, plan) {}

    size_t bytes() const {
        return bytesPlanned * residue.netlist.nodes.size() + entries.bytes() + program->bytes();
    }

    tables::Residue residue;
    tables::Jobs jobs;
    tables::Plan plan;
    tables::Entries entries;
    std::unique_ptr<code::Program> program;
    bool overgrown = false;
};

Tables::Tables(const Context& context)
    : context_(context), netlist_(context.machine.netlist),
      state_(context.machine.state), machine_{netlist_, state_, context.machine.listener,
                                              std::bind_front(&Tables::fill, this)},
      sample_(netlist_, context.tierBytes() / 8),
      events_(netlist_, state_, context.machine.listener, &sample_),
      sampleCycles_(context.tuning.sampleCycles), variety_(context.tuning.variety),
      nextRenewal_(renewalAfterSamples * sampleCycles_) {
    sample_.restart(sampleCycles_, 0);
    if (context.tuning.method == Method::Tables) { // then even a short run must be on tables
        plan(std::vector<bool>(netlist_.nodes.size()));
        nextRenewal_ = 4 * uint64_t{sampleCycles_};
    }
}

Tables::~Tables() = default;

void Tables::reload() {
    entered_ = false;
    eventsStale_ = true;
}

bool Tables::isPreparing() const {
    return context_.statistics.plans <= 1 && cyclesRun_ < fillingSamples * sampleCycles_ &&
           (planned_ || context_.statistics.plans == 0);
}

size_t Tables::bytes() const {
    return sample_.bytes() + (planned_ ? planned_->bytes() : 0);
}

void Tables::settleTallies() {
    if (planned_)
        planned_->entries.settleTallies(state_.tallies);
}

bool Tables::run(uint64_t until) {
    while (state_.cycle < until) {
        // The second half of a sample is taken in one go, so that it has the ordinary cycles too.
        if (planned_ && eventsDue_ == 0 && sample_.cyclesLeft() > sample_.length() / 2)
            runPlanned(until);
        if (state_.cycle < until && runOnEvents())
            return true;
    }
    return false;
}

void Tables::runPlanned(uint64_t until) {
    const uint64_t start = state_.cycle;
    if (enter()) {
        planned_->program->run(0, start + std::min(until - start, nextRenewal_ - cyclesRun_));
        for (uint32_t cluster = 0; cluster < planned_->plan.lastTables.size(); ++cluster)
            planned_->entries.store(
                cluster,
                std::bit_cast<const void*>(state_.slots[tables::entrySlot(netlist_, cluster)]),
                state_.slots);
        eventsStale_ = true;
    }
    const uint64_t cycles = state_.cycle - start;
    cyclesRun_ += cycles;
    context_.statistics.tableCycles += cycles;
    context_.statistics.nativeCycles += context_.runsNative() ? cycles : 0;

    if (planned_->overgrown) {
        variety_ = std::max(leastVariety, variety_ / 2);
        sampleAnew();
    } else if (cyclesRun_ == nextRenewal_) {
        nextRenewal_ = std::max(4 * nextRenewal_, renewalAfterSamples * sampleCycles_);
        sampleAnew();
    } else if (state_.cycle < until) {
        eventsDue_ = eventsBurst_ =
            cycles > eventsBurst_ ? 1 : std::min(2 * eventsBurst_, longestBurst);
    }
}

void Tables::sampleAnew() {
    settleTallies();
    planned_.reset();
    sample_.restart(sampleCycles_, 0);
}

bool Tables::enter() {
    if (entered_)
        return true;
    for (const auto [reg, value] : planned_->residue.frozen)
        if (state_.slots[reg] != value)
            return false;
    for (uint32_t cluster = 0; cluster < planned_->plan.lastTables.size(); ++cluster)
        state_.slots[tables::entrySlot(netlist_, cluster)] =
            std::bit_cast<uint64_t>(planned_->entries.entryInto(cluster, state_.slots));
    return entered_ = true;
}

const void* Tables::fill(uint32_t table, const void** row, uint32_t column) {
    ++context_.statistics.fills;
    planned_->overgrown =
        bytes() > context_.tierBytes() * 3 / 4 ||
        (planned_->entries.mostFills() > overgrowth * variety_ && variety_ > leastVariety);
    return planned_->overgrown ? nullptr : planned_->entries.fill(table, row, column, state_.cycle);
}

bool Tables::runOnEvents() {
    if (std::exchange(eventsStale_, false))
        events_.reload();
    entered_ = false;
    const bool paused = events_.run(state_.cycle + 1);
    ++context_.statistics.eventCycles;
    eventsDue_ -= eventsDue_ > 0 ? 1 : 0;
    sample_.endCycle();
    if (sample_.cyclesLeft() == 0)
        plan(sample_.assume());
    return paused;
}

void Tables::plan(const std::vector<bool>& assumed) {
    settleTallies();
    planned_.reset();
    ++context_.statistics.plans;
    tables::Residue residue = tables::specialise(netlist_, assumed, events_.values(), state_.slots);
    if (bytesToPlan * residue.netlist.nodes.size() > context_.tierBytes()) {
        sample_.restart(sampleCycles_, renewalAfterSamples); // less of it may be active by then
        return;
    }
    auto planned = std::make_unique<Planned>(netlist_, std::move(residue), sample_, variety_);
    state_.needSlots(tables::entrySlot(netlist_, planned->plan.lastTables.size()));
    std::vector<code::Block> blocks;
    blocks.push_back(writeCycle(netlist_, planned->jobs, planned->plan));
    planned->program = context_.compile(std::move(blocks), machine_);
    planned_ = std::move(planned);
    context_.statistics.tables = planned_->plan.tables.size();
    sample_.restart(sampleCycles_, sampleCycles_ / 4);
    eventsDue_ = 0;
}

} // namespace sluice::engine
