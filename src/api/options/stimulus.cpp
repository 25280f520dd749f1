#include "api/options/stimulus.h"

#include <algorithm>

#include <list>

#include "api/options/port_plans.h"
#include "circuit/names.h"
#include "circuit/reach.h"

#include "support/limits.h"
#include "support/text.h"

namespace sluice::api {
namespace {

void checkTotalSize(const Circuit& circuit, const Stimulus& stimulus) {
    uint64_t total = 0;
    for (const MemoryId id : circuit.memories.ids()) {
        const Memory& memory = circuit.memories[id];
        total += std::min(wordsIn(stimulus.memories[id].shape), limits::memoryWords + 1) *
                 memory.type.element().limbs();
        if (total > limits::memoryWords)
            fail(memory.location, "with {}, the memories have more than the limit of {} words",
                 circuit.nameOf(memory), grouped(limits::memoryWords));
    }
}

class Binder {
public:
    Binder(const Circuit& circuit, const RunOptions& settings, std::vector<Diagnostic>& warnings)
        : circuit_(circuit), settings_(settings), warnings_(warnings),
          stimulus_(blankStimulus(circuit)), forArgument_(circuit.arguments.size()),
          forMemory_(circuit.memories.size()) {}

    Stimulus bind() {
        for (const Named& input : settings_.caseInputs)
            assign(input);
        assignByPosition();
        for (const Named& input : settings_.inputs)
            assign(input);

        planPorts(circuit_, settings_, countCalls(), {forArgument_.begin(), forArgument_.end()},
                  stimulus_);

        const auto used = unitsThatAreUsed(circuit_);
        for (size_t i = 0; i < forArgument_.size(); ++i)
            if (const UnitId unit = circuit_.arguments[i].unit)
                bindArgument(i, used[unit]);
        for (const MemoryId memory : circuit_.memories.ids())
            bindMemory(memory);
        if (circuit_.results.empty())
            warnings_.push_back(warningAt(circuit_.location,
                                          "@{} has no results, so its run is over "
                                          "before cycle 0",
                                          circuit_.name));
        return std::move(stimulus_);
    }

private:
    void assign(size_t argument, const Given& value) {
        const Port& port = circuit_.arguments[argument];
        if (port.type.is(Type::Kind::None))
            fail(value.origin,
                 "{} is a control argument, and takes no value; --tokens {}=N says how "
                 "many tokens it offers",
                 port.name, port.name);
        if (port.memory)
            assign(port.memory, value);
        else
            forArgument_[argument] = tokensFor(value, port.type, port.name);
    }

    void assign(MemoryId id, const Given& value) {
        const Memory& memory = circuit_.memories[id];
        forMemory_[id] = tokensFor(value, memory.type.element(), circuit_.nameOf(memory));
    }

    const Given* tokensFor(const Given& value, const Type& type, std::string_view name) {
        return type.isComposite() ? &grouped_.emplace_back(value.groupedAs(type, name, &warnings_))
                                  : &value;
    }

    void assign(const Named& input) {
        if (const auto argument = findPort(circuit_.arguments, input.name)) {
            assign(*argument, input.value);
        } else if (const MemoryId memory = findMemory(circuit_, input.name)) {
            assign(memory, input.value);
        } else {
            std::vector<std::string> names = memoryNames(circuit_);
            std::ranges::copy(portNames(circuit_.arguments), std::back_inserter(names));
            fail(input.value.origin, "@{} has no argument or memory '{}'; {}", circuit_.name,
                 input.name, suggest(input.name, names));
        }
    }

    void assignByPosition() {
        size_t taken = 0;
        for (size_t i = 0; i < forArgument_.size() && taken < settings_.arguments.size(); ++i)
            if (!circuit_.arguments[i].type.is(Type::Kind::None))
                assign(i, settings_.arguments[taken++]);
        if (settings_.argumentsAsRunner)
            taken = std::ranges::count_if(circuit_.arguments, [](const Port& port) {
                return !port.type.is(Type::Kind::None);
            });
        if (taken != settings_.arguments.size())
            fail({}, "@{} has {}, but {} given", circuit_.name, counted(taken, "data argument"),
                 settings_.arguments.size() == 1
                     ? "1 is"
                     : fmt::format("{} are", settings_.arguments.size()));
    }

    uint64_t countCalls() {
        uint64_t longest = 0;
        for (size_t i = 0; i < forArgument_.size(); ++i) {
            if (forArgument_[i] && forArgument_[i]->list && circuit_.arguments[i].carriesData()) {
                stimulus_.streams = true;
                longest = std::max<uint64_t>(longest, forArgument_[i]->size());
            }
        }
        return stimulus_.streams ? longest : 1;
    }

    /// The bounds of random values, if the input is to have those.
    std::optional<std::string> randomBounds(const Given* given, bool isInput) const {
        if (given)
            return given->random;
        return settings_.random && isInput ? std::optional<std::string>("") : std::nullopt;
    }

