#pragma once

#include "report/waveform/format.h"
#include "simulation/run.h"

namespace sluice::report {

/// Probes a run, and streams it into a file. The end of the file's name gives the format.
class Waveform : public Watcher {
public:
    Waveform(const Circuit& circuit, OutputFiles& files, const WaveformSettings& settings);

    void attach(units::Hardware& hardware) override;
    /// Ends the waveform with the last cycle that counts, or with its last change. Gives whether
    /// the run reached the first cycle that was asked for.
    bool end(Run& run);

private:
    void attachLevels(units::Hardware& hardware, logic::Bit tracing);
    void update(size_t channel, uint64_t step, LimbSpan values);
    void advanceTo(uint64_t step);

    WaveChoice choice_;
    std::unique_ptr<WaveFormat> format_;
    std::vector<Sample> samples_;
    Limbs levels_;
    uint64_t step_ = 0;    ///< the one that is being written
    bool started_ = false; ///< the first cycle is written whole, once all of it is known
    bool ended_ = false;
};

} // namespace sluice::report
