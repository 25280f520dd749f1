#include "dialects/lowering.h"

#include "circuit/edit.h"
#include "dialects/function_attributes.h"
#include "dialects/rtl_ops.h"
#include "support/text.h"
#include "units/basic.h"

namespace sluice::dialects {
namespace {

using Value = Lowering::Value;

/// The names that `argNames` or `resNames` gives, if the function has that attribute.
std::vector<std::string> namesIn(const Lowering& lowering, std::string_view attribute,
                                 size_t count) {
    const ir::Operation& op = *lowering.function.op;
    const auto list = ir::lookUp(op.attributes, attribute, *lowering.function.module);
    std::vector<std::string> names;
    if (!list)
        return names;
    for (const ir::AttributeValue& name : list->list())
        names.push_back(name.string());
    if (names.size() != count)
        fail(list->location(), "'{}' has {}, but needs {}", attribute,
             counted(names.size(), "name"), count);
    return names;
}

void declarePorts(Lowering& lowering) {
    const Function& function = lowering.function;
    Circuit& circuit = lowering.circuit;
    const auto argumentNames = namesIn(lowering, "argNames", function.type.inputs.size());
    for (size_t i = 0; function.body && i < function.type.inputs.size(); ++i) {
        const auto& [name, type, location] = function.body->arguments[i];
        if (name.empty())
            fail(location, "an argument of a function with a body needs a name such as %x");
        circuit.arguments.push_back(
            {argumentNames.empty() ? std::string(name.substr(1)) : argumentNames[i],
             std::string(name), type, location});
    }

    const auto resultNames = namesIn(lowering, "resNames", function.type.results.size());
    for (size_t i = 0; i < function.type.results.size(); ++i)
        circuit.results.push_back({resultNames.empty() ? fmt::format("out{}", i) : resultNames[i],
                                   "", function.type.results[i], circuit.location});
    auto port = circuit.results.begin();
    for (const auto& [name, value] : function.op->attributes) {
        if (name != signatureResultName || port == circuit.results.end())
            continue;
        if (!value.text().empty())
            port->name = value.text();
        ++port;
    }
}

void defineGroup(Lowering& lowering, std::string_view name, uint32_t first, uint32_t count,
                 Location location) {
    const auto [entry, isNew] = lowering.groups.try_emplace(name, Lowering::Group{first, count});
    if (isNew)
        return;
    Diagnostic error = errorAt(location, "{} is defined twice", name);
    error.notes.push_back(
        noteAt(lowering.values[entry->second.first].location, "it is first defined here"));
    throw Error(Status::Error, std::move(error));
}

void defineResults(Lowering& lowering, const ir::Operation& op) {
    std::vector<Value>& values = lowering.values;
    auto next = static_cast<uint32_t>(values.size());
    for (size_t i = 0; i < op.resultTypes.size(); ++i)
        values.push_back({op.resultTypes[i], op.location, "", &op, static_cast<uint32_t>(i)});
    if (op.results.empty())
        for (size_t i = 0; i < op.resultTypes.size(); ++i)
            values[next + i].name = fmt::format("{}:{}#{}", op.name, op.location.lineInText(), i);
    for (const auto& [name, count, location] : op.results) {
        defineGroup(lowering, name, next, count, location);
        for (unsigned i = 0; i < count; ++i, ++next) {
            values[next].name = count == 1 ? std::string(name) : fmt::format("{}#{}", name, i);
            values[next].location = location;
        }
    }
}

/// Without the types of the ops that the dialect lacks, the rest cannot be checked.
void refuseUnknownOps(const Lowering& lowering) {
    UnknownOps unknown(lowering.dialect);
    for (const ir::Operation& op : lowering.function.body->operations) {
        if (lowering.options.rtl.units && (op.skipped || !lowering.dialect.find(op.name)) &&
            requestFor(lowering, op, true))
            continue;
        if (op.unreadable)
            throw *op.unreadable;
        unknown.consider(op.name, op.location);
    }
    unknown.refuseAny();
}

void buildOps(Lowering& lowering) {
    const std::vector<ir::Operation>& operations = lowering.function.body->operations;
    std::vector<OpSite> sites;
    sites.reserve(operations.size());
    size_t firstResult = lowering.circuit.arguments.size();
    std::map<const OpSite*, Error> refusals;
    for (const ir::Operation& op : operations) {
        const OpSite& site = sites.emplace_back(lowering, op, firstResult);
        firstResult += op.resultTypes.size();
        try {
            if (!op.skipped)
                lowering.dialect.screen(site);
        } catch (const Error& error) {
            if (!requestFor(lowering, op, true))
                throw;
            refusals.emplace(&site, error);
        }
    }
    for (OpSite& site : sites) {
        if (lowering.returned)
            site.reject("comes after the function's return");
        const auto refusal = refusals.find(&site);
        buildWithRtl(lowering, site,
                     refusal == refusals.end() ? std::nullopt : std::optional(refusal->second));
    }
}

void buildArguments(Lowering& lowering) {
    Circuit& circuit = lowering.circuit;
    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        Port& port = circuit.arguments[i];
        Value& value = lowering.values[i];
        const bool spare = port.type.is(Type::Kind::MemRef) && !value.memory;
        if (spare && lowering.dialect.spareMemRef() == Dialect::SpareMemRef::Array)
            lowering.arrayOf(value);
        if (spare && lowering.dialect.spareMemRef() == Dialect::SpareMemRef::Error)
            fail(port.location, "the memref argument {} must be used by one 'extmemory'",
                 port.ssaName);
        if (value.memory) {
            port.memory = value.memory;
            circuit.memories[port.memory].name = port.name;
        } else {
            port.unit = circuit.add({"argument",
                                     {UnitRole::Argument},
                                     port.name,
                                     port.location,
                                     {0},
                                     {},
                                     {lowering.channelOf(value)}});
        }
    }
}

void connect(Lowering& lowering) {
    Circuit& circuit = lowering.circuit;
    for (const Value& value : lowering.values) {
        if (!value.type.isModelled())
            refuse(value.location, "sluice does not model the type {}", value.type.spelling());
        if (value.memory && !value.uses.empty())
            fail(circuit.units[value.uses[0].unit].location, "{} is an array, and gives no tokens",
                 value.name);
    }
    for (const Value& value : lowering.values) {
        if (value.memory)
            continue;
        circuit.channels[value.channel].fixed = value.fixed;
        if (value.uses.size() == 1)
            circuit.attach(value.channel, value.uses[0]);
        else if (value.uses.empty())
            interpose(circuit, value.channel, {"sink", units::sink()}, {});
        else
            interpose(circuit, value.channel, {"fork", lowering.dialect.fork()}, value.uses);
        for (size_t i = 0; i < value.uses.size(); ++i)
            circuit.channels[circuit.units[value.uses[i].unit].inputs[value.uses[i].number]].use =
                value.usesInText[i];
    }
}

/// Only the main file is ever rewritten, so the buffers of a linked one stay as they are.
void fixText(Circuit& circuit) {
    for (Channel& channel : circuit.channels)
        channel.use = {};
    for (Unit& unit : circuit.units)
        unit.capacity.room = Room::Fixed;
    circuit.appliedOptions.insert("link " + circuit.location.source->name());
}

/// The body of an external function that is bound to a callback.
void buildCall(Circuit& circuit, const ir::FunctionType& type,
               const std::shared_ptr<const units::Callback>& callback) {
    const auto addChannel = [&](const Type& carried, const std::string& name) {
        if (!carried.isModelled() || carried.is(Type::Kind::MemRef))
            refuse(circuit.location, "sluice does not model a callback that takes or gives {}",
                   carried.spelling());
        return circuit.channels.add({carried, "%" + name});
    };
    Unit call{"call", units::callOut(callback, type.inputs, type.results), circuit.name,
              circuit.location};
    for (const Type& input : type.inputs) {
        const std::string name = fmt::format("in{}", call.inputs.size());
        call.inputs.push_back(addChannel(input, name));
        const UnitId unit = circuit.add({"argument",
                                         {UnitRole::Argument},
                                         name,
                                         circuit.location,
                                         {0},
                                         {},
                                         {call.inputs.back()}});
        circuit.arguments.push_back({name, "%" + name, input, circuit.location, unit});
    }
    for (Port& port : circuit.results) {
        call.outputs.push_back(addChannel(port.type, port.name));
        port.unit = circuit.add({"return",
                                 {UnitRole::Result},
                                 port.name,
                                 circuit.location,
                                 {0},
                                 {call.outputs.back()}});
    }
    circuit.add(std::move(call));
    circuit.callsOut = true;
}

} // namespace

