#include "report/json.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "report/values.h"
#include "support/literal.h"
#include "support/reals.h"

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
    if (type.is(Type::Kind::Float) && std::isfinite(realValue(token[0], type)))
        return shortestDouble(token[0], type);
    if (!type.is(Type::Kind::Vector) || type.innermost().isComposite())
        return formatLiteral(token, type);
    Value elements = Value::array();
    for (size_t at = 0, limbs = type.element().limbs(); at < token.size(); at += limbs)
        elements.push_back(tokenValue(token.subspan(at, limbs), type.element()));
    return elements;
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

// One for each record.

Value valueOf(const Values& token) {
    const Values::Data& data = token.data();
    return data.type.is(Type::Kind::None) ? Value() : tokenValue(data.words->unpacked(), data.type);
}

Value valueOf(const found::Unit& unit) {
    Value object{{"name", unit.name}, {"op", unit.op}, {"line", unit.line}};
    if (!unit.origin.empty())
        object["origin"] = unit.origin;
    return object;
}

Value valueOf(const found::Wait& wait) {
    return {{"unit", valueOf(wait.unit)},
            {"for", wait.forRoom ? "room" : "token"},
            {"channel", wait.channel},
            {"on", valueOf(wait.on)}};
}

Value valueOf(const found::Race& race) {
    Value object{{"kind", race.kind},
                 {"memory", race.memory},
                 {"address", race.address},
                 {"first", valueOf(race.first)},
                 {"second", valueOf(race.second)},
                 {"cycles", race.cycles},
                 {"delay", race.delay}};
    if (!race.channels.empty())
        object["channels"] = race.channels;
    return object;
}

Value valueOf(const found::Imported& imported) {
    return {{"unit", valueOf(imported.unit)}, {"why", imported.why}, {"file", imported.file}};
}

Value valueOf(const found::Mismatch& mismatch) {
    return {{"what", mismatch.what}, {"expected", mismatch.expected}, {"actual", mismatch.actual}};
}

Value valueOf(const found::Hop& hop) {
    return {{"unit", valueOf(hop.unit)},
            {"waits", hop.waits},
            {"cycles", std::round(hop.cycles * 1e6) / 1e6}};
}

Value valueOf(const found::Remedy& remedy) {
    Value words = Value::array();
    for (const auto& [option, value] : remedy.options)
        words.insert(words.end(), {"--" + option, value});
    return {{"options", words}, {"cycles", remedy.cycles}};
}

Value valueOf(const found::Profile::Guesses& guesses) {
    return {{"unit", valueOf(guesses.unit)},
            {"right", guesses.right},
            {"wrong", guesses.wrong},
            {"dropped", guesses.dropped}};
}

Value valueOf(const found::Profile::Channel& channel) {
    return {{"name", channel.name},
            {"transfers", channel.transfers},
            {"stalls", channel.stalls},
            {"idle", channel.idle}};
}

Value valueOf(const found::Profile::Occupancy& level) {
    return {{"unit", valueOf(level.unit)},
            {"of", level.of},
            {"highest", level.highest},
            {"capacity", level.capacity},
            {"histogram", level.histogram}};
}

Value valueOf(const found::Profile::Left& left) {
    return {{"unit", valueOf(left.unit)}, {"tokens", left.tokens}};
}

Value valueOf(const found::Figures& figures) {
    Value changes = Value::array();
    for (const auto& [channel, from, to] : figures.changes)
        changes.push_back({{"channel", channel}, {"from", from}, {"to", to}});
    Value queues = Value::array();
    for (const auto& [unit, from, to] : figures.queues)
        queues.push_back({{"unit", unit}, {"from", from}, {"to", to}});
    Value object{{"status", nameOf(figures.status)},
                 {"cycles", figures.cycles},
                 {"slots", figures.slots},
                 {"entries", figures.entries},
                 {"bits", figures.bits},
                 {"queue_bits", figures.queueBits},
                 {"changes", changes},
                 {"queues", queues}};
    if (!figures.file.empty())
        object["file"] = figures.file;
    return object;
}

Value valueOf(const found::Cfdfc& cycle) {
    return {{"number", cycle.number}, {"blocks", cycle.blocks}, {"throughput", cycle.throughput}};
}

Value valueOf(const found::Sizing::Shuffle& shuffle) {
    return {{"before", valueOf(shuffle.before)}, {"after", valueOf(shuffle.after)}};
}

Value valueOf(const found::Token& token) {
    Value object{{"channel", token.channel},
                 {"token", token.number},
                 {"cycle", token.cycle},
                 {"value", valueOf(token.value)}};
    if (token.stalls)
        object["state"] = *token.stalls ? "stall" : "transfer";
    return object;
}

Value valueOf(const found::Access& access) {
    return {{"cycle", access.cycle},
            {"kind", access.writes ? "store" : "load"},
            {"unit", valueOf(access.unit)},
            {"address", access.address},
            {"value", valueOf(access.value)}};
}

