#include "rtl/at_hand.h"

#include <algorithm>

#include "rtl/judge.h"
#include "rtl/monitors.h"
#include "rtl/port_rules.h"
#include "rtl/top_level.h"
#include "sluice/files.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using Kind = RtlFinding::Kind;

/// FloPoCo's library is larger than this, and one of its dividers takes minutes.
constexpr size_t largestFloatUnit = 300'000;

bool computesFloats(const Circuit& function, const Unit& unit) {
    const auto isReal = [&](ChannelId id) {
        return function.channels[id].type.is(Type::Kind::Float);
    };
    return !unit.request->required && unit.traits().knob == Knob::Latency &&
           !unit.is(UnitRole::Select) && unit.outputs.size() == 1 &&
           (std::ranges::any_of(unit.inputs, isReal) || isReal(unit.outputs[0]));
}

/// GHDL fails on `float_pkg`, or gets it wrong.
bool hasUsableCores(const Needs& needs) {
    const auto usesPackage = [](const HdlFile& file) {
        return lowerCase(file.source->text()).find("float_pkg") != std::string::npos;
    };
    return needs.complete && needs.bytes() <= largestFloatUnit &&
           std::ranges::none_of(needs.files, usesPackage);
}

/// A generated queue has the registers `ldq_addr_N_q` and `stq_addr_N_q` for each entry. Nothing
/// else in a folder is sure to have its depths.
std::array<uint32_t, 2> depthsIn(const Needs& needs) {
    std::array<uint32_t, 2> depths{};
    for (const HdlFile& file : needs.files)
        for (size_t i = 0; i < 2; ++i)
            while (file.source->text().find(fmt::format("{}_addr_{}_q", i ? "stq" : "ldq",
                                                        depths.at(i))) != std::string_view::npos)
                ++depths.at(i);
    return depths;
}

class Units final : public RtlUnits {
public:
    explicit Units(AtHand files) : files_(std::move(files)), named_(files_.named) {}

    bool covers(const std::string& function, const RtlRequest& request) override {
        const std::lock_guard lock(mutex_);
        if (!request.required && files_.knownOps == KnownOps::BuiltIn)
            return false;
        return isNamed(request) ||
               (topLevelOf(function) && topLevelOf(function)->instanceOf(request.unit));
    }

    std::vector<Type> resultTypes(const std::string& function, const RtlRequest& request) override {
        const std::lock_guard lock(mutex_);
        if (!isNamed(request))
            return topLevelOf(function)->resultTypes(request.unit);
        Part part = namedPart(request.module, true);
        try {
            return resultTypesOf(moduleOf(part, request), request);
        } catch (const ToolFailure& failure) {
            refuseImport(request, part, failure);
        }
    }

    void bind(Circuit& function) override {
        const std::lock_guard lock(mutex_);
        const auto [known, isFirst] = bound_.try_emplace(function.name);
        Bound& bound = known->second;
        std::vector<Candidate> candidates;
        if (isFirst && !files_.folder.empty())
            cutAll(function, candidates, bound);
        for (const Unit& unit : function.units)
            if (unit.request && isNamed(*unit.request) && !bound.units.contains(unit.name) &&
                (isFirst || unit.request->required))
                addNamed(function, unit, candidates, bound);

        judge(function, candidates, files_.knownOps == KnownOps::Imported, modules_, progress());
        for (Candidate& candidate : candidates)
            bound.units.insert_or_assign(candidate.unit.name, std::move(candidate.unit));
        apply(bound, function);
    }

    std::vector<LoopMonitor> monitorsOf(const Circuit& function) override {
        const std::lock_guard lock(mutex_);
        try {
            const TopLevel* top = topLevelOf(function.name);
            return top ? monitorsIn(*top, folder(), function) : std::vector<LoopMonitor>();
        } catch (const Stale& stale) {
            refuse({}, "the monitors of loops cannot be read, since {}", describe(stale));
        }
    }

private:
    std::string describe(const Stale& stale) const {
        return fmt::format("{} is stale, or of another circuit: {}",
                           files_.folder[0].parent_path().string(), stale.why);
    }

    struct Bound {
        std::map<std::string, Unit> units;
        std::map<std::string, std::array<uint32_t, 2>>
            statedDepths; ///< of queues whose RTL has others
        std::string whyStale;
        std::vector<std::string> rams = {};
    };

    Progress progress() const {
        const auto own = files_.progress.lock();
        return own ? *own : Progress();
    }

    bool isNamed(const RtlRequest& request) const {
        return named_.find(request.module, Language::Vhdl) != nullptr;
    }

    Library& folder() {
        if (folder_)
            return *folder_;
        std::vector<HdlFile> files;
        files.reserve(files_.folder.size());
        for (const std::filesystem::path& path : files_.folder)
            files.push_back({InputFiles().read(path), languageOf(path).value_or(Language::Vhdl)});
        return folder_.emplace(std::move(files));
    }

    const TopLevel* topLevelOf(const std::string& function) {
        const auto [known, isNew] = topLevels_.try_emplace(function);
        if (const HdlFile* file = isNew ? folder().find(function, Language::Vhdl) : nullptr)
            known->second.emplace(*file);
        return known->second ? &*known->second : nullptr;
    }

    static Part partOf(Library& library, const HdlFile& file, const std::string& module,
                       bool cores) {
        const std::string name = canonical(module, file.language);
        return {file.language, library.needsOf(name, file.language, cores), name};
    }

    Part namedPart(const std::string& module, bool cores) {
        return partOf(named_, *named_.find(module, Language::Vhdl), module, cores);
    }

    Module moduleOf(Part& part, const RtlRequest& request) {
        part.generics = genericsFor(part.needs->files[0], part.module, request);
        modules_.prepare({&part}, progress());
        return modules_.get(part);
    }

