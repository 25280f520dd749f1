#pragma once

#include "api/options/settings.h"
#include "report/report.h"
#include "sluice/files.h"
#include "values/formats.h"

namespace sluice::api {

/// The files that `--out` and `--sim-out` ask for. They are checked and opened before the run.
class ValueOutputs {
public:
    ValueOutputs(const Circuit& circuit, const OutputOptions& options, OutputFiles& files);

    void write(const report::EndedRun& report) const;

private:
    struct Target {
        OutputFile* file;
        MemoryId memory;
        size_t result;
        Type type;
        values::ValueWriter writer;
    };
    std::vector<Target> targets_;
};

} // namespace sluice::api