Value valueOf(const found::State::Channel& channel) {
    return {{"name", channel.name},
            {"state", channel.state},
            {"value", channel.value ? valueOf(*channel.value) : Value()}};
}

Value valueOf(const found::State::Holding& holding) {
    const Values::Data& tokens = holding.tokens.data();
    return {{"unit", valueOf(holding.unit)},
            {"channel", holding.channel},
            {"tokens", tokens.type.is(Type::Kind::None)
                           ? Value(tokens.count, Value())
                           : tokenList(*tokens.words, tokens.count, tokens.type)}};
}

Value valueOf(const found::State::Entry& entry) {
    return {{"unit", valueOf(entry.unit)},
            {"address", entry.address ? Value(*entry.address) : Value()},
            {"value", entry.value ? valueOf(*entry.value) : Value()},
            {"waits", entry.waits.empty() ? Value() : Value(entry.waits)}};
}

Value valueOf(const found::State::Register& reg) {
    return {{"unit", valueOf(reg.unit)}, {"name", reg.name}, {"value", reg.value}};
}

Value valueOf(const found::Speed& speed) {
    return {{"engine", speed.engine},
            {"cycles_per_second", speed.cyclesPerSecond},
            {"transfers_per_second", speed.transfersPerSecond}};
}

Value valueOf(const found::Diff::Slower& slower) {
    return {{"unit", valueOf(slower.unit)},
            {"channel", slower.channel},
            {"token", slower.token},
            {"cycles", slower.cycles}};
}

Value valueOf(const found::Verification::Unused& unused) {
    return {{"channel", unused.channel}, {"line", unused.line}, {"role", unused.role}};
}

Value valueOf(const found::Verification::Obstacle& obstacle);
Value valueOf(const found::Verification::Finding& finding);
Value valueOf(const found::Loop& loop);
Value valueOf(const found::State::Queue& queue);
Value valueOf(const found::Difference& difference);

template <class Record>
Value valueOf(const std::optional<Record>& record) {
    return record ? valueOf(*record) : Value();
}

template <class Record>
Value valueOf(const std::vector<Record>& records) {
    Value list = Value::array();
    for (const Record& record : records)
        list.push_back(valueOf(record));
    return list;
}

Value valueOf(const found::Verification::Obstacle& obstacle) {
    return {{"unit", valueOf(obstacle.unit)}, {"why", obstacle.why}};
}

Value valueOf(const found::Verification::Finding& finding) {
    Value inputs = Value::object();
    for (const auto& [name, values, isList] : finding.inputs) {
        Value list = tokenList(*values.data().words, values.size(), values.data().type);
        append(inputs, name, isList ? std::move(list) : std::move(list[0]));
    }
    return {{"kind", finding.kind},
            {"unit", valueOf(finding.unit)},
            {"inputs", inputs},
            {"options", finding.options}};
}

Value valueOf(const found::State::Queue& queue) {
    return {{"unit", valueOf(queue.unit)},
            {"loads", valueOf(queue.loads)},
            {"stores", valueOf(queue.stores)}};
}

Value valueOf(const found::Loop& loop) {
    const Value limit{{"kind", loop.limit},
                      {"units", valueOf(loop.units)},
                      {"hops", valueOf(loop.hops)},
                      {"remedy", valueOf(loop.remedy)}};
    return {{"header", valueOf(loop.header)},
            {"iterations", loop.iterations},
            {"entries", loop.entries},
            {"ii", loop.ii},
            {"ii_median", loop.iiMedian},
            {"cfdfcs", valueOf(loop.cfdfcs)},
            {"limit", limit}};
}

Value valueOf(const found::Difference& difference) {
    return {{"unit", valueOf(difference.unit)},
            {"channel", difference.channel},
            {"token", difference.token},
            {"cycle", difference.cycle},
            {"expected", valueOf(difference.expected)},
            {"actual", valueOf(difference.actual)},
            {"cause", difference.cause},
            {"sure", difference.sure}};
}

void addFindings(Value& object, const found::Run& run) {
    if (run.transfers) {
        Value& transfers = object["transfers"] = Value::object();
        for (const auto& [channel, count, first, last] : *run.transfers)
            append(transfers, channel, {count, first, last});
    }
    if (run.deadlock) {
        object["deadlock"] = {{"since", run.deadlock->since},
                              {"waits", valueOf(run.deadlock->waits)}};
        if (const auto& cure = run.deadlock->cure)
            object["deadlock"]["cure"] = {{"channel", cure->channel}, {"slots", cure->slots}};
    }
    if (run.races)
        object["races"] = valueOf(*run.races);
    if (run.rtl)
        object.update({{"imported", valueOf(run.rtl->imported)},
                       {"unchecked", valueOf(run.rtl->unchecked)},
                       {"same", run.rtl->same}});
    object["checked"] = run.checked;
    object["mismatches"] = valueOf(run.mismatches);
}

