// The critical path, from the equations. The cause of a signal's change is an operand that has
// changed with it, and that of a register's is what loaded it in the cycle before. Following those
// back in time needs no knowledge of ops, and each cycle falls on exactly one hop.
#pragma once

#include "analysis/profile/path.h"
#include "analysis/profile/signal_log.h"

namespace sluice::analysis {

/// What a walk must look up in a model's equations.
struct Causes {
    explicit Causes(const Model& model);

    enum class Wire : uint8_t { None, Valid, Ready, Token, Transfer, Timer };
    struct Meaning {
        Wire wire = Wire::None;
        uint32_t index = 0; ///< of the channel, or of the timer
    };
    struct Register {
        const logic::Effect* load = nullptr;
        const logic::UpDownCounter* counter = nullptr;
        const units::DeviceEvents* device = nullptr;
    };

    const units::Hardware& hardware;
    const logic::Netlist& equations;
    std::vector<Meaning> meanings; ///< of each signal
    std::vector<Register> registers;
    std::vector<std::vector<const logic::Effect*>> writes; ///< of each array
};

/// One walk back in time, a cycle at a time, so that several can share a log.
class Walker {
public:
    explicit Walker(const Causes& causes) : causes_(causes) {}

    /// Starts at a transfer of the log's present cycle.
    void start(ChannelId channel);
    /// Follows the causes within that cycle, up to one that lies in the cycle before.
    void follow(const SignalLog& log);
    /// Charges the present cycle to where the walk stands.
    void spend() { ++path.hop().spentOn(delay_); }

    Path path;

private:
    /// What is left to do in the cycle before.
    enum class Next : uint8_t { Signal, Load, Write, Count };

    bool resume(const SignalLog& log);
    bool followChannel(const SignalLog& log, Causes::Meaning meaning);
    bool followNode(const SignalLog& log);
    bool followOperand(const SignalLog& log, const logic::Node& node);
    void followRegister(const SignalLog& log, logic::RegisterId reg);
    void awaitTimer(const SignalLog& log, const units::Timer& timer);
    void goTo(logic::Signal signal, Delay delay);
    void moveTo(UnitId unit);

    const Causes& causes_;
    logic::Signal at_ = logic::zeroSignal;
    uint64_t mask_ = 1; ///< the bits of it that matter
    Next next_ = Next::Signal;
    uint64_t number_ = 0; ///< the address of a write, or how many times are left to count
    uint64_t asleep_ = 0; ///< cycles that a device takes before `at_` is looked at
    Delay delay_ = Delay::Latency;
};

} // namespace sluice::analysis
