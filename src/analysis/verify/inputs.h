#pragma once

#include "simulation/experiment.h"
#include "sluice/random.h"

namespace sluice::verify {

/// The bounds of a number, as its bits. An integer's run upwards from `low`, and may wrap round.
struct Range {
    uint64_t low, high;
};

/// An argument or a memory that has values.
struct Input {
    /// A larger one would not fit a command line, so it stays as the user gave it.
    static constexpr size_t mostLimbsInWord = 4096;

    Input(std::string called, const Type& ofToken, size_t position, MemoryId array);

    Limbs valuesIn(const Stimulus& stimulus) const;
    void set(Stimulus& stimulus, LimbSpan values) const;
    const Type& cellAt(size_t limb) const { return cells[limb % cells.size()]; }
    bool allows(uint64_t value) const;

    std::string name;
    Type type;
    size_t argument; ///< unless it is a memory
    MemoryId memory;
    std::vector<Type> cells; ///< the limbs of a token
    bool isVaried = false;
    std::optional<Range> range;
};

std::vector<Input> inputsOf(const Circuit& circuit, const Stimulus& stimulus);

/// Whether its lists are all as long as its outputs, so that it is a row of calls.
bool isRowOfCalls(const Circuit& circuit, const Stimulus& stimulus);
/// The same without some of those calls.
Stimulus withoutCalls(const Circuit& circuit, Stimulus stimulus, uint64_t first, uint64_t count);

/// Draws the values of the inputs that are varied.
class InputDraws {
public:
    /// With `streams`, it also draws how many tokens they have.
    InputDraws(std::span<const Input> inputs, bool streams);

    bool isEmpty() const { return inputs_.empty(); }
    void addConstantsOf(const Experiment& experiment);

    /// All anew. Tame values are small, so that they serve as counts and addresses.
    void drawAll(Random& random, Stimulus& stimulus, bool tame) const;
    /// Changes a few words.
    void mutate(Random& random, Stimulus& stimulus) const;

private:
    uint64_t drawInteger(Random& random) const;
    uint64_t drawReal(Random& random, const Type& type) const;
    uint64_t draw(Random& random, const Input& input, size_t limb, uint64_t tameBelow) const;

    std::vector<Input> inputs_;
    bool streams_;
    std::vector<uint64_t> constants_ = {0}, reals_ = {0}; ///< the latter as doubles
};

} // namespace sluice::verify
