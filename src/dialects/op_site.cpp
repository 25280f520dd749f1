#include "dialects/op_site.h"

#include "dialects/attributes.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::dialects {

OpSite::OpSite(Lowering& lowering, const ir::Operation& op, size_t firstResult)
    : lowering_(lowering), op_(op),
      results_(std::span(lowering.values).subspan(firstResult, op.resultTypes.size())) {

    operands_.reserve(op.operands.size());
    for (const ir::Operand& operand : op.operands) {
        Lowering::Value& value = lowering.valueOf(operand);
        if (!value.type.matches(operand.type)) {
            Diagnostic error =
                errorAt(operand.span.location(), "{} has type {}, but is used here as {}",
                        value.name, value.type.spelling(), operand.type.spelling());
            error.notes.push_back(noteAt(value.location, "it is defined here"));
            throw Error(Status::Error, std::move(error));
        }
        operands_.push_back(&value);
        numbers_.push_back(numbers_.size());
    }
}

const Type& OpSite::in(size_t i) const {
    return operands_[i]->type.is(Type::Kind::Unknown) ? op_.operands[i].type : operands_[i]->type;
}

void OpSite::knows(std::string_view name) const {
    if (const ir::Attribute* found = ir::find(op_.attributes, name))
        read_.push_back(found);
}

void OpSite::warnOfUnreadAttributes() const {
    for (const ir::Attribute& attribute : op_.attributes)
        if (std::ranges::count(read_, &attribute) == 0 || attribute.name == "hw.parameters")
            for (const std::string& name : unknownIn(attribute, *lowering_.function.module))
                if (lowering_.noted.insert(name).second)
                    lowering_.circuit.notes.push_back(
                        warningAt(op_.location,
                                  "sluice does not know the attribute '{}' of '{}', and runs the "
                                  "op as if it had none. If it changes "
                                  "the hardware, the cycles and values may differ",
                                  clip(name), op_.name));
}

std::optional<ir::AttributeValue> OpSite::attribute(std::string_view name) const {
    knows(name);
    return ir::lookUp(op_.attributes, name, *lowering_.function.module);
}

ir::AttributeValue OpSite::need(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names)
        if (const auto value = attribute(name))
            return *value;
    reject("needs the attribute '{}'", *names.begin());
}

void OpSite::expectCounts(size_t inputs, size_t outputs) const {
    if (this->inputs() != inputs)
        reject("needs {}, but has {}", counted(inputs, "operand"), this->inputs());
    if (this->outputs() != outputs)
        reject("gives {}, but has {}", counted(outputs, "result"), this->outputs());
}

void OpSite::expectAtLeast(size_t inputs, size_t outputs) const {
    if (this->inputs() < inputs)
        reject("needs at least {}", counted(inputs, "operand"));
    if (this->outputs() < outputs)
        reject("needs at least {}", counted(outputs, "result"));
}

void OpSite::expectIn(size_t i, const Type& type) const {
    if (!in(i).matches(type))
        fail(op_.operands[numbers_[i]].span.location(), "'{}' needs {} here, but {} has type {}",
             op_.name, type.spelling(), op_.operands[numbers_[i]].span.text(), in(i).spelling());
}

void OpSite::expectOut(size_t i, const Type& type) const {
    if (!out(i).matches(type))
        reject("gives {} as result {}, not {}", type.spelling(), i, out(i).spelling());
}

void OpSite::expectIns(const Type& type, size_t first) const {
    for (size_t i = first; i < inputs(); ++i)
        expectIn(i, type);
}

void OpSite::expectIndex(const Type& type, size_t choices) const {
    if (type.is(Type::Kind::Unknown))
        return;
    if (!type.isIntegral())
        reject("needs an integer or an index, not {}", type.spelling());
    if (type.width() < bitsToIndex(choices))
        reject("has {} inputs, which {} cannot tell apart", choices, type.spelling());
}

