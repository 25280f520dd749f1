#include "dialects/load.h"

#include <algorithm>
#include <variant>

#include "circuit/edit.h"
#include "circuit/inline.h"
#include "dialects/adjust.h"
#include "dialects/circt/dialect.h"
#include "dialects/dynamatic/dialect.h"
#include "dialects/foreign.h"
#include "dialects/rtl_ops.h"
#include "ir/attribute.h"
#include "support/text.h"
#include "units/basic.h"
#include "units/buffers.h"

namespace sluice::dialects {
namespace {

std::vector<const Dialect*> allDialects() {
    return {&circt::today(), &circt::legacy(), &dynamatic::dialect()};
}

const Dialect& dialectNamed(std::string_view name) {
    for (const Dialect* dialect : allDialects())
        if (dialect->name() == name)
            return *dialect;
    fail({}, "there is no dialect '{}'; {}", name, suggest(name, dialectNames()));
}

/// The parts that `--part` leaves. One with nothing but comments does not count, unless it is
/// named.
std::vector<ir::Span> partsOf(const Source& source, const BuildOptions& options) {
    rejectBinary(source);
    std::vector<ir::Span> parts = ir::splitParts(source);
    if (options.part && *options.part > parts.size())
        fail({}, "there is no part {}: {} has {}", *options.part, source.name(),
             counted(parts.size(), "part"));
    if (options.part)
        return {parts[*options.part - 1]};
    std::erase_if(parts, [](ir::Span part) { return ir::Lexer(part).atEnd(); });
    if (parts.empty())
        fail({&source, 0}, "there is no 'handshake.func' here: the file is empty");
    return parts;
}

const Dialect& dialectOf(ir::Span part, const BuildOptions& options) {
    refuseOtherFormats(part);
    if (!mentionsHandshake(part))
        rejectForeign(part, part.location());
    if (options.dialect)
        return dialectNamed(*options.dialect);
    return dynamatic::recognises(part) ? dynamatic::dialect() : circt::today();
}

/// Dynamatic's research branches add ops, and change the syntax of others. Their files are refused
/// for those ops, and not for what then looks like a slip of the pen.
ir::Module parse(ir::Span span, const Dialect& dialect, const BuildOptions& options) {
    try {
        return ir::parseModule(span, dialect, options.rtl.units != nullptr);
    } catch (const Error&) {
        UnknownOps unknown(dialect);
        bool afterResults = false;
        for (ir::Cursor text(span);
             &dialect == &dynamatic::dialect() && !text.at(ir::TokenKind::End);) {
            const ir::Token token = text.take();
            if (afterResults && token.text == "=" && text.at(ir::TokenKind::Word) &&
                text.peek().end() < span.end)
                unknown.consider(text.peek().text, text.location());
            afterResults =
                token.kind == ir::TokenKind::Value || token.kind == ir::TokenKind::Number;
        }
        unknown.refuseAny();
        throw;
    }
}

std::vector<ir::Module> parseLinked(const BuildOptions& options, const Dialect& dialect) {
    std::vector<ir::Module> modules;
    for (const auto& [source] : options.links)
        for (const ir::Span part : partsOf(*source, {})) {
            if (&dialectOf(part, options) != &dialect)
                fail(part.location(),
                     "--link: this file is of the dialect {}, and the main one of {}",
                     dialectOf(part, options).name(), dialect.name());
            modules.push_back(parse(part, dialect, options));
        }
    return modules;
}

/// One input of a file, with each function lowered or else the reason why not.
class Part {
public:
    Part(std::shared_ptr<const Source> source, ir::Span span, const BuildOptions& options)
        : source_(std::move(source)), span_(span), options_(options),
          dialect_(&dialectOf(span, options)), module_(parse(span, *dialect_, options)),
          linked_(parseLinked(options, *dialect_)), functions_(module_, linked_),
          instantiated_(functions_.all().size()) {
        if (!options.dialect && dialect_ == &circt::today() && circt::isLegacy(functions_))
            dialect_ = &circt::legacy();
        for (const Function& function : functions_.all()) {
            markCallees(function);
            try {
                lowered_.emplace_back(lowerFunction(functions_, function, *dialect_, options));
            } catch (const Error& error) {
                lowered_.emplace_back(error);
            }
        }
    }

