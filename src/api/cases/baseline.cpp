// The figures of a suite, beside those of an earlier run.

#include <cmath>
#include <ranges>

#include "sluice/suite.h"
#include "values/json_file.h"

namespace sluice {
namespace {

/// How many names the two paths end in alike. That of Dynamatic's `out` says nothing.
size_t commonEnd(const std::string& one, const std::string& other) {
    const auto namesOf = [](const std::filesystem::path& path) {
        std::vector<std::filesystem::path> names;
        for (const std::filesystem::path& name : path.lexically_normal())
            if (!name.empty() && name != "out")
                names.insert(names.begin(), name);
        return names;
    };
    const auto [ours, theirs] = std::pair(namesOf(one), namesOf(other));
    return ours == theirs ? SIZE_MAX : std::ranges::mismatch(ours, theirs).in1 - ours.begin();
}

/// Finds the one case whose path ends most like another's.
class CaseIndex {
public:
    explicit CaseIndex(const std::vector<CaseResult>& cases) {
        for (const CaseResult& result : cases)
            byLastName_.emplace(lastNameOf(result.name), &result);
    }

    const CaseResult* nearestTo(const std::string& name) const {
        const CaseResult* nearest = nullptr;
        size_t longest = 0;
        for (auto [entry, end] = byLastName_.equal_range(lastNameOf(name)); entry != end; ++entry)
            if (const size_t common = commonEnd(name, entry->second->name); common >= longest) {
                nearest = common > longest ? entry->second : nullptr;
                longest = common;
            }
        return nearest;
    }

private:
    static std::string lastNameOf(std::filesystem::path path) {
        while (path.has_relative_path() && (!path.has_filename() || path.filename() == "out"))
            path = path.parent_path();
        return path.filename().string();
    }

    std::multimap<std::string, const CaseResult*> byLastName_;
};

CaseResult readCase(const values::JsonValue& entry) {
    CaseResult result;
    int figures = 0;
    for (const values::JsonValue& member : entry.members()) {
        const std::string& key = member.key();
        if (key == "name")
            result.name = member.string();
        if (key == "status")
            result.status =
                member.json() == nameOf(Status::Finished) ? Status::Finished : Status::Error;
        if (key != "cycles" && key != "slots" && key != "bits")
            continue;
        ++figures;
        if (!member.json().is_null() && member.integer() < 0)
            member.mustBe("0 or more");
        if (!member.json().is_null())
            (key == "cycles"  ? result.cycles
             : key == "slots" ? result.slots
                              : result.bits) = member.integer();
    }
    if (figures < 3 || result.name.empty())
        fail(entry.origin(), "a case of this baseline lacks its name, cycles, slots or bits; make "
                             "it again with 'sluice test --json'");
    return result;
}

} // namespace

std::vector<CaseResult> readBaseline(const std::filesystem::path& path, InputFiles& files) {
    const auto source = files.read(path);
    const nlohmann::json document = values::parseJson(*source);
    std::vector<CaseResult> cases;
    for (const values::JsonValue& member : values::JsonValue(document, {source}).members())
        for (const values::JsonValue& entry :
             member.key() == "cases" ? member.items() : std::vector<values::JsonValue>())
            cases.push_back(readCase(entry));
    if (cases.empty())
        fail({source.get()},
             "this baseline has no cases; it must be what 'sluice test --json' prints");
    return cases;
}

SuiteChange compare(const std::vector<CaseResult>& cases, const std::vector<CaseResult>& baseline) {
    const CaseIndex now(cases);
    const CaseIndex before(baseline);
    SuiteChange change;
    std::array<std::pair<double, int>, 3> logarithms{};
    const auto ratioOf = [&](size_t which, std::optional<uint64_t> is,
                             std::optional<uint64_t> was) {
        if (!is || !was || (*was == 0 && *is > 0))
            return std::optional<double>();
        const double ratio = *was ? static_cast<double>(*is) / static_cast<double>(*was) : 1;
        if (*is > 0)
            logarithms.at(which) = {logarithms.at(which).first + std::log(ratio),
                                    logarithms.at(which).second + 1};
        return std::optional(ratio);
    };
    for (const CaseResult& result : cases) {
        SuiteChange::Case& own = change.cases.emplace_back();
        const CaseResult* const old = before.nearestTo(result.name);
        if (!old || now.nearestTo(old->name) != &result)
            continue;
        own.before = *old;
        if (old->status != Status::Finished)
            continue;
        own.isSlower = result.status != Status::Finished || result.cycles > old->cycles;
        if (result.status != Status::Finished)
            continue;
        own.ratios = {ratioOf(0, result.cycles, old->cycles), ratioOf(1, result.slots, old->slots),
                      ratioOf(2, result.bits, old->bits)};
        ++change.compared;
    }
    const auto meanOf = [&](size_t which) {
        const auto [sum, count] = logarithms.at(which);
        return count ? std::optional(std::exp(sum / count)) : std::nullopt;
    };
    change.mean = {meanOf(0), meanOf(1), meanOf(2)};
    return change;
}

} // namespace sluice
