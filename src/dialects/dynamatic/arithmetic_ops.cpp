#include <algorithm>

#include "dialects/dynamatic/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"

namespace sluice::dialects::dynamatic {
namespace {

constexpr units::ArithmeticOp complement{"noti", units::Signature::IntUnary,
                                         [](const units::Operands& x) { return ~x.a; }};

const units::ArithmeticOp* rowOf(std::string_view name) {
    constexpr std::string_view built[] = {
        "addi",   "subi",     "andi",     "ori",        "xori",        "shli", "shrsi", "shrui",
        "cmpi",   "minsi",    "minui",    "maxsi",      "maxui",       "absi", "extsi", "extui",
        "trunci", "negf",     "absf",     "extf",       "truncf",      "muli", "divsi", "divui",
        "remsi",  "sitofp",   "uitofp",   "fptosi",     "addf",        "subf", "mulf",  "divf",
        "cmpf",   "maximumf", "minimumf", "index_cast", "index_castui"};
    if (name.starts_with("handshake.") || name.starts_with("arith.") || name.starts_with("math."))
        name = withoutDialect(name);
    if (name == "noti" || name == "not")
        return &complement;
    return std::ranges::find(built, name) == std::end(built) ? nullptr
                                                             : units::findArithmeticOp(name);
}

/// One of FloPoCo's cores. The flow picks among them by the clock period.
struct Core {
    std::string_view op;
    unsigned width;
    std::string_view delay;
    uint64_t latency;
};

constexpr Core cores[] = {
    {"addf", 32, "2_798000", 36}, {"addf", 32, "2_922000", 10}, {"addf", 32, "3_649333", 6},
    {"addf", 64, "2_705000", 12}, {"addf", 64, "5_091333", 7},  {"addf", 64, "9_068000", 2},
    {"mulf", 32, "2_034000", 26}, {"mulf", 32, "2_783000", 4},  {"mulf", 32, "2_875333", 2},
    {"mulf", 64, "2_046000", 56}, {"mulf", 64, "2_758000", 6},  {"mulf", 64, "4_242333", 3},
    {"divf", 32, "3_812000", 15}, {"divf", 32, "6_629333", 9},  {"divf", 32, "14_152000", 2},
    {"divf", 64, "4_345000", 63}, {"divf", 64, "4_398000", 36}, {"divf", 64, "6_859333", 20},
    {"divf", 64, "16_008000", 6},
};

/// The latency of `addf`, `subf`, `mulf` or `divf` in a file that does not state it.
uint64_t olderFloatLatency(const OpSite& site, std::string_view op, bool vivado) {
    const unsigned width = site.out().width();
    const std::string_view family = op == "subf" ? "addf" : op;
    uint64_t latency = family == "mulf"   ? (vivado ? 5 : 4)
                       : family == "addf" ? (width == 32 ? 9 : 12)
                                          : (width == 32 ? 29 : 36);
    if (const auto delay = site.attribute("internal_delay"); delay && !vivado)
        for (const Core& core : cores)
            if (core.op == family && core.width == width && core.delay == delay->keyword())
                latency = core.latency;
    site.note(fmt::format("{} on f{} takes {} cycles (see --latency)", op, width, latency));
    return latency;
}

bool hasVivadoCore(const OpSite& site) {
    const auto implementation = site.attribute("fpu_impl");
    return implementation && implementation->keyword() == "vivado";
}

uint64_t latencyOf(const OpSite& site, std::string_view op) {
    if (op == "divsi" || op == "divui" || op == "remsi")
        return site.out().width() + 3; // the attribute says 35 at every width
    if (const auto stated = site.attribute("latency"))
        return stated->count(0, limits::bufferSlots, "the latency");
    const bool vivado = hasVivadoCore(site);
    if (op == "addf" || op == "subf" || op == "mulf" || op == "divf")
        return olderFloatLatency(site, op, vivado);
    if (op == "cmpf" || op == "maximumf" || op == "minimumf")
        return vivado || (op == "cmpf" && site.in().width() == 64) ? 1 : 0;
    if (op == "sitofp" || op == "uitofp" || op == "fptosi")
        return 5;
    return op == "muli" ? 4 : 0;
}

void parse(ir::Parser& parser, ir::Operation& op) {
    const units::ArithmeticOp& row = *rowOf(op.name);
    parseArithmetic(parser, op, row.signature);
    if ((row.name == "absi" || row.name == "absf") && parser.accept("to"))
        op.resultTypes = {parser.parseType()};
}

void build(OpSite& site) {
    const units::ArithmeticOp& row = *rowOf(site.op().name);

    const units::Operation operation = checkArithmetic(site, row);
    if (row.signature == units::Signature::IndexCast)
        site.note("index has 64 bits");
    site.knows("latency"); // whatever overrides it
    const auto chosen = latencyOption(site, row);
    const uint64_t latency = chosen ? *chosen : latencyOf(site, row.name);
    const bool vivado = hasVivadoCore(site);
    const Unit& unit = site.build(units::dynamatic::operation(
        operation, latency, hdlOf(site),
        vivado ? units::dynamatic::Cores::Vivado : units::dynamatic::Cores::Flopoco));

    const std::string_view predicate =
        row.name == "cmpf" ? units::predicatesOf(row.signature)[operation.predicate] : "";
    const bool orders = predicate.size() == 3 && (predicate[1] == 'l' || predicate[1] == 'g');
    if (orders && latency == 0 && !vivado && site.in().width() == 64)
        site.warn(fmt::format(
            "{} has latency 0, but FloPoCo's 64-bit comparator takes a cycle, so Dynamatic's "
            "hardware gives the answer of the cycle before. sluice gives the right one, also under "
            "--hardware-faults; compile again, or pass --latency cmpf=1",
            unit.name));
}

} // namespace

const OpDefinition* findArithmetic(std::string_view name) {
    static constexpr OpDefinition arithmetic{"", parse, build};
    return rowOf(name) ? &arithmetic : nullptr;
}

} // namespace sluice::dialects::dynamatic
