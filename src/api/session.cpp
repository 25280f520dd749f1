#include "api/session.h"

#include <algorithm>

#include "analysis/deadlock.h"
#include "api/options/memories.h"
#include "dialects/port_memories.h"
#include "simulation/aftermath.h"
#include "support/text.h"

namespace sluice {
namespace {

/// Callbacks are called after at most this many cycles, which bounds the tokens that wait for them.
constexpr uint64_t cyclesInBatch = 1 << 12;

/// The ports that are left when a run's memories are behind theirs.
std::vector<std::string> portsToOpen(const Circuit& loaded, const api::Settings& settings) {
    std::vector<Diagnostic> repeated;
    const dialects::PortMemories memories = api::chooseMemories(loaded, settings, repeated);
    std::optional<Circuit> changed;
    if (!memories.empty())
        dialects::attachPortMemories(changed.emplace(loaded), memories);
    const Circuit& circuit = changed ? *changed : loaded;
    std::vector<std::string> names = portNames(circuit.results);
    for (const Port& port : circuit.arguments)
        if (port.unit && !port.alwaysValid)
            names.push_back(port.name);
    return names;
}

} // namespace

Simulator::Session::~Session() {
    try {
        endWaveform();
    } catch (...) {
        files_.reset(); // a waveform that cannot be completed is left out
    }
}

api::Settings& Simulator::Session::settingsFor(std::string_view what) {
    if (run_)
        fail({}, "{} must be given before the run starts", what);
    return settings_;
}

void Simulator::Session::follow(ChannelId channel, Callback callback) {
    settingsFor("a callback");
    taps_.push_back(channel);
    callbacks_.push_back(std::move(callback));
}

template <class Work>
void Simulator::Session::advance(Work work) {
    advancing_ = true;
    try {
        work();
    } catch (...) {
        advancing_ = false;
        throw;
    }
    advancing_ = false;
}

Run& Simulator::Session::run() {
    if (advancing_)
        fail({}, "a bound function cannot use the run that calls it");
    if (!run_)
        start();
    return *run_;
}

void Simulator::Session::start() {
    if (opensAll_)
        settings_.openPorts = portsToOpen(design_->circuit(), settings_);
    remarks_ = design_->remarks;
    Experiment experiment = design_->prepare(settings_, remarks_);
    experiment.supervision.pulse = [this](uint64_t cycles) {
        if (monitor.interrupted && monitor.interrupted())
            throw Error(Status::Interrupted, errorAt({}, "interrupted"));
        if (monitor.progress)
            monitor.progress(cycles);
    };
    Probes probes{.transfers = true, .data = true, .taps = taps_};
    if (settings_.waveform.file)
        probes.watchers = {&waveform_.emplace(experiment.circuit(), files_.emplace(settings_.files),
                                              settings_.waveform)};
    pulled_.resize(experiment.circuit().results.size());
    run_.emplace(experiment, std::move(probes)).journal().keepAll();
    timeline_.emplace(*run_);
    advance([&] { timeline_->advanceTo(run_->stepsIn(0)); });
}

Experiment Simulator::Session::again() {
    Experiment experiment = run().experiment();
    experiment.journal = std::make_shared<units::Journal>(run_->journal());
    return experiment;
}

ChannelId Simulator::Session::channel(std::string_view name) {
    if (!channels_)
        channels_ = &design_->channels();
    return channels_->require(name, {});
}

size_t Simulator::Session::argument(std::string_view name) {
    const Circuit& circuit = run().circuit();
    const auto index = findPort(circuit.arguments, name);
    if (!index || !circuit.arguments[*index].unit)
        fail({}, "@{} has no argument '{}'; {}", circuit.name, name,
             suggest(name, portNames(circuit.arguments)));
    return *index;
}

size_t Simulator::Session::openArgument(std::string_view name) {
    const size_t index = argument(name);
    if (!run_->ports().isOpen(index))
        fail({}, "{} is not open", name);
    if (run_->status())
        fail({}, "the run has ended, with the status '{}'", nameOf(*run_->status()));
    return index;
}

void Simulator::Session::push(std::string_view argument, const values::Given& given) {
    const size_t index = openArgument(argument);
    const Type& type = run_->circuit().arguments[index].type;
    const values::Given tokens = given.groupedAs(type, argument);
    if (tokens.random)
        fail({}, "a token that is pushed must have a value, and cannot be 'random'");
    const Limbs limbs = tokens.tokens(type, argument);
    for (size_t i = 0; i < tokens.size(); ++i)
        act(Acts::Kind::Push, index, LimbSpan(limbs).subspan(i * type.limbs(), type.limbs()));
}

void Simulator::Session::act(Acts::Kind kind, size_t port, LimbSpan token) {
    timeline().act(kind, port, token);
    toldUntil_ = run_->steps();
    ++revision_;
}

void Simulator::Session::closeAll() {
    const Run& own = run();
    for (size_t i = 0; !own.status() && i < own.stimulus().arguments.size(); ++i)
        if (own.ports().isOpen(i))
            act(Acts::Kind::Close, i);
    for (size_t i = 0; !own.status() && i < own.stimulus().results.size(); ++i)
        if (own.ports().isHeld(i))
            act(Acts::Kind::Release, i);
}

uint64_t Simulator::Session::horizon(uint64_t cycles) {
    const uint64_t now = run().cycles();
    return now + std::min(cycles, settings_.maxCycles - std::min(now, settings_.maxCycles));
}

/// What is due after some cycles. Callbacks run outside the engine, so they may throw, and may use
/// the simulator.
std::optional<Status> Simulator::Session::settle() {
    if (run_->cycles() >= settings_.maxCycles)
        run_->stop(Status::Limit);
    if (run_->status())
        endWaveform();
    std::vector<units::Tapped>& tapped = run_->record().tapped;
    std::erase_if(tapped, [&](const units::Tapped& t) { return t.step < toldUntil_; });
    toldUntil_ = std::max(toldUntil_, run_->steps());
    std::ranges::sort(tapped, {}, [](const units::Tapped& t) { return std::pair(t.step, t.tap); });
    std::ranges::move(tapped, std::back_inserter(untold_));
    tapped.clear();
    while (!untold_.empty()) {
        const units::Tapped transfer = std::move(untold_.front());
        untold_.pop_front();
        const Circuit& circuit = run_->circuit();
        callbacks_[transfer.tap](
            circuit.cycleAt(transfer.step),
            makeValues(circuit.channels[taps_[transfer.tap]].type, 1, transfer.token));
    }
    return run_->status();
}

void Simulator::Session::endWaveform() {
    if (!run_ || !files_)
        return;
    waveform_->end(*run_);
    files_->commit();
    files_.reset();
}

std::optional<Status> Simulator::Session::step(uint64_t cycles) {
    const uint64_t until = horizon(cycles);
    do {
        advance([&] {
            taps_.empty() ? timeline_->goTo(run_->stepsIn(until))
                          : timeline_->advanceTo(
                                run_->stepsIn(std::min(until, run_->cycles() + cyclesInBatch)));
        });
    } while (!settle() && run_->cycles() < until);
    return run_->status();
}

void Simulator::Session::refuseWaveform() const {
    if (settings_.waveform.file)
        fail({}, "a waveform cannot follow a run to a snapshot, or back in time");
}

void Simulator::Session::goTo(uint64_t step) {
    step = std::max(step, run().stepsIn(0));
    if (step < run_->steps())
        refuseWaveform();
    if (step < run_->steps() || run_->steps() > toldUntil_ || run_->isBroken()) {
        advance([&] {
            timeline_->goTo(std::min(step, taps_.empty() ? timeline_->reached() : toldUntil_));
        });
        run_->record().tapped.clear();
        for (size_t i = 0; i < pulled_.size(); ++i)
            pulled_[i] = std::min(pulled_[i], run_->record().deliveries[i].tokens);
    }
    this->step(step - run_->steps());
}

uint64_t Simulator::Session::explore(uint64_t step) {
    refuseWaveform();
    step = std::min(step, run().stepsIn(settings_.maxCycles));
    if (step > timeline_->reached())
        advance([&] {
            timeline_->goTo(timeline_->reached());
            if (!run_->ports().awaitUser() || !hasComeToRest(*run_))
                timeline_->goTo(step);
        });
    run_->record().tapped.clear();
    return std::min(step, timeline_->reached());
}

std::optional<Values> Simulator::Session::pull(size_t result, uint64_t cycles) {
    if (run().record().deliveries[result].tokens == pulled_[result]) {
        const uint64_t until = horizon(cycles);
        advance([&] { timeline_->awaitToken(result, run_->stepsIn(until)); });
        settle();
    }
    const units::Delivery& delivery = run_->record().deliveries[result];
    if (delivery.tokens == pulled_[result])
        return {};
    const Type& type = run_->circuit().results[result].type;
    return makeValues(
        type, 1, WordSpan(delivery.values).subspan(pulled_[result]++ * type.limbs(), type.limbs()));
}

std::vector<Diagnostic> Simulator::Session::diagnostics() {
    Run& own = run();
    std::vector<Diagnostic> all = remarks_;
    std::ranges::move(own.status() ? outcomeOf(own).diagnostics : warningsOf(own),
                      std::back_inserter(all));
    if (own.status() == Status::Deadlock)
        analysis::explain(all.back(), own.circuit(), analysis::explainDeadlock(own));
    if (own.status() == Status::Finished) {
        const Run::Snapshot end = own.snapshot();
        advance([&] { std::ranges::move(runOn(own).warnings, std::back_inserter(all)); });
        own.restore(end);
    }
    return all;
}

Simulator::Snapshot::Data Simulator::Session::save() {
    return {run().snapshot(), timeline_->actsSoFar(), run_->journal().copy(), pulled_,
            untold_,          run_->steps()};
}

void Simulator::Session::restore(const Snapshot::Data& saved) {
    refuseWaveform();
    timeline().restore(saved.run, saved.acts);
    run_->journal() = saved.journal.copy();
    toldUntil_ = run_->steps();
    ++revision_;
    pulled_ = saved.pulled;
    untold_ = saved.untold;
}

} // namespace sluice
