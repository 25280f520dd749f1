#include "rtl/judge.h"

#include "rtl/graft.h"
#include "rtl/source_run.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using Kind = RtlFinding::Kind;
using Cancelled = std::atomic<bool>;

constexpr Exercise::Plan planToCheck{4096, 256, true};
/// GHDL takes a millisecond for each cycle of a large queue.
constexpr Exercise::Plan planForSource{2048, 256, true};
constexpr Exercise::Plan planForSelfCheck{600, 100, false};

/// As the cache has it: the digit of a kind, and then the detail.
std::string verdictOf(Kind kind, std::string_view detail = {}) {
    return fmt::format("{}{}", static_cast<int>(kind), detail);
}

std::string verdictOf(const std::optional<Departure>& departure) {
    return departure ? verdictOf(Kind::Differs, "in " + departure->what) : verdictOf(Kind::Same);
}

/// Units that are the same hardware, with the same built-in equations.
struct Group {
    std::vector<Candidate*> members;
    std::string key;
    std::string verdict = {};
    std::shared_ptr<const Gates> gates = {};

    const Candidate& first() const { return *members[0]; }
    bool is(Kind kind) const { return verdict.starts_with(verdictOf(kind)); }
    bool isImported() const { return is(Kind::Unknown) || is(Kind::Differs) || is(Kind::Asked); }
};

class Judge {
public:
    Judge(const Circuit& function, Modules& modules, const Progress& progress)
        : function_(function), modules_(modules), progress_(progress) {}

    void add(Candidate& candidate, bool importsAll) {
        const std::string identity =
            modules_.keyOf(candidate.part) +
            Exercise(function_, candidate.unit, candidate.connections).identity();
        Group& group = groups_[identity];
        group.members.push_back(&candidate);
        if (group.members.size() > 1)
            return;
        group.key = digestOf(identity);
        group.verdict = candidate.unit.request->required ? verdictOf(Kind::Unknown)
                        : importsAll && !candidate.onlyHandshake
                            ? verdictOf(Kind::Asked)
                            : modules_.cache().get(group.key).value_or("");
    }

    void decide() {
        // To simulate a queue takes a fraction of the time that it takes to import one.
        const auto isQueue = [](const Group& group) {
            return group.first().unit.traits().ordersAccesses &&
                   group.first().part.language == Language::Vhdl;
        };
        forEach(
            "checking queues",
            [&](const Group& group) { return group.verdict.empty() && isQueue(group); },
            [&](Group& group, const Cancelled& cancelled) {
                remember(group, checkSource(group.first(), cancelled));
            });

        std::vector<const Part*> parts;
        for (const auto& [identity, group] : groups_)
            if (group.verdict.empty() || group.isImported())
                parts.push_back(&group.first().part);
        modules_.prepare(parts, progress_);

        forEach(
            "checking units", [](const Group& group) { return group.verdict.empty(); },
            [&](Group& group, const Cancelled& cancelled) {
                remember(group, check(group.first(), cancelled));
            });
        forEach("importing units", &Group::isImported,
                [&](Group& group, const Cancelled& cancelled) { import(group, cancelled); });

        for (const auto& [identity, group] : groups_)
            for (Candidate* member : group.members)
                conclude(group, *member);
    }

private:
    void forEach(std::string_view doing, const std::function<bool(const Group&)>& wanted,
                 const std::function<void(Group&, const Cancelled&)>& work) {
        std::vector<Group*> some;
        for (auto& [identity, group] : groups_)
            if (wanted(group))
                some.push_back(&group);
        onAllCores(some.size(), doing, progress_,
                   [&](size_t i, const Cancelled& cancelled) { work(*some[i], cancelled); });
    }

    void remember(Group& group, std::string verdict) const {
        modules_.cache().put(group.key, verdict);
        group.verdict = std::move(verdict);
    }

    Recording record(const Candidate& candidate, Unit unit, Exercise::Plan plan) const {
        plan.withValues = !candidate.onlyHandshake;
        return Exercise(function_, std::move(unit), candidate.connections).record(plan);
    }

    std::string checkSource(const Candidate& candidate, const Cancelled& cancelled) const try {
        return verdictOf(compareSource(record(candidate, candidate.unit, planForSource),
                                       candidate.part, candidate.connections, planForSource.episode,
                                       cancelled));
    } catch (const ToolFailure& failure) {
        return verdictOf(Kind::Unchecked, failure.text);
    }

