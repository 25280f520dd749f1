#pragma once

#include "api/options/settings.h"
#include "report/report.h"
#include "support/files.h"
#include "values/formats.h"

namespace sluice::api {

/// The files that `--out` asks for. Names and formats are checked before the run.
class OutputFiles {
public:
    OutputFiles(const Circuit& circuit, const Settings& settings);

    /// Writes them under other names, for `OutputGroup::commit` to put in place.
    void write(const report::Report& report, OutputGroup& files) const;

private:
    struct Target {
        std::filesystem::path path;
        MemoryId memory;
        size_t result;
        Type type;
        values::ValueWriter writer;
    };
    std::vector<Target> targets_;
};

} // namespace sluice::api
