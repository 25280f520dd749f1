// What the commands find. Each member is a key of `--json`, which is written from these.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sluice/diagnostic.h"
#include "sluice/values.h"

namespace sluice::found {

struct Unit {
    std::string name;
    std::string op;
    int line = 0;
    std::string origin = {}; ///< the `FILE:LINE` of its `loc`, if it has one
};

struct Wait {
    Unit unit;
    bool forRoom = false; ///< and not for a token
    std::string channel;
    Unit on;
};

struct Deadlock {
    struct Cure {
        std::string channel;
        uint64_t slots = 0;
    };

    uint64_t since = 0;
    std::vector<Wait> waits = {};
    std::optional<Cure> cure = {};
};

struct Race {
    std::string kind; ///< "RAW", "WAR" or "WAW"; or "order" at a merge, which is then both units
    std::string memory;
    uint64_t address = 0;
    Unit first, second;
    std::array<int64_t, 2> cycles = {};
    uint64_t delay = 0;                     ///< before `first`, which swapped the two
    std::vector<std::string> channels = {}; ///< of the two tokens at a merge
};

struct Transfers {
    std::string channel;
    uint64_t count = 0;
    int64_t first = 0, last = 0;
};

struct Mismatch {
    std::string what;
    std::string expected;
    std::string actual;
};

struct Imported {
    Unit unit;
    std::string why; ///< "unknown", "differs" or "asked"
    std::string file;
};

/// What has come of the RTL that was at hand.
struct Rtl {
    std::vector<Imported> imported;
    std::vector<Unit> unchecked;
    uint64_t same = 0; ///< units that were checked, and have their built-in equations
};

/// One run, but for its results and memories, which `Report` gives by name.
struct Run {
    std::string function, dialect, file;
    uint64_t cycles = 0;
    uint64_t slots = 0;
    std::optional<uint64_t> still = {};
    std::optional<std::vector<Transfers>> transfers = {}; ///< with the option `transfers`
    std::optional<Deadlock> deadlock = {};
    std::optional<std::vector<Race>> races = {}; ///< with the option `races`
    uint64_t checked = 0;
    std::vector<Mismatch> mismatches = {};
    std::optional<Rtl> rtl = {};
    uint64_t bits = 0; ///< of the data in those slots
};

struct Hop {
    Unit unit;
    std::string waits;
    double cycles = 0;
};

/// Options that were tried, and the cycles that the run took with them.
struct Remedy {
    std::vector<std::pair<std::string, std::string>> options;
    uint64_t cycles = 0;
};

/// A way round a loop, with the iterations per cycle that Dynamatic's solver has planned for it.
struct Cfdfc {
    uint64_t number = 0;
    std::vector<int> blocks;
    double throughput = 0;
};

struct Loop {
    Unit header;
    uint64_t iterations = 0;
    double ii = 1;
    std::string limit;       ///< its kind, as in "recurrence"
    std::vector<Unit> units; ///< of that limit
    uint64_t entries = 0;
    std::vector<Hop> hops = {};
    std::optional<Remedy> remedy = {};
    double iiMedian = 1;
    std::vector<Cfdfc> cfdfcs = {};
};

struct Profile {
    struct Guesses {
        Unit unit;
        uint64_t right = 0, wrong = 0, dropped = 0;
    };

    struct Channel {
        std::string name;
        uint64_t transfers = 0, stalls = 0, idle = 0;
    };

    struct Occupancy {
        Unit unit;
        std::string of; ///< "tokens", "loads" or "stores"
        uint64_t highest = 0, capacity = 0;
        std::vector<uint64_t> histogram = {}; ///< the cycles that start at each level, from 0
    };

    struct Left {
        Unit unit;
        uint64_t tokens = 0;
    };

    std::vector<Loop> loops; ///< the busiest first
    std::vector<Hop> critical;
    std::optional<Remedy> remedy;
    std::vector<Guesses> guesses;
    std::vector<Channel> channels;
    std::vector<Occupancy> occupancy;
    std::vector<Left> left;
};

/// A buffer that sizing has changed or added, by its channel.
struct Resized {
    std::string channel;
    uint64_t from = 0, to = 0; ///< slots
};

/// The depths of a queue, for loads and for stores.
struct Depths {
    std::string unit;
    std::array<uint64_t, 2> from = {}, to = {};
};

/// Over all cases: the first status that is not `Finished`, and the most cycles.
struct Figures {
    Status status = Status::Finished;
    uint64_t cycles = 0;
    uint64_t slots = 0;
    uint64_t entries = 0;             ///< of queues
    uint64_t bits = 0, queueBits = 0; ///< of the slots, and of the entries
    std::vector<Resized> changes = {};
    std::vector<Depths> queues = {};
    std::string file = {}; ///< where a point of the front was written
};

struct Sizing {
    struct Shuffle {
        Figures before, after;
    };

