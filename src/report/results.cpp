#include "report/results.h"

#include "report/diff_report.h"
#include "report/profile_report.h"
#include "report/size_report.h"
#include "report/state_report.h"
#include "report/token_report.h"
#include "report/verify_report.h"
#include "support/text.h"

namespace sluice::report {

namespace {

struct TextWriter {
    std::string operator()(std::monostate /*nothing*/) const { return ""; }
    std::string operator()(const EndedRun& run) const {
        return run.asRunner ? askedFor(run) : summarise(run);
    }
    std::string operator()(const Profiled& found) const {
        return (*this)(found.run) + summarise(found.run, found.profile);
    }
    std::string operator()(const Traced& found) const { return found.table + askedFor(found.run); }
    std::string operator()(const SizeResult& sizing) const { return summarise(sizing.record); }
    std::string operator()(const Compared& found) const {
        return summarise(found.good->circuit(), found.bad->circuit(), found.diff);
    }

    std::string operator()(const Verified& found) const { return summarise(found); }

    std::string operator()(const Explained& found) const {
        return (found.shown ? inBrief(*found.shown) : "") +
               (found.steps.empty()
                    ? ""
                    : fmt::format("how {} came about\n", found.what) +
                          drawSteps(found.circuit, found.steps, found.whole,
                                    found.shown ? "--of '{}', or with --depth N"
                                                : "why {}, or with a depth after it"));
    }

    std::string operator()(const Inspected& found) const {
        return (found.shown ? inBrief(*found.shown) : "") +
               fmt::format("cycle {}\n", found.state.cycle) + summarise(found.state, found.whole);
    }

    std::string operator()(const Timed& found) const {
        constexpr std::string_view row = "  {:<14}{:>12}{:>14}\n";
        std::string text =
            inBrief(found.run) +
            (found.speeds.empty() ? "" : fmt::format(row, "engine", "cycles/s", "transfers/s"));
        for (const auto& [engine, cycles, transfers] : found.speeds)
            text += fmt::format(row, engine, withPrefix(cycles), withPrefix(transfers));
        return text;
    }

    std::string operator()(const found::Check& check) const {
        std::string text;
        for (const auto& [name, dialect, units, channels] : check.functions)
            text += fmt::format("@{} ({}): {}, {}\n", name, dialect, counted(units, "unit"),
                                counted(channels, "channel"));
        return text;
    }
};

/// The keys after those of the run.
struct JsonWriter {
    Json operator()(std::monostate /*nothing*/) const { return {}; }
    Json operator()(const EndedRun& /*run*/) const { return {}; }
    Json operator()(const Profiled& found) const {
        return toJson(recordOf(found.run.circuit, found.profile));
    }
    Json operator()(const Traced& found) const {
        return found.accesses ? toJson(*found.accesses) : toJson(found.tokens);
    }
    Json operator()(const Inspected& found) const { return toJson(found.state); }
    Json operator()(const Explained& found) const {
        return toJson(recordOf(found.circuit, found.steps));
    }
    Json operator()(const Timed& found) const { return toJson(found.speeds); }
    Json operator()(const SizeResult& sizing) const { return toJson(sizing.record); }
    Json operator()(const Compared& found) const {
        return toJson(recordOf(found.good->circuit(), found.bad->circuit(), found.diff));
    }
    Json operator()(const Verified& found) const { return toJson(found.record); }
    Json operator()(const found::Check& check) const { return toJson(check); }
};

} // namespace

const EndedRun* runOf(const Result& result) {
    const auto inside = [](const auto& found) -> const EndedRun* {
        if constexpr (requires { found.run; })
            return &found.run;
        if constexpr (requires { found.shown; })
            return found.shown ? &*found.shown : nullptr;
        return nullptr;
    };
    const auto* plain = std::get_if<EndedRun>(&result);
    return plain ? plain : std::visit(inside, result);
}

std::string textOf(const Result& result) {
    return std::visit(TextWriter(), result);
}

Json jsonOf(const Result& result) {
    const EndedRun* run = runOf(result);
    Json object = run ? toJson(*run) : Json();
    object.merge(std::visit(JsonWriter(), result));
    return object;
}

} // namespace sluice::report
