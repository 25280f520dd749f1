#include "simulation/model.h"

#include <algorithm>

namespace sluice {
namespace {

/// Patterns up to this length share a model. Those that people type are much shorter.
constexpr size_t usualPattern = 64;
/// A sweep over the sizes of an array must not keep every one.
constexpr size_t mostModels = 8;

} // namespace

Layout::Layout(const Stimulus& stimulus) {
    if (!stimulus.pauses.empty()) {
        roomForPauses = PauseSchedule::roomFor(stimulus.pauses.size());
        gates = stimulus.gates;
    }
    for (const Contents& contents : stimulus.memories)
        shapes.add(contents.shape);
    for (const auto* plans : {&stimulus.arguments, &stimulus.results})
        for (const PortPlan& plan : *plans)
            patternSizes.push_back(std::max(usualPattern, std::bit_ceil(plan.pattern.size())));
}

Model::Model(std::shared_ptr<const Circuit> circuit, Layout layout, Probes probes)
    : circuit_(std::move(circuit)), layout_(std::move(layout)), probes_(std::move(probes)),
      hardware_(*circuit_, layout_.shapes, {.lineages = probes_.lineages, .contents = probes_.data},
                layout_.gates),
      testbench_(hardware_, layout_.patternSizes, layout_.roomForPauses, layout_.gates) {
    addProbes();
    compiled_ = hardware_.compile(probes_.equations);
    for (const Inlet& inlet : testbench_.inlets)
        if (inlet.pace.dice.builder)
            compiled_.inCore[inlet.pace.dice.index] = false;
    for (const Outlet& outlet : testbench_.outlets)
        compiled_.inCore[outlet.pace.dice.index] = false;
    compared_ = compiled_.inCore;
    for (const logic::DeviceSpec& spec : compiled_.netlist.devices)
        std::fill_n(compared_.begin() + spec.firstRegister, spec.initial.size(), false);
    findConstantArrays();
}

void Model::findConstantArrays() {
    constant_.resize(compiled_.netlist.arrays.size());
    for (const MemoryId id : circuit_->memories.ids())
        std::fill_n(constant_.begin() + hardware_.array(id).index,
                    limbsFor(hardware_.array(id).width), true);
    for (const logic::Effect& effect : compiled_.netlist.effects)
        if (effect.action == logic::Action::Write)
            constant_[effect.target] = false;
}

void Model::addProbes() {
    for (const ChannelId channel : circuit_->channels.ids()) {
        if (probes_.transfers)
            tallies_.add(hardware_.logic().count(hardware_.link(channel).transfer));
        if (probes_.data)
            hardware_.keep(hardware_.link(channel).data);
    }
    for (size_t i = 0; probes_.data && i < hardware_.insight().registers.size(); ++i)
        hardware_.keep(hardware_.insight().registers[i].second);
    for (size_t tap = 0; tap < probes_.taps.size(); ++tap) {
        const units::Link& link = hardware_.link(probes_.taps[tap]);
        hardware_.report(link.transfer, {link.data},
                         [tap](units::Record& record, uint64_t step, LimbSpan token) {
                             record.tapped.push_back({step, tap, {token.begin(), token.end()}});
                         });
    }
    for (Watcher* watcher : probes_.watchers)
        watcher->attach(hardware_);
}

std::unique_ptr<Model::LentEngine> Model::borrow(const engine::Tuning& tuning) const {
    std::unique_lock lock(mutex_);
    const auto warm = std::ranges::find_if(
        idle_, [&](const auto& lent) { return lent->engine.tuning() == tuning; });
    std::unique_ptr<LentEngine> lent;
    if (warm != idle_.end()) {
        lent = std::move(*warm);
        idle_.erase(warm);
    }
    lock.unlock();
    if (!lent)
        return std::make_unique<LentEngine>(*this, tuning);
    lent->engine.reset();
    return lent;
}

void Model::giveBack(std::unique_ptr<LentEngine> lent) const {
    const std::lock_guard lock(mutex_);
    if (!lent->engine.tuning().dump)                  // no later run has the same
        idle_.insert(idle_.begin(), std::move(lent)); // the last in use is the warmest
}

std::shared_ptr<const Model> Models::get(Layout layout, const Probes& probes) {
    if (!probes.watchers.empty())
        return std::make_shared<Model>(circuit_, std::move(layout), probes);
    const std::lock_guard lock(mutex_);
    for (const auto& model : kept_)
        if (model->fits(layout, probes))
            return model;
    if (kept_.size() == mostModels)
        kept_.erase(kept_.begin());
    return kept_.emplace_back(std::make_shared<Model>(circuit_, std::move(layout), probes));
}

} // namespace sluice
