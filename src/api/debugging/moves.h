#pragma once

#include "analysis/cycles/search.h"
#include "analysis/tokens/history.h"
#include "api/session.h"
#include "sluice/debugger.h"

namespace sluice {

/// The moves of a simulator through its run, and what can be asked where it stands.
class Debugger::Moves {
public:
    struct Breakpoint {
        size_t number;
        std::string text;
        analysis::Condition condition;
    };
    struct Stop {
        size_t breakpoint;
        analysis::Hit hit;
    };

    explicit Moves(Session& of) : session(of) {}

    size_t breakAt(std::string_view text);
    void remove(size_t number);
    const std::vector<Breakpoint>& breakpoints() const { return breakpoints_; }

    void goTo(std::string_view event);
    std::optional<Stop> resume();
    std::optional<Stop> reverse();
    /// Runs as far as the run goes.
    void goToEnd();

    Report state(std::span<const ChannelAlias> channels, bool whole);
    Report why(std::string_view what, std::optional<uint64_t> depth);
    std::string waits(std::string_view name);
    /// Of all the cycles that the run has been through.
    analysis::History& history();

    Session& session;
    /// The source line to list next, or 0.
    int line = 0;

private:
    /// Drops what was made for another course of the run.
    void refresh();
    analysis::Scout& scout();
    /// Runs a search, and leaves the run where that has got to if it is interrupted.
    std::optional<analysis::Hit> search(analysis::Scout& by,
                                        const std::function<std::optional<analysis::Hit>()>& work);
    std::optional<Stop> stopAt(const std::optional<analysis::Hit>& hit);
    Report reportOf(report::Result result, std::vector<Diagnostic> notes = {});

    std::vector<Breakpoint> breakpoints_;
    size_t lastNumber_ = 0;
    bool hasStoppedAtStart_ = false;
    uint64_t revision_ = 0;
    std::optional<analysis::Scout> scout_;
    std::optional<analysis::History> history_;
};

namespace api {
using Moves = Debugger::Moves;
}

} // namespace sluice
