#include <algorithm>

#include "api/data.h"
#include "api/options/memories.h"
#include "api/options/project.h"
#include "api/options/stimulus.h"
#include "dialects/port_memories.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice {
namespace {

/// A sweep over the latencies of a memory must not keep a circuit for every one.
constexpr size_t mostVariants = 8;

/// The limbs of all results, for each set of them that the call gives.
std::vector<Limbs> callExternal(const std::string& name, const Design::External::Call& call,
                                bool showsUnsigned, bool yields, std::span<const Type> arguments,
                                std::span<const Type> results, LimbSpan limbs) {
    std::vector<Values> tokens;
    for (const Type& type : arguments) {
        if (!type.is(Type::Kind::None))
            tokens.push_back(makeValues(showsUnsigned ? type.shownUnsigned() : type, 1,
                                        limbs.first(type.limbs())));
        limbs = limbs.subspan(type.limbs());
    }
    std::vector<Values> answers = call(tokens);
    std::vector<Type> wanted(results.begin(), results.end());
    std::erase(wanted, Type::none());
    if (yields && (answers.empty() || wanted.empty()))
        return std::vector<Limbs>(answers.empty() ? 0 : answers[0].size());
    if (wanted.size() == 1 && answers.size() > 1 && wanted[0].isComposite())
        answers = {Values::fromFields(answers)};
    if (answers.size() != wanted.size())
        fail({}, "@{} has {} with data, but its callback gave {}", name,
             counted(wanted.size(), "result"), answers.size());
    std::vector<Limbs> sets(1);
    for (size_t i = 0; i < wanted.size(); ++i) {
        const Type& type = wanted[i];
        const std::string what = "a result of @" + name;
        const values::Given given = givenOf(answers[i]).groupedAs(type, what);
        sets.resize(yields && i == 0 ? given.size() : sets.size());
        if (given.size() != sets.size() || (given.typed && given.typed->type != type))
            fail({}, "@{} gives {} {} here, but its callback gave {} of type {}", name,
                 sets.size() == 1 ? "one" : grouped(sets.size()), type.spelling(),
                 counted(given.size(), "token"), answers[i].type());
        const std::shared_ptr<const Words> words = given.words(type, what);
        for (size_t set = 0; set < sets.size(); ++set)
            std::ranges::copy(WordSpan(*words).token(set, type.limbs()),
                              std::back_inserter(sets[set]));
    }
    return sets;
}

api::Settings settingsToLoad(const Options& options, const Design::Externals& externals) {
    api::refuseJobOptions(options);
    api::Settings settings;
    api::applyOptions(settings, options);
    for (const auto& [name, external] : externals) {
        const auto [least, most] = std::minmax(external.latency, external.interval);
        if (!external.call == !external.make || least < 1 || most > limits::bufferSlots)
            fail({}, "@{} needs one callback, and a latency and an interval from 1 to {}", name,
                 grouped(limits::bufferSlots));
        const auto make = [name = name, body = external,
                           showsUnsigned = settings.build.showsUnsigned,
                           call = std::make_shared<Design::External::Call>(external.call)] {
            const auto shared = [call](const std::vector<Values>& arguments) {
                return (*call)(arguments);
            };
            return units::Callback::Function(std::bind_front(
                callExternal, name, body.make ? body.make() : shared, showsUnsigned, body.yields));
        };
        settings.build.bodies[name] = std::make_shared<units::Callback>(units::Callback{
            make, !external.call, external.latency, external.interval, external.yields});
    }
    return settings;
}

} // namespace

api::Settings settingsAfter(const Design::Data& design, const Options& options) {
    for (const auto& [name, value] : options)
        if (name != "case" &&
            (api::optionNamed(name).group == OptionInfo::Group::Circuit || name == "vectors"))
            fail({}, "the option '{}' must be given when the design is loaded", name);
    api::Settings settings = design.settings;
    api::applyOptions(settings, options);
    if (settings.build.top == design.circuit().name)
        settings.build.top = design.settings.build.top;
    if (settings.build != design.settings.build || settings.vectors != design.settings.vectors)
        fail(
            {},
            "these options choose another circuit, and so must be given when the design is loaded");
    return settings;
}

const ChannelIndex& Design::Data::channels() const {
    const std::lock_guard lock(mutex_);
    return channels_ ? *channels_ : channels_.emplace(circuit());
}

std::shared_ptr<Models> Design::Data::modelsWith(const dialects::PortMemories& memories) const {
    if (memories.empty())
        return models;
    const std::lock_guard lock(mutex_);
    for (const auto& [attached, variant] : withMemories_)
        if (attached == memories)
            return variant;
    Circuit changed = circuit();
    dialects::attachPortMemories(changed, memories);
    if (withMemories_.size() == mostVariants)
        withMemories_.erase(withMemories_.begin());
    return withMemories_.emplace_back(memories, std::make_shared<Models>(std::move(changed)))
        .second;
}

Experiment Design::Data::prepare(const api::RunOptions& run, std::vector<Diagnostic>& said) const {
    const auto chosen = modelsWith(api::chooseMemories(circuit(), run, said));
    return {chosen,
            std::make_shared<Stimulus>(api::bindInputs(chosen->circuit(), run, said)),
            {run.tuning}};
}

Design Design::load(const std::filesystem::path& path, const Options& options,
                    const Externals& externals) {
    api::Settings settings = settingsToLoad(options, externals);
    std::vector<Diagnostic> remarks;
    Circuit circuit = api::openCircuit(path, settings, remarks);
    return Design(
        std::make_shared<Data>(std::move(settings), std::move(circuit), std::move(remarks)));
}

Design Design::parse(std::string text, const Options& options, const Externals& externals,
                     std::string name) {
    api::Settings settings = settingsToLoad(options, externals);
    std::vector<Diagnostic> remarks;
    Circuit circuit = api::openText(std::move(text), std::move(name), settings, remarks);
    return Design(
        std::make_shared<Data>(std::move(settings), std::move(circuit), std::move(remarks)));
}

std::string Design::name() const {
    return data_->circuit().name;
}

std::vector<std::string> Design::arguments() const {
    return portNames(data_->circuit().arguments);
}

std::vector<std::string> Design::results() const {
    return portNames(data_->circuit().results);
}

std::vector<std::string> Design::memories() const {
    return memoryNames(data_->circuit());
}

std::vector<std::string> Design::channels() const {
    return data_->channels().names();
}

} // namespace sluice
