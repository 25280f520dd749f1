#pragma once

// Files of values, in the format of their extension.

#include "io/report.h"

namespace sluice::io {

Given readValues(const std::filesystem::path& path);

/// The files that `--out` asks for. Names and formats are checked before the run.
class OutputFiles {
public:
    OutputFiles(const Circuit& circuit, const Settings& settings);

    /// Writes all of them, or none.
    void write(const Report& report) const;

private:
    struct Target {
        std::filesystem::path path;
        MemoryId memory;
        size_t result;
        Type type;
    };
    std::vector<Target> targets_;
};

} // namespace sluice::io