    const Functions& functions() const { return functions_; }
    bool isInstantiated(uint32_t function) const { return instantiated_[function]; }

    const Circuit& lowered(uint32_t function) const {
        if (const Error* error = std::get_if<Error>(&lowered_[function]))
            throw *error;
        return std::get<Circuit>(lowered_[function]);
    }

    /// A function that the top one does not use may have what sluice does not model, but no error.
    void rejectMalformed() const {
        for (const auto& function : lowered_)
            if (const Error* error = std::get_if<Error>(&function);
                error && error->status() == Status::Error)
                throw *error;
    }

    void requireFunctions() const {
        if (!functions_.all().empty())
            return;
        const auto& foreign = functions_.foreign();
        rejectForeign(span_, foreign.empty() ? span_.location() : foreign[0]->location);
    }

    uint32_t chooseTop() const {
        std::vector<std::string> names;
        std::vector<std::string> roots;
        for (uint32_t i = 0; i < functions_.all().size(); ++i) {
            names.push_back(functions_.all()[i].name);
            if (functions_.all()[i].body && !functions_.all()[i].linked && !instantiated_[i])
                roots.push_back(names.back());
        }
        const std::string name = options_.top
                                     ? options_.top->substr(options_.top->starts_with('@') ? 1 : 0)
                                 : roots.size() == 1 ? roots[0]
                                                     : "main";
        if (const auto found = functions_.find(name))
            return *found;
        if (options_.top)
            fail({}, "{} has no function '{}'; {}", source_->name(), name, suggest(name, names));
        if (!roots.empty())
            fail(span_.location(), "any of {} could be the top function; choose with --top",
                 listed(roots));
        // Every function is external, or they instantiate each other. Loading one says which.
        const auto withBody = std::ranges::find_if(functions_.all(), &Function::body);
        return withBody == functions_.all().end() ? 0 : withBody - functions_.all().begin();
    }

    void requireBoundAreExternal() const {
        for (const auto& [name, callback] : options_.bodies)
            if (const auto found = functions_.find(name); !found || functions_.all()[*found].body)
                fail({}, "{} has no external function '{}'", source_->name(), name);
    }

    /// The options for single units name those of the top function, so only that one `adjusts`.
    Circuit circuitOf(uint32_t function, bool adjusts) const {
        std::vector<bool> seen(lowered_.size());
        std::vector<Diagnostic> notes;
        std::set<std::string> applied;
        bool callsOut = false;
        std::optional<BufferSpelling> older;
        const auto bodyOf = [&](uint32_t number, Location use) -> const Circuit& {
            const Circuit& body = lowered(number);
            if (!functions_.all()[number].body && !body.callsOut)
                refuse(use,
                       "@{} is external: it has no body to simulate; --link or --rtl adds a file "
                       "that has it",
                       body.name);
            callsOut |= body.callsOut;
            applied.insert(body.appliedOptions.begin(), body.appliedOptions.end());
            if (body.bufferSpelling != BufferSpelling::CirctStages)
                older = body.bufferSpelling;
            if (!seen[number])
                for (const Diagnostic& note : body.notes)
                    if (std::ranges::count(notes, note.message, &Diagnostic::message) == 0)
                        notes.push_back(note);
            seen[number] = true;
            return body;
        };
        Circuit circuit = inlineInstances(
            bodyOf(function, functions_.all()[function].op->location),
            [&](const Unit& instance) -> const Circuit& {
                return bodyOf(instance.calls.callee, instance.location);
            },
            units::wire());
        circuit.source = source_;
        for (const Linked& linked : options_.links)
            circuit.linked.push_back(linked.source);
        circuit.appliedOptions = std::move(applied);
        std::ranges::move(dialect_->inspect(functions_), std::back_inserter(notes));
        circuit.notes = std::move(notes);
        circuit.callsOut = callsOut;
        circuit.hardwareFaults = options_.hardwareFaults.value_or(false);
        circuit.bufferSpelling = older.value_or(circuit.bufferSpelling);
        circuit.hasRtl = options_.rtl.units != nullptr;
        dialect_->finishCircuit(circuit, options_);
        noteRtlFindings(circuit);
        if (options_.showsUnsigned)
            showUnsigned(circuit);
        circuit.channelDepth = options_.channelDepth.value_or(dialect_->channelDepth());
        if (circuit.channelDepth > 0)
            addRoomEverywhere(circuit, units::idealRoom(circuit.channelDepth));
        if (adjusts) {
            applyUnitSettings(circuit, options_);
            addChosenRoom(circuit, options_);
            warnOfIdleOptions(circuit, options_);
        }
        return circuit;
    }

private:
    void markCallees(const Function& function) {
        for (const ir::Operation& op : function.op->regions[0].operations)
            if (const auto callee = ir::lookUp(op.attributes, "module", *function.module);
                callee && withoutDialect(op.name) == "instance")
                if (const auto number = functions_.find(callee->symbol()))
                    instantiated_[*number] = true;
    }

