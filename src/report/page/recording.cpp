#include "report/page/recording.h"

#include <boost/algorithm/string/replace.hpp>

#include "report/page/tracks.h"
#include "report/state_report.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::report {

namespace {

constexpr uint64_t usualCycles = 200;
constexpr uint64_t cyclesAfterAHang = 10;

struct Stretch {
    uint64_t first, end; ///< steps
    uint64_t start;      ///< where the page opens
};

Stretch stretchOf(const Profiled& found) {
    const auto& [run, profile, experiment, window] = found;
    const uint64_t leadIn = run.circuit.leadIn;
    const Status status = run.outcome.status;
    const uint64_t ended = run.outcome.cycles + leadIn;
    const uint64_t trouble = status == Status::Deadlock ? ended : std::max<uint64_t>(ended, 1) - 1;
    const bool stops = status != Status::Finished;
    const uint64_t all = status == Status::Deadlock ? run.cyclesRun + leadIn + 1 : ended;

    if (window != Window()) {
        const uint64_t first = window.firstCycle + leadIn;
        const uint64_t end = std::min(all, window.lastCycle + leadIn + 1);
        const uint64_t middle =
            window.around ? window.lastCycle + leadIn - window.span.value_or(0) : first;
        return {first, end,
                stops && !window.around && trouble >= first && trouble < end ? trouble : middle};
    }
    uint64_t end = stops ? trouble + (status == Status::Deadlock ? cyclesAfterAHang : 1) : 0;
    const auto ii = [](const analysis::LoopProfile& loop) { return loop.iterations.ii(); };
    if (!stops && !profile.loops.empty()) {
        const analysis::Iterations& slowest =
            std::ranges::max_element(profile.loops, {}, ii)->iterations;
        end = std::midpoint(slowest.firstStep, slowest.lastStep) + usualCycles / 2;
    }
    end = std::min(all, stops ? end : std::max(end, leadIn + usualCycles));
    const uint64_t first = std::max(leadIn, end - std::min(end, usualCycles));
    return {first, end, stops ? std::max(first, trouble) : first};
}

class Camera {
public:
    explicit Camera(Run& run)
        : run_(run), circuit_(run.circuit()), offers_(circuit_.channels.size()),
          readies_(circuit_.channels.size()) {}

    /// Takes the cycle that the run does next.
    void shoot() {
        for (const ChannelId id : circuit_.channels.ids()) {
            const analysis::Flow flow = analysis::flowIn(run_, id);
            const uint64_t value = hasToken(flow) ? writer_.numberOf(analysis::valueIn(run_, id),
                                                                     circuit_.channels[id].type)
                                                  : 0;
            offers_[id].add({&value, hasToken(flow) ? 1U : 0U});
            readies_[id].push_back(static_cast<uint64_t>(flow) & 1);
        }

        size_t next = 0;
        const auto add = [&](UnitId unit, std::string_view label, const Type* type, LimbSpan list) {
            if (next == insides_.size())
                insides_.push_back({unit, label, type});
            insides_[next++].track.add(list);
        };
        for (const auto& [id, tokens] : analysis::heldIn(run_)) {
            const Channel& channel = circuit_.channels[id];
            Limbs numbers(tokens.size());
            for (size_t i = 0; i < tokens.size(); ++i)
                numbers[i] = writer_.numberOf(tokens[i], channel.type);
            add(channel.from.unit, "holds", &channel.type, numbers);
        }
        for (const analysis::QueueState& queue : analysis::queuesIn(run_)) {
            Limbs numbers;
            for (std::string& line : linesOf(recordOf(circuit_, queue)))
                numbers.push_back(writer_.numberOf(std::move(line)));
            add(queue.unit, "entries", nullptr, numbers);
        }
        for (const auto& [unit, name, value] : analysis::registersIn(run_))
            add(unit, name, &bits_, {&value, 1});
    }

    nlohmann::json develop(std::set<UnitId>& holders) {
        nlohmann::json units = nlohmann::json::array();
        nlohmann::json channels = units;
        nlohmann::json insides = units;
        for (const Unit& unit : circuit_.units)
            units.push_back(
                {fmt::format("{} {}", unit.op, circuit_.nameOf(unit)), unit.location.lineInText()});
        for (const ChannelId id : circuit_.channels.ids()) {
            const Channel& channel = circuit_.channels[id];
            channels.push_back({circuit_.nameOf(channel), channel.from.unit.index,
                                channel.to.unit.index, TrackWriter::packed(readies_[id]),
                                writer_.write(offers_[id], &channel.type)});
        }
        for (const auto& [unit, label, type, track] : insides_) {
            insides.push_back({unit.index, label, type == &bits_, writer_.write(track, type)});
            if (type != &bits_ &&
                (!track.sequence.empty() || circuit_.units[unit].is(UnitRole::Buffer)))
                holders.insert(unit);
        }
        nlohmann::json all = writer_.shared();
        all.update({{"units", units}, {"channels", channels}, {"insides", insides}});
        return all;
    }

private:
    struct Inside {
        UnitId unit;
        std::string_view label;
        const Type* type;
        Track track = {};
    };

    Run& run_;
    const Circuit& circuit_;
    const Type bits_ = Type::integer(64).shownUnsigned(); ///< of a register
    TrackWriter writer_;
    IdVector<ChannelId, Track> offers_;
    IdVector<ChannelId, Limbs> readies_;
    std::vector<Inside> insides_;
};

} // namespace

Recording::Recording(const Profiled& found, const Supervision& supervision) {
    const Circuit& circuit = found.run.circuit;
    const auto [first, end, start] = stretchOf(found);
    cycles = end - std::min(first, end);
    if (const uint64_t most = std::clamp(limits::pageCells / (circuit.channels.size() + 1),
                                         usualCycles, limits::pageCycles);
        cycles > most)
        fail({},
             "the page of this circuit can play {}, and not {}; choose fewer, with --html-cycles",
             counted(most, "cycle"), grouped(cycles));

    Experiment experiment = found.experiment;
    experiment.supervision = supervision;
    Run run(experiment, {.data = true});
    Camera camera(run);
    for (uint64_t step = first; step < end; ++step) {
        run.runToStep(step);
        camera.shoot();
    }
    nlohmann::json all = camera.develop(holders);
    all.update(
        {{"first", circuit.cycleAt(first)}, {"cycles", cycles}, {"start", circuit.cycleAt(start)}});
    json = boost::replace_all_copy(
        all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), "<", "\\u003c");
}

} // namespace sluice::report
