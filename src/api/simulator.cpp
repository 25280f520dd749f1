#include "sluice/simulator.h"

#include <algorithm>
#include <deque>

#include "analysis/deadlock.h"
#include "api/data.h"
#include "io/names.h"
#include "io/stimulus.h"
#include "support/text.h"

namespace sluice {

/// The simulation is made when it is first needed, since inputs and probes are part of its netlist.
class Simulator::Run : private Watcher {
public:
    using Callback = std::function<void(int64_t, const Values&)>;

    Run(Design design, const Options& options)
        : design_(std::move(design)), circuit_(design_.data_->circuit), channels_(circuit_),
          settings_(design_.data_->settings) {
        applyOptions(settings_, options, false);
    }

    const Circuit& circuit() const { return circuit_; }
    ChannelId channel(std::string_view name) const {
        return channels_.require(std::string(name), {});
    }

    void set(std::string_view name, io::Given value) {
        requireUnstarted("an input");
        settings_.inputs.push_back({std::string(name), std::move(value)});
    }

    void watch(ChannelId channel, Callback callback) {
        requireUnstarted("a callback");
        watched_.emplace_back(channel, std::move(callback));
    }

    Simulation& simulation() {
        if (!simulation_) {
            remarks_ = design_.data_->remarks;
            stimulus_ = io::bindInputs(circuit_, settings_, remarks_);
            simulation_.emplace(circuit_, stimulus_,
                                RunOptions{.tuning = settings_.tuning, .watchers = {this}});
            simulation_->run(0); // the cycles before cycle 0, if the testbench has any
        }
        return *simulation_;
    }

    std::optional<Status> step(uint64_t cycles) {
        constexpr uint64_t batch = 1 << 12;
        Simulation& run = simulation();
        const uint64_t until = run.cycles() + std::min(cycles, settings_.maxCycles - run.cycles());
        do {
            run.run(watched_.empty() ? until : std::min(until, run.cycles() + batch));
            deliver();
        } while (!run.status() && run.cycles() < until);
        return run.cycles() == settings_.maxCycles ? run.stop(Status::Limit) : run.status();
    }

    std::vector<Diagnostic> diagnostics() {
        Simulation& run = simulation();
        std::vector<Diagnostic> all = remarks_;
        for (Diagnostic& diagnostic :
             run.status() ? outcomeOf(run).diagnostics : run.hardware().warnings())
            all.push_back(std::move(diagnostic));
        if (run.status() == Status::Deadlock)
            all.back().notes = notesOn(circuit_, analysis::explainDeadlock(run));
        return all;
    }

private:
    struct Transfer {
        uint64_t step;
        size_t watcher;
        Values token;
    };

    void requireUnstarted(std::string_view what) const {
        if (simulation_)
            fail({}, "{} must be given before the run starts", what);
    }

    void attach(units::Hardware& hardware) override {
        for (const ChannelId channel : circuit_.channels.ids())
            hardware.keep(hardware.link(channel).data);
        for (size_t i = 0; i < watched_.size(); ++i) {
            const units::Link& link = hardware.link(watched_[i].first);
            const Type& type = circuit_.channels[watched_[i].first].type;
            hardware.report(link.transfer, {link.data},
                            [this, i, &type](uint64_t step, LimbSpan token) {
                                pending_.push_back({step, i, makeValues(type, 1, token)});
                            });
        }
    }

    /// Callbacks run outside the engine, so they may throw, and may use the simulator.
    void deliver() {
        std::ranges::sort(pending_, {},
                          [](const Transfer& t) { return std::pair(t.step, t.watcher); });
        while (!pending_.empty()) {
            const Transfer transfer = std::move(pending_.front());
            pending_.pop_front();
            watched_[transfer.watcher].second(circuit_.cycleAt(transfer.step), transfer.token);
        }
    }

    Design design_;
    const Circuit& circuit_;
    io::ChannelIndex channels_;
    io::Settings settings_;
    std::vector<std::pair<ChannelId, Callback>> watched_;
    std::deque<Transfer> pending_;
    std::vector<Diagnostic> remarks_;
    Stimulus stimulus_;
    std::optional<Simulation> simulation_;
};

Simulator::Simulator(const Design& design, const Options& options)
    : run_(std::make_unique<Run>(design, options)) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

void Simulator::set(std::string_view name, std::string_view value) {
    run_->set(name, io::readGiven({"in", value, {}}));
}

void Simulator::setWords(std::string_view name, std::vector<uint64_t> words, Encoding encoding,
                         bool list) {
    using Kind = io::Numbers::Kind;
    io::Numbers numbers = encoding == Encoding::Double ? io::Numbers{Kind::Double, "double"}
                          : encoding == Encoding::Signed
                              ? io::Numbers{Kind::Signed, "signed integers"}
                              : io::Numbers{Kind::Unsigned, "unsigned integers"};
    numbers.words = std::move(words);
    run_->set(name, {.list = list, .numbers = std::make_shared<io::Numbers>(std::move(numbers))});
}

void Simulator::onTransfer(std::string_view channel,
                           std::function<void(int64_t, const Values&)> callback) {
    run_->watch(run_->channel(channel), std::move(callback));
}

Status Simulator::run() {
    return step(UINT64_MAX).value_or(Status::Limit);
}

std::optional<Status> Simulator::step(uint64_t cycles) {
    return run_->step(cycles);
}

uint64_t Simulator::cycles() {
    Simulation& simulation = run_->simulation();
    return simulation.status() == Status::Deadlock ? simulation.stuckSince() : simulation.cycles();
}

ChannelState Simulator::channel(std::string_view name) {
    const ChannelId channel = run_->channel(name);
    Simulation& simulation = run_->simulation();
    const units::Link& link = simulation.hardware().link(channel);
    const bool valid = simulation.value(link.valid) != 0;
    Limbs token;
    for (unsigned i = 0; valid && i < link.data.limbs(); ++i)
        token.push_back(simulation.value(link.data.limb(i)));
    return {valid, simulation.value(link.ready) != 0,
            makeValues(run_->circuit().channels[channel].type, valid ? 1 : 0, token)};
}

Values Simulator::result(std::string_view name) {
    const Circuit& circuit = run_->circuit();
    const auto index = io::findPort(circuit.results, name);
    if (!index)
        fail({}, "@{} has no result '{}'; {}", circuit.name, name,
             suggest(name, io::portNames(circuit.results)));
    const auto& [tokens, values] = run_->simulation().deliveries()[*index];
    return makeValues(circuit.results[*index].type, tokens, values);
}

Values Simulator::memory(std::string_view name) {
    const MemoryId memory = io::requireMemory(run_->circuit(), name, {});
    const Type& element = run_->circuit().memories[memory].type.element();
    const Limbs words = run_->simulation().contents(memory);
    return makeValues(element, words.size() / element.limbs(), words);
}

std::vector<Diagnostic> Simulator::diagnostics() {
    return run_->diagnostics();
}

} // namespace sluice
