#include "simulation/run.h"

#include <algorithm>
#include <utility>

#include "circuit/reach.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice {
namespace {

std::shared_ptr<const Model> modelFor(const Experiment& experiment, Probes probes) {
    // A hang cannot be looked into by a second run.
    probes.transfers |= !experiment.repeats();
    probes.data |= !experiment.repeats();
    return experiment.models->get(Layout(*experiment.stimulus), probes);
}

/// Short pauses are waited out, since a look for a hang costs more than they do.
uint64_t startOfLooks(const Stimulus& stimulus) {
    constexpr uint64_t longestWait = 1 << 14;
    return std::min(longestWait, stimulus.endOfPauses());
}

} // namespace

Run::Run(Experiment experiment, Probes probes)
    : experiment_(std::move(experiment)), model_(modelFor(experiment_, std::move(probes))),
      lent_(model_->borrow(experiment_.supervision.tuning)),
      now_{Ports(*model_, stimulus(), engine()), HangDetector(*model_, startOfLooks(stimulus()))},
      journal_(experiment_.journal) {
    begin();
}

void Run::begin() {
    connect();
    // Room that is never used is never touched, but room that grows is copied.
    constexpr uint64_t mostReserved = limits::memoryWords;
    for (size_t i = 0; const Port& port : circuit().results) {
        Words& values =
            now_.record.deliveries.emplace_back(units::Delivery{0, Words(port.type.limbBytes())})
                .values;
        if (const uint64_t tokens = stimulus().results[i++].tokens; tokens <= mostReserved)
            values.reserve(std::min(mostReserved, tokens * port.type.limbs()));
    }
    afterPause();
}

/// Tells the engine whose it is.
void Run::connect() {
    lent_->record = &now_.record;
    lent_->leaps.begin(stimulus());
    for (const logic::RegisterId word : model_->hardware().insight().journalWords)
        engine().edit().slots[word] = std::bit_cast<uintptr_t>(&journal_);
}

Run::~Run() {
    if (!broken_)
        model_->giveBack(std::move(lent_));
}

std::optional<Status> Run::runToStep(uint64_t step) {
    while (!now_.status && steps() < step)
        advance(step);
    return now_.status;
}

/// Gives the step at which the next is due.
uint64_t Run::applySwitches() {
    const auto& switches = model_->hardware().switches();
    auto next = switches.lower_bound(steps());
    for (; next != switches.end() && next->first == steps(); ++next)
        engine().edit().slots[next->second.reg] = next->second.value;
    return next == switches.end() ? UINT64_MAX : next->first;
}

/// Runs one slice of cycles, and then whatever is due.
void Run::advance(uint64_t until) {
    if (broken_)
        fail({}, "an exception has ended this run in the middle of a cycle");
    const auto pulse = [this] {
        if (experiment_.supervision.pulse)
            experiment_.supervision.pulse(cycles());
    };
    pulse();
    const bool looks = !now_.ports.awaitUser();
    if (engine().wantsTokens()) {
        token_order::Leaps& leaps = lent_->leaps;
        if (leaps.leap(now_.detector.lastLanding(until), now_.record, pulse))
            now_.ports.refill(engine());
        if (leaps.nextTry() > steps())
            until = std::min(until, leaps.nextTry());
    }
    until = std::min({until, applySwitches(), now_.ports.suppliedUntil(),
                      looks ? now_.detector.nextLook() : until});
    for (const Watcher* watcher : model_->probes().watchers)
        until = std::min(until, watcher->nextLook());

    broken_ = true;
    const bool paused = engine().advance(until);
    broken_ = false;

    now_.ports.refill(engine());
    if (paused)
        afterPause();
    for (Watcher* watcher : model_->probes().watchers)
        if (watcher->nextLook() == steps())
            watcher->look(*this);
    if (looks && !now_.status && now_.detector.nextLook() == steps())
        if (auto outlook = now_.detector.look(engine(), delivered()))
            judge(std::move(*outlook));
    if (looks && drains())
        requireRoomForTokens();
}

