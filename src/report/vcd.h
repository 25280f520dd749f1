#pragma once

#include "report/vcd_clock.h"
#include "simulation/run.h"
#include "sluice/files.h"

namespace sluice::report {

struct WaveformSettings {
    std::optional<std::filesystem::path> file;
    std::vector<std::string> channels; ///< patterns; none means all
    uint64_t firstCycle = 0;
    uint64_t lastCycle = UINT64_MAX - 2;
    std::optional<std::string> around; ///< an event, which then chooses the cycles
    std::optional<uint64_t> span;
    bool occupancy = false;

    bool operator==(const WaveformSettings&) const = default;
};

/// Streams a run into a VCD file.
///
/// A cycle lasts 10 ns. Its values appear at its start, with the clock low, and the clock rises in
/// its middle, so a reader gets the same values just before the edge and at it.
class VcdWriter : public Watcher {
public:
    VcdWriter(const Circuit& circuit, OutputFile& file, const WaveformSettings& settings);

    void attach(units::Hardware& hardware) override;
    /// Ends the waveform with the last cycle that counts, or with its last change. Gives whether
    /// the run reached the first cycle that was asked for.
    bool end(Run& run);

private:
    /// A variable's code with the end of its line, which is copied in one piece.
    struct LineEnd {
        std::array<char, 7> text;
        uint8_t size;
    };
    struct Trace {
        ChannelId channel;
        std::array<std::string, 4> codes; ///< of valid, ready, data and any mark
        std::array<LineEnd, 4> ends = {};
        unsigned width = 0;
        const Type* tuple = nullptr;
        bool valid = false;
        bool ready = false;
        bool marked = false;
        Limbs data = {};
    };

    /// The tokens in a buffer, the loads or the stores in a queue, or a register of an imported
    /// unit.
    struct Fill {
        UnitId unit;
        std::string_view of;
        std::string code;
        std::optional<size_t> reg = {}; ///< among those of its unit
        uint64_t value = 0;
    };

    void declare(const std::vector<ChannelAlias>& names, bool withOccupancy);
    void attachFills(units::Hardware& hardware, logic::Bit tracing);
    void declareScope(ScopeId scope, const std::vector<std::vector<const ChannelAlias*>>& names,
                      const std::vector<std::vector<ScopeId>>& children,
                      const IdVector<ChannelId, size_t>& traceOf);
    void update(Trace& trace, uint64_t step, LimbSpan values);
    void write(const Trace& trace, bool valid, bool ready, bool data, bool mark);
    void append(std::string_view text) { text_.append(text); }
    void advanceTo(uint64_t step);

    const Circuit& circuit_;
    OutputFile& file_;
    fmt::memory_buffer text_;
    std::vector<Trace> traces_;
    std::vector<Fill> fills_;
    uint64_t first_;
    uint64_t end_;
    uint64_t step_;       ///< the cycle that is being written
    bool dumped_ = false; ///< the first cycle is written whole, once all of it is known
    std::optional<VcdClock> clock_;
    bool ended_ = false;
};

} // namespace sluice::report
