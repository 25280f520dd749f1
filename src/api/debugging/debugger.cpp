#include "sluice/debugger.h"

#include "api/cases/compare.h"
#include "api/debugging/moves.h"
#include "api/options/moments.h"
#include "support/text.h"

namespace sluice {

namespace {

std::optional<size_t> numberOf(const std::optional<Debugger::Moves::Stop>& stop) {
    return stop ? std::optional(stop->breakpoint) : std::nullopt;
}

} // namespace

Debugger::Debugger(Simulator&& run)
    : Simulator(std::move(run)), moves_(std::make_unique<Moves>(*session_)) {}
Debugger::Debugger(Debugger&&) noexcept = default;
Debugger& Debugger::operator=(Debugger&&) noexcept = default;
Debugger::~Debugger() = default;

void Debugger::supervise(Monitor monitor) {
    session_->monitor = std::move(monitor);
}

void Debugger::goTo(uint64_t cycle) {
    session_->goTo(session_->run().stepsIn(cycle));
}

void Debugger::goTo(std::string_view event) {
    moves_->goTo(event);
}

void Debugger::back(uint64_t cycles) {
    const uint64_t now = this->cycles();
    goTo(now - std::min(now, cycles));
}

size_t Debugger::breakAt(std::string_view condition) {
    return moves_->breakAt(condition);
}

void Debugger::removeBreakpoint(size_t number) {
    moves_->remove(number);
}

std::optional<size_t> Debugger::resume() {
    return numberOf(moves_->resume());
}

std::optional<size_t> Debugger::reverse() {
    return numberOf(moves_->reverse());
}

Report Debugger::state(const std::vector<std::string>& channels) {
    return moves_->state(chooseChannels(session_->run().circuit(), channels, "state"),
                         !channels.empty());
}

Report Debugger::why(std::string_view what, std::optional<uint64_t> depth) {
    return moves_->why(what, depth);
}

std::string Debugger::waits(std::string_view unit) {
    return moves_->waits(unit);
}

Debugger Job::debug(const Monitor& monitor) const {
    const api::DebugOptions options(data_->settings, "debug");
    if (options.races)
        fail({}, "'debug' looks for no races; give --races to 'simulate'");
    Debugger simulator(
        Simulator(std::make_unique<Simulator::Session>(design_.data_, data_->settings)));
    simulator.supervise(monitor);
    Run& run = simulator.session_->run();
    const api::Expectation expectation = options.expectation();
    const api::Comparison comparison(run.circuit(), expectation);
    try {
        simulator.moves_->goToEnd();
        std::vector<Diagnostic> said = simulator.diagnostics();
        if (const api::Verdict verdict = comparison.judge(outcomeOf(run)); verdict.differences > 0)
            said.push_back(
                errorAt({}, "the run is not as expected: {}", trim(describeDifferences(verdict))));
        if (monitor.say)
            std::ranges::for_each(said, monitor.say);
        const bool stops = run.status() == Status::Fault || run.status() == Status::Deadlock;
        simulator.session_->goTo(stops ? api::stepOfEnding(run, "end", "") : 0);
    } catch (const Error& error) {
        if (error.status() != Status::Interrupted)
            throw;
    }
    return simulator;
}

} // namespace sluice
