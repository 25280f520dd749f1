#pragma once

#include <mutex>

#include "engine/engine.h"
#include "simulation/stimulus.h"
#include "simulation/testbench.h"
#include "simulation/token_order/leaps.h"

namespace sluice {

class Run;

/// Something that looks on while a circuit runs. It has probes of its own in the netlist, so what
/// is not watched costs nothing. It never changes how the run ends.
class Watcher {
public:
    virtual ~Watcher() = default;
    /// Adds its probes, before the netlist is compiled.
    virtual void attach(units::Hardware& hardware) = 0;
    /// After how many cycles from reset it next wants `look` to be called.
    virtual uint64_t nextLook() const { return UINT64_MAX; }
    virtual void look(Run& /*run*/) {}
    /// Called by the run's user, once it has ended.
    virtual void finish(Run& /*run*/) {}
};

/// What a run must be able to tell, beyond its outcome.
struct Probes {
    bool transfers = false;           ///< each channel's are counted
    bool data = false;                ///< each channel's can be read, and what each unit holds
    bool equations = false;           ///< the hardware keeps them as the units wrote them
    bool lineages = false;            ///< the units say where their tokens come from
    std::vector<ChannelId> taps = {}; ///< the tokens of these go into the record
    std::vector<Watcher*> watchers = {};

    bool operator==(const Probes&) const = default;
};

/// All that a netlist needs to know of a run's inputs: how much room they take.
struct Layout {
    explicit Layout(const Stimulus& stimulus);

    units::Shapes shapes;
    std::vector<size_t> patternSizes;
    size_t roomForPauses = 0;
    std::vector<ChannelId> gates;

    bool operator==(const Layout&) const = default;
};

/// A circuit in its testbench, compiled without its inputs. It never changes, but for the engines
/// that it keeps between runs, so that the next starts warm.
class Model {
public:
    /// An engine, whose reports go to the record of the run that has borrowed it.
    class LentEngine final : private engine::Listener {
    public:
        LentEngine(const Model& model, const engine::Tuning& tuning)
            : engine(model.compiled_.netlist, *this, tuning), leaps(model, engine),
              hardware_(model.hardware_) {}

        engine::Engine engine;
        token_order::Leaps leaps;
        units::Record* record = nullptr;

    private:
        void report(uint32_t tag, uint64_t cycle, LimbSpan values) override {
            hardware_.handle(*record, tag, cycle, values);
        }
        const units::Hardware& hardware_;
    };

    /// Throws for a ring with no buffer.
    Model(std::shared_ptr<const Circuit> circuit, Layout layout, Probes probes);

    bool fits(const Layout& layout, const Probes& probes) const {
        return layout == layout_ && probes == probes_;
    }
    const Circuit& circuit() const { return *circuit_; }
    const Layout& layout() const { return layout_; }
    const Probes& probes() const { return probes_; }
    const units::Hardware& hardware() const { return hardware_; }
    const Testbench& testbench() const { return testbench_; }
    /// What a word that the hardware has kept has become in the netlist.
    logic::Signal signalOf(logic::Word word) const { return compiled_.signals[word.signal]; }
    const logic::Compiled& compiled() const { return compiled_; }
    logic::TallyId tallyOf(ChannelId channel) const { return tallies_[channel]; }
    /// For each register, whether it is part of the circuit's state. Those of probes are not, and
    /// nor are the dice.
    const std::vector<bool>& stateRegisters() const { return compiled_.inCore; }

    /// The same without the words of devices, which compare themselves.
    const std::vector<bool>& comparedRegisters() const { return compared_; }

    /// For each array, whether it is a memory that nothing writes.
    const std::vector<bool>& constantArrays() const { return constant_; }

    /// One that is before its first cycle.
    std::unique_ptr<LentEngine> borrow(const engine::Tuning& tuning) const;
    void giveBack(std::unique_ptr<LentEngine> lent) const;

private:
    void addProbes();
    void findConstantArrays();

    std::shared_ptr<const Circuit> circuit_;
    Layout layout_;
    Probes probes_;
    units::Hardware hardware_;
    Testbench testbench_;
    IdVector<ChannelId, logic::TallyId> tallies_;
    logic::Compiled compiled_;
    std::vector<bool> compared_, constant_;

    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<LentEngine>> idle_;
};

/// A circuit, and the models of it that runs have asked for. Threads may share it.
class Models {
public:
    explicit Models(Circuit circuit) : circuit_(std::make_shared<Circuit>(std::move(circuit))) {}

    const Circuit& circuit() const { return *circuit_; }
    /// A model with watchers is theirs, and is not kept.
    std::shared_ptr<const Model> get(Layout layout, const Probes& probes);

private:
    std::shared_ptr<const Circuit> circuit_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<const Model>> kept_;
};

} // namespace sluice
