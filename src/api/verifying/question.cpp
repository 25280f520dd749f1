#include "api/verifying/question.h"

#include "api/cases/compare.h"
#include "api/execution.h"
#include "api/options/project.h"
#include "api/second_design.h"
#include "api/verifying/reproduction.h"
#include "support/cores.h"
#include "support/literal.h"
#include "support/reals.h"

namespace sluice::api {
namespace {

constexpr double usualSeconds = 10;
constexpr uint32_t depthOfRoomyTrials = 8;
/// With larger memories, the trials themselves decide how many threads they can afford.
constexpr uint64_t wordsOnAllCores = 1 << 22;

verify::Range rangeOf(const verify::Input& input,
                      const ForPort<std::array<std::string, 2>>& option) {
    if (input.cells.size() != 1)
        fail(option.origin, "--range needs a number of at most 64 bits, but {} is {}", input.name,
             input.type.spelling());
    const auto& [low, high] = option.value;
    Limbs bounds;
    try {
        parseLiteral(low, input.type, bounds);
        parseLiteral(high, input.type, bounds);
    } catch (const BadLiteral& bad) {
        fail(option.origin, "--range {}: {}", input.name, bad.what());
    }
    const auto keyOf = [](const std::string& text, uint64_t bits) {
        return std::pair(!text.starts_with('-') || bits == 0, bits);
    };
    const unsigned width = input.type.width();
    const bool isReal = input.type.is(Type::Kind::Float);
    if (isReal ? !(realValue(bounds[0], input.type) <= realValue(bounds[1], input.type))
               : keyOf(low, bounds[0]) > keyOf(high, bounds[1]))
        fail(option.origin, "--range {} needs a first bound that is not above the second",
             input.name);
    if (!isReal && !keyOf(low, bounds[0]).first && keyOf(high, bounds[1]).first &&
        bounds[1] >= bounds[0])
        return {0, maskOf(width)}; // it has every pattern of bits
    return {bounds[0], bounds[1]};
}

void setRanges(const VerifyOptions& options, verify::Question& question) {
    const Circuit& circuit = question.plain.circuit();
    for (const auto& range : options.ranges) {
        const MemoryId memory = findMemory(circuit, range.port);
        const auto argument = findPort(circuit.arguments, range.port);
        const auto input = std::ranges::find_if(question.inputs, [&](const verify::Input& one) {
            return one.isVaried && (one.memory ? one.memory == memory : one.argument == argument);
        });
        if (input == question.inputs.end())
            fail(range.origin,
                 "--range: '{}' is no input of @{} that is varied; those are the ones without a "
                 "value",
                 range.port, circuit.name);
        input->range = rangeOf(*input, range);
    }
}

/// Gives the inputs that have no value some of the right size, for the search to replace.
void bindVariedInputs(const Design::Data& design, const VerifyOptions& options,
                      verify::Question& question) {
    std::vector<Diagnostic> repeated;
    const std::shared_ptr<const Stimulus> given = question.plain.stimulus;
    const Circuit& circuit = question.plain.circuit();
    Settings settings;
    static_cast<RunOptions&>(settings) = options;
    settings.random = true;
    question.plain.stimulus = design.prepare(settings, repeated).stimulus;
    question.inputs = verify::inputsOf(circuit, *question.plain.stimulus);
    size_t varied = 0;
    for (verify::Input& input : question.inputs) {
        input.isVaried = input.memory ? !given->memories[input.memory].given
                                      : given->arguments[input.argument].limbs().size() == 0;
        if (!input.isVaried || input.memory)
            continue;
        ++varied;
        // Several tokens are a list to a later run, and the outputs must then give as many.
        applyOption(settings, {"in", optionFor(input, *question.plain.stimulus), {}});
    }
    if (varied > 0)
        question.plain.stimulus = design.prepare(settings, repeated).stimulus;
    // Without a control argument, nothing says that it is called only once.
    question.variesLength =
        varied > 0 && varied == circuit.arguments.size() && options.tokens.empty();
}

std::optional<verify::Expected> statedIn(const Comparison& comparison, const Circuit& circuit) {
    if (comparison.results().empty() && comparison.memories().empty())
        return {};
    verify::Expected stated{std::vector<std::optional<units::Delivery>>(circuit.results.size()),
                            IdVector<MemoryId, std::optional<Words>>(circuit.memories.size())};
    for (const auto& [index, tokens] : comparison.results())
        stated.results[index] = {tokens.count, *tokens.values};
    for (const auto& [id, tokens] : comparison.memories())
        stated.memories[id] = *tokens.values;
    return stated;
}

/// A stream's own scratch memory, such as a line buffer, is no part of its outcome.
bool isCompared(const verify::Question& question, MemoryId id) {
    const Circuit& circuit = question.plain.circuit();
    const Stimulus& stimulus = *question.plain.stimulus;
    const Memory& memory = circuit.memories[id];
    if (question.stated)
        return question.stated->memories[id].has_value();
    const bool isOutside =
        memory.reach > 0 || std::ranges::count(circuit.arguments, id, &Port::memory) > 0;
    const bool streams =
        stimulus.streams || question.variesLength ||
        std::ranges::any_of(stimulus.results, [](const PortPlan& plan) { return plan.tokens > 1; });
    return memory.written && (isOutside || !memory.read || !streams);
}

void setBudget(const VerifyOptions& options, verify::Question& question) {
    question.maxCycles = options.maxCycles;
    question.seed = options.seed;
    question.trials = options.trials.value_or(UINT64_MAX);
    question.seconds = options.trials ? options.seconds : options.seconds.value_or(usualSeconds);
    question.shard = options.shard.index;
    question.shards = options.shard.count;
    uint64_t words = 0;
    for (const Contents& contents : question.plain.stimulus->memories)
        words += wordsIn(contents.shape);
    question.plain.supervision.threads =
        options.jobs.value_or(words <= wordsOnAllCores ? usableCores() : 0);
}

} // namespace

verify::Question questionOf(const Design::Data& design, const Design::Data* good,
                            const VerifyOptions& options, const Supervision& supervision) {
    std::vector<Diagnostic> repeated;
    verify::Question question{design.prepare(options, repeated)};
    const bool hasPortMemories = question.plain.models != design.models;
    question.plain.journal = units::Journal::shared();
    question.plain.supervision = supervision;
    const Circuit& circuit = question.plain.circuit();

    const auto comparison = std::make_shared<Comparison>(circuit, options.expect);
    question.agree = std::bind_front(&Comparison::agree, comparison);
    if (!good)
        question.stated = statedIn(*comparison, circuit);
    if (options.variesInputs && !question.stated)
        bindVariedInputs(design, options, question);
    else
        question.inputs = verify::inputsOf(circuit, *question.plain.stimulus);
    setRanges(options, question);

    question.variesPorts = options.variesPorts;
    question.scope.anyBuffers = options.variesChannels;
    for (const MemoryId id : circuit.memories.ids())
        question.scope.memories.add(isCompared(question, id));
    if (options.variesChannels && circuit.channelDepth == 0 && !hasPortMemories)
        question.depth = depthOfRoomyTrials;
    if (good) {
        RunOptions unpaused = options;
        unpaused.pauses = design.settings.pauses;
        question.against = experimentFor(*good, design, unpaused, question.plain);
    }
    setBudget(options, question);
    return question;
}

std::shared_ptr<const Design::Data> openReference(const std::filesystem::path& path,
                                                  Settings& settings) {
    Settings own;
    own.build.top = settings.build.top;
    own.build.bodies = settings.build.bodies;
    for (const auto& [name, text, origin] : settings.given)
        if (optionNamed(name).group == Group::Circuit)
            applyOption(own, {name, text, origin});
    own.random = true; // it gets the other's inputs, so a folder needs no vectors
    std::vector<Diagnostic> remarks;
    Circuit circuit = openCircuit(path, own, remarks);
    settings.files.add(own.files);
    return std::make_shared<Design::Data>(std::move(own), std::move(circuit), std::move(remarks));
}

} // namespace sluice::api