void OpSite::note(std::string_view message) const {
    if (lowering_.noted.emplace(message).second)
        lowering_.circuit.notes.push_back(noteAt(op_.location, "{}", message));
}

MemoryId OpSite::takeArray() {
    takesArray_ = true;
    return serve(*operands_[0]);
}

MemoryId OpSite::serve(Lowering::Value& value) const {
    if (value.type.is(Type::Kind::Unknown) || !value.type.isModelled())
        refuse(value.location, "sluice does not model this array");
    if (!value.type.is(Type::Kind::MemRef) ||
        (value.definer && withoutDialect(value.definer->name) != "ram"))
        reject("needs an array, and {} is none", value.name);
    if (value.served)
        refuse(op_.location, "sluice does not model two memory interfaces on one array, as on {}",
               value.name);
    value.served = true;
    return lowering_.arrayOf(value);
}

MemoryId OpSite::defineArray() const {
    const MemoryId id = lowering_.arrayOf(results_[0]);
    memory(id).name = "mem:" + unitName();
    return id;
}

MemoryId OpSite::addMemory(std::string name, const Type& type) const {
    return lowering_.addMemory(std::move(name), type, op_.location);
}

OpSite::Origin OpSite::sourceOf(size_t operand,
                                std::initializer_list<std::string_view> through) const {
    const Lowering::Value* value = operands_[operand];
    // Such ops can form a ring, so the walk is bounded.
    for (size_t steps = 0; value->definer && steps < lowering_.values.size(); ++steps) {
        const std::string_view name = withoutDialect(value->definer->name);
        if (std::ranges::find(through, name) == through.end() || value->definer->operands.empty())
            return {name, value->result};
        value = &lowering_.valueOf(value->definer->operands[0]);
    }
    return {};
}

bool OpSite::followsOp(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(lowering_.function.body->operations, [&](const ir::Operation& op) {
        return std::ranges::find(names, withoutDialect(op.name)) != names.end();
    });
}

std::string nameOfUnit(const ir::Operation& op, const ir::Module& module) {
    if (const auto given = ir::lookUp(op.attributes, "handshake.name", module))
        return given->string();
    if (const auto older = ir::lookUp(op.attributes, "name", module);
        older && older->text().starts_with("#handshake.name"))
        return older->keyword();
    if (!op.results.empty())
        return std::string(op.results[0].name);
    return fmt::format("{}:{}", withoutDialect(op.name), op.location.lineInText());
}

std::string OpSite::unitName() const {
    return nameOfUnit(op_, *lowering_.function.module);
}

void OpSite::moveOperand(size_t from, size_t to) {
    for (; from < to; ++from) {
        std::swap(operands_[from], operands_[from + 1]);
        std::swap(numbers_[from], numbers_[from + 1]);
    }
}

UnitId OpSite::addUnit(Behaviour behaviour, std::string name,
                       std::span<Lowering::Value* const> inputs) const {
    const UnitId id = lowering_.circuit.add({withoutDialect(op_.name),
                                             std::move(behaviour),
                                             std::move(name),
                                             op_.location,
                                             {0},
                                             std::vector<ChannelId>(inputs.size())});
    for (uint32_t i = 0; i < inputs.size(); ++i) {
        const uint32_t number = numbers_[&inputs[i] - operands_.data()];
        const ir::Span text = op_.operands[number].span;
        inputs[i]->uses.push_back({id, i});
        inputs[i]->usesInText.push_back({uint32_t(text.begin), uint32_t(text.end - text.begin),
                                         uint32_t(op_.span.begin), op_.generic, number});
    }
    return id;
}

