#include "report/waveform/waveform.h"

#include <utility>

#include "analysis/occupancy.h"
#include "support/text.h"

namespace sluice::report {

namespace {

/// Constants are valid in every cycle, also where a circuit is idle. Reporting them each time would
/// make a cycle cost as much as the circuit is large.
bool hasOneValue(const Circuit& circuit, ChannelId channel) {
    constexpr int mostForks = 8; // they may form a ring
    for (int i = 0; i < mostForks && circuit.producer(channel).is(UnitRole::Fork); ++i)
        channel = circuit.producer(channel).inputs[0];
    return circuit.producer(channel).traits().constant;
}

} // namespace

Waveform::Waveform(const Circuit& circuit, OutputFiles& files, const WaveformSettings& settings)
    : choice_(circuit, settings), samples_(choice_.channels.size()),
      levels_(choice_.levels.size()) {
    const std::filesystem::path& path = settings.file.value();
    const std::string extension = lowerCase(path.extension().string());
    if (extension == ".csv") {
        if (settings.occupancy)
            fail({}, "--vcd-occupancy: the CSV of Dynamatic's visualizer has only channels");
        choice_.first = std::max(choice_.first, circuit.leadIn); // it has no cycle before 0
        format_ = visualizerFormat(choice_, files.open(path));
    } else {
        format_ = extension == ".fst"
                      ? fstFormat(choice_, files, path)
                      : vcdFormat(choice_, std::bind_front(&OutputFile::write, &files.open(path)));
    }
    step_ = choice_.first;
}

void Waveform::attachLevels(units::Hardware& hardware, logic::Bit tracing) {
    const auto& gauges = hardware.insight().gauges;
    const auto& registers = hardware.insight().registers;
    for (size_t i = 0; i < levels_.size(); ++i) {
        const WaveChoice::Level& level = choice_.levels[i];
        const auto gauge = std::ranges::find_if(gauges, [&](const units::Gauge& g) {
            return g.unit == level.unit && g.label == level.of;
        });
        const auto first = std::ranges::lower_bound(registers, level.unit, std::less(),
                                                    [](const auto& reg) { return reg.first; });
        const logic::Word word = level.reg ? first[static_cast<ptrdiff_t>(*level.reg)].second
                                 : gauge != gauges.end() ? gauge->now
                                                         : analysis::levelOf(hardware, level.unit);
        hardware.report(tracing, {word}, [this, i](units::Record&, uint64_t step, LimbSpan value) {
            if (ended_ || levels_[i] == value[0])
                return;
            advanceTo(step);
            levels_[i] = value[0];
            if (started_)
                format_->changeLevel(i, value[0]);
        });
    }
}

void Waveform::attach(units::Hardware& hardware) {
    const logic::Bit tracing = hardware.during(choice_.first, choice_.end);
    attachLevels(hardware, tracing);
    for (size_t i = 0; i < samples_.size(); ++i) {
        const units::Link& link = hardware.link(choice_.channels[i]);
        samples_[i].data.resize(link.data.limbs());
        const logic::Flag wasValid = hardware.logic().flag();
        const logic::Flag wasReady = hardware.logic().flag();
        wasValid.next(tracing & link.valid);
        wasReady.next(tracing & link.ready);
        const logic::Bit mayChange =
            link.hasMark() ||
                    (link.data.width && !hasOneValue(choice_.circuit, choice_.channels[i]))
                ? link.valid | wasValid
                : link.valid ^ wasValid;
        hardware.report(tracing & (mayChange | (link.ready ^ wasReady)),
                        {link.valid, link.ready, logic::Word(link.valid) & link.mark(),
                         select(link.valid, link.data, link.data.like(0))},
                        [this, i](units::Record&, uint64_t step, LimbSpan values) {
                            if (!ended_)
                                update(i, step, values);
                        });
    }
}

void Waveform::update(size_t channel, uint64_t step, LimbSpan values) {
    Sample& sample = samples_[channel];
    const bool valid = values[0] != 0;
    const bool ready = values[1] != 0;
    const bool marked = values[2] != 0;
    const LimbSpan data = values.subspan(3);
    Changed changed{valid != sample.valid, ready != sample.ready, valid != sample.valid,
                    marked != sample.marked};
    for (size_t limb = 0; limb < data.size(); ++limb)
        changed.data |= data[limb] != sample.data[limb];
    if (!changed.ready && !changed.data && !changed.mark)
        return;

    advanceTo(step);
    for (size_t limb = 0; limb < data.size(); ++limb)
        sample.data[limb] = data[limb];
    sample.valid = valid;
    sample.ready = ready;
    sample.marked = marked;
    if (started_)
        format_->change(channel, sample, changed);
}

void Waveform::advanceTo(uint64_t step) {
    if (step <= step_)
        return;
    if (!std::exchange(started_, true))
        format_->start(step_, samples_, levels_);
    format_->advance(step - step_, step < choice_.end);
    step_ = step;
}

bool Waveform::end(Run& run) {
    // A deadlock's first cycle is the one to look at.
    const uint64_t steps = run.stepsIn(run.length()) + (run.status() == Status::Deadlock ? 1 : 0);
    ended_ = true;
    if (steps > choice_.first || started_) {
        choice_.end = std::min(choice_.end, std::max(steps, step_ + 1));
        advanceTo(choice_.end);
    }
    format_->finish();
    return steps > choice_.first || choice_.first == 0;
}

} // namespace sluice::report
