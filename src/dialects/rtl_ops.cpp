#include "dialects/rtl_ops.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::dialects {

namespace {

/// Only what can be nothing but a value in a tool's command is passed on.
std::string plainValue(const ir::AttributeValue& value) {
    ir::Parser text = value.parser();
    const ir::Token first = text.peek();
    const auto isPlain = [](char c) { return c > 0 && (std::isalnum(c) || c == '_'); };
    if (toNumber<int64_t>(first.text) || text.at("true") || text.at("false"))
        return std::string(first.text);
    if (text.at(ir::TokenKind::String))
        return std::ranges::all_of(first.text.substr(1, first.text.size() - 2), isPlain)
                   ? std::string(first.text)
                   : "";
    try {
        return fmt::to_string(value.type().width());
    } catch (const Error&) {
        return "";
    }
}

std::vector<std::string> namesOf(const Function& function, std::string_view attribute) {
    std::vector<std::string> names;
    if (const auto list = ir::lookUp(function.op->attributes, attribute, *function.module))
        for (const ir::AttributeValue& name : list->list())
            names.push_back(name.string());
    return names;
}

/// The function that an instance names, if nothing has given it a body.
const Function* externalOf(const Lowering& lowering, const ir::Operation& op) {
    const auto callee = withoutDialect(op.name) == "instance"
                            ? ir::lookUp(op.attributes, "module", *lowering.function.module)
                            : std::nullopt;
    const auto number = callee ? lowering.functions.find(callee->symbol()) : std::nullopt;
    const Function* function = number ? &lowering.functions.all()[*number] : nullptr;
    return function && !function->body && !lowering.options.bodies.contains(function->name)
               ? function
               : nullptr;
}

/// An option that sets its size asks for other hardware than the RTL's.
bool isSetByOption(const Lowering& lowering, const Unit& unit) {
    const Knob knob = unit.traits().knob;
    return (knob == Knob::Depths && lowering.options.queueDepths) ||
           (knob == Knob::Latency && lowering.options.latencies.contains(unit.op));
}

/// The type that a consumer states for a value, if that has the same width. RTL does not tell
/// floats from integers.
Type asConsumersSeeIt(Lowering& lowering, const Lowering::Value& value, const Type& plain) {
    for (const ir::Operation& op : lowering.function.body->operations)
        for (const ir::Operand& operand : op.operands)
            if (!operand.type.is(Type::Kind::Unknown) && operand.type.width() == plain.width() &&
                &lowering.valueOf(operand) == &value)
                return operand.type;
    return plain;
}

std::string noteOnImports(const RtlFinding& finding, const std::vector<std::string>& names) {

    const std::string detail =
        finding.detail.empty()
            ? ""
            : fmt::format("{}{}", finding.kind == RtlFinding::Kind::Differs ? " " : "; ",
                          finding.detail);
    return fmt::format(
        "{} follow{} {}: {}{}", listed(names), names.size() == 1 ? "s" : "", finding.file,
        finding.kind == RtlFinding::Kind::Differs ? "it differs from the built-in unit"
                                                  : "sluice has no such unit",
        detail);
}

} // namespace

std::shared_ptr<const RtlRequest> requestFor(const Lowering& lowering, const ir::Operation& op,
                                             bool required) {
    if (!lowering.options.rtl.units)
        return nullptr;
    const ir::Module& module = *lowering.function.module;
    RtlRequest request{nameOfUnit(op, module), std::string(withoutDialect(op.name)), op.location};
    request.required = required;
    if (const Function* external = externalOf(lowering, op)) {
        request.module = external->name;
        request.operandNames = namesOf(*external, "argNames");
        request.resultNames = namesOf(*external, "resNames");
    }
    if (!lowering.options.rtl.units->covers(lowering.function.name, request))
        return nullptr;

    ir::Attributes entries;
    if (const auto parameters = ir::lookUp(op.attributes, "hw.parameters", module))
        parameters->parser().parseAttributes(entries);
    for (const ir::Attribute& entry : entries)
        request.parameters.emplace_back(entry.name, plainValue({entry.value, module}));
    return std::make_shared<RtlRequest>(std::move(request));
}

void findResultTypes(Lowering& lowering) {
    for (size_t i = 0; i < lowering.values.size(); ++i) {
        const ir::Operation* op = lowering.values[i].definer;
        const auto request = op && op->skipped && lowering.values[i].result == 0
                                 ? requestFor(lowering, *op, true)
                                 : nullptr;
        if (!request)
            continue;
        const std::vector<Type> types =
            lowering.options.rtl.units->resultTypes(lowering.function.name, *request);
        if (types.size() != op->resultTypes.size())
            refuse(op->location, "{} has {}, but its RTL has {}; that is stale, or of another op",
                   request->unit, counted(op->resultTypes.size(), "result"), types.size());
        for (size_t k = 0; k < types.size(); ++k)
            lowering.values[i + k].type =
                asConsumersSeeIt(lowering, lowering.values[i + k], types[k]);
    }
}

void buildWithRtl(Lowering& lowering, OpSite& site, std::optional<Error> refusal) {
    const ir::Operation& op = site.op();
    const OpDefinition* definition = lowering.dialect.find(op.name);
    const size_t before = lowering.circuit.units.size();
    const bool external = externalOf(lowering, op) && requestFor(lowering, op, true);
    try {
        if (definition && !op.skipped && !refusal && !external)
            definition->build(site);
    } catch (const Error& error) {
        if (lowering.circuit.units.size() > before)
            throw;
        refusal = error;
    }

    if (!definition || op.skipped || refusal || external) {
        const auto request = requestFor(lowering, op, true);
        if (!request)
            throw refusal ? *refusal : *op.unreadable;
        site.buildOpaque().request = request;
        return;
    }
    Unit* unit = lowering.circuit.units.size() == before + 1
                     ? &lowering.circuit.units[{static_cast<uint32_t>(before)}]
                     : nullptr;
    if (unit && unit->behaviour.equations && !isSetByOption(lowering, *unit))
        unit->request = requestFor(lowering, op, false);
    if (!unit || !unit->request) // otherwise the RTL says what the attributes do
        site.warnOfUnreadAttributes();
}

void noteRtlFindings(Circuit& circuit) {
    std::map<std::tuple<RtlFinding::Kind, std::string, std::string>, std::vector<std::string>>
        alike;
    for (const Unit& unit : circuit.units)
        if (unit.rtl && unit.rtl->kind != RtlFinding::Kind::Same)
            alike[{unit.rtl->kind, unit.isImported() ? unit.rtl->file : "", unit.rtl->detail}]
                .push_back(circuit.nameOf(unit));

    std::vector<std::string> asked;
    std::string unchecked;
    for (const auto& [key, names] : alike) {
        const auto& [kind, file, detail] = key;
        if (kind == RtlFinding::Kind::Asked)
            asked.insert(asked.end(), names.begin(), names.end());
        else if (kind == RtlFinding::Kind::Unchecked)
            unchecked += fmt::format("{}{} ({})", unchecked.empty() ? "" : "; ", listed(names),
                                     detail.substr(0, detail.find('\n')));
        else
            circuit.notes.push_back(noteAt({}, "{}", noteOnImports({kind, file, detail}, names)));
    }
    if (!asked.empty())
        circuit.notes.push_back(noteAt({}, "--units rtl has imported {}", listed(asked)));
    if (!unchecked.empty())
        circuit.notes.push_back(
            noteAt({}, "these keep their built-in equations, unchecked: {}", unchecked));
}

} // namespace sluice::dialects