    std::string check(const Candidate& candidate, const Cancelled& cancelled) const {
        try {
            return verdictOf(compare(record(candidate, candidate.unit, planToCheck),
                                     toGates(modules_.get(candidate.part), candidate.connections)));
        } catch (const ToolFailure& failure) {
            // GHDL simulates much that it cannot synthesise.
            const bool simulates =
                candidate.part.language == Language::Vhdl && candidate.part.needs->complete;
            return simulates ? checkSource(candidate, cancelled)
                             : verdictOf(Kind::Unchecked, failure.text);
        }
    }

    /// GHDL's synthesis is not always right, so what it gives is held against its simulation of the
    /// source.
    void selfCheck(const Group& group, const Cancelled& cancelled) const {
        const Candidate& candidate = group.first();
        const std::string key = digestOf(group.key + " self-check");
        if (candidate.part.language != Language::Vhdl || modules_.cache().get(key))
            return;
        Unit imported = candidate.unit;
        imported.behaviour.equations = equationsOf(group.gates);
        const Recording recording = record(candidate, std::move(imported), planForSelfCheck);
        if (const auto departure =
                compareSource(recording, candidate.part, candidate.connections,
                              std::min<size_t>(recording.rows.size(), 2), cancelled))
            throw ToolFailure{fmt::format(
                "GHDL's synthesis of it differs from GHDL's simulation, in {}, after {} of random "
                "tokens. A latch or an incomplete sensitivity list can cause that",
                departure->what, counted(departure->cycle, "cycle"))};
        modules_.cache().put(key, "");
    }

    void import(Group& group, const Cancelled& cancelled) const {
        const Candidate& candidate = group.first();
        try {
            group.gates = std::make_shared<Gates>(
                toGates(modules_.get(candidate.part), candidate.connections));
            selfCheck(group, cancelled);
        } catch (const ToolFailure& failure) {
            if (group.is(Kind::Unknown) ||
                (group.is(Kind::Differs) && candidate.part.language != Language::Vhdl))
                refuseImport(*candidate.unit.request, candidate.part, failure);
            // It may be only the synthesis that differs.
            const std::string verdict = candidate.part.language == Language::Vhdl
                                            ? checkSource(candidate, cancelled)
                                            : verdictOf(Kind::Unchecked, failure.text);
            if (verdict != verdictOf(Kind::Same) &&
                (group.is(Kind::Differs) || verdict.starts_with(verdictOf(Kind::Differs))))
                refuseImport(*candidate.unit.request, candidate.part, failure);
            remember(group, verdict);
        }
    }

    static void conclude(const Group& group, Candidate& candidate) {
        Unit& unit = candidate.unit;
        RtlFinding finding{static_cast<Kind>(group.verdict[0] - '0'), candidate.part.file(),
                           withNamesOf(candidate.part.needs->files, group.verdict.substr(1))};
        if (group.is(Kind::Same) && candidate.onlyHandshake)
            finding = {Kind::Unchecked, finding.file,
                       "only the handshake was checked, and not the core that computes the values"};
        if (group.isImported()) {
            finding.detail += candidate.onlyHandshake ? "; its values are still sluice's own" : "";
            finding.detail +=
                (finding.detail.empty() || candidate.match.empty() ? "" : "; ") + candidate.match;
            finding.registers = registersOf(*group.gates);
            unit.behaviour.equations = equationsOf(
                group.gates, candidate.onlyHandshake ? unit.behaviour.equations : nullptr);
            unit.behaviour.traits.knob = Knob::None;
            unit.behaviour.traits.constant = false;
            unit.setting = {0, 0};
            unit.capacity = {unit.capacity.slots};
        }
        unit.rtl = std::make_shared<RtlFinding>(std::move(finding));
    }

    const Circuit& function_;
    Modules& modules_;
    const Progress& progress_;
    std::map<std::string, Group> groups_; ///< by identity
};

} // namespace

void judge(const Circuit& function, std::vector<Candidate>& candidates, bool importsAll,
           Modules& modules, const Progress& progress) {
    Judge own(function, modules, progress);
    for (Candidate& candidate : candidates)
        own.add(candidate, importsAll);
    own.decide();
}

void refuseImport(const RtlRequest& request, const Part& part, const ToolFailure& failure) {
    refuse(request.location, "{} {} in {}, which cannot be imported: {}", request.unit,
           request.required ? "has its RTL" : "differs from its RTL", part.file(),
           withNamesOf(part.needs->files, failure.text));
}

} // namespace sluice::rtl
