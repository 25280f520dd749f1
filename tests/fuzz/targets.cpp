#include "targets.h"

#include <algorithm>

#include "analysis/deadlock.h"
#include "api/cases/case_file.h"
#include "api/cases/compare.h"
#include "api/options/stimulus.h"
#include "dialects/load.h"
#include "report/json.h"
#include "rtl/graft.h"
#include "rtl/monitors.h"
#include "rtl/workshop.h"
#include "values/dat.h"
#include "values/npy.h"
#include "values/table.h"

namespace sluice::test {
namespace {

constexpr uint64_t shortRun = 60;

std::shared_ptr<const Source> sourceOf(std::string bytes) {
    return std::make_shared<Source>("input", std::move(bytes));
}

/// Large circuits are legal but slow, and find nothing that small ones do not.
bool isSmall(const Circuit& circuit) {
    uint64_t size = circuit.units.size();
    for (const Unit& unit : circuit.units)
        size += unit.capacity.slots;
    for (const Channel& channel : circuit.channels)
        size += channel.type.limbs();
    for (const Memory& memory : circuit.memories)
        size += std::min<uint64_t>(wordsIn(memory.type.shape()), 1 << 20) / 16;
    return size < 2000;
}

/// Runs it on the plain engine and on the fastest, which must agree, and writes the reports.
void runBriefly(const std::shared_ptr<const Source>& source, const api::Settings& settings) {
    const auto models = std::make_shared<Models>(dialects::loadCircuit(source, settings.build));
    const Circuit& circuit = models->circuit();
    if (!isSmall(circuit))
        return;
    std::vector<Diagnostic> warnings;
    const auto stimulus = std::make_shared<Stimulus>(api::bindInputs(circuit, settings, warnings));
    const api::Comparison comparison(circuit, settings.expect);
    std::vector<std::string> answers;
    for (const engine::Tuning& tuning :
         {engine::Tuning{.method = engine::Method::Events},
          {.runsToCompile = 1, .runsToFuse = 2, .sampleCycles = 64, .turnCycles = 70}}) {
        Run run({models, stimulus, {tuning}}, {.transfers = true});
        run.run(shortRun);
        report::EndedRun report{circuit, *stimulus, outcomeOf(run), {}, true};
        report.verdict = comparison.judge(report.outcome);
        if (report.outcome.status == Status::Deadlock && answers.empty())
            notesOn(circuit, analysis::explainDeadlock(run));
        summarise(report);
        answers.push_back(toJson(report).dump());
    }
    require(answers[0] == answers[1], "the engines disagree");
}

void fuzzCircuit(std::string bytes) {
    api::Settings settings;
    settings.random = true;
    settings.build.bufferAll = bytes.size() % 4 == 0;
    runBriefly(sourceOf(std::move(bytes)), settings);
}

void fuzzCase(std::string bytes) {
    static const auto circuit = sourceOf(R"(
        handshake.func @f(%a: memref<4xi8>, %i: index, %x: f32, %t: tuple<i1, i80>, %go: none)
            -> (i8, f32, tuple<i1, i80>, none) {
          %v, %done = extmemory[ld = 1, st = 0] (%a : memref<4xi8>) (%i) {id = 0 : i32} : (index) -> (i8, none)
          %y = arith.mulf %x, %x : f32
          return %v, %y, %t, %go : i8, f32, tuple<i1, i80>, none
        })");
    if (bytes.find('@') != std::string::npos || bytes.find("\\u") != std::string::npos)
        return; // it could name a file to read
    api::Settings settings;
    api::applyCase(settings, sourceOf(std::move(bytes)));
    const auto isMany = [](const auto& port) { return port.value > 1000; };
    if (settings.build.channelDepth.value_or(0) < 100 &&
        std::ranges::none_of(settings.tokens, isMany))
        runBriefly(circuit, settings);
}

/// Reads the values as each type that they fit, and then what a writer makes of them.
template <class Read, class Write>
void fuzzValues(std::string bytes, Read read, Write write) {
    const values::Given given = read(sourceOf(std::move(bytes)));
    for (const Type& type :
         {Type::integer(1), Type::integer(13), Type::index(), Type::real(32), Type::real(64)}) {
        Limbs values;
        try {
            values = given.tokens(type, "a");
        } catch (const Error&) {
            continue;
        }
        const std::vector shape{std::ssize(values)};
        const std::string written = write(values, type, shape);
        require(write(read(sourceOf(written)).tokens(type, "a"), type, shape) == written,
                "values change on their way through a file");
    }
    given.requireShape(std::array<int64_t, 2>{2, 3}, Type::index(), "a");
}

void fuzzNpy(std::string bytes) {
    fuzzValues(
        std::move(bytes), [](const auto& source) { return values::readNpy(*source); },
        values::writeNpy);
}

void fuzzTable(std::string bytes) {
    fuzzValues(std::move(bytes), values::readTable,
               [](LimbSpan values, const Type& type, const auto& shape) {
                   return values::writeTable(values, type, shape, ',');
               });
}

void fuzzDat(std::string bytes) {
    fuzzValues(std::move(bytes), values::readDat,
               [](LimbSpan values, const Type& type, const auto&) {
                   return values::writeDat(values, type);
               });
}

/// Cuts each unit of a small circuit out of a top level.
void fuzzTop(std::string bytes) try {
    static const Circuit circuit = dialects::loadCircuit(sourceOf(R"(
        handshake.func @f(%x: !handshake.channel<i8>) -> !handshake.channel<i8> attributes {argNames = ["x"]} {
          %y:2 = fork [2] %x {handshake.name = "fork0"} : <i8>
          %z = addi %y#0, %y#1 {handshake.name = "addi0"} : <i8>
          end %z : <i8>
        })"),
                                                         {});
    const auto language =
        bytes.starts_with("module") ? rtl::Language::Verilog : rtl::Language::Vhdl;
    const rtl::HdlFile file{std::make_shared<Source>("/nowhere/input", std::move(bytes)), language};
    rtl::Library library({file});
    if (library.find("f", language))
        library.needsOf("f", language, false);
    rtl::findEntity(rtl::HdlWords(file.source->text(), language), "f");
    const rtl::TopLevel top(file);
    top.requireNoOtherInstance(circuit);
    monitorsIn(top, library, circuit);
    for (const Unit& unit : circuit.units)
        if (unit.name.ends_with('0') && !unit.is(UnitRole::Result)) {
            top.resultTypes(unit.name);
            const rtl::Part::Cut cut = top.cutOut(circuit, unit).first;
            writeWrapper(language, "cut", cut.ports, {&cut.instance, 1});
        }
} catch (const rtl::Stale& stale) {
    fail({}, "{}", stale.why);
} catch (const rtl::ToolFailure& failure) {
    fail({}, "{}", failure.text);
}

void fuzzYosys(std::string bytes) try { // NOLINT(*-unnecessary-value-param)
    using Role = rtl::Connection::Role;
    for (const auto& [name, text] : rtl::splitModules(bytes, "")) {
        const rtl::Module module = rtl::readModule(text);
        rtl::Connections connections;
        for (const auto& [port, isOutput, bits] : module.ports) {
            const Role role = port == "clk" && !isOutput   ? Role::Clock
                              : port == "rst" && !isOutput ? Role::Reset
                              : bits.size() == 1           ? Role::Valid
                                                           : Role::Data;
            if (!bits.empty() && &module.port(port)->bits == &bits)
                connections.push_back({role, port,
                                       role >= Role::Clock ? 1 : static_cast<unsigned>(bits.size()),
                                       0, isOutput});
        }
        rtl::equationsOf(std::make_shared<rtl::Gates>(toGates(module, connections)));
    }
} catch (const rtl::ToolFailure& failure) {
    fail({}, "{}", failure.text);
}

} // namespace

const std::map<std::string, FuzzTarget>& fuzzTargets() {
    static const std::map<std::string, FuzzTarget> targets{
        {"circuit", fuzzCircuit}, {"case", fuzzCase}, {"npy", fuzzNpy},    {"table", fuzzTable},
        {"dat", fuzzDat},         {"top", fuzzTop},   {"yosys", fuzzYosys}};
    return targets;
}

} // namespace sluice::test
