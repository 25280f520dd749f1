#include "api/value_outputs.h"

#include <algorithm>

#include "circuit/names.h"
#include "support/text.h"

namespace sluice::api {

namespace {

/// Those of `--out`, and for `--sim-out` each array and each result.
std::vector<ForPort<std::filesystem::path>> wantedBy(const OutputOptions& options,
                                                     const Circuit& circuit) {
    auto wanted = options.outputs;
    if (!options.simFolder)
        return wanted;
    const auto add = [&](const Port& port) {
        if (port.name.find('/') != std::string::npos)
            fail({}, "--sim-out: '{}' cannot be part of a file's name", port.name);
        wanted.push_back({port.name, *options.simFolder / ("output_" + port.name + ".dat"), {}});
    };
    for (const Port& port : circuit.arguments)
        if (port.memory)
            add(port);
    for (const Port& port : circuit.results)
        if (port.carriesData())
            add(port);
    return wanted;
}

} // namespace

ValueOutputs::ValueOutputs(const Circuit& circuit, const OutputOptions& options,
                           OutputFiles& files) {
    for (const auto& [name, path, origin] : wantedBy(options, circuit)) {
        const auto result = findPort(circuit.results, name);
        const MemoryId memory = result ? MemoryId{} : findMemory(circuit, name);
        if (!result && !memory) {
            std::vector<std::string> names = memoryNames(circuit);
            std::ranges::copy(portNames(circuit.results), std::back_inserter(names));
            fail(origin, "--out: @{} has no result or memory '{}'; {}", circuit.name, name,
                 suggest(name, names));
        }
        const Type& type =
            result ? circuit.results[*result].type : circuit.memories[memory].type.element();
        if (type.limbs() == 0)
            fail(origin, "--out: {} carries no data", name);
        const values::ValueWriter writer = values::writerFor(path, type, origin);
        targets_.push_back({&files.open(path), memory, result.value_or(0), type, writer});
    }
}

void ValueOutputs::write(const report::EndedRun& report) const {
    for (const auto& [file, memory, result, type, writer] : targets_) {
        const WordSpan values =
            memory ? report.outcome.memories[memory] : report.outcome.results[result].values;
        const std::vector stream{static_cast<int64_t>(values.size() / type.limbs())};
        file->write(writer(values, type, memory ? report.stimulus.memories[memory].shape : stream));
    }
}

} // namespace sluice::api
