#include "api/debugging/moves.h"

#include "analysis/cycles/hindrance.h"
#include "api/why.h"
#include "report/state_report.h"
#include "support/text.h"

namespace sluice {

using api::Moves;

void Moves::refresh() {
    if (std::exchange(revision_, session.revision()) != session.revision()) {
        scout_.reset();
        history_.reset();
    }
}

size_t Moves::breakAt(std::string_view text) {
    analysis::Condition condition = api::readCondition(session.run().experiment(), text, "break");
    breakpoints_.push_back({++lastNumber_, std::string(trim(text)), std::move(condition)});
    scout_.reset();
    return lastNumber_;
}

void Moves::remove(size_t number) {
    if (std::erase_if(breakpoints_,
                      [&](const Breakpoint& each) { return each.number == number; }) == 0)
        fail({}, "there is no breakpoint {}", number);
    scout_.reset();
}

analysis::Scout& Moves::scout() {
    refresh();
    if (scout_)
        return *scout_;
    std::vector<analysis::Condition> conditions;
    std::ranges::transform(breakpoints_, std::back_inserter(conditions), &Breakpoint::condition);
    return scout_.emplace(session.timeline(), session.again(), std::move(conditions));
}

analysis::History& Moves::history() {
    refresh();
    const uint64_t steps = session.timeline().reached();
    if (!history_ || history_->steps() != steps)
        history_.emplace(session.again(), steps, session.timeline().acts());
    return *history_;
}

std::optional<analysis::Hit>
Moves::search(analysis::Scout& by, const std::function<std::optional<analysis::Hit>()>& work) {
    try {
        return work();
    } catch (const Error& error) {
        if (error.status() == Status::Interrupted)
            session.goTo(std::min(by.position(), session.timeline().reached()));
        throw;
    }
}

std::optional<Moves::Stop> Moves::stopAt(const std::optional<analysis::Hit>& hit) {
    const uint64_t start = session.run().stepsIn(0);
    hasStoppedAtStart_ = hit && hit->step == start;
    if (!hit || hit->step < start)
        return {};
    session.goTo(hit->step);
    return Stop{breakpoints_[hit->condition].number, *hit};
}

void Moves::goToEnd() {
    constexpr uint64_t longestStretch = uint64_t{1} << 24;
    for (uint64_t stretch = 64;; stretch = std::min(2 * stretch, longestStretch)) {
        const uint64_t reached = session.timeline().reached();
        if (session.explore(reached + stretch) <= reached)
            return session.goTo(reached);
    }
}

std::optional<Moves::Stop> Moves::resume() {
    // A program in gdb starts before its first line, so cycle 0 counts too.
    const uint64_t now = session.run().steps();
    const uint64_t from = now + (now == session.run().stepsIn(0) && !hasStoppedAtStart_ ? 0 : 1);
    std::optional<Stop> stop;
    if (!breakpoints_.empty()) {
        analysis::Scout& own = scout();
        stop = stopAt(search(
            own, [&] { return own.next(from, std::bind_front(&Session::explore, &session)); }));
    }
    if (!stop)
        goToEnd();
    return stop;
}

std::optional<Moves::Stop> Moves::reverse() {
    const uint64_t now = session.run().steps();
    std::optional<Stop> stop;
    if (!breakpoints_.empty()) {
        analysis::Scout& own = scout();
        stop = stopAt(search(own, [&] { return own.previous(now); }));
    }
    if (!stop)
        session.goTo(0);
    return stop;
}

void Moves::goTo(std::string_view event) {
    Run& run = session.run();
    const uint64_t before = run.steps();
    event = trim(event);
    if (const auto cycle = toNumber<uint64_t>(event))
        return session.goTo(run.stepsIn(*cycle));
    if (event.starts_with('-'))
        fail({}, "goto: the first cycle is 0");
    try {
        if (api::namesEnding(event)) {
            goToEnd();
            return session.goTo(api::stepOfEnding(run, event, "goto"));
        }
        analysis::Scout own(session.timeline(), session.again(),
                            {api::readCondition(run.experiment(), event, "goto")});
        const auto hit = own.next(0, std::bind_front(&Session::explore, &session));
        if (!hit)
            fail({}, "goto: {} never comes in this run", clip(event));
        session.goTo(hit->step);
    } catch (const Error&) {
        session.goTo(before);
        throw;
    }
}

Report Moves::reportOf(report::Result result, std::vector<Diagnostic> notes) {
    const Experiment& experiment = session.run().experiment();
    return Report(std::make_shared<Report::Data>(Report::Data{Status::Finished,
                                                              std::move(notes),
                                                              {},
                                                              {},
                                                              experiment.models,
                                                              experiment.stimulus,
                                                              std::move(result)}));
}

Report Moves::state(std::span<const ChannelAlias> channels, bool whole) {
    return reportOf(report::Inspected{{}, report::stateOf(session.run(), channels), whole});
}

Report Moves::why(std::string_view what, std::optional<uint64_t> depth) {
    Run& run = session.run();
    api::Subject subject = api::readSubject(run.experiment(), what, "why");
    if (!subject.memory && !subject.number) {
        const uint64_t passed = run.transfers()[subject.channel].count;
        const bool isOffered = hasToken(analysis::flowIn(run, subject.channel));
        if (passed == 0 && !isOffered)
            fail({},
                 "why: {0} has had no token up to cycle {1}; 'waits {0}' says why, and {0}@0 names "
                 "its first",
                 clip(what), run.cycles());
        subject.number = passed - (isOffered ? 0 : 1);
    }
    std::vector<Diagnostic> notes;
    const Words memory = subject.memory ? run.contents(subject.memory) : Words();
    std::vector<analysis::Step> steps =
        api::explain(history(), subject, what, run.steps(), memory, depth, notes);
    return reportOf(
        report::Explained{
            {}, run.circuit(), std::string(what), std::move(steps), depth.has_value()},
        std::move(notes));
}

std::string Moves::waits(std::string_view name) {
    Run& run = session.run();
    const Circuit& circuit = run.circuit();
    UnitId unit = findUnit(circuit, name);
    if (!unit) {
        const api::Subject subject = api::readSubject(run.experiment(), name, "waits");
        if (subject.memory || subject.number)
            fail({}, "waits takes a unit or a channel, and not '{}'", clip(name));
        unit = circuit.channels[subject.channel].from.unit;
    }
    line = circuit.units[unit].location.lineInText();

    const auto [waits, last, end] = analysis::hindranceOf(run, unit);
    const auto row = [&](UnitId id, const std::string& text) {
        return fmt::format("  line {}: {}\n", circuit.units[id].location.line(), text);
    };
    std::string text;
    for (const analysis::Wait& wait : waits)
        text += row(wait.unit, describe(circuit, wait));
    text += row(last, fmt::format("{} {}", called(circuit, last), end));
    for (const analysis::QueueState& queue : analysis::queuesIn(run))
        for (const std::string& entry : queue.unit == last
                                            ? report::linesOf(report::recordOf(circuit, queue))
                                            : std::vector<std::string>())
            text += fmt::format("    {}\n", entry);
    return text;
}

} // namespace sluice
