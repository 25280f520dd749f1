#include "simulation/token_order/leaps.h"

#include <list>
#include <map>

#include "simulation/token_order/course.h"
#include "simulation/token_order/crossing.h"
#include "support/stopwatch.h"

namespace sluice::token_order {
namespace {

/// The firings that a leap may take beyond what its compiled code earns.
constexpr int64_t leastAllowance = 700'000;

constexpr int64_t allowanceOfANode = 400;
/// Tables grow slower than in proportion, so each node gets one more for so many others.
constexpr int64_t nodesForMore = 4;
constexpr int64_t allowanceToLand = 400;
constexpr uint64_t shortestRest = 8;
constexpr uint32_t mostFailures = 2;
/// A leap is lost if the run is interrupted, so it takes about this long at most: some seconds, and
/// more for each node.
constexpr double secondsOfALeap = 0.25;
constexpr double secondsOfANode = 1e-4;

std::string whyNot(const Model& model) {
    const Probes& probes = model.probes();
    if (model.circuit().joinsOutputs || model.circuit().leadIn > 0)
        return "only CIRCT's units have rules";
    if (probes.data || !probes.taps.empty() || !probes.watchers.empty())
        return "something watches the cycles";
    if (model.testbench().pauses)
        return "it has pauses";
    if (!model.hardware().warnings().empty())
        return "it has a combinational loop";
    return {};
}

bool isForeseen(const PortPlan& plan) {
    // The next open cycle is found by trying each.
    return !plan.open && (!plan.dice || plan.dice->odds > UINT64_MAX / 4096);
}

} // namespace

struct Leaps::Learned {
    Learned(const Model& model, const engine::TierShared& shared, Setup setup)
        : graph(model.circuit(), model.layout().shapes, std::move(setup)), runner(graph),
          learning(runner, shared) {}

