#include "ir/parser.h"

#include <algorithm>

#include "support/limits.h"
#include "support/text.h"

namespace sluice::ir {
namespace {

std::string_view withoutQuotes(const Token& token) {
    return token.kind == TokenKind::String ? token.text.substr(1, token.text.size() - 2)
                                           : token.text;
}

void requireResults(const Operation& op, size_t named) {
    if (named != 0 && named != op.resultTypes.size())
        fail(op.location, "'{}' has {}, but {} named", op.name,
             counted(op.resultTypes.size(), "result"),
             named == 1 ? "1 is" : fmt::format("{} are", named));
}

Span parseAliasedAttribute(Parser& parser, const Aliases& aliases) {
    const size_t begin = parser.peek().offset;
    do
        parser.skipBalanced();
    while (!parser.at(TokenKind::End) && !parser.atLineStart());
    const Span value = parser.spanFrom(begin);
    const auto other = aliases.attributes.find(value.text());
    return other == aliases.attributes.end() ? value : other->second;
}

} // namespace

const Attribute* find(const Attributes& attributes, std::string_view name) {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    return found == attributes.end() ? nullptr : &*found;
}

Module parseModule(Span part, const Syntax& syntax, bool lenient) {
    Module module{&syntax, {}, {}, lenient};
    Parser parser(part, module);
    while (!parser.at(TokenKind::End)) {
        if (parser.at(TokenKind::Bang)) {
            const std::string_view name = parser.take().text;
            parser.expect("=");
            parser.accept("type"); // until 2022
            module.aliases.types[name] = parser.parseType();
        } else if (parser.at(TokenKind::Hash)) {
            const std::string_view name = parser.take().text;
            parser.expect("=");
            module.aliases.attributes[name] = parseAliasedAttribute(parser, module.aliases);
        } else if (parser.at("{") && part.source->text().substr(parser.peek().offset, 3) == "{-#") {
            parser.skipBalanced(); // resources, which no handshake op uses
        } else {
            module.operations.push_back(parser.parseOperation());
        }
    }
    return module;
}

Operation Parser::parseOperation() {
    Operation op;
    const size_t begin = peek().offset;
    if (at(TokenKind::Value))
        parseResults(op);
    op.location = location();
    op.generic = at(TokenKind::String);
    if (!op.generic && !at(TokenKind::Word))
        fail(location(), "expected an op, but found '{}'", clip(peek().text));
    op.name = withoutQuotes(take());

    size_t named = 0;
    for (const ResultGroup& group : op.results)
        named += group.count;
    if (op.generic)
        parseGenericForm(op);
    else
        parseCustomForm(op, named);
    skipLocation();
    op.span = spanFrom(begin);

    if (op.skipped)
        op.resultTypes.assign(named, Type::unknown());
    requireResults(op, named);
    return op;
}

void Parser::parseResults(Operation& op) {
    int64_t total = 0;
    commaList([&] {
        const Location where = location();
        const std::string_view name = expect(TokenKind::Value, "a result's name").text;
        const int64_t count = accept(":") ? expectInteger() : 1;
        if (count < 1 || count > static_cast<int64_t>(limits::ports) - total)
            fail(where, "an op may name from 1 to {} results", grouped(limits::ports));
        total += count;
        op.results.push_back({name, static_cast<unsigned>(count), where});
    });
    expect("=");
}

void Parser::parseGenericForm(Operation& op) {
    parseOperands(op, "(", ")");
    if (at("["))
        skipBalanced(); // successors
    op.hasProperties = accept("<");
    if (op.hasProperties) {
        parseAttributes(op.attributes);
        expect(">");
    }
    if (at("("))
        bracketedList("(", ")", [&] { op.regions.push_back(parseRegion()); });
    parseAttributes(op.attributes);
    parseSignature(op);
}

void Parser::parseCustomForm(Operation& op, size_t named) {
    const Cursor start = *this;
    try {
        if (module_.syntax->parseOperation(*this, op)) {
            requireResults(op, named);
            return;
        }
    } catch (const Error& error) {
        if (!module_.lenient || named == 0)
            throw;
        static_cast<Cursor&>(*this) = start;
        op.unreadable = std::make_shared<Error>(error);
        op.operands.clear();
        op.attributes.clear();
    }
    skipUnknownForm(op);
    if (module_.lenient)
        gatherOperands(op, spanFrom(start.peek().offset));
}

/// The operands are the values outside braces, and the attributes are in the first of those.
void Parser::gatherOperands(Operation& op, Span form) const {
    for (Parser text(form, module_); !text.at(TokenKind::End);) {
        Cursor ahead = text;
        ahead.take();
        const bool mayBeName = ahead.at(TokenKind::Word) || ahead.at(TokenKind::String);
        ahead.take();
        if (text.at("{") && mayBeName && (ahead.at("=") || ahead.at(",") || ahead.at("}")))
            text.parseAttributes(op.attributes);
        else if (text.at("{"))
            text.skipBalanced();
        else if (text.at(TokenKind::Value))
            text.parseOperand(op);
        else
            text.take();
    }
}

/// Without its grammar, an op is taken to end with its line, once its brackets are closed.
void Parser::skipUnknownForm(Operation& op) {
    op.skipped = true;
    bool continues = false;
    while (!at(TokenKind::End) && !at("}") &&
           (continues || !atLineStart() || at("{") || at("->") || at(":") || at("attributes"))) {
        continues = at(",") || at(":") || at("->");
        skipBalanced();
    }
}

Region Parser::parseRegion(std::vector<Argument> arguments) {
    const Nesting nesting(*this, Nesting::Of::Regions);
    Region region{std::move(arguments), {}};
    expect("{");
    while (!accept("}")) {
        if (at(TokenKind::End))
            expected("'}'");
        if (!at(TokenKind::Label)) {
            region.operations.push_back(parseOperation());
            continue;
        }
        // Later blocks occur only in foreign ops, and those are refused whatever they hold.
        take();
        if (at("("))
            bracketedList("(", ")", [&] { region.arguments.push_back(parseArgument()); });
        expect(":");
    }
    return region;
}

Argument Parser::parseArgument() {
    Argument argument{{}, {}, location()};
    if (at(TokenKind::Value)) {
        argument.name = take().text;
        expect(":");
    }
    argument.type = parseType();
    if (at("{"))
        skipBalanced();
    skipLocation();
    return argument;
}

void Parser::parseOperand(Operation& op) {
    const Span span = expectSpan(TokenKind::Value, "an operand such as %x");
    const std::string_view text = span.text();
    const size_t hash = text.find('#');
    const unsigned number = hash == std::string_view::npos
                                ? 0
                                : toNumber<unsigned>(text.substr(hash + 1)).value_or(UINT32_MAX);
    op.operands.push_back({text.substr(0, hash), number, span});
}

void Parser::parseOperands(Operation& op) {
    if (at(TokenKind::Value))
        commaList([&] { parseOperand(op); });
}

void Parser::parseOperands(Operation& op, std::string_view open, std::string_view close) {
    bracketedList(open, close, [&] { parseOperand(op); });
}

void Parser::parseSignature(Operation& op, size_t first) {
    expect(":");
    FunctionType type = parseFunctionType();
    assignTypes(op, type.inputs, first);
    op.resultTypes = std::move(type.results);
}

void Parser::parseAttributes(Attributes& into) {
    if (!at("{"))
        return;
    bracketedList("{", "}", [&] {
        if (!at(TokenKind::Word) && !at(TokenKind::String))
            expected("an attribute's name");
        const Token name = take();
        into.push_back({withoutQuotes(name), accept("=") ? skipValue() : spanFrom(name.end())});
    });
}

Span Parser::skipValue() {
    const auto atEnd = [&] {
        return at(TokenKind::End) || at(",") || at("}") || at("]") || at(")") || at(">") || at("=");
    };
    if (atEnd())
        expected("a value");
    const size_t begin = peek().offset;
    const bool aliased = at(TokenKind::Hash);
    while (!atEnd())
        skipBalanced();
    const Span value = spanFrom(begin);
    const auto& aliases = module_.aliases.attributes;
    const auto alias = aliased ? aliases.find(value.text()) : aliases.end();
    return alias == aliases.end() ? value : alias->second;
}

void Parser::skipLocation() {
    if (!accept("loc"))
        return;
    if (!at("("))
        expected("'('");
    skipBalanced();
}

void assignTypes(Operation& op, const std::vector<Type>& types, size_t first) {
    if (first + types.size() != op.operands.size())
        fail(op.location, "'{}' has {}, but {}", op.name,
             counted(op.operands.size() - first, "operand"), counted(types.size(), "operand type"));
    for (size_t i = 0; i < types.size(); ++i)
        op.operands[first + i].type = types[i];
}

} // namespace sluice::ir