    static void leaveUnchecked(Unit unit, std::string file, std::string why, Bound& bound) {
        unit.rtl = std::make_shared<RtlFinding>(
            RtlFinding{Kind::Unchecked, std::move(file), std::move(why)});
        bound.units.insert_or_assign(unit.name, unit);
    }

    void addNamed(const Circuit& function, const Unit& unit, std::vector<Candidate>& candidates,
                  Bound& bound) {
        const RtlRequest& request = *unit.request;
        const bool onlyHandshake = computesFloats(function, unit) &&
                                   !hasUsableCores(*namedPart(request.module, true).needs);
        Part part = namedPart(request.module, !onlyHandshake);
        try {
            Match match = matchPorts(moduleOf(part, request), function, unit);
            candidates.push_back({unit, part, std::move(match.connections), onlyHandshake,
                                  std::move(match.description)});
        } catch (const ToolFailure& failure) {
            if (request.required)
                refuseImport(request, part, failure);
            leaveUnchecked(unit, part.file(), withNamesOf(part.needs->files, failure.text), bound);
        }
    }

    Candidate cutOne(const TopLevel& top, const Circuit& function, const Unit& unit, Bound& bound) {
        auto [cut, connections] = top.cutOut(function, unit);
        const HdlFile* file = folder().find(cut.instance.module, top.file().language);
        if (!file)
            throw ToolFailure{fmt::format("no file of the folder has {}", cut.instance.module)};
        const bool onlyHandshake =
            computesFloats(function, unit) &&
            !hasUsableCores(*partOf(folder(), *file, cut.instance.module, true).needs);
        Candidate candidate{unit, partOf(folder(), *file, cut.instance.module, !onlyHandshake),
                            std::move(connections), onlyHandshake};
        candidate.part.cut = std::move(cut);

        const auto depths = unit.traits().knob == Knob::Depths ? depthsIn(*candidate.part.needs)
                                                               : unit.capacity.depths;
        if (depths != unit.capacity.depths && depths[0] > 0 && depths[1] > 0) {
            bound.statedDepths[unit.name] = unit.capacity.depths;
            candidate.unit.setting = candidate.unit.capacity.depths = depths;
        }
        return candidate;
    }

    void cutAll(const Circuit& function, std::vector<Candidate>& candidates, Bound& bound) try {
        if (files_.knownOps == KnownOps::BuiltIn &&
            std::ranges::none_of(function.units,
                                 [](const Unit& unit) { return unit.request != nullptr; }))
            return;
        const TopLevel* top = topLevelOf(function.name);
        if (!top)
            throw Stale{fmt::format("none of its files has {}", function.name)};
        top->requireNoOtherInstance(function);

        for (const Memory& memory : function.memories)
            if (const std::string name = memory.name.substr(memory.name.find(':') + 1);
                top->instanceOf(name))
                bound.rams.push_back(name);
        for (const Unit& unit : function.units) {
            const bool hasOp =
                !unit.added && !unit.is(UnitRole::Argument) && !unit.is(UnitRole::Result);
            if (hasOp && !top->instanceOf(unit.name))
                throw Stale{fmt::format("it has no instance {}", unit.name)};
            try {
                if (unit.request && !isNamed(*unit.request))
                    candidates.push_back(cutOne(*top, function, unit, bound));
            } catch (const ToolFailure& failure) {
                if (unit.request->required)
                    refuse(unit.location, "{} cannot be imported from {}: {}", unit.name,
                           top->file().source->name(), failure.text);
                leaveUnchecked(unit, top->file().source->name(), failure.text, bound);
            }
        }
    } catch (const Stale& stale) {
        candidates.clear();
        bound = {{}, {}, describe(stale)};
    }

    static void apply(const Bound& bound, Circuit& function) {
        for (Unit& unit : function.units) {
            const auto judged = unit.request ? bound.units.find(unit.name) : bound.units.end();
            if (judged == bound.units.end() && unit.request && unit.request->required)
                refuse(unit.location, "{} needs its RTL, but {}; run Dynamatic's write-hdl again",
                       unit.name, bound.whyStale);
            if (judged == bound.units.end())
                continue;

            const Unit& own = judged->second;
            const auto stated = bound.statedDepths.find(unit.name);
            const bool hasOtherDepths =
                stated != bound.statedDepths.end() && stated->second == unit.capacity.depths;
            unit.rtl = own.rtl;
            if (own.isImported() || hasOtherDepths)
                std::tie(unit.behaviour, unit.setting, unit.capacity) =
                    std::tie(own.behaviour, own.setting, own.capacity);
            if (!own.isImported() && hasOtherDepths)
                unit.rtl = std::make_shared<RtlFinding>(
                    RtlFinding{Kind::Differs, own.rtl->file,
                               fmt::format("only in its depths, which are {} and {}",
                                           own.capacity.depths[0], own.capacity.depths[1])});
        }
        if (!bound.rams.empty())
            function.notes.push_back(noteAt(
                {}, "the RTL of a ram is not checked; these are built in: {}", listed(bound.rams)));
        if (!bound.whyStale.empty())
            function.notes.push_back(
                warningAt({}, "{}. Its units were not checked; run Dynamatic's write-hdl again",
                          bound.whyStale));
    }

    AtHand files_;
    std::mutex mutex_;
    Library named_;
    std::optional<Library> folder_;
    std::map<std::string, std::optional<TopLevel>> topLevels_;
    std::map<std::string, Bound> bound_;
    Modules modules_;
};

} // namespace

std::shared_ptr<RtlUnits> unitsOf(AtHand files) {
    return std::make_shared<Units>(std::move(files));
}

} // namespace sluice::rtl
