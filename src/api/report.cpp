#include "api/data.h"
#include "report/diff_report.h"
#include "report/page/page.h"
#include "report/profile_report.h"
#include "report/size_report.h"
#include "report/token_report.h"
#include "support/text.h"

namespace sluice {

namespace {

template <class Part>
const Part& partOf(const Report::Data& data, std::string_view what) {
    const Part* part = std::get_if<Part>(&data.result);
    if (!part)
        fail({}, "this report has no {}", what);
    return *part;
}

const report::EndedRun& endedRun(const Report::Data& data) {
    const report::EndedRun* run = report::runOf(data.result);
    if (!run)
        fail({}, "this report has no run");
    return *run;
}

found::Loop loopAt(std::vector<found::Loop> loops, size_t index) {
    if (index >= loops.size())
        fail({}, "this profile has {}, and so no loop {}", counted(loops.size(), "loop"), index);
    return std::move(loops[index]);
}

} // namespace

Status Report::status() const {
    return data_->status;
}

bool Report::failed() const {
    return !data_->differences.empty();
}

std::string Report::differences() const {
    return data_->differences;
}

const std::vector<Diagnostic>& Report::diagnostics() const {
    return data_->diagnostics;
}

std::string Report::text() const {
    return report::textOf(data_->result) + data_->findings;
}

std::string Report::json() const {
    return report::jsonOf(data_->result).dump();
}

found::Run Report::run() const {
    return recordOf(endedRun(*data_));
}

uint64_t Report::cycles() const {
    return endedRun(*data_).outcome.cycles;
}

uint64_t Report::slots() const {
    return endedRun(*data_).circuit.slots();
}

std::optional<uint64_t> Report::still() const {
    return endedRun(*data_).still;
}

std::vector<std::string> Report::results() const {
    return portNames(endedRun(*data_).circuit.results);
}

std::vector<std::string> Report::memories() const {
    return memoryNames(endedRun(*data_).circuit);
}

Values Report::result(std::string_view name) const {
    const report::EndedRun& run = endedRun(*data_);
    const size_t index = requireResult(run.circuit, name);
    return tokensOf(run.circuit.results[index], run.outcome.results[index],
                    run.stimulus.wantsOne(index), data_);
}

Values Report::memory(std::string_view name) const {
    const report::EndedRun& run = endedRun(*data_);
    const MemoryId memory = requireMemory(run.circuit, name, {});
    return wordsOf(run.circuit.memories[memory], run.stimulus.memories[memory].shape,
                   {data_, &run.outcome.memories[memory]});
}

std::vector<Report::Race> Report::races() const {
    const found::Run whole = run();
    if (!whole.races)
        fail({}, "this report has no races: they need the option 'races'");
    return *whole.races;
}

found::Profile Report::profile() const {
    const auto& found = partOf<report::Profiled>(*data_, "profile");
    return report::recordOf(found.run.circuit, found.profile);
}

std::vector<Report::Loop> Report::loops() const {
    return profile().loops;
}

std::vector<Report::Hop> Report::hops(size_t loop) const {
    return loopAt(loops(), loop).hops;
}

std::optional<Report::Remedy> Report::remedy(size_t loop) const {
    return loopAt(loops(), loop).remedy;
}

std::vector<Report::Hop> Report::critical() const {
    return profile().critical;
}

std::string Report::page() const {
    const auto& found = partOf<report::Profiled>(*data_, "profile");
    std::vector<Diagnostic> onThePage;
    return report::writePage(found, found.experiment.supervision, onThePage);
}

std::vector<Report::Speed> Report::speeds() const {
    return partOf<report::Timed>(*data_, "speeds").speeds;
}

found::Sizing Report::sizing() const {
    return partOf<report::SizeResult>(*data_, "sizing").record;
}

Report::Figures Report::before() const {
    return sizing().before;
}

Report::Figures Report::after() const {
    return sizing().after;
}

std::string Report::sizedCircuit() const {
    return partOf<report::SizeResult>(*data_, "sizing").text;
}

std::string Report::sizedCircuit(size_t point) const {
    const std::vector<std::string>& texts =
        partOf<report::SizeResult>(*data_, "sizing").textsOfFront;
    if (point >= texts.size())
        fail({}, "there is no point {}: the front has {}", point, texts.size());
    return texts[point];
}

const std::vector<found::Token>& Report::tokens() const {
    return partOf<report::Traced>(*data_, "tokens").tokens;
}

const std::vector<found::Access>& Report::accesses() const {
    const auto& accesses = partOf<report::Traced>(*data_, "accesses").accesses;
    if (!accesses)
        fail({}, "this report has tokens, and no accesses");
    return *accesses;
}

const found::State& Report::state() const {
    return partOf<report::Inspected>(*data_, "state").state;
}

std::vector<found::Step> Report::steps() const {
    const auto& explained = partOf<report::Explained>(*data_, "steps");
    return report::recordOf(explained.circuit, explained.steps);
}

found::Diff Report::diff() const {
    const auto& [good, bad, diff] = partOf<report::Compared>(*data_, "diff");
    return report::recordOf(good->circuit(), bad->circuit(), diff);
}

const found::Verification& Report::verification() const {
    return partOf<report::Verified>(*data_, "verification").record;
}

const found::Check& Report::check() const {
    return partOf<found::Check>(*data_, "check of a file");
}

} // namespace sluice