void Run::afterPause() {
    const engine::State& state = engine().state();
    const auto isComplete = [&](const Outlet& outlet) {
        return state.slots[outlet.done.index] != 0;
    };
    if (!now_.record.faults.empty())
        now_.status = Status::Fault;
    else if (std::ranges::all_of(model_->testbench().outlets, isComplete))
        now_.status = Status::Finished;
    if (!drains() || now_.ports.awaitUser() || state.slots[model_->testbench().timer.running.index])
        return;
    for (size_t i = 0; i < stimulus().arguments.size(); ++i)
        if (now_.ports.left(state, i) > 0)
            return;
    // Every input is taken, so the end of a drain is likely to be near.
    now_.detector = HangDetector(*model_, steps());
    startTimer();
}

/// Ends the run, if the outlook says how it ends.
void Run::judge(Outlook outlook) {
    Hang hang{std::move(outlook), {}, {}};
    bool mayDeliver = false;
    for (size_t i = 0; i < stimulus().results.size(); ++i) {
        const uint64_t wanted = stimulus().results[i].tokens;
        if (now_.record.deliveries[i].tokens == wanted)
            continue;
        if (!hang.rulesOut(circuit().channelOf(circuit().results[i])))
            mayDeliver = true;
        else if (wanted != PortPlan::endless)
            hang.results.push_back(i);
    }
    if (hang.results.empty() && mayDeliver)
        return;
    for (size_t i = 0; hang.results.empty() && i < stimulus().arguments.size(); ++i) {
        if (now_.ports.left(engine().state(), i) == 0)
            continue;
        if (!hang.rulesOut(circuit().channelOf(circuit().arguments[i])))
            return;
        hang.arguments.push_back(i);
    }
    now_.status =
        hang.results.empty() && hang.arguments.empty() ? Status::Finished : Status::Deadlock;
    now_.hang = std::move(hang);
}

void Run::requireRoomForTokens() const {
    for (size_t i = 0; i < stimulus().results.size(); ++i) {
        const Port& port = circuit().results[i];
        const auto& [tokens, values] = now_.record.deliveries[i];
        if (stimulus().results[i].tokens == PortPlan::endless &&
            std::max<uint64_t>(tokens, values.size()) > limits::drainedWords)
            fail(port.location,
                 "{0} has given more than the limit of {1} words, and cannot be drained; "
                 "say how many tokens are wanted, with --tokens {0}=N",
                 port.name, grouped(limits::drainedWords));
    }
}

std::optional<Status> Run::lookAhead() {
    if (!now_.status && !now_.ports.awaitUser())
        judge(forecast(*model_, engine()));
    return now_.status;
}

UnitId Run::faultyUnit() const {
    const auto& units = model_->hardware().insight().faults;
    const auto unit = now_.record.faults.empty()
                          ? units.end()
                          : units.find(now_.record.faults.begin()->first.second);
    return unit == units.end() ? UnitId() : unit->second;
}

Status Run::stop(Status reason) {
    if (reason == Status::Limit)
        lookAhead();
    now_.status = now_.status.value_or(reason);
    return *now_.status;
}

Run::Snapshot Run::snapshot(const Snapshot* before, const Snapshot* after) {
    engine().settleTallies();
    return {*this,
            {engine().state(),
             model_->compiled().netlist.registers.size(),
             model_->constantArrays(),
             {before ? &before->state_ : nullptr, after ? &after->state_ : nullptr}}};
}

void Run::restart() {
    if (std::exchange(broken_, false))
        lent_ = model_->borrow(experiment_.supervision.tuning);
    else
        engine().reset();
    now_ = {Ports(*model_, stimulus(), engine()), HangDetector(*model_, startOfLooks(stimulus()))};
    begin();
}

void Run::load(const Snapshot& snapshot) {
    // A snapshot lacks the memories that are only read.
    if (std::exchange(experiment_.stimulus, snapshot.stimulus_) != snapshot.stimulus_ || broken_)
        restart();
    engine().settleTallies();
    snapshot.state_.copyTo(engine().edit());
    now_ = snapshot.progress_;
    connect();
}

void Run::restore(const Snapshot& snapshot) {
    if (snapshot.model_ != model_)
        fail({}, "this snapshot is of another design, or of a run that follows other channels");
    load(snapshot);
}

