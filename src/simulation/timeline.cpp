#include "simulation/timeline.h"

namespace sluice {

namespace {

constexpr int64_t bytesForSnapshots = int64_t{128} << 20;
constexpr size_t fewestSnapshots = 4;
constexpr size_t mostSnapshots = 768;
/// Between two snapshots the run gets this long, and so many times what one of them costs.
constexpr double leastSecondsBetween = 0.004;
constexpr double runForEachSave = 4;
constexpr uint64_t shortestInterval = 16;
constexpr uint64_t stepsBeforeTheGoal = 1 << 14;
/// Beyond this part of the run from the present, snapshots are evenly spaced.
constexpr double partThatIsNear = 1.0 / 16;

void dropLaterValues(Run& run) {
    for (size_t i = 0; units::Delivery & delivery : run.record().deliveries)
        delivery.values.resize(delivery.tokens * run.circuit().results[i++].type.limbs());
}

/// Holds what a run has delivered aside. No snapshot needs it, since a run only adds to it.
class ValuesAside {
public:
    explicit ValuesAside(Run& run) : run_(run), tapped_(std::exchange(run.record().tapped, {})) {
        for (units::Delivery& delivery : run.record().deliveries)
            values_.push_back(std::exchange(delivery.values, Words()));
    }
    ValuesAside(const ValuesAside&) = delete;
    ValuesAside& operator=(const ValuesAside&) = delete;
    ~ValuesAside() {
        run_.record().tapped = std::move(tapped_);
        for (size_t i = 0; i < values_.size(); ++i)
            run_.record().deliveries[i].values = std::move(values_[i]);
    }

private:
    Run& run_;
    std::vector<units::Tapped> tapped_;
    std::vector<Words> values_;
};

} // namespace

uint64_t Timeline::nextAct(const Follower& follower) const {
    return follower.done < acts_.all.size() ? acts_.all[follower.done].step : UINT64_MAX;
}

void Timeline::doActs(Follower& follower) const {
    Run& run = follower.run;
    while (nextAct(follower) == run.steps()) {
        const auto& [step, token, port, kind] = acts_.all[follower.done++];
        if (kind == Acts::Kind::Push)
            run.push(
                port,
                LimbSpan(acts_.tokens).subspan(token, run.circuit().arguments[port].type.limbs()));
        else if (kind == Acts::Kind::Close)
            run.close(port);
        else
            run.hold(port, kind == Acts::Kind::Hold);
    }
}

void Timeline::play(Follower& follower, uint64_t step) const {
    Run& run = follower.run;
    for (doActs(follower); run.steps() < step && !run.status(); doActs(follower))
        run.runToStep(std::min(step, nextAct(follower)));
}

void Timeline::act(Acts::Kind kind, size_t port, LimbSpan token) {
    const uint64_t now = main_.run.steps();
    if (reached_ > now) {
        while (!saved_.empty() && saved_.rbegin()->first > now)
            drop(std::prev(saved_.end()));
        acts_ = actsSoFar();
        dropLaterValues(main_.run);
        reached_ = now;
    }
    acts_.all.push_back({now, acts_.tokens.size(), static_cast<uint32_t>(port), kind});
    acts_.tokens.insert(acts_.tokens.end(), token.begin(), token.end());
    doActs(main_);
}

Acts Timeline::actsSoFar() const {
    Acts done = acts_;
    if (main_.done < done.all.size())
        done.tokens.resize(done.all[main_.done].token);
    done.all.resize(main_.done);
    return done;
}

void Timeline::restore(const Run::Snapshot& snapshot, Acts acts) {
    main_.run.restore(snapshot);
    dropLaterValues(main_.run);
    acts_ = std::move(acts);
    main_.done = acts_.all.size();
    saved_.clear();
    bytes_ = 0;
    reached_ = 0;
    due_ = main_.run.steps() + interval_;
    sinceSaved_ = {};
}

const Timeline::Saved* Timeline::savedUpTo(uint64_t step) const {
    const auto after = saved_.upper_bound(step);
    return after == saved_.begin() ? nullptr : &std::prev(after)->second;
}

uint64_t Timeline::lastSavedStep(uint64_t step) const {
    const auto after = saved_.upper_bound(step);
    return after == saved_.begin() ? 0 : std::prev(after)->first;
}

void Timeline::bring(Follower& other, uint64_t step) const {
    const Saved* saved = savedUpTo(step);
    saved ? other.run.takeOver(saved->snapshot) : other.run.restart();
    other.done = saved ? saved->done : 0;
}

void Timeline::goBackBefore(uint64_t step) {
    reached_ = reached();
    const Saved* saved = savedUpTo(step);
    const ValuesAside aside(main_.run);
    saved ? main_.run.restore(saved->snapshot) : main_.run.restart();
    main_.done = saved ? saved->done : 0;
    due_ = main_.run.steps() + interval_;
    sinceSaved_ = {};
}

void Timeline::goTo(uint64_t step) {
    Run& run = main_.run;
    const bool goesBack = step < run.steps();
    if (goesBack || (step >= due_ && lastSavedStep(step) > run.steps()))
        goBackBefore(step);
    advance(step, goesBack);
}

void Timeline::advance(uint64_t step, bool wentBack) {
    Run& run = main_.run;
    // Who goes back once will do so again. So snapshots are also left at half of the way that
    // remains, for as long as that takes longer than they do, and after a long way just before its
    // end.
    const double share = secondsToSave_ / secondsBetween();
    const uint64_t near =
        shortestInterval + static_cast<uint64_t>(2 * share * static_cast<double>(interval_));
    const bool isFar = step <= reached_ && step > run.steps() + near / 4;
    const uint64_t last = isFar ? step - std::min(near / 8, stepsBeforeTheGoal) : step;
    for (play(main_, run.steps()); run.steps() < step && !run.status();) {
        const uint64_t left = step - run.steps();
        const uint64_t stop = wentBack && left > 2 * near ? step - left / 2
                              : run.steps() < last        ? last
                                                          : step;
        // On a known way, to save at intervals would only push out others that are as good.
        play(main_, isFar ? stop : std::min(stop, due_));
        if (run.steps() == stop && stop < step)
            save();
        saveIfDue();
    }
}

double Timeline::secondsBetween() const {
    return std::max(leastSecondsBetween, runForEachSave * secondsToSave_);
}

void Timeline::returnTo(uint64_t step) {
    goTo(step);
    require(main_.run.steps() == step, "a second run ends sooner than the first");
}

bool Timeline::awaitToken(size_t result, uint64_t until) {
    Run& run = main_.run;
    const uint64_t before = run.record().deliveries[result].tokens;
    while (run.steps() < until && !run.status()) {
        const uint64_t end = std::min({until, due_, nextAct(main_)});
        if (!run.awaitToken(result, end) && run.steps() < end && nextAct(main_) == UINT64_MAX)
            return false;
        const bool came = run.record().deliveries[result].tokens > before;
        play(main_, came ? run.steps() : end);
        saveIfDue();
        if (came)
            return true;
    }
    return false;
}

void Timeline::saveIfDue() {
    const uint64_t now = main_.run.steps();
    if (now < due_)
        return;
    constexpr double mostGrowth = 4;

    const double factor =
        std::clamp(secondsBetween() / sinceSaved_.seconds(), 1 / mostGrowth, mostGrowth);
    const uint64_t first = due_ - interval_;
    interval_ = std::max(shortestInterval,
                         static_cast<uint64_t>(factor * static_cast<double>(now - first)));
    if (factor > 2) // it is too soon
        due_ = first + interval_;
    else
        save();
}

void Timeline::save() {
    Run& run = main_.run;
    const uint64_t now = run.steps();
    if (!run.status() && !saved_.contains(now)) {
        const Stopwatch saving;
        const ValuesAside aside(run);
        const Saved* before = savedUpTo(now);
        const auto after = saved_.upper_bound(now);
        Run::Snapshot snapshot =
            run.snapshot(before ? &before->snapshot : nullptr,
                         after == saved_.end() ? nullptr : &after->second.snapshot);
        bytes_ += static_cast<int64_t>(snapshot.state().ownBytes());
        saved_.emplace(now, Saved{std::move(snapshot), main_.done});
        secondsToSave_ = before ? std::min(saving.seconds(), 2 * secondsToSave_ + 1e-3) : 0;
        thinOut();
    }
    due_ = now + interval_;
    sinceSaved_ = {};
}

void Timeline::drop(std::map<uint64_t, Saved>::iterator saved) {
    bytes_ -= static_cast<int64_t>(saved->second.snapshot.state().ownBytes());
    saved_.erase(saved);
}

/// The one to go is that which leaves the smallest gap, for its distance from the present.
void Timeline::thinOut() {
    const uint64_t now = main_.run.steps();
    const double farthest = partThatIsNear * static_cast<double>(reached());
    while (saved_.size() > (bytes_ > bytesForSnapshots ? fewestSnapshots : mostSnapshots)) {
        auto least = saved_.end();
        double leastLoss = 0;
        uint64_t before = 0;
        for (auto saved = saved_.begin(); saved != saved_.end(); before = (saved++)->first) {
            const uint64_t step = saved->first;
            const uint64_t after =
                std::next(saved) == saved_.end() ? reached() : std::next(saved)->first;
            const auto distance = static_cast<double>(std::max(step, now) - std::min(step, now));
            const double loss =
                static_cast<double>(after - before) / std::min(distance + 1, farthest);
            if (step != now && (least == saved_.end() || loss < leastLoss))
                std::tie(least, leastLoss) = std::pair(saved, loss);
        }
        drop(least);
    }
}

uint64_t Timeline::lastWhere(uint64_t end, uint64_t stride,
                             const std::function<bool(const std::vector<Tally>&)>& isEarly) {
    uint64_t early = 0;
    uint64_t late = (end + stride - 1) / stride;
    for (const auto& [step, saved] : saved_) {
        if (step >= end || !isEarly(saved.snapshot.state().tallies())) {
            late = std::min(late, (step + stride - 1) / stride);
            break;
        }
        early = step / stride;
    }
    while (early + 1 < late) {
        const uint64_t middle = (early + late) / 2;
        returnTo(middle * stride);
        (isEarly(main_.run.engine().settleTallies()) ? early : late) = middle;
    }
    return early * stride;
}

} // namespace sluice
