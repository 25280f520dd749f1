#include "dialects/dynamatic/dialect.h"
#include "dialects/dynamatic/memory_forms.h"

#include <algorithm>

#include "dialects/assertions.h"

namespace sluice::dialects::dynamatic {
namespace {

using ir::TokenKind;

/// Everything that was assumed about older spellings, as one note.
void joinNotes(Circuit& circuit) {
    std::vector<Diagnostic>& all = circuit.notes;
    const auto notes = std::stable_partition(
        all.begin(), all.end(), [](const Diagnostic& d) { return d.severity != Severity::Note; });
    // What was assumed has been held against the RTL, if there is some.
    if (std::ranges::any_of(circuit.units, [](const Unit& unit) {
            return unit.rtl && unit.rtl->kind == RtlFinding::Kind::Same;
        }))
        all.erase(notes, all.end());
    if (std::ranges::count(all, Severity::Note, &Diagnostic::severity) == 0)
        return;
    Diagnostic joined{Severity::Note,
                      "this file has an older spelling. It is run by today's rules, so its own "
                      "hardware may have differed. Assumed",
                      notes->place};
    for (auto note = notes; note != all.end(); ++note)
        joined.message += (note == notes ? ": " : "; ") + note->message;
    all.erase(notes, all.end());
    all.push_back(std::move(joined));
}

/// `start` and the data arguments offer one token from cycle 0. Other control is always valid.
void setUpTestbench(Circuit& circuit) {
    circuit.leadIn = 1;
    circuit.joinsOutputs = true;
    const auto isControl = [](const Port& port) { return port.type.is(Type::Kind::None); };
    const Port* start = nullptr;
    for (const Port& port : circuit.arguments) {
        // Where arguments have no names of their own, the last control argument is `start`.
        const bool numbered = port.name.starts_with("arg") || port.name.starts_with("in");
        if (isControl(port) &&
            (port.name == "start" || (numbered && std::isdigit(port.name.back() & 0x7F) &&
                                      (!start || start->name != "start"))))
            start = &port;
    }
    for (Port& port : circuit.arguments)
        port.alwaysValid = isControl(port) && &port != start;
}

class Dynamatic final : public Dialect {
public:
    std::string_view name() const override { return "dynamatic"; }
    Behaviour fork() const override { return units::dynamatic::fork(); }
    SpareMemRef spareMemRef() const override { return SpareMemRef::Array; }

    const OpDefinition* find(std::string_view name) const override {
        for (const auto table : {bufferOps(), flowOps(), memoryOps(), speculationOps()})
            if (const OpDefinition* definition = findIn(table, name))
                return definition;
        const OpDefinition* assertion = findAssertion(name);
        return assertion ? assertion : findArithmetic(name);
    }

    /// `!handshake.channel<i32>` and `<i32>` are i32, and the control types are none. Extra signals
    /// other than `spec` are passed over: no op that sluice models reads or raises one.
    std::optional<Type> parseType(ir::Parser& parser) const override {
        const bool control = parser.accept("!handshake.control");
        if (!control && !parser.accept("!handshake.channel") && !parser.at("<"))
            return {};
        if (control && !parser.at("<"))
            return Type::none();
        const size_t begin = parser.peek().offset;
        parser.expect("<");
        Type type = parser.at(">") || parser.at("[") ? Type::none() : parser.parseType();
        parser.accept(",");
        const bool extras = parser.at("[");
        bool marked = false;
        if (extras)
            parser.bracketedList("[", "]", [&] {
                marked |= parser.accept("spec");
                parser.skipValue();
            });
        parser.expect(">");
        if (!extras)
            return type;
        const Type written = type.writtenAs(std::string(parser.spanFrom(begin).text()));
        return marked ? written.withMark() : written;
    }

    void revise(ir::Region& body) const override { orderTypesOfStores(body); }
    void screen(const OpSite& site) const override { screenOp(site); }

    void finishFunction(Circuit& function, const BuildOptions& options) const override {
        if (options.bufferAll)
            placeBuffers(function);
    }

    void finishCircuit(Circuit& circuit, const BuildOptions& options) const override {
        const bool placed = circuit.slots() > 0;
        circuit.bufferAdvice =
            placed ? "the ring needs a buffer that breaks data and valid, such as ONE_SLOT_BREAK_DV"
                   : "this file is from before buffer placement. The one that becomes hardware is "
                     "comp/handshake_export.mlir; --buffer-all runs this one for its values";
        circuit.appliedOptions.insert("hdl");
        setUpTestbench(circuit);
        joinNotes(circuit);
        if (options.bufferAll)
            circuit.notes.push_back(noteAt(
                circuit.location, "--buffer-all has put buffers behind the merges. The values "
                                  "hold, but the cycles are not those of a placed circuit"));
        circuit.closingLine = "Simulation done! Latency = {} cycles";
        if (circuit.bufferSpelling != BufferSpelling::OlderDynamatic)
            circuit.bufferSpelling = BufferSpelling::Dynamatic;
    }
};

} // namespace

const Dialect& dialect() {
    static const Dynamatic instance;
    return instance;
}

bool recognises(ir::Span part) {
    const std::string_view text = part.text();
    if (text.find("end") == std::string_view::npos &&
        text.find("!handshake.") == std::string_view::npos)
        return false;
    // Every function with a body has an `end`, at any date.
    for (ir::Cursor cursor(part); !cursor.at(TokenKind::End);) {
        const std::string_view word = cursor.take().text;
        if (word == "!handshake.channel" || word == "!handshake.control" ||
            word == "\"handshake.end\"" || word == "handshake.end" ||
            (word == "end" && !cursor.at("=") && !cursor.at(",")))
            return true;
    }
    return false;
}

units::dynamatic::Hdl hdlOf(const OpSite& site) {
    using units::dynamatic::Hdl;
    return site.options().verilog.value_or(false) ? Hdl::Verilog : Hdl::Vhdl;
}

void needVhdl(const OpSite& site, std::string_view what) {
    if (site.options().verilog.value_or(false))
        refuse(site.op().location, "Dynamatic's Verilog back end cannot build {}; use --hdl vhdl",
               what);
}

std::optional<ir::AttributeValue> hardwareParameter(const OpSite& site, std::string_view name) {
    const auto parameters = site.attribute("hw.parameters");
    return parameters ? parameters->entry(name) : std::nullopt;
}

void markOlder(ir::Parser& parser, ir::Operation& op) {
    op.attributes.push_back({olderForm, parser.spanFrom(parser.peek().offset)});
}

} // namespace sluice::dialects::dynamatic