    void bindArgument(size_t index, bool used) {
        const Port& port = circuit_.arguments[index];
        const Given* given = forArgument_[index];
        PortPlan& plan = stimulus_.arguments[index];
        if (given && !used && !given->bitPatterns) // a vector is there whether it is needed or not
            warnings_.push_back(warningAt(port.location,
                                          "the argument {} only feeds a sink, so its "
                                          "value changes nothing",
                                          port.name));
        if (!port.carriesData())
            return;
        if (const auto bounds = randomBounds(given, true)) {
            if (plan.tokens > limits::memoryWords / std::max(1U, port.type.limbs()))
                fail({}, "{} random tokens for {} are over the limit", grouped(plan.tokens),
                     port.name);
            plan.values = std::make_shared<Words>(
                values::randomTokens(port.type, plan.tokens, *bounds, settings_.seed, port.name));
        } else if (given) {
            given->requireFlat(port.type, port.name, warnings_);
            plan.values = given->words(port.type, port.name, &warnings_);
            plan.tokens = given->list ? given->size() : plan.tokens;
        } else if (!plan.open) {
            warnings_.push_back(warningAt(port.location,
                                          "the argument {0} ({1}) has no value, so it is "
                                          "0; give one with --in {0}=VALUE, or use --random",
                                          port.name, port.type.spelling()));
        }
    }

    void bindMemory(MemoryId id) {
        const Memory& memory = circuit_.memories[id];
        const Type& element = memory.type.element();
        const std::string name = circuit_.nameOf(memory);
        const Given* given = forMemory_[id];
        Contents& contents = stimulus_.memories[id];
        if (memory.reach > 0 && memory.reach <= limits::memoryWords && (!given || given->random)) {
            contents.shape = {static_cast<int64_t>(memory.reach)};
        } else if (std::ranges::count(memory.type.shape(), Type::dynamicSize) > 0) {
            if (!given || given->random || contents.shape.size() != 1)
                fail(memory.location,
                     "{0} has no static size; give its words with --in {0}=V,V,...", name);
            given->requireFlat(element, name, warnings_);
            contents.shape = {static_cast<int64_t>(given->size())};
        }

        const uint64_t words = wordsIn(contents.shape);
        const bool isArgument =
            std::ranges::count(circuit_.arguments, id, &Port::memory) > 0 || memory.reach > 0;
        const bool isInput = memory.read && (isArgument || !memory.written) && !memory.initial;
        contents.given = given || randomBounds(given, isInput);
        if (const auto bounds = randomBounds(given, isInput)) {
            contents.values = std::make_shared<Words>(
                values::randomTokens(element, words, *bounds, settings_.seed, name));
        } else if (given) {
            if (settings_.argumentsAsRunner && !given->origin.source && given->size() < words)
                warnings_.push_back(warningAt(
                    memory.location,
                    "{} is {} but has {}, so the rest is zeros, as in handshake-runner", name,
                    describeArray(contents.shape, element), counted(given->size(), "value")));
            else
                given->requireShape(contents.shape, element, name);
            contents.values = given->words(element, name, &warnings_);
        } else if (memory.initial) {
            contents.values = initialWords(memory, contents.shape);
        } else if (isInput) {
            warnings_.push_back(warningAt(memory.location,
                                          "{0} ({1}) is read but has no value, so it is "
                                          "zeros; fill it with --in {0}=V,V,... or use --random",
                                          name, describeArray(contents.shape, element)));
        }
    }

    const Circuit& circuit_;
    const RunOptions& settings_;
    std::vector<Diagnostic>& warnings_;
    Stimulus stimulus_;
    std::vector<const Given*> forArgument_;
    IdVector<MemoryId, const Given*> forMemory_;
    std::list<Given> grouped_;
};

} // namespace

Stimulus bindInputs(const Circuit& circuit, const RunOptions& settings,
                    std::vector<Diagnostic>& warnings) {
    return Binder(circuit, settings, warnings).bind();
}

std::shared_ptr<const Words> initialWords(const Memory& memory, std::span<const int64_t> shape) {
    if (!memory.initial)
        return {};
    Limbs words;
    while (words.size() < wordsIn(shape) * memory.type.element().limbs())
        words.insert(words.end(), memory.initial->begin(), memory.initial->end());
    return std::make_shared<Words>(memory.type.element().limbBytes(), words);
}

Stimulus blankStimulus(const Circuit& circuit) {
    Stimulus stimulus;
    stimulus.arguments.resize(circuit.arguments.size());
    stimulus.results.resize(circuit.results.size());
    for (const Memory& memory : circuit.memories) {
        std::vector<int64_t> shape(memory.type.shape().begin(), memory.type.shape().end());
        std::ranges::replace(shape, Type::dynamicSize, 1);
        stimulus.memories.add({std::move(shape), {}});
    }
    checkTotalSize(circuit, stimulus);
    return stimulus;
}

} // namespace sluice::api
