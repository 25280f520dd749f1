// The CSV of Dynamatic's visualizer has a row for each change of a channel. It names the channel by
// its two ends, as export-dot does: an op and the number of its result or operand, or else a port
// of the function and its position.

#include <utility>

#include "analysis/cycles/state.h"
#include "report/waveform/format.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::report {

namespace {

std::string endOf(const Circuit& circuit, UnitId id, uint32_t number) {
    std::string name = circuit.nameOf(circuit.units[id]);
    for (const auto* ports : {&circuit.arguments, &circuit.results})
        if (const auto port = std::ranges::find(*ports, id, &Port::unit); port != ports->end())
            std::tie(name, number) = std::pair(port->name, port - ports->begin());
    // Its reader knows no quotes, and a spreadsheet would run what starts like a formula.
    if (name.find_first_of(",\"\r\n") != name.npos || name.find_first_of("=+-@ \t") == 0)
        fail(circuit.units[id].location,
             "the CSV of Dynamatic's visualizer cannot have the name '{}'", clip(name));
    return fmt::format("{}, {}", name, number);
}

class VisualizerCsv final : public WaveFormat {
public:
    VisualizerCsv(const WaveChoice& choice, OutputFile& file) : choice_(choice), file_(file) {
        const Circuit& circuit = choice.circuit;
        for (const ChannelId id : choice.channels) {
            const Pin from = circuit.channels[id].from;
            const Channel& far = circuit.channels[behindAddedBuffers(circuit, id)];
            ends_.push_back(
                endOf(circuit, from.unit, from.number) + ", " +
                endOf(circuit, far.to.unit, far.use.length ? far.use.operand : far.to.number));
            types_.push_back(far.type.shownUnsigned());
        }
        file.write("cycle, src_component, src_port, dst_component, dst_port, state, data\n");
    }

    void start(uint64_t step, std::span<const Sample> samples, LimbSpan /*levels*/) override {
        cycle_ = choice_.circuit.cycleAt(step);
        for (size_t i = 0; i < samples.size(); ++i)
            change(i, samples[i], {});
    }

    void advance(uint64_t cycles, bool /*more*/) override {
        flush();
        cycle_ += static_cast<int64_t>(cycles);
    }

    void change(size_t channel, const Sample& sample, Changed /*changed*/) override {
        std::string data =
            sample.valid && !sample.data.empty() ? formatLiteral(sample.data, types_[channel]) : "";
        std::ranges::replace(data, ',', ';');
        rows_[channel] = fmt::format("{}, {}, {}, {}\n", cycle_, ends_[channel],
                                     nameOf(analysis::flowOf(sample.valid, sample.ready)), data);
    }

    void changeLevel(size_t /*level*/, uint64_t /*value*/) override {}
    void finish() override { flush(); }

private:
    void flush() {
        for (const auto& [channel, row] : std::exchange(rows_, {}))
            file_.write(row);
    }

    const WaveChoice& choice_;
    OutputFile& file_;
    std::vector<std::string> ends_;
    std::vector<Type> types_;
    std::map<size_t, std::string> rows_; ///< of this cycle, in an order that no engine changes
    int64_t cycle_ = 0;
};

} // namespace

std::unique_ptr<WaveFormat> visualizerFormat(const WaveChoice& choice, OutputFile& file) {
    return std::make_unique<VisualizerCsv>(choice, file);
}

} // namespace sluice::report
