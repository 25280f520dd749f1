#include "api/cases/saved_case.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "api/cases/compare.h"
#include "circuit/names.h"
#include "report/json.h"
#include "support/literal.h"
#include "support/shape.h"
#include "values/npy.h"

namespace sluice::api {
namespace {

using CaseJson = nlohmann::ordered_json;

/// A circuit can tell one NaN from another, so an input that is one is written as its bits.
CaseJson exactTokens(WordSpan values, const Type& type) {
    CaseJson list = report::toJson(values, values.size() / type.limbs(), type).value();
    for (size_t i = 0; !type.isIntegral() && i < list.size(); ++i)
        if (type.isComposite() || list[i].is_string())
            list[i] = formatExactly(values.token(i, type.limbs()), type);
    return list;
}

std::string nameToSave(std::span<const Port> ports, size_t index) {
    return findPort(ports, ports[index].name) == index ? ports[index].name : fmt::to_string(index);
}

class CaseWriter {
public:
    CaseWriter(const report::EndedRun& report, const RunOptions& settings,
               std::filesystem::path path, OutputFiles& files)
        : path_(std::move(path)), files_(files), report_(report), circuit_(report.circuit),
          stimulus_(report.stimulus) {
        for (const auto& [name, text, origin] : settings.given) {
            const std::string_view form = optionNamed(name).value;
            if (name == "unordered")
                options_[name].push_back(text);
            if (optionNamed(name).group > Group::Testbench)
                continue;
            if (name == "tokens" || name == "link" || name == "rtl" ||
                name.starts_with("top")) // these are written as they came out
                continue;
            if (form.find('=') != std::string_view::npos)
                options_[name].push_back(text);
            else
                options_[name] = form.empty() ? CaseJson(text == "true") : CaseJson(text);
        }
        for (const auto& [option, named] :
             {std::pair("link", settings.build.links), std::pair("rtl", settings.build.rtlFiles)})
            for (const dialects::Linked& linked : named)
                options_[option].push_back(
                    std::filesystem::proximate(linked.source->name(), absolute(path_).parent_path())
                        .string());

        const auto isDrawn = [](const auto& latency) {
            return latency.value.least < latency.value.most;
        };
        if (std::ranges::any_of(settings.stalls,
                                [](const auto& stall) { return stall.value.share.has_value(); }) ||
            std::ranges::any_of(settings.memoryLatencies, isDrawn))
            options_["seed"] = fmt::to_string(settings.seed);
        addInputs(settings.drain);
    }

    std::string text(const Expectation* unmet) {
        const CaseJson whole{{"function", circuit_.name},
                             {"options", options_},
                             {"inputs", inputs_},
                             {"expect", unmet ? expectationsOf(*unmet) : expectations()},
                             {"oracle", unmet ? "what a run was expected to give, and did not"
                                              : "a run of sluice, saved with --save-case"}};
        return layOut(whole, 0) + '\n';
    }

private:
    void addInputs(bool drains) {
        std::vector<bool> streamed(circuit_.arguments.size());
        std::optional<uint64_t> calls;
        for (size_t i = 0; i < circuit_.arguments.size(); ++i) {
            const Port& port = circuit_.arguments[i];
            const PortPlan& plan = stimulus_.arguments[i];
            if (!port.carriesData() || port.type.limbs() == 0 ||
                (plan.limbs().size() == 0 && plan.tokens > 0))
                continue;
            const CaseJson list = listOf(port.name, plan.limbs(), port.type, true);
            const size_t count = plan.limbs().size() / port.type.limbs();
            streamed[i] = count == plan.tokens && (stimulus_.streams || count != 1);
            inputs_[nameToSave(circuit_.arguments, i)] =
                streamed[i] || list.is_string() ? list : list[0];
            if (streamed[i])
                calls = std::max(calls.value_or(0), plan.tokens);
        }
        for (const MemoryId id : circuit_.memories.ids())
            if (const Contents& contents = stimulus_.memories[id]; contents.given) {
                const std::string name = circuit_.nameOf(circuit_.memories[id]);
                inputs_[name] = listOf(name, *contents.values, circuit_.memories[id].type.element(),
                                       true, contents.shape);
            }

        const auto addTokens = [&](std::span<const Port> ports, size_t i, uint64_t tokens,
                                   bool always) {
            if ((always || tokens != calls.value_or(1)) && tokens != PortPlan::endless)
                options_["tokens"].push_back(fmt::format("{}={}", nameToSave(ports, i), tokens));
        };
        for (size_t i = 0; i < circuit_.arguments.size(); ++i)
            if (circuit_.arguments[i].unit && !streamed[i])
                addTokens(circuit_.arguments, i, stimulus_.arguments[i].tokens, false);
        for (size_t i = 0; i < circuit_.results.size(); ++i)
            addTokens(circuit_.results, i, stimulus_.results[i].tokens, drains);
    }