    Figures before, after;
    uint64_t simulations = 0;
    std::string sizedFor;
    std::vector<Shuffle> shuffled = {};
    std::vector<Figures> pareto = {};
};

struct Token {
    std::string channel;
    uint64_t number = 0;
    int64_t cycle = 0;
    Values value;
    std::optional<bool> stalls = {}; ///< if stalls are listed: it starts to wait in that cycle
};

struct Access {
    int64_t cycle = 0;
    bool writes = false;
    Unit unit;
    uint64_t address = 0;
    Values value;
};

/// One cycle of a run.
struct State {
    struct Channel {
        std::string name;
        std::string state; ///< "transfer", "stall", "accept" or "idle"
        std::optional<Values> value;
    };
    struct Holding {
        Unit unit;
        std::string channel; ///< by which they will leave
        Values tokens;       ///< the oldest first
    };
    struct Entry {
        Unit unit;
        std::optional<uint64_t> address;
        std::optional<Values> value;
        std::string waits; ///< what for; empty for a store that has just been written
    };
    struct Queue {
        Unit unit;
        std::vector<Entry> loads, stores; ///< the oldest first
    };
    struct Register {
        Unit unit; ///< which is imported
        std::string name;
        uint64_t value = 0;
    };

    int64_t cycle = 0;
    std::vector<Channel> channels = {};
    std::vector<Holding> holds = {};
    std::vector<Queue> queues = {};
    std::vector<Register> registers = {};
};

/// One value on the way to another.
struct Step {
    Unit unit;
    Token token;
    std::vector<size_t> from; ///< positions of other steps
    std::string remark;
};

struct Difference {
    Unit unit;
    std::string channel;
    uint64_t token = 0;
    int64_t cycle = 0;
    std::optional<Values> expected, actual;
    std::string cause;
    bool sure = false; ///< a second run or the graphs bear it out
};

struct Diff {
    /// The first token that the bad circuit gives later than the good one.
    struct Slower {
        Unit unit;
        std::string channel;
        uint64_t token = 0;
        std::array<int64_t, 2> cycles = {};
    };

    std::array<uint64_t, 2> cycles = {}; ///< of the good run and of the bad one
    std::array<Status, 2> statuses = {};
    std::optional<Difference> first = {}; ///< what makes the outcomes differ
    std::optional<Difference> inner = {}; ///< an op that differs, although they are equal
    std::optional<Slower> slower = {};
};

struct Verification {
    struct Input {
        std::string name;
        Values values;
        bool isList = false;
    };

    struct Finding {
        std::string kind; ///< "value", "deadlock", "fault", "assertion" or "surplus"
        std::optional<Unit> unit = {};
        std::vector<Input> inputs = {};
        std::vector<std::string> options = {}; ///< the words with which `simulate` shows it
    };

    /// What stood in the way of a proof.
    struct Obstacle {
        std::optional<Unit> unit;
        std::string why;
    };

    struct Unused {
        std::string channel;
        int line = 0;
        std::string role; ///< if it is an arm of a branch, or an input of a mux
    };

    std::string verdict; ///< "proved", "passed" or "failed"
    std::string claim;   ///< what is proved, or what was varied
    uint64_t trials = 0;
    uint64_t skipped = 0; ///< of those, since the reference did not finish
    std::optional<Finding> finding = {};
    std::vector<Obstacle> obstacles = {};
    uint64_t channels = 0;
    std::vector<Unused> unused = {};
};

struct Speed {
    std::string engine;
    double cyclesPerSecond = 0;
    double transfersPerSecond = 0;
};

struct Check {
    struct Function {
        std::string name, dialect;
        uint64_t units = 0, channels = 0;
    };

    std::string dialect;
    uint64_t units = 0, channels = 0; ///< of the functions that nothing instantiates
    std::vector<Function> functions = {};
};

} // namespace sluice::found