void addResults(Value& object, const EndedRun& report) {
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
Json::Json(Value value) : value_(std::make_shared<Value>(std::move(value))) {}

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

Json toJson(const EndedRun& report) {
    const Circuit& circuit = report.circuit;
    const Outcome& outcome = report.outcome;
    const found::Run run = recordOf(report);
    Value object{{"function", run.function}, {"dialect", run.dialect}, {"file", run.file},
                 {"cycles", run.cycles},     {"slots", run.slots},     {"bits", run.bits}};
    object["still"] = run.still ? Value(*run.still) : Value();
    addResults(object, report);

    Value memories = Value::object();
    for (const MemoryId id : circuit.memories.ids()) {
        const Type& element = circuit.memories[id].type.element();
        append(memories, circuit.nameOf(circuit.memories[id]),
               tokenList(outcome.memories[id], outcome.memories[id].size() / element.limbs(),
                         element));
    }
    object["memories"] = std::move(memories);
    addFindings(object, run);
    return Json(std::move(object));
}

Json toJson(const found::Profile& profile) {
    Value critical = Value::array();
    for (const found::Hop& hop : profile.critical)
        critical.push_back({{"unit", valueOf(hop.unit)},
                            {"cycles", static_cast<uint64_t>(hop.cycles)},
                            {"waits", hop.waits}});
    return Json(Value{{"loops", valueOf(profile.loops)},
                      {"critical", critical},
                      {"remedy", valueOf(profile.remedy)},
                      {"guesses", valueOf(profile.guesses)},
                      {"channels", valueOf(profile.channels)},
                      {"occupancy", valueOf(profile.occupancy)},
                      {"left", valueOf(profile.left)}});
}

Json toJson(const found::Sizing& sizing) {
    return Json(Value{{"before", valueOf(sizing.before)},
                      {"after", valueOf(sizing.after)},
                      {"changes", valueOf(sizing.after)["changes"]},
                      {"simulations", sizing.simulations},
                      {"sized_for", sizing.sizedFor},
                      {"shuffled", valueOf(sizing.shuffled)},
                      {"pareto", valueOf(sizing.pareto)}});
}

Json toJson(const std::vector<found::Token>& tokens) {
    return Json(Value::object({{"tokens", valueOf(tokens)}}));
}

Json toJson(const std::vector<found::Access>& accesses) {
    return Json(Value::object({{"accesses", valueOf(accesses)}}));
}

Json toJson(const found::State& state) {
    return Json(Value{{"cycle", state.cycle},
                      {"channels", valueOf(state.channels)},
                      {"holds", valueOf(state.holds)},
                      {"queues", valueOf(state.queues)},
                      {"registers", valueOf(state.registers)}});
}

Json toJson(const std::vector<found::Step>& steps) {
    Value list = Value::array();
    for (const auto& [unit, token, from, remark] : steps) {
        Value item{{"id", list.size()}, {"unit", valueOf(unit)}};
        item.update(valueOf(token));
        item["from"] = from;
        if (!remark.empty())
            item["remark"] = remark;
        list.push_back(std::move(item));
    }
    return Json(Value::object({{"steps", list}}));
}

Json toJson(const std::vector<found::Speed>& speeds) {
    return Json(Value::object({{"engines", valueOf(speeds)}}));
}

Json toJson(const found::Diff& diff) {
    return Json(
        Value{{"first", valueOf(diff.first)},
              {"inner", valueOf(diff.inner)},
              {"cycles", diff.cycles},
              {"statuses", Value::array({nameOf(diff.statuses[0]), nameOf(diff.statuses[1])})},
              {"slower", valueOf(diff.slower)}});
}

Json toJson(const found::Verification& verification) {
    Value names = Value::array();
    for (const found::Verification::Unused& unused : verification.unused)
        names.push_back(unused.channel);
    const Value coverage{{"channels", verification.channels},
                         {"used", verification.channels - verification.unused.size()},
                         {"unused", names},
                         {"places", valueOf(verification.unused)}};
    return Json(Value{{"verdict", verification.verdict},
                      {"claim", verification.claim},
                      {"trials", verification.trials},
                      {"skipped", verification.skipped},
                      {"finding", valueOf(verification.finding)},
                      {"obstacles", valueOf(verification.obstacles)},
                      {"coverage", coverage}});
}

Json toJson(const found::Check& check) {
    return Json(
        Value{{"dialect", check.dialect}, {"units", check.units}, {"channels", check.channels}});
}

} // namespace sluice::report

std::string sluice::toJson(const std::vector<Diagnostic>& diagnostics) {
    return report::Json(report::diagnosticList(diagnostics)).dump();
}