    std::shared_ptr<const Source> source_;
    ir::Span span_;
    const BuildOptions& options_;
    const Dialect* dialect_;
    ir::Module module_;
    std::vector<ir::Module> linked_;
    Functions functions_;
    std::vector<bool> instantiated_;
    std::vector<std::variant<Circuit, Error>> lowered_;
};

/// Gathers errors. One function's error comes up again in each of its callers.
class Errors {
public:
    template <class Step>
    void attempt(Step step) {
        try {
            step();
        } catch (const Error& error) {
            if (seen_.insert(render(error.diagnostic())).second)
                errors_.push_back(error);
        }
    }
    std::vector<Error> take() { return std::move(errors_); }

private:
    std::unordered_set<std::string> seen_;
    std::vector<Error> errors_;
};

} // namespace

std::vector<std::string> dialectNames() {
    std::vector<std::string> names;
    for (const Dialect* dialect : allDialects())
        names.emplace_back(dialect->name());
    return names;
}

Type typeNamed(std::string_view spelling) {
    const Source source("", std::string(spelling));
    const ir::Module module{&circt::today(), {}, {}};
    std::optional<Type> type;
    try {
        ir::Parser parser({&source, 0, spelling.size()}, module);
        if (Type read = parser.parseType(); parser.at(ir::TokenKind::End))
            type = std::move(read);
    } catch (const Error& error) {
        if (error.status() == Status::Unsupported)
            refuse({}, "{}", error.diagnostic().message);
    }
    if (!type || type->is(Type::Kind::MemRef))
        fail({}, "'{}' is no type such as i32, index, f64 or vector<4xf16>", clip(spelling));
    if (!type->isModelled())
        refuse({}, "sluice does not model the type {}", type->spelling());
    return *type;
}

Circuit loadCircuit(const std::shared_ptr<const Source>& source, const BuildOptions& options) {
    const std::vector<ir::Span> parts = partsOf(*source, options);
    if (parts.size() > 1)
        fail({source.get(), parts[0].end},
             "this file has {} that '// -----' separates; choose with --part",
             counted(ir::splitParts(*source).size(), "input"));
    const Part part(source, parts[0], options);
    part.requireFunctions();
    part.rejectMalformed();
    part.requireBoundAreExternal();
    return part.circuitOf(part.chooseTop(), true);
}

std::vector<Error> loadEveryCircuit(const std::shared_ptr<const Source>& source,
                                    const BuildOptions& options,
                                    const std::function<void(const Circuit&, bool)>& visit) {
    Errors errors;
    const auto loadPart = [&](ir::Span span) {
        const Part part(source, span, options);
        part.requireFunctions();
        const auto& functions = part.functions().all();
        const auto top = options.top ? std::optional(part.chooseTop()) : std::nullopt;
        for (uint32_t i = 0; i < functions.size(); ++i)
            errors.attempt([&] {
                part.lowered(i);
                const bool inner = top ? i != *top : part.isInstantiated(i);
                if (functions[i].body)
                    visit(part.circuitOf(i, !inner), inner);
            });
        if (part.functions().areCalledFromOutside())
            return;
        for (const ir::Operation* op : part.functions().foreign())
            errors.attempt(
                [&] { refuse(op->location, "sluice does not model the op '{}'", op->name); });
    };
    for (const ir::Span span : partsOf(*source, options))
        errors.attempt([&] { loadPart(span); });
    return errors.take();
}

} // namespace sluice::dialects
