// Drives a unit alone with random tokens and stalls, and holds RTL against what it did.
#pragma once

#include "circuit/circuit.h"
#include "rtl/gates.h"
#include "units/hardware.h"

namespace sluice::rtl {

/// What was on each connection in each cycle.
struct Recording {
    struct Row {
        bool afterReset = false;
        std::vector<Limbs> values = {}; ///< an output that means nothing in this cycle has none
    };

    std::vector<Row> rows;
};

/// Where RTL first departs from a recording.
struct Departure {
    size_t cycle;
    std::string what;
};

/// Names a connection in a message.
std::string describe(const Connection& connection);

class Exercise {
public:
    Exercise(const Circuit& circuit, Unit unit, Connections connections);

    /// The same for two units that have the same equations and connections.
    std::string identity();

    struct Plan {
        size_t cycles;
        size_t episode; ///< small values and large ones take turns after so many cycles
        bool resets; ///< after each episode, and after a fault; otherwise that ends the recording
        bool withValues = true;
    };

    /// Call it once.
    Recording record(const Plan& plan);

private:
    /// What shows on a connection, and in which cycles that counts.
    struct Probe {
        logic::Word value, counts;
    };

    void drivePorts();
    Probe probeOf(const Connection& connection);
    Probe probeOfArray(const Connection& connection);

    Connections connections_;
    Circuit alone_;
    UnitId unit_;
    units::Hardware hardware_;
    std::vector<logic::Register> valids_, tokens_, readies_;
    std::vector<Probe> probes_;
};

std::optional<Departure> compare(const Recording& recording, const Gates& gates);

} // namespace sluice::rtl
