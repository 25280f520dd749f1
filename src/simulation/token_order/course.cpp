#include "simulation/token_order/course.h"

namespace sluice::token_order {
namespace {

/// A course has paid when its code has run so many instructions for each stop. It is then left
/// after a few new ones in a row, which are likely to belong to another part of the run.
constexpr uint64_t instructionsOfAStop = 20'000;
constexpr int mostNovelty = 4;
constexpr size_t stretch = 64;
/// In firings of the runner, for each instruction: what it costs to record, and to compile. And how
/// many compiled ones earn one.
constexpr int64_t costOfRecording = 2;
constexpr int64_t costOfCompiling = 50;
constexpr uint64_t instructionsOfAFiring = 64;
/// What a marking takes for each time while bounds are proved, and an instruction while it is
/// compiled.
constexpr size_t bytesOfASample = 40;
constexpr size_t bytesWhileCompiled = 120;

} // namespace

Learning::Learning(Runner& of, const engine::TierShared& tiers)
    : runner(of), shared(tiers), recorder(of) {
    for (const Graph::Holds holds : of.graph.slots)
        kept.push_back(holds == Graph::Holds::KeptTime);
}

bool Course::hasPaid() const {
    return earned_ > instructionsOfAStop * stops_.size();
}

bool Course::fits() {
    const Stop stop = describePresent();
    return !hasPaid() || std::ranges::any_of(compiled_, [&](Number number) {
        return stops_[number].changes == stop.changes;
    });
}

Course::Stop Course::describePresent() {
    Cells& cells = runner_.marking.cells;
    Stop stop{{}, 0};
    Limbs differences;
    for (size_t first = 0; first < seen_.size(); first += stretch) {
        differences.clear();
        for (size_t i = first; i < std::min(first + stretch, seen_.size()); ++i)
            if (const uint64_t difference = cells.get(seen_[i].cell) - seen_[i].value) {
                differences.resize(i - first);
                differences.push_back(difference);
                stop.hash += cells.hashOf({seen_[i].cell, difference});
            }
        if (differences.empty())
            continue;
        const auto [known, isNew] = stretchNumbers_.try_emplace(differences, stretches_.size());
        if (isNew) {
            stretches_.push_back(&known->first);
            learning_.bytes += engine::bytesOf(known->first);
        }
        stop.changes.resize(first / stretch);
        stop.changes.push_back(known->second);
    }
    return stop;
}

Course::Number Course::presentStop() {
    Stop stop = describePresent();
    for (auto [same, end] = numbers_.equal_range(stop.hash); same != end; ++same)
        if (stops_[same->second].changes == stop.changes)
            return same->second;
    learning_.bytes += sizeof(Stop) + engine::bytesOf(stop.changes);
    numbers_.emplace(stop.hash, stops_.size());
    stops_.push_back(std::move(stop));
    return stops_.size() - 1;
}

void Course::moveMarking(Number from, Number to) {
    Cells& cells = runner_.marking.cells;
    for (const Number stop : {from, to})
        for (size_t number = 0; number < stops_[stop].changes.size(); ++number)
            if (const Limbs* differences = stretches_[stops_[stop].changes[number]])
                for (size_t i = 0; i < differences->size(); ++i) {
                    const auto [cell, value] = seen_[number * stretch + i];
                    cells.set(cell, stop == to ? value + (*differences)[i] : value);
                }
    runner_.machine.forgetValues();
    runner_.machine.demand.forget();
}

Course::Arm* Course::record(Number at, uint64_t way) {
    if (presentStop() != at) // the hash has misled
        return nullptr;
    Cells& cells = runner_.marking.cells;
    cells.openJournal(seen_);
    std::optional<Recorder::Recording> recording =
        learning_.recorder.record(root_, way, [&] { return numbers_.contains(presentHash()); });
    const Number next = recording ? presentStop() : 0;
    cells.closeJournal();
    if (!recording || learning_.bytes > learning_.shared.tierBytes()) {
        runner_.numbers.allowance = 0;
        return nullptr;
    }

    code::Block& block = recording->block = normalised(recording->block);
    learning_.bytes += sizeof(Arm) + engine::bytesOf(block.code, block.lists);

    runner_.numbers.allowance -= costOfRecording * std::ssize(block.code);

    stepsSinceNew_ = 0;
    ++learning_.shared.statistics.tokenBlocks;
    std::vector<Arm>& arms = stops_[at].arms;
    if (!recording->isGuarded)
        arms.clear();
    return &arms.emplace_back(Arm{std::move(*recording), way, next});
}

void Course::dropSurprisedArms() {
    const auto isSurprised = [&](const Arm& arm) {
        return std::ranges::any_of(arm.recording.expected, [&](const Decision& decision) {
            return runner_.habitOf(decision).other > 0;
        });
    };
    if (std::exchange(surprises_, runner_.surprises) != runner_.surprises)
        for (Stop& stop : stops_)
            std::erase_if(stop.arms, isSurprised);
}

bool Course::follow() {
    Cells& cells = runner_.marking.cells;
    cells.expect(seen_);
    Number at = presentStop();
    hashOfRest_ = cells.hash() - stops_[at].hash;
    runner_.numbers.hasHeldBack = false;
    for (int novelty = 0; (novelty < mostNovelty || !hasPaid()) &&
                          learning_.recurrence.persists() && !learning_.isHopeless();) {
        dropSurprisedArms();
        if (work_ > learning_.shared.tuning.runsToCompile * instructions_ * (program_ ? 2 : 1) &&
            4 * stepsSinceNew_ > steps_ && presentStop() == at)
            compile(at);
        if (program_ && at == compiled_[0] && program_->mayStart() && presentStop() == at &&
            !runProgram(at))
            return false;

        const std::optional<Decision> decision = runner_.machine.demand.from(root_);
        if (!decision || !runner_.numbers.goesOn())
            return false;
        const uint64_t way = runner_.machine.valueOf(*decision);
        std::vector<Arm>& arms = stops_[at].arms;
        const auto known = std::ranges::find_if(
            arms, [&](const Arm& arm) { return !arm.recording.isGuarded || arm.way == way; });
        novelty = known == arms.end() ? novelty + 1 : 0;
        if (known == arms.end() && !learning_.recurrence.hasSeenTheLast())
            return true;
        Arm* const arm = known == arms.end() ? record(at, way) : &*known;
        if (!arm)
            return false;
        for (uint32_t steps = 0; steps == 0 || presentHash() != stops_[arm->next].hash; ++steps) {
            if (steps == arm->recording.decisions) // something has not gone as expected
                return true;
            if (!runner_.step(root_) || runner_.numbers.hasHeldBack)
                return false;
            learning_.recurrence.note(cells.hash());
        }
        ++arm->runs;
        ++stepsSinceNew_;
        ++steps_;
        work_ += arm->recording.block.code.size() + 1;
        instructions_ +=
            std::exchange(arm->round, round_) == round_ ? 0 : arm->recording.block.code.size() + 1;
        at = arm->next;
    }
    return true;
}

bool Course::runProgram(Number& at) {
    const Program::Exit exit = program_->run(learning_.pulse);
    moveMarking(at, compiled_[exit.marking]);
    at = compiled_[exit.marking];
    runner_.numbers.allowance += static_cast<int64_t>(exit.instructions / instructionsOfAFiring);
    learning_.shared.statistics.tokenInstructions += exit.instructions;
    for (const Slot slot : exit.lost)
        learning_.kept[slot] = true;
    if (!exit.lost.empty())
        learning_.bytes -= std::exchange(program_, nullptr)->bytes();
    earned_ += exit.instructions;
    if (hasPaid())
        learning_.recurrence.forgive();
    learning_.recurrence.note(runner_.marking.cells.hash());
    return !exit.isNearEnd;
}

/// In reverse postorder, with the more frequent arms first. Each can be reached from the head, and
/// can reach it.
std::vector<Course::Number> Course::stopsOnRingsThrough(Number head) const {
    std::vector<std::vector<Number>> sources(stops_.size());
    for (Number stop = 0; stop < stops_.size(); ++stop)
        for (const Arm& arm : stops_[stop].arms)
            sources[arm.next].push_back(stop);
    std::vector<bool> leadsBack(stops_.size());
    for (std::vector<Number> waiting = sources[head]; !waiting.empty();) {
        const Number stop = waiting.back();
        waiting.pop_back();
        if (!leadsBack[stop])
            waiting.insert(waiting.end(), sources[stop].begin(), sources[stop].end());
        leadsBack[stop] = true;
    }

    std::vector<Number> order;
    std::vector<std::pair<Number, size_t>> path; // with the arms that are left
    const auto enter = [&](Number stop) {
        if (leadsBack[stop])
            path.emplace_back(stop, stops_[stop].arms.size());
        leadsBack[stop] = false;
    };
    for (enter(head); !path.empty();) {
        if (auto& [stop, left] = path.back(); left > 0) {
            enter(stops_[stop].arms[--left].next);
        } else {
            order.push_back(stop);
            path.pop_back();
        }
    }
    std::ranges::reverse(order);
    return order;
}

void Course::compile(Number head) {
    work_ = instructions_ = steps_ = 0;
    ++round_;
    for (Stop& stop : stops_)
        std::ranges::stable_sort(stop.arms, std::greater(), &Arm::runs);
    const std::vector<Number> order = stopsOnRingsThrough(head);
    if (order.empty())
        return;
    std::vector<uint32_t> markingOf(stops_.size(), none);
    for (uint32_t marking = 0; marking < order.size(); ++marking)
        markingOf[order[marking]] = marking;

    std::vector<Flow::Edge> edges;
    std::vector<size_t> firstEdges;
    size_t size = 0;
    for (uint32_t from = 0; from < order.size(); ++from) {
        const std::vector<Arm>& arms = stops_[order[from]].arms;
        const size_t first = firstEdges.emplace_back(edges.size());
        const size_t end = first + std::ranges::count_if(arms, [&](const Arm& arm) {
                               return markingOf[arm.next] != none;
                           });
        for (const Arm& arm : arms) {
            if (markingOf[arm.next] == none)
                continue;
            code::Block& block = edges
                                     .emplace_back(Flow::Edge{from, markingOf[arm.next],
                                                              arm.recording.block, arm.runs + 1})
                                     .block;
            block.tooLong = code::Target::leave(from);
            size += block.code.size();
            for (code::Instruction& i : block.code) {
                const bool chooses =
                    i.kind == code::Kind::Guard && i.target() == Recorder::otherWay;
                if (i.kind == code::Kind::Guard)
                    i.number = (chooses && edges.size() < end ? code::Target::block(edges.size())
                                                              : block.tooLong)
                                   .bits;
                if (chooses && arm.recording.hasTwoWays && edges.size() == first + 2)
                    i = {};
            }
        }
    }
    // Only the markings that a ring comes back to count towards a batch.
    std::vector<bool> counts(order.size());
    for (const Flow::Edge& edge : edges)
        counts[edge.to] = counts[edge.to] || edge.to <= edge.from;
    for (Flow::Edge& edge : edges) {
        edge.block.next = code::Target::block(firstEdges[edge.to]);
        edge.block.cycles = counts[edge.from] ? 1 : 0;
    }

    Flow flow(runner_.graph, order.size(), std::move(edges));
    if (program_)
        learning_.bytes -= std::exchange(program_, nullptr)->bytes();
    if (learning_.bytes + bytesOfASample * order.size() * flow.times.size() +
            bytesWhileCompiled * size >
        2 * learning_.shared.tierBytes()) {
        runner_.numbers.allowance = 0;
        return;
    }
    runner_.numbers.allowance -= std::exchange(learning_.hasCompiled, true)
                                     ? costOfCompiling * static_cast<int64_t>(size)
                                     : 0;
    if (!runner_.numbers.goesOn())
        return;
    program_ =
        std::make_unique<Program>(std::move(flow), runner_, learning_.shared, learning_.kept);
    learning_.bytes += program_->bytes();
    compiled_ = order;
}

} // namespace sluice::token_order
