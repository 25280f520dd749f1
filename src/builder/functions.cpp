// Modules, functions, their ports and their instances.

#include "builder/body.h"
#include "support/text.h"

namespace sluice::build {

std::string Channel::type() const {
    return nameOf(typeOf(*this));
}

Function Channel::function() const {
    return Function(body());
}

Channel Channel::named(std::string_view name, const Where& where) const {
    const From here(where);
    requireName(name);
    if (std::string& own = body()->values[body_->resolve(id_)].name; own.empty())
        own = name;
    return *this;
}

void Channel::connect(const Channel& source, const Where& where) const {
    const From here(where);
    Body::Value& own = body()->values[id_];
    if (!own.isFeedback || own.alias)
        reject("only a channel of feedback() can be connected, and only once");
    if (body_->resolve(body_->idOf(source)) == id_)
        reject("a feedback channel cannot be connected to itself");
    requireType(source, own.type, "this feedback channel");
    if (!own.name.empty())
        source.named(own.name);
    own.alias = source.id();
}

Channel Function::input(std::string_view name, std::string_view type, const Where& where) const {
    const From here(where);
    return body_->addInput(name, typeNamed(type));
}

void Function::output(std::string_view name, const Channel& channel, const Where& where) const {
    const From here(where);
    body_->addOutput(name, channel);
}

Channel Function::feedback(std::string_view type, const Where& where) const {
    const From here(where);
    Channel channel = body_->channel(typeNamed(type));
    body_->values.back().isFeedback = true;
    return channel;
}

Channel Function::constant(const Number& number, std::string_view type, const Where& where) const {
    const From here(where);
    return constantOf(*body_, number, typeNamed(type));
}

Channel Function::source(const Where& where) const {
    const From here(where);
    return body_->addPure(body_->isDynamatic ? "source : <>" : "source", {}, Type::none());
}

Channels Function::instance(const Function& callee, const Channels& inputs,
                            const Where& where) const {
    const From here(where);
    Body& other = *callee.body_;
    body_->requireCirct("instances");
    if (std::ranges::count(other.memories, Body::Storage::Kind::Local, &Body::Storage::kind) <
        std::ssize(other.memories))
        reject("@{} has a memory that is not its own, which only the top function can have",
               other.name);
    if (inputs.size() != other.inputs.size())
        reject("@{} has {}, but gets {}", other.name, counted(other.inputs.size(), "input"),
               inputs.size());
    for (size_t i = 0; const auto& [name, id] : other.inputs)
        requireType(inputs[i++], other.values[id].type,
                    fmt::format("the input {} of @{}", name, other.name));
    other.hasInstance = true;

    Ids results;
    std::vector<Type> types;
    types.reserve(other.outputs.size());
    for (const Body::Port& port : other.outputs)
        types.push_back(other.values[results.emplace_back(port.value)].type);
    return body_->add(fmt::format("instance @{}(*) : ({}) -> ({})", other.name,
                                  body_->typesOf(body_->idsOf(inputs)), other.typesOf(results)),
                      inputs, types);
}

Channels Function::op(std::string_view form, const Channels& operands,
                      const std::vector<std::string>& types, const Where& where) const {
    const From here(where);
    const size_t rest = form.find('*');
    const size_t named = std::ranges::count(form, '$');
    if (trim(form).empty() || form.starts_with("//"))
        reject("op() needs the text of an op");
    if (rest == std::string_view::npos
            ? named != operands.size()
            : named > operands.size() || form.find('$', rest) != std::string_view::npos)
        reject("this op has {}, but needs a $ for each, or last a * for the rest",
               counted(operands.size(), "operand"));
    std::vector<Type> results;
    std::ranges::transform(types, std::back_inserter(results), typeNamed);
    return body_->add(std::string(form), operands, results);
}

void Function::section(std::string_view about) const {
    body_->lines.push_back({{}, "//" + std::string(about)});
}

Module::Module(std::string_view dialect, const Where& where)
    : isDynamatic_(dialect == "dynamatic") {
    const From here(where);
    if (!isDynamatic_ && dialect != "circt")
        reject("the builder writes circt or dynamatic, not '{}'", clip(dialect));
}

Function Module::function(std::string_view name, std::string_view about, const Where& where) {
    const From here(where);
    requireName(name);
    if (std::ranges::count(functions_, name, &Body::name) > 0)
        reject("there is a function called {} already", name);
    Body& body = *functions_.emplace_back(std::make_shared<Body>());
    body.name = name;
    body.about = about;
    body.origin = currentOrigin();
    body.isDynamatic = isDynamatic_;
    return Function(functions_.back());
}

Function Module::external(std::string_view name, const std::vector<std::string>& inputs,
                          const std::vector<std::string>& outputs, const Where& where) {
    const From here(where);
    Function declared = function(name);
    Body& body = *functions_.back();
    for (const std::string& type : inputs)
        declared.input(fmt::format("in{}", body.inputs.size()), type);
    for (const std::string& type : outputs)
        body.addOutput(fmt::format("out{}", body.outputs.size()), body.channel(typeNamed(type)));
    body.isExternal = body.hasInstance = true;
    return declared;
}

std::string Module::text(bool locations) const {
    std::string text;
    for (const std::shared_ptr<Body>& function : functions_)
        text += (text.empty() ? "" : "\n") + textOf(*function, locations);
    return "module {\n" + text + "}\n";
}

Design Module::design(const Options& options, const Design::Externals& externals) const {
    return Design::parse(text(), options, externals, std::string(Source::built));
}

} // namespace sluice::build