Unit& OpSite::build(Behaviour behaviour) {
    const std::string name = unitName();
    const bool given = !op_.results.empty() ? name != op_.results[0].name
                                            : attribute("handshake.name").has_value();
    Circuit& circuit = lowering_.circuit;
    const UnitId id =
        addUnit(std::move(behaviour), name, std::span(operands_).subspan(takesArray_ ? 1 : 0));
    Unit& unit = circuit.units[id];
    unit.text.end = op_.span.end;
    for (const ir::Attribute& attribute : op_.attributes)
        if (attribute.name == "value" || attribute.name == "predicate")
            unit.text.detail =
                trim(attribute.value.text().substr(0, attribute.value.text().find(':')));
    if (const auto block = attribute("handshake.bb"))
        unit.text.block = static_cast<int>(block->count(0, INT32_MAX, "a block's number"));
    for (uint32_t i = 0; i < results_.size(); ++i) {
        Channel& channel =
            circuit.channels[unit.outputs.emplace_back(lowering_.channelOf(results_[i]))];
        channel.from = {id, i};
        if (given)
            channel.name = fmt::format("{}#{}", name, i);
    }
    return unit;
}

Unit& OpSite::buildOpaque() {
    const auto array = std::ranges::find_if(
        operands_, [](const Lowering::Value* value) { return value->type.is(Type::Kind::MemRef); });
    if (array == operands_.end())
        return build({});

    // The dialect may have taken the array before it gave up.
    const auto position = array - operands_.begin();
    std::rotate(operands_.begin(), array, array + 1);
    std::rotate(numbers_.begin(), numbers_.begin() + position, numbers_.begin() + position + 1);
    const MemoryId id = takesArray_ ? operands_[0]->memory : takeArray();
    memory(id).read = memory(id).written = true;
    for (size_t i = 1; i < inputs(); ++i)
        fixInput(i);
    for (size_t i = 0; i < outputs(); ++i)
        fixOutput(i);
    Unit& unit = build({UnitRole::Memory});
    unit.memory = id;
    return unit;
}

void OpSite::buildInstance() {
    const std::string name = need({"module", "callee"}).symbol();
    const auto number = lowering_.functions.find(name);
    if (!number)
        reject("names @{}, which is no handshake function of this file", name);
    const ir::FunctionType& type = lowering_.functions.all()[*number].type;
    expectCounts(type.inputs.size(), type.results.size());
    for (size_t i = 0; i < inputs(); ++i)
        expectIn(i, type.inputs[i]);
    for (size_t i = 0; i < outputs(); ++i)
        expectOut(i, type.results[i]);
    std::vector<MemoryId> arrays;
    for (size_t i = 0; i < inputs();) {
        if (!in(i).is(Type::Kind::MemRef) ||
            dialect().spareMemRef() == Dialect::SpareMemRef::Token) {
            ++i;
            continue;
        }
        if (operands_[i]->definer)
            refuse(op_.location,
                   "sluice does not model a local array that is passed to an instance");
        arrays.push_back(serve(*operands_[i]));
        operands_.erase(operands_.begin() + static_cast<ptrdiff_t>(i));
        numbers_.erase(numbers_.begin() + static_cast<ptrdiff_t>(i));
    }
    build({UnitRole::Instance}).calls = {*number, std::move(arrays)};
}

void OpSite::buildReturn(Surplus surplus) {
    std::vector<Port>& ports = lowering_.circuit.results;
    while (surplus == Surplus::Awaited && ports.size() < inputs())
        ports.push_back({fmt::format("done{}", ports.size()), "", Type::none(), op_.location});
    if (inputs() != ports.size())
        reject("has {}, but the function has {}", counted(inputs(), "operand"),
               counted(ports.size(), "result"));
    expectCounts(ports.size(), 0);
    for (size_t i = 0; i < ports.size(); ++i) {
        expectIn(i, ports[i].type);
        ports[i].ssaName = op_.operands[i].span.text();
        ports[i].location = op_.location;
        ports[i].unit = addUnit({UnitRole::Result}, ports[i].name, {&operands_[i], 1});
    }
    lowering_.returned = true;
}

} // namespace sluice::dialects
