#include "api/options/project.h"

#include <algorithm>

#include "circuit/names.h"
#include "dialects/load.h"
#include "sluice/files.h"
#include "values/dat.h"

namespace sluice::api {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view exported = "handshake_export.mlir";
constexpr std::string_view rigidified = "handshake_rigidified.mlir";

[[noreturn]] void noVectors(const fs::path& missing, std::string_view advice) {
    Diagnostic error = errorAt({}, "there are no vectors: {} is missing", missing.string());
    error.notes.push_back(noteAt({}, "{}", advice));
    throw Error(Status::Error, std::move(error));
}

constexpr std::string_view ifWiped = "Dynamatic's compile wipes sim/, and only its simulate makes "
                                     "the vectors again. Run sluice-dynamatic KERNEL.c, "
                                     "which makes them from the kernel's main, or pass --vectors "
                                     "DIR with a sim folder that you kept";
constexpr std::string_view ifIncomplete = "vectors are written by the kernel's main, through "
                                          "CALL_KERNEL; these are incomplete, or of another kernel";

bool hasValue(const Circuit& circuit, const Settings& settings, size_t argument) {
    const auto names = [&](const Named& input) {
        return findPort(circuit.arguments, input.name) == argument;
    };
    const auto before = std::span(circuit.arguments).first(argument);
    const size_t position =
        std::ranges::count_if(before, [](const Port& p) { return !p.type.is(Type::Kind::None); });
    return settings.random || position < settings.arguments.size() ||
           std::ranges::any_of(settings.inputs, names) ||
           std::ranges::any_of(settings.caseInputs, names);
}

/// `sim` has the folders `INPUT_VECTORS` and `C_OUT`, or else their files themselves.
void addVectors(const Circuit& circuit, const fs::path& sim, Settings& settings,
                std::vector<Diagnostic>& warnings) {
    const bool nested = is_directory(sim / "INPUT_VECTORS") || is_directory(sim / "C_OUT");
    const fs::path inputs = nested ? sim / "INPUT_VECTORS" : sim;
    const fs::path outputs = nested ? sim / "C_OUT" : sim;
    const auto expect = [&](const Port& port, bool matters, std::vector<Named>& into) {
        if (const fs::path file = outputs / ("output_" + port.name + ".dat"); exists(file))
            into.push_back({port.name, values::readDat(settings.files.read(file))});
        else if (matters && nested)
            noVectors(file, ifIncomplete);
        else if (matters)
            warnings.push_back(
                warningAt({}, "{} is not checked: there is no {}", port.name, file.string()));
    };

    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        const Port& port = circuit.arguments[i];
        if (port.type.is(Type::Kind::None))
            continue;
        if (const fs::path file = inputs / ("input_" + port.name + ".dat"); exists(file))
            settings.caseInputs.insert(settings.caseInputs.begin(),
                                       {port.name, values::readDat(settings.files.read(file))});
        else if (!hasValue(circuit, settings, i))
            noVectors(file, ifIncomplete);
    }
    for (const Port& port : circuit.arguments)
        if (port.memory)
            expect(port, circuit.memories[port.memory].written, settings.expect.memories);
    for (const Port& port : circuit.results)
        if (port.carriesData())
            expect(port, true, settings.expect.outputs);
    if (!settings.expect.tolerance) { // as Dynamatic's own check has it
        settings.expect.tolerance = {1e-5, 1e-12};
        settings.expect.anyInfinity = true;
    }
}

} // namespace

std::optional<fs::path> circuitInFolder(const fs::path& folder) {
    // Rigidification leaves the exported file alone, and its own becomes the hardware. A later
    // compile without it does not remove that. A copy of the folder writes both at about one
    // moment.
    constexpr std::chrono::milliseconds oneMoment(10);
    const fs::path plain = folder / "comp" / exported;
    fs::path rigid = folder / "comp" / rigidified;
    std::error_code error;
    if (exists(rigid, error) &&
        (!exists(plain, error) ||
         last_write_time(rigid, error) + oneMoment >= last_write_time(plain, error)))
        return rigid;
    return exists(plain, error) ? std::optional(plain) : std::nullopt;
}

Circuit openCircuit(const fs::path& path, Settings& settings, std::vector<Diagnostic>& warnings,
                    const rtl::Progress& progress) {
    std::error_code error;
    const bool folder = is_directory(path, error);
    const auto file = folder ? circuitInFolder(path) : path;
    if (!file)
        fail({},
             "{} is a folder, but has no comp/handshake_export.mlir; give the out folder that "
             "Dynamatic's compile has written",
             path.string());
    if (folder && !settings.build.hardwareFaults) // its verdict is to be that of Dynamatic's own
        applyOption(settings, {"hardware-faults", "true", {}});
    const auto source = settings.files.read(*file);
    if (folder && file->filename() == exported && exists(file->parent_path() / rigidified, error))
        warnings.push_back(noteAt({}, "{} is left from an earlier compile, so {} is run",
                                  rigidified, file->string()));
    const auto informed = std::make_shared<const rtl::Progress>(progress);
    chooseHardware(path, *source, settings, informed);
    Circuit circuit = dialects::loadCircuit(source, settings.build);
    circuit.isOfFolder = folder;
    warnings.insert(warnings.end(), circuit.notes.begin(), circuit.notes.end());

    const bool ownInputs = settings.random || !settings.inputs.empty() ||
                           !settings.caseInputs.empty() || !settings.arguments.empty();
    if (const fs::path sim = settings.vectors.value_or(path / "sim");
        settings.vectors || (folder && (!ownInputs || exists(sim)))) {
        if (!is_directory(sim, error))
            noVectors(sim, settings.vectors
                               ? "--vectors takes a sim folder, or one with the .dat files"
                               : ifWiped);
        addVectors(circuit, sim, settings, warnings);
    }
    return circuit;
}

Circuit openText(std::string text, std::string name, Settings& settings,
                 std::vector<Diagnostic>& warnings) {
    if (settings.vectors)
        fail({}, "the option 'vectors' needs a circuit that is read from a file");
    settings.files.add(name); // the caller may have read it from there
    findRtl({}, settings);
    Circuit circuit = dialects::loadCircuit(
        std::make_shared<Source>(std::move(name), std::move(text)), settings.build);
    warnings.insert(warnings.end(), circuit.notes.begin(), circuit.notes.end());
    return circuit;
}

} // namespace sluice::api