void Run::takeOver(const Snapshot& snapshot) {
    constexpr uint64_t never = UINT64_MAX / 2;
    restart();
    load(snapshot);
    now_.detector = HangDetector(*model_, never);
}

void Run::close(size_t argument) {
    now_.ports.close(engine(), argument);
    now_.detector = HangDetector(*model_, steps());
    afterPause();
}

void Run::hold(size_t result, bool held) {
    now_.ports.hold(engine(), result, held);
    now_.detector = HangDetector(*model_, steps());
    afterPause();
}

bool Run::awaitToken(size_t result, uint64_t until) {
    const ChannelId channel = circuit().channelOf(circuit().results[result]);
    const uint64_t& tokens = now_.record.deliveries[result].tokens;
    const uint64_t before = tokens;
    HangDetector own(*model_, steps());
    bool mayCome = before < stimulus().results[result].tokens;
    now_.ports.setAlarm(engine(), result, true);
    while (mayCome && tokens == before && !now_.status && steps() < until) {
        advance(std::min(until, own.nextLook()));
        if (own.nextLook() == steps())
            if (const auto outlook = own.look(engine(), tokens))
                mayCome = !outlook->rulesOut(channel);
    }
    now_.ports.setAlarm(engine(), result, false);
    return tokens > before;
}

Limbs Run::limbs(logic::Word word) {
    Limbs all(word.limbs());
    for (unsigned i = 0; i < all.size(); ++i)
        all[i] = value(word.limb(i));
    return all;
}

void Run::startTimer() {
    const MotionTimer& timer = model_->testbench().timer;
    engine::State& state = engine().edit();
    state.slots[timer.running.index] = 1;
    state.slots[timer.step.index] = state.cycle;
}

uint64_t Run::delivered() const {
    uint64_t total = 0;
    for (const units::Delivery& delivery : now_.record.deliveries)
        total += delivery.tokens;
    return total;
}

uint64_t Run::length() {
    if (now_.status == Status::Deadlock)
        return now_.stuckSince ? *now_.stuckSince : now_.stuckSince.emplace(stuckSince());
    return now_.status == Status::Finished && drains() ? cyclesIn(now_.record.portsBusyUntil)
                                                       : cycles();
}

/// The first cycle in which nothing that the outputs need moves.
uint64_t Run::stuckSince() {
    const IdVector<ChannelId, Tally> counts = transfers();
    std::vector<UnitId> ends;
    for (const Port& port : circuit().results)
        ends.push_back(port.unit);
    for (const size_t argument : now_.hang.arguments)
        ends.push_back(circuit().arguments[argument].unit);
    const auto needed = unitsThatFeed(circuit(), ends);

    uint64_t since = 0;
    for (const ChannelId id : circuit().channels.ids())
        if (now_.hang.dead[id] && counts[id].count > 0 && needed[circuit().channels[id].from.unit])
            since = std::max(since, cyclesIn(counts[id].last + 1));
    return since;
}

Words Run::contents(MemoryId memory) const {
    const logic::Array& array = model_->hardware().array(memory);
    const std::span limbs =
        std::span(lent_->engine.state().arrays).subspan(array.index, limbsFor(array.width));
    const size_t count = wordsIn(model_->hardware().shape(memory));
    if (limbs.size() == 1)
        return {limbs[0].bytes(), {limbs[0].data(), count, limbs[0].bytes()}};
    Words words(8, count * limbs.size());
    for (size_t i = 0; i < words.size(); ++i)
        words.set(i, limbs[i % limbs.size()][i / limbs.size()]);
    return words;
}

IdVector<ChannelId, Tally> Run::transfers() {
    if (!model_->probes().transfers && now_.counted.empty()) {
        Run again(experiment_, {.transfers = true});
        again.run(cycles());
        now_.counted = again.transfers();
    }
    if (!model_->probes().transfers)
        return now_.counted;
    const std::vector<Tally>& tallies = engine().settleTallies();
    IdVector<ChannelId, Tally> transfers;
    for (const ChannelId channel : circuit().channels.ids())
        transfers.add(tallies[model_->tallyOf(channel)]);
    return transfers;
}

} // namespace sluice
