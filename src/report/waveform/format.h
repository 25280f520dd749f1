#pragma once

#include "report/waveform/choice.h"
#include "sluice/files.h"

namespace sluice::report {

struct Sample {
    bool valid = false;
    bool ready = false;
    bool marked = false;
    Limbs data = {}; ///< 0 while it is not valid
};

/// The parts of a sample that are new.
struct Changed {
    bool valid, ready, data, mark;
};

/// Turns a waveform into a file, cycle by cycle. Channels and levels have their positions in the
/// choice.
class WaveFormat {
public:
    virtual ~WaveFormat() = default;

    /// The whole of the first cycle.
    virtual void start(uint64_t step, std::span<const Sample> samples, LimbSpan levels) = 0;
    /// Ends so many cycles. Unless `more` come, those are the last.
    virtual void advance(uint64_t cycles, bool more) = 0;
    virtual void change(size_t channel, const Sample& sample, Changed changed) = 0;
    virtual void changeLevel(size_t level, uint64_t value) = 0;
    virtual void finish() = 0;
};

// The choice and the files must outlive each.

std::unique_ptr<WaveFormat> vcdFormat(const WaveChoice& choice,
                                      std::function<void(std::string_view)> write,
                                      std::function<void()> close = {});
/// Also writes a save file for GTKWave beside it, unless the user has one there.
std::unique_ptr<WaveFormat> fstFormat(const WaveChoice& choice, OutputFiles& files,
                                      const std::filesystem::path& path);
/// What Dynamatic's visualizer reads.
std::unique_ptr<WaveFormat> visualizerFormat(const WaveChoice& choice, OutputFile& file);

} // namespace sluice::report