Value& Lowering::valueOf(const ir::Operand& operand) {
    const auto group = groups.find(operand.name);
    if (group == groups.end())
        fail(operand.span.location(), "{} is not defined in this function", operand.name);
    if (operand.number >= group->second.count)
        fail(operand.span.location(), "there is no {}: {} has {}", operand.span.text(),
             operand.name, counted(group->second.count, "result"));
    return values[group->second.first + operand.number];
}

ChannelId Lowering::channelOf(Value& value) {
    value.channel = circuit.channels.add({value.type, value.name});
    return value.channel;
}

MemoryId Lowering::arrayOf(Value& value) {
    if (!value.memory)
        value.memory = addMemory(value.name, value.type, value.location);
    return value.memory;
}

MemoryId Lowering::addMemory(std::string name, const Type& type, Location location) {
    if (!type.isModelled() || type.element().limbs() == 0)
        refuse(location, "sluice does not model the type {}", type.spelling());
    if (!memoryNames.insert(name).second)
        name += fmt::format(":{}", location.lineInText());
    return circuit.memories.add({std::move(name), type, location});
}

Circuit lowerFunction(const Functions& functions, const Function& function, const Dialect& dialect,
                      const BuildOptions& options) {
    Lowering lowering{functions, function, dialect, options};
    Circuit& circuit = lowering.circuit;
    circuit.name = function.name;
    circuit.dialect = dialect.name();
    circuit.location = function.op->location;
    declarePorts(lowering);
    if (!function.body) {
        if (const auto bound = options.bodies.find(function.name); bound != options.bodies.end())
            buildCall(circuit, function.type, bound->second);
        return std::move(circuit);
    }

    lowering.groups.reserve(function.body->operations.size());
    for (const auto& [name, type, location] : function.body->arguments) {
        defineGroup(lowering, name, static_cast<uint32_t>(lowering.values.size()), 1, location);
        lowering.values.push_back({type, location, std::string(name)});
    }
    for (const ir::Operation& op : function.body->operations)
        defineResults(lowering, op);
    refuseUnknownOps(lowering);
    findResultTypes(lowering);
    buildOps(lowering);
    if (!lowering.returned)
        fail(circuit.location, "the body of @{} does not end in a return", function.name);
    buildArguments(lowering);
    connect(lowering);
    readUnsignedNames(lowering);
    readSolvedCycles(lowering);
    if (options.rtl.units)
        options.rtl.units->bind(circuit);
    dialect.finishFunction(circuit, options);
    if (function.linked)
        fixText(circuit);
    return std::move(circuit);
}

} // namespace sluice::dialects
