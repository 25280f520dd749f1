#include "dialects/functions.h"

#include "ir/attribute.h"

namespace sluice::dialects {
namespace {

using ir::TokenKind;

bool isModule(const ir::Operation& op) {
    return op.name == "module" || op.name == "builtin.module";
}

bool isFunction(const ir::Operation& op) {
    return op.name == "handshake.func";
}

void parseResult(ir::Parser& parser, ir::Operation& op) {
    ir::Span name = parser.spanFrom(parser.peek().offset);
    if (ir::Cursor ahead = parser; ahead.take().kind == TokenKind::Word && ahead.at(":")) {
        name = parser.expectSpan(TokenKind::Word, "a name");
        parser.take();
    }
    op.attributes.push_back({signatureResultName, name});
    op.resultTypes.push_back(parser.parseType());
    if (parser.at("{"))
        parser.skipBalanced();
}

void parseFunction(ir::Parser& parser, ir::Operation& op) {
    if (parser.at("private") || parser.at("public") || parser.at("nested"))
        parser.take();
    op.attributes.push_back(
        {"sym_name", parser.expectSpan(TokenKind::Symbol, "a name such as @main")});
    std::vector<ir::Argument> arguments;
    parser.bracketedList("(", ")", [&] {
        if (!parser.accept("..."))
            arguments.push_back(parser.parseArgument());
    });
    if (parser.accept("->")) {
        if (parser.at("("))
            parser.bracketedList("(", ")", [&] { parseResult(parser, op); });
        else
            op.resultTypes.push_back(parser.parseType());
    }
    if (parser.accept("attributes"))
        parser.parseAttributes(op.attributes);
    op.regions.push_back(parser.at("{") ? parser.parseRegion(std::move(arguments))
                                        : ir::Region{std::move(arguments), {}});
}

/// It is how other code calls a circuit.
constexpr std::string_view callFromOutside = "handshake.esi_instance";

/// The other handshake ops have no meaning in a function of another dialect, or outside any.
void rejectStrayOps(const ir::Operation& op) {
    if (op.name != "func.func" && op.name != "func" && !op.name.starts_with("handshake."))
        return;
    for (ir::Cursor text(op.span); !text.at(TokenKind::End);) {
        const Location where = text.location();
        const std::string_view word = text.take().text;
        if ((word.starts_with("handshake.") || word.starts_with("\"handshake.")) && !text.at("=") &&
            word.find(callFromOutside) == word.npos)
            fail(where, "{} must be inside a 'handshake.func'", word);
    }
}

Function functionOf(const ir::Operation& op, const ir::Module& module) {
    const auto name = ir::lookUp(op.attributes, "sym_name", module);
    if (!name || op.regions.size() != 1)
        fail(op.location, "a function needs the attribute 'sym_name' and one region");
    const ir::Region& region = op.regions[0];
    Function function{name->symbol(),
                      &op,
                      {{}, op.resultTypes},
                      region.operations.empty() ? nullptr : &region,
                      &module};
    for (const ir::Argument& argument : region.arguments)
        function.type.inputs.push_back(argument.type);

    if (op.generic) {
        auto type = ir::lookUp(op.attributes, "function_type", module);
        if (!type)
            type = ir::lookUp(op.attributes, "type", module);
        if (!type)
            fail(op.location, "a function needs the attribute 'function_type'");
        ir::FunctionType declared = type->functionType();
        if (function.body && declared.inputs != function.type.inputs)
            fail(op.location, "the arguments of @{} differ from those of its type", function.name);
        function.type = std::move(declared);
    }
    return function;
}

} // namespace

bool parseModuleOrFunction(ir::Parser& parser, ir::Operation& op) {
    if (isFunction(op))
        parseFunction(parser, op);
    if (isModule(op)) {
        if (parser.at(TokenKind::Symbol))
            parser.take();
        if (parser.accept("attributes"))
            parser.parseAttributes(op.attributes);
        op.regions.push_back(parser.parseRegion());
    }
    return isFunction(op) || isModule(op);
}

Functions::Functions(const ir::Module& module, std::span<const ir::Module> linked) {
    collect(module.operations, module, false);
    for (const ir::Module& other : linked)
        collect(other.operations, other, true);
}

std::optional<uint32_t> Functions::find(const std::string& name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

bool Functions::areCalledFromOutside() const {
    return std::ranges::any_of(foreign_, [](const ir::Operation* op) {
        return op->span.text().find(callFromOutside) != std::string_view::npos;
    });
}

void Functions::collect(const std::vector<ir::Operation>& operations, const ir::Module& module,
                        bool linked) {
    for (const ir::Operation& op : operations) {
        if (isModule(op)) {
            for (const ir::Region& region : op.regions)
                collect(region.operations, module, linked);
        } else if (isFunction(op)) {
            Function function = functionOf(op, module);
            function.linked = linked;
            addFunction(std::move(function));
        } else if (op.name != "module_terminator") {
            rejectStrayOps(op);
            foreign_.push_back(&op);
        }
    }
}

void Functions::addFunction(Function function) {
    const auto [entry, isNew] = numbers_.try_emplace(function.name, functions_.size());
    if (isNew) {
        functions_.push_back(std::move(function));
        return;
    }

    Function& known = functions_[entry->second];
    const bool twice = known.body && function.body;
    if (twice || known.type.inputs != function.type.inputs ||
        known.type.results != function.type.results) {
        Diagnostic error = errorAt(function.op->location, "the function @{} is {}", function.name,
                                   twice ? "defined twice" : "declared with two types");
        error.notes.push_back(noteAt(known.op->location, "the other is here"));
        throw Error(Status::Error, std::move(error));
    }
    if (function.body)
        known = std::move(function);
}

} // namespace sluice::dialects
