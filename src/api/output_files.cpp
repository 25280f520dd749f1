#include "api/output_files.h"

#include <algorithm>

#include "circuit/names.h"
#include "support/text.h"

namespace sluice::api {

OutputFiles::OutputFiles(const Circuit& circuit, const Settings& settings) {
    for (const auto& [name, path, origin] : settings.outputs) {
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
        targets_.push_back(
            {path, memory, result.value_or(0), type, values::writerFor(path, type, origin)});
    }
}

void OutputFiles::write(const report::Report& report, OutputGroup& files) const {
    for (const auto& [path, memory, result, type, writer] : targets_) {
        const WordSpan values = memory ? WordSpan(report.outcome.memories[memory])
                                       : report.outcome.results[result].values;
        const std::vector stream{static_cast<int64_t>(values.size() / type.limbs())};
        files.add(path).write(
            writer(values, type, memory ? report.stimulus.memories[memory].shape : stream));
    }
}

} // namespace sluice::api
