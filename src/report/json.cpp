#include "report/json.h"

#include "circuit/names.h"

#include <nlohmann/json.hpp>

#include "support/literal.h"

namespace sluice::report {
namespace {

using Value = nlohmann::ordered_json;

/// Adds a member whose key is known to be new, without the search that `operator[]` makes.
void append(Value& object, std::string key, Value value) {
    object.get_ref<Value::object_t&>().emplace_back(std::move(key), std::move(value));
}

Value tokenValue(LimbSpan token, const Type& type) {
    if (type.isIntegral() && type.limbs() == 1)
        return type.isShownUnsigned() ? Value(token[0])
                                      : Value(signedValue(token[0], type.width()));
    if (type.is(Type::Kind::Float) && std::isfinite(realValue(token[0], type.width())))
        return shortestDouble(token[0], type.width());
    return formatLiteral(token, type);
}

Value tokenList(WordSpan values, size_t count, const Type& type) {
    Value list = Value::array();
    for (size_t i = 0; i < count; ++i)
        list.push_back(tokenValue(values.token(i, type.limbs()), type));
    return list;
}

Value diagnosticList(const std::vector<Diagnostic>& diagnostics) {
    Value list = Value::array();
    for (const auto& [severity, message, place, notes] : diagnostics) {
        Value& item =
            list.emplace_back(Value{{"severity", nameOf(severity)}, {"message", message}});
        if (place)
            item.update({{"file", place->file}, {"line", place->line}, {"column", place->column}});
        if (!notes.empty())
            item["notes"] = diagnosticList(notes);
    }
    return list;
}

Value unitValue(const Circuit& circuit, UnitId id) {
    const Unit& unit = circuit.units[id];
    return {{"name", circuit.nameOf(unit)}, {"op", unit.op}, {"line", unit.location.line()}};
}

void addFindings(Value& object, const Report& report) {
    const Circuit& circuit = report.circuit;
    if (report.deadlock) {
        Value waits = Value::array();
        for (const analysis::Wait& wait : report.deadlock->waits)
            waits.push_back({{"unit", unitValue(circuit, wait.unit)},
                             {"for", wait.forRoom ? "room" : "token"},
                             {"channel", circuit.nameOf(circuit.channels[wait.channel])},
                             {"on", unitValue(circuit, wait.on)}});
        object["deadlock"] = {{"since", report.outcome.cycles}, {"waits", std::move(waits)}};
        if (const ChannelId cure = report.deadlock->cure)
            object["deadlock"]["cure"] = {{"channel", nameForRoom(circuit, cure)},
                                          {"slots", report.deadlock->cureSlots}};
    }
    if (!report.races)
        return;
    object["races"] = Value::array();
    for (const analysis::Race& race : *report.races)
        object["races"].push_back({{"kind", race.kind()},
                                   {"memory", circuit.nameOf(circuit.memories[race.memory])},
                                   {"address", race.address},
                                   {"first", unitValue(circuit, race.first)},
                                   {"second", unitValue(circuit, race.second)},
                                   {"cycles", race.cycles},
                                   {"delay", race.delay}});
}

void addResults(Value& object, const Report& report) {
    Value results = Value::array();
    Value outputs = Value::object();
    for (size_t i = 0; i < report.circuit.results.size(); ++i) {
        const Port& port = report.circuit.results[i];
        if (!port.carriesData())
            continue;
        const auto& [tokens, values] = report.outcome.results[i];
        Value list = tokenList(values, tokens, port.type);
        const bool single = report.stimulus.wantsOne(i);
        results.push_back(!single ? list : tokens ? list[0] : Value());
        outputs[port.name] = std::move(list);
    }
    object["results"] = std::move(results);
    object["outputs"] = std::move(outputs);
}

} // namespace

Json::Json() : Json(Value::object()) {}
Json::Json(std::string_view text) : Json(Value(text)) {}
Json::Json(double number) : Json(Value(number)) {}
Json::Json(uint64_t number) : Json(Value(number)) {}
Json::Json(int64_t number) : Json(Value(number)) {}
Json::Json(Value value) : value_(std::make_shared<Value>(std::move(value))) {}

Json::Json(const std::vector<Json>& items) : Json(Value::array()) {
    for (const Json& item : items)
        value_->push_back(*item.value_);
}

Json::Json(std::initializer_list<std::pair<std::string_view, Json>> members) : Json() {
    for (const auto& [key, member] : members)
        append(*value_, std::string(key), *member.value_);
}

Json Json::null() {
    return Json(Value());
}

void Json::merge(const Json& other) {
    if (value_.use_count() > 1)
        value_ = std::make_shared<Value>(*value_);
    value_->update(*other.value_);
}

std::string Json::dump() const {
    return value_->dump(-1, ' ', false, Value::error_handler_t::replace);
}

Json toJson(WordSpan values, size_t count, const Type& type) {
    return Json(tokenList(values, count, type));
}

Json toJson(LimbSpan token, const Type& type) {
    return type.is(Type::Kind::None) ? Json::null() : Json(tokenValue(token, type));
}

Json toJson(const Circuit& circuit, UnitId unit) {
    return Json(unitValue(circuit, unit));
}

Json toJson(const Report& report) {
    const Circuit& circuit = report.circuit;
    const Outcome& outcome = report.outcome;
    Value object{
        {"function", circuit.name}, {"dialect", circuit.dialect}, {"cycles", outcome.cycles}};
    object["slots"] = circuit.slots();
    object["still"] = report.still ? Value(*report.still) : Value();
    addResults(object, report);

    Value memories = Value::object();
    for (const MemoryId id : circuit.memories.ids()) {
        const Type& element = circuit.memories[id].type.element();
        append(memories, circuit.nameOf(circuit.memories[id]),
               tokenList(outcome.memories[id], outcome.memories[id].size() / element.limbs(),
                         element));
    }
    object["memories"] = std::move(memories);
    if (report.withTransfers) {
        Value transfers = Value::object();
        for (const ChannelAlias& alias : circuit.channelNames())
            append(transfers, circuit.nameOf(alias),
                   countFirstLast(circuit, outcome.transfers[alias.channel]));
        object["transfers"] = std::move(transfers);
    }
    addFindings(object, report);

    object["checked"] = report.verdict.checked;
    Value mismatches = Value::array();
    for (const auto& [what, expected, actual] : report.verdict.mismatches)
        mismatches.push_back({{"what", what}, {"expected", expected}, {"actual", actual}});
    object["mismatches"] = std::move(mismatches);
    return Json(std::move(object));
}

} // namespace sluice::report

std::string sluice::toJson(const std::vector<Diagnostic>& diagnostics) {
    return report::Json(report::diagnosticList(diagnostics)).dump();
}