    Graph graph;
    Runner runner;
    Learning learning;
    std::map<NodeId, std::list<Course>> courses = {};
    bool hasRunOut = false; ///< of its allowance, in the last leap
};

Leaps::Leaps(const Model& model, engine::Engine& engine) : model_(model), engine_(engine) {
    if (std::string reason = whyNot(model); !reason.empty())
        giveUp(std::move(reason));
}

Leaps::~Leaps() = default;

void Leaps::giveUp(std::string reason) {
    hasGivenUp_ = true;
    learned_.reset();
    engine_.offerTokens(engine::Prospect::None);
    engine_.shared().statistics.whyNoTokens = std::move(reason);
}

void Leaps::begin(const Stimulus& stimulus) {
    stimulus_ = &stimulus;
    ++serial_;
    restUntil_ = 0;
    rest_ = shortestRest;
    if (hasGivenUp_)
        return;
    if (!std::ranges::all_of(stimulus.arguments, isForeseen) ||
        !std::ranges::all_of(stimulus.results, isForeseen))
        return giveUp("a port is open to a program, or nearly always shut");
    // Where merges steer, one control token mostly goes round, and replay is the faster once it has
    // seen its ways.
    const bool merges = std::ranges::any_of(
        model_.circuit().units, [](const Unit& unit) { return unit.is(UnitRole::Merge); });
    engine_.offerTokens(merges ? engine::Prospect::Fair : engine::Prospect::Good);
}

bool Leaps::prepare() {
    const engine::State& state = engine_.state();
    Setup setup(model_.circuit(), *stimulus_, model_.probes().transfers);
    bool fits = learned_ && learned_->graph.setup == setup;
    // Code notes no first transfer of a channel that had had one.
    for (LinkId id = 0; fits && setup.counts && id < learned_->graph.links.size(); ++id)
        fits = state.tallies[model_.tallyOf({id})].count > 0 ||
               learned_->runner.state.slots[learned_->graph.links[id].transfers] == 0;
    try {
        if (!fits)
            learned_ = std::make_unique<Learned>(model_, engine_.shared(), std::move(setup));
    } catch (Uncovered& uncovered) {
        giveUp(std::move(uncovered.reason));
        return false;
    }
    learned_->graph.stimulus = stimulus_;
    learned_->runner.state.slots[learned_->graph.serial] = serial_;
    return true;
}

bool Leaps::leap(uint64_t until, units::Record& record, const std::function<void()>& pulse) {
    const engine::State& state = engine_.state();
    const uint64_t start = state.cycle;
    if (start < restUntil_ || until < start + shortestRest)
        return false;
    if (engine_.hasLostOnTokens()) {
        giveUp("it was slower than tables would be");
        return false;
    }
    if (state.slots[model_.testbench().timer.running.index])
        return false;

    const ThreadStopwatch stopwatch;
    engine_.settleTallies();
    if (!prepare())
        return false;
    learned_->learning.pulse = pulse;
    const uint64_t wanted = start + std::min(until - start, longest_) + epoch;
    uint64_t horizon = wanted;
    // If it finds too late where it should have stopped, it knows that on a second try.
    const bool landed =
        fly(horizon, record) || (horizon < wanted && !learned_->hasRunOut && fly(horizon, record));

    const uint64_t cycles = state.cycle - start;
    const double seconds = stopwatch.seconds();
    engine_.noteLeap(cycles, seconds, learned_->learning.bytes);
    rest_ = landed && cycles > rest_ ? shortestRest : 2 * rest_;
    restUntil_ = state.cycle + (landed && horizon == wanted ? 0 : rest_);
    if (const double most =
            secondsOfALeap + secondsOfANode * static_cast<double>(learned_->graph.nodes.size());
        landed && seconds > most / 8)
        longest_ = static_cast<uint64_t>(static_cast<double>(cycles) * most / seconds) +
                   2 * shortestLeap(learned_->graph);
    const Numbers& numbers = learned_->runner.numbers;
    if (landed)
        failures_ = 0;
    else if (numbers.failed || numbers.allowance < 0)
        ++failures_;
    if ((failures_ >= mostFailures || learned_->hasRunOut) &&
        engine_.tuning().method != engine::Method::Tokens)
        giveUp(numbers.failed ? "tokens overtake each other at a merge or a memory"
                              : "too few of its untimed states repeat");

    return landed;
}

bool Leaps::fly(uint64_t& horizon, units::Record& record) {
    const Graph& graph = learned_->graph;
    Runner& runner = learned_->runner;
    Numbers& numbers = runner.numbers;
    learned_->hasRunOut = false;
    const uint64_t earliest = engine_.state().cycle + epoch + shortestLeap(graph);
    numbers.horizon = horizon;
    numbers.failed = false;

    numbers.allowance =
        leastAllowance +
        (allowanceOfANode + std::ssize(graph.nodes) / nodesForMore) * std::ssize(graph.nodes);
    if (horizon < earliest || !takeOff(runner, model_, engine_.edit()) || !runner.machine.settle())
        return false;

    // What lags only by the tokens that are on their way catches up in the end.
    const auto lags = [&](const Decision& decision, bool isFirst) {
        return runner.machine.timeOf(decision) + (isFirst ? 0 : graph.capacity) < numbers.horizon;
    };
    for (NodeId outlet = 0; outlet < graph.setup.results.size(); ++outlet)
        for (NodeId root = none;
             numbers.goesOn() && (root = runner.machine.demand.rootFor(outlet, lags)) != none;)
            pursue(root);
    if (numbers.failed)
        return false;
    learned_->hasRunOut = numbers.allowance <= 0;
    if (learned_->hasRunOut) // what it has done can still be kept, unless some part lags far behind
        numbers.horizon = std::min(numbers.horizon, runner.latest() + 1);
    numbers.allowance = std::max<int64_t>(numbers.allowance, 0) + leastAllowance +
                        allowanceToLand * std::ssize(graph.nodes);
    if (!runner.exhaust() || numbers.failed)
        return false;
    horizon = numbers.horizon;
    return horizon >= earliest && runner.latest() < horizon &&
           land(runner, model_, engine_.edit(), record);
}

/// Meets a root's demand up to the horizon.
void Leaps::pursue(NodeId root) {
    Runner& runner = learned_->runner;
    Learning& learning = learned_->learning;
    std::list<Course>& courses = learned_->courses[root];
    learning.recurrence = {};
    for (bool follows = true; runner.step(root);) {
        learning.recurrence.note(runner.marking.cells.hash());
        if (learning.isHopeless())
            runner.numbers.allowance = 0;
        if (follows && learning.recurrence.hasBegun()) {
            const auto known = std::ranges::find_if(courses, &Course::fits);
            follows =
                (known == courses.end() ? courses.emplace_back(learning, root) : *known).follow();
            learning.recurrence.doubt();
        }
    }
}

} // namespace sluice::token_order