    /// The tokens, or the name of a `.npy` file beside the case that has them.
    CaseJson listOf(const std::string& name, WordSpan values, const Type& type, bool isInput,
                    std::vector<int64_t> shape = {}) {
        if (values.size() <= OutputFiles::mostWordsInCase || !values::npyHolds(type))
            return isInput ? exactTokens(values, type)
                           : report::toJson(values, values.size() / type.limbs(), type).value();
        if (wordsIn(shape) != values.size() / type.limbs())
            shape = {static_cast<int64_t>(values.size() / type.limbs())};
        const auto [file, fileName] =
            files_.openArrayOf(path_, isInput ? "in" : "expect", identifierOf(name));
        file.write(values::writeNpy(values, type, shape));
        return "@" + fileName;
    }

    CaseJson resultOf(size_t index, WordSpan values, size_t tokens) {
        const Port& port = circuit_.results[index];
        const CaseJson list = values.size() == 0 ? report::toJson(values, tokens, port.type).value()
                                                 : listOf(port.name, values, port.type, false);
        return !stimulus_.wantsOne(index) || tokens > 1 ? list : tokens ? list[0] : CaseJson();
    }

    CaseJson memoryOf(MemoryId id, WordSpan words) {
        const Memory& memory = circuit_.memories[id];
        return listOf(circuit_.nameOf(memory), words, memory.type.element(), false,
                      stimulus_.memories[id].shape);
    }

    /// A case lists all results or none, so those of which nothing was expected are the run's.
    CaseJson expectationsOf(const Expectation& unmet) {
        const Comparison comparison(circuit_, unmet);
        CaseJson expect{{"status", nameOf(unmet.status.value_or(Status::Finished))}};
        if (unmet.cycles)
            expect["cycles"] = *unmet.cycles;

        bool hasSingles = false;
        const auto& results = comparison.results();
        for (size_t i = 0; !results.empty() && i < circuit_.results.size(); ++i) {
            const auto wanted =
                std::ranges::find(results, i, [](const auto& result) { return result.first; });
            const auto& [tokens, values] = report_.outcome.results[i];
            if (circuit_.results[i].carriesData())
                expect["results"].push_back(
                    wanted == results.end()
                        ? resultOf(i, values, tokens)
                        : resultOf(i, *wanted->second.values, wanted->second.count));
            hasSingles |= circuit_.results[i].type == Type::real(32);
        }
        for (const auto& [id, wanted] : comparison.memories()) {
            expect["memories"][circuit_.nameOf(circuit_.memories[id])] =
                memoryOf(id, *wanted.values);
            hasSingles |= wanted.type == Type::real(32);
        }
        for (const auto& [channel, countFirstLast, origin] : unmet.transfers)
            expect["transfers"][channel] = countFirstLast;
        if (unmet.tolerance)
            expect["tolerance"] = unmet.tolerance->at(hasSingles ? 0 : 1);
        return expect;
    }

    CaseJson expectations() {
        const Outcome& outcome = report_.outcome;
        CaseJson expect{{"status", nameOf(outcome.status)},
                        {"cycles", outcome.cycles},
                        {"results", CaseJson::array()},
                        {"memories", CaseJson::object()}};
        for (size_t i = 0; i < circuit_.results.size(); ++i)
            if (circuit_.results[i].carriesData())
                expect["results"].push_back(
                    resultOf(i, outcome.results[i].values, outcome.results[i].tokens));
        for (const MemoryId id : circuit_.memories.ids())
            if (const Memory& memory = circuit_.memories[id]; memory.written)
                expect["memories"][circuit_.nameOf(memory)] = memoryOf(id, outcome.memories[id]);
        if (report_.withTransfers)
            for (const ChannelAlias& alias : circuit_.channelNames())
                expect["transfers"][circuit_.nameOf(alias)] =
                    report::countFirstLast(circuit_, outcome.transfers[alias.channel]);
        return expect;
    }

    /// Each member of an object has a line, and each list stays on one, so that a diff is short.
    static std::string layOut(const CaseJson& value, size_t indent) {
        const auto flat = [](const CaseJson& part) { return report::Json(part).dump(); };
        if (!value.is_object() || value.empty())
            return flat(value);
        std::string text;
        for (const auto& member : value.items())
            text += fmt::format("{}\n{:{}}{}: {}", text.empty() ? "" : ",", "", indent + 2,
                                flat(member.key()), layOut(member.value(), indent + 2));
        return fmt::format("{{{}\n{}}}", text, std::string(indent, ' '));
    }

    std::filesystem::path path_;
    OutputFiles& files_;
    const report::EndedRun& report_;
    const Circuit& circuit_;
    const Stimulus& stimulus_;
    CaseJson options_ = CaseJson::object();
    CaseJson inputs_ = CaseJson::object();
};

} // namespace

std::string caseOf(const report::EndedRun& report, const RunOptions& options,
                   const Expectation* unmet, const std::filesystem::path& path,
                   OutputFiles& files) {
    return CaseWriter(report, options, path, files).text(unmet);
}

} // namespace sluice::api
