#pragma once

#include "io/report.h"
#include "io/values/formats.h"
#include "support/files.h"

namespace sluice::io {

/// The files that `--out` asks for. Names and formats are checked before the run.
class OutputFiles {
public:
    OutputFiles(const Circuit& circuit, const Settings& settings);

    /// Writes them under other names, for `OutputGroup::commit` to put in place.
    void write(const Report& report, OutputGroup& files) const;

private:
    struct Target {
        std::filesystem::path path;
        MemoryId memory;
        size_t result;
        Type type;
        ValueWriter writer;
    };
    std::vector<Target> targets_;
};

} // namespace sluice::io
