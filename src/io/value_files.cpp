#include "io/value_files.h"

#include <algorithm>
#include <list>

#include "io/dat.h"
#include "io/names.h"
#include "support/files.h"
#include "support/text.h"

namespace sluice::io {
namespace {

void checkFormat(const std::filesystem::path& path) {
    if (path.extension() != ".dat")
        fail({}, "{}: a file of values must end in .dat", path.string());
}

} // namespace

Given readValues(const std::filesystem::path& path) {
    checkFormat(path);
    return readDat(readSource(path));
}

OutputFiles::OutputFiles(const Circuit& circuit, const Settings& settings) {
    for (const auto& [name, path, origin] : settings.outputs) {
        checkFormat(path);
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
        if (type.limbs() == 0 || type.is(Type::Kind::Tuple))
            fail(origin, "--out: {} has type {}, which this format cannot hold", name,
                 type.spelling());
        targets_.push_back({path, memory, result.value_or(0), type});
    }
}

void OutputFiles::write(const Report& report) const {
    std::list<OutputFile> files;
    for (const auto& [path, memory, result, type] : targets_)
        files.emplace_back(path).write(writeDat(memory ? report.outcome.memories[memory]
                                                       : report.outcome.results[result].values,
                                                type));
    for (OutputFile& file : files)
        file.close();
    for (OutputFile& file : files)
        file.commit();
}

} // namespace sluice::io
