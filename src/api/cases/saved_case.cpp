#include "api/cases/saved_case.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "circuit/names.h"
#include "report/json.h"

namespace sluice::api {
namespace {

using CaseJson = nlohmann::ordered_json;

/// A circuit can tell one NaN from another, so an input that is one is written as its bits.
CaseJson exactTokens(LimbSpan values, const Type& type) {
    CaseJson list = report::toJson(values, values.size() / type.limbs(), type).value();
    for (size_t i = 0; type.is(Type::Kind::Float) && i < values.size(); ++i)
        if (std::isnan(realValue(values[i], type.width())))
            list[i] = fmt::format("{:#x}", values[i]);
    return list;
}

std::string nameToSave(std::span<const Port> ports, size_t index) {
    return findPort(ports, ports[index].name) == index ? ports[index].name : fmt::to_string(index);
}

class CaseWriter {
public:
    CaseWriter(const report::Report& report, const Settings& settings)
        : report_(report), circuit_(report.circuit), stimulus_(report.stimulus) {
        for (const auto& [name, text] : settings.shaping) {
            const std::string_view form = optionNamed(name).value;
            if (name == "tokens" || name.starts_with("top")) // these are written as they came out
                continue;
            if (form.find('=') != std::string_view::npos)
                options_[name].push_back(text);
            else
                options_[name] = form.empty() ? CaseJson(text == "true") : CaseJson(text);
        }
        const auto isDrawn = [](const auto& latency) {
            return latency.value.least < latency.value.most;
        };
        if (std::ranges::any_of(settings.stalls,
                                [](const auto& stall) { return stall.value.share.has_value(); }) ||
            std::ranges::any_of(settings.memoryLatencies, isDrawn))
            options_["seed"] = fmt::to_string(settings.seed);
        addInputs(settings.drain);
    }

    std::string text() const {
        const CaseJson whole{{"function", circuit_.name},
                             {"options", options_},
                             {"inputs", inputs_},
                             {"expect", expectations()},
                             {"oracle", "a run of sluice, saved with --save-case"}};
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
                (plan.values.empty() && plan.tokens > 0))
                continue;
            const CaseJson list = exactTokens(plan.values, port.type);
            streamed[i] = list.size() == plan.tokens && (stimulus_.streams || list.size() != 1);
            inputs_[nameToSave(circuit_.arguments, i)] = streamed[i] ? list : list[0];
            if (streamed[i])
                calls = std::max(calls.value_or(0), plan.tokens);
        }
        for (const MemoryId id : circuit_.memories.ids())
            if (stimulus_.memories[id].given)
                inputs_[circuit_.nameOf(circuit_.memories[id])] = exactTokens(
                    stimulus_.memories[id].values, circuit_.memories[id].type.element());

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

    CaseJson expectations() const {
        CaseJson expect{{"status", nameOf(report_.outcome.status)}};
        expect.update(
            report::toJson(report_).only({"cycles", "results", "memories", "transfers"}).value());
        for (const Memory& memory : circuit_.memories)
            if (!memory.written)
                expect["memories"].erase(circuit_.nameOf(memory));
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

    const report::Report& report_;
    const Circuit& circuit_;
    const Stimulus& stimulus_;
    CaseJson options_ = CaseJson::object();
    CaseJson inputs_ = CaseJson::object();
};

} // namespace

std::string writeCase(const report::Report& report, const Settings& settings) {
    return CaseWriter(report, settings).text();
}

} // namespace sluice::api
