#include "analysis/tokens/history.h"

#include <algorithm>

#include "support/shape.h"

namespace sluice::analysis {
namespace {

/// A window has room for about this many tokens, and so many are kept.
constexpr uint64_t tokensInWindow = 500'000;
constexpr size_t mostWindows = 8;

} // namespace

History::History(const Experiment& experiment, uint64_t steps, Acts acts)
    : steps_(steps), stride_(std::clamp<uint64_t>(
                         tokensInWindow / (experiment.circuit().channels.size() + 1), 16, 4096)),
      run_(experiment, {.data = true, .lineages = true, .watchers = {this}}),
      timeline_(run_, std::move(acts)) {
    const auto offers = offersAt(steps);
    leftOver_.assign(offers.begin(), offers.end());
    leftOver_.resize(tallies_.size());
    for (const auto& [stream, choice] : choices_)
        leftOver_[stream] = {steps, steps, {run_.value(choice)}};
    const std::vector<Tally>& tallies = run_.engine().settleTallies();
    for (const logic::TallyId tally : tallies_)
        totals_.push_back(tallies[tally].count);
}

void History::addStream(units::Hardware& hardware, logic::Bit happens, logic::Word offered,
                        logic::Word value) {
    hardware.report(
        logging_ & happens, {offered, value},
        [this, stream = tallies_.size()](units::Record&, uint64_t step, LimbSpan limbs) {
            Log& log = windows_.front().logs[stream];
            log.offered.push_back(limbs[0]);
            log.steps.push_back(step);
            log.values.insert(log.values.end(), limbs.begin() + 1, limbs.end());
        });
    tallies_.push_back(hardware.logic().count(happens));
}

void History::attach(units::Hardware& hardware) {
    logic::Builder& logic = hardware.logic();
    logging_ = logic.flag();
    const logic::Register now = logic.newRegister(logic::Role::Data, 64);
    const logic::Word next = now + now.like(1);
    now.next(next);
    for (const ChannelId id : hardware.circuit().channels.ids()) {
        const units::Link& link = hardware.link(id);
        const logic::Flag waiting = logic.flag();
        const logic::Register since = logic.newRegister(logic::Role::Data, 64);
        waiting.next(link.valid & !link.ready);
        since.load(link.valid & (!link.ready) & !waiting, now);
        hardware.keep(offered_[offered_.add(select(waiting, since, now))]);
        addStream(hardware, link.transfer, offered_[id], link.data);
    }
    for (const MemoryId id : hardware.circuit().memories.ids())
        writtenAt_.add(logic.array(
            hardware.circuit().memories[id].written ? wordsIn(hardware.shape(id)) : 1, 64));
    for (const units::AccessPort& port : hardware.insight().accesses) {
        addStream(hardware, port.happens, now, resize(port.offset, 64));
        if (port.writes)
            writtenAt_[port.memory].write(port.happens, port.offset, next);
    }
    addFirings(hardware, now);
}

void History::addFirings(units::Hardware& hardware, logic::Word now) {
    for (const ChannelId id : hardware.circuit().channels.ids()) {
        const units::Lineage& lineage = hardware.insight().lineages[id];
        firings_.add(streamOf(id));
        if (!lineage.fires ||
            (lineage.choices.empty() && lineage.fires->signal == hardware.link(id).transfer.signal))
            continue;
        logic::Word choice = now.like(std::ssize(lineage.choices));
        for (size_t i = 0; i < lineage.choices.size(); ++i)
            choice = select(lineage.choices[i].second, now.like(static_cast<int64_t>(i)), choice);
        hardware.keep(choice);
        choices_.emplace_back(firings_[id] = tallies_.size(), choice);
        addStream(hardware, *lineage.fires, now, choice);
    }
}

IdVector<ChannelId, std::optional<History::Event>> History::offersAt(uint64_t step) {
    timeline_.goTo(step);
    IdVector<ChannelId, std::optional<Event>> offers(circuit().channels.size());
    for (const ChannelId id : circuit().channels.ids()) {
        const units::Link& link = run_.model().hardware().link(id);
        if (run_.value(link.valid))
            offers[id] = {run_.value(offered_[id]), step, run_.limbs(link.data)};
    }
    return offers;
}

const History::Window& History::windowAt(uint64_t step) {
    const uint64_t first = step / stride_ * stride_;
    if (const auto kept = std::ranges::find(windows_, first, &Window::first);
        kept != windows_.end()) {
        windows_.splice(windows_.begin(), windows_, kept);
        return windows_.front();
    }
    timeline_.returnTo(first);
    if (windows_.size() == mostWindows)
        windows_.pop_back();
    Window& window = windows_.emplace_front(Window{first, std::vector<Log>(tallies_.size())});
    for (size_t stream = 0; stream < tallies_.size(); ++stream)
        window.logs[stream].before = run_.engine().settleTallies()[tallies_[stream]].count;
    run_.engine().edit().slots[logging_.index] = 1;
    timeline_.play(std::min(first + stride_, steps_));
    run_.engine().edit().slots[logging_.index] = 0;
    return window;
}

const History::Window& History::windowWith(const Weights& weights, uint64_t index) {
    const auto weigh = [&](auto countOf) {
        uint64_t sum = 0;
        for (const auto& [stream, weight] : weights)
            sum += weight * countOf(stream);
        return sum;
    };
    for (const Window& window : windows_)
        if (weigh([&](Stream s) { return window.logs[s].before; }) <= index &&
            weigh([&](Stream s) { return window.logs[s].before + window.logs[s].steps.size(); }) >
                index)
            return windowAt(window.first);
    return windowAt(timeline_.lastWhere(steps_, stride_, [&](const std::vector<Tally>& tallies) {
        return weigh([&](Stream s) { return tallies[tallies_[s]].count; }) <= index;
    }));
}

uint64_t History::countBefore(Stream stream, uint64_t step) {
    if (step >= steps_)
        return totals_[stream];
    const Log& log = windowAt(step).logs[stream];
    return log.before + (std::ranges::lower_bound(log.steps, step) - log.steps.begin());
}

std::optional<History::Event> History::event(Stream stream, uint64_t number) {
    if (number >= totals_[stream])
        return number == totals_[stream] ? leftOver_[stream] : std::nullopt;
    const Log& log = windowWith({{stream, 1}}, number).logs[stream];
    const size_t at = number - log.before;
    const size_t limbs = log.values.size() / log.steps.size();
    const LimbSpan value = LimbSpan(log.values).subspan(at * limbs, limbs);
    return Event{log.offered[at], log.steps[at], {value.begin(), value.end()}};
}

std::optional<std::pair<History::Place, uint64_t>> History::find(const Weights& weights,
                                                                 uint64_t index) {
    uint64_t count = 0;
    for (const auto& [stream, weight] : weights)
        count += weight * totals_[stream];
    if (index >= count)
        return {};

    const Window& window = windowWith(weights, index);
    std::vector<std::tuple<uint64_t, Stream, uint64_t, uint64_t>>
        events; // step, stream, number, weight
    count = 0;
    for (const auto& [stream, weight] : weights) {
        const Log& log = window.logs[stream];
        count += weight * log.before;
        for (size_t i = 0; i < log.steps.size(); ++i)
            events.emplace_back(log.steps[i], stream, log.before + i, weight);
    }
    std::ranges::sort(events);
    for (const auto& [step, stream, number, weight] : events) {
        if (index < count + weight)
            return std::pair(Place{stream, number}, index - count);
        count += weight;
    }
    return {};
}

std::optional<History::Place> History::lastWrite(MemoryId memory, uint64_t offset, uint64_t step,
                                                 int rank) {
    using Time = std::pair<uint64_t, int>;
    const auto latestIn = [&](const Window& window) {
        std::optional<std::pair<Time, Place>> latest;
        for (size_t i = 0; const units::AccessPort& port : insight().accesses) {
            const Stream stream = streamOfAccess(i++);
            const Log& log = window.logs[stream];
            for (size_t at = 0; port.writes && port.memory == memory && at < log.steps.size(); ++at)
                if (const Time time{log.steps[at], port.rank}; log.values[at] == offset &&
                                                               time < Time{step, rank} &&
                                                               (!latest || time > latest->first))
                    latest = {time, {stream, log.before + at}};
        }
        return latest ? std::optional(latest->second) : std::nullopt;
    };
    if (steps_ == 0 || !circuit().memories[memory].written)
        return {};
    const uint64_t first = std::min(step, steps_ - 1) / stride_ * stride_;
    if (const auto write = latestIn(windowAt(first)))
        return write;
    timeline_.returnTo(first);
    const Words& written = run_.engine().state().arrays[writtenAt_[memory].index];
    const uint64_t after = offset < written.size() ? written[offset] : 0;
    return after ? latestIn(windowAt(after - 1)) : std::nullopt;
}

} // namespace sluice::analysis
