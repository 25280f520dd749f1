#pragma once

#include "circuit/circuit.h"
#include "logic/expressions.h"
#include "units/passage.h"

namespace sluice::units {

using logic::Bit;
using logic::Flag;
using logic::Word;

/// The signals of a channel. The producer calls `offer` and the consumer `accept`, once each.
struct Link {
    Bit valid;
    Bit ready;
    Word data;
    Bit transfer; ///< valid and ready

    /// All that it carries: the data and, in a region that speculates, one bit above it, the mark.
    Word token;

    static Link make(logic::Builder& logic, unsigned width, bool hasMark = false);
    /// Another link for the same tokens.
    Link another() const { return make(*valid.builder, data.width, hasMark()); }

    bool hasMark() const { return token.width > data.width; }
    /// Whether the token depends on a guess.
    Word mark() const { return hasMark() ? bitAt(token, data.width) : valid.builder->bit(false); }
    /// The token that has this value and, if the link has one, this mark.
    Word marked(Word value, Word isMarked) const;

    /// `value` is a token, or the data of an unmarked one. Without it, the channel has no data.
    void offer(Bit isValid, Word value = {}) const;
    void accept(Bit isReady) const { ready.builder->drive(ready, isReady); }
};

using Links = std::span<const Link>;

/// Makes the text of a fault or warning from the limbs of the values that it was given.
using Describe = std::function<std::string(LimbSpan)>;

class Hardware;
struct Answer;
struct Insight;

struct Lineage;
struct Question;
struct Rule;
struct Storage;
struct HeldToken;

/// What a unit sees while it states its equations.
class Wiring {
public:
    Wiring(Hardware& hardware, UnitId unit);

    /// The same unit, between other links.
    Wiring over(std::vector<Link> ins, std::vector<Link> outs) const {
        Wiring other = *this;
        other.ins_ = std::move(ins);
        other.outs_ = std::move(outs);
        return other;
    }

    Links ins() const { return ins_; }
    Links outs() const { return outs_; }
    const Link& in(size_t i = 0) const { return ins_[i]; }
    const Link& out(size_t i = 0) const { return outs_[i]; }

    const Type& inputType(size_t i) const;
    const Type& outputType(size_t i) const;
    const Circuit& circuit() const;
    std::string name() const;

    logic::Builder& logic() const;
    Bit bit(bool value) const { return logic().bit(value); }
    /// A channel inside the unit.
    Link link(unsigned width) const { return Link::make(logic(), width); }

    /// What an option has turned its knob to, or else `stated`.
    uint64_t setting(uint64_t stated, size_t which = 0) const;

    /// The array of a memory unit, with its name and its dimensions.
    const logic::Array& array() const;
    std::string arrayName() const;
    std::span<const int64_t> arrayShape() const;

    /// Stops the run in the first cycle in which `when` holds.
    void fault(Bit when, const std::vector<Word>& values, Describe describe) const;
    /// The same, but reported at the load or store that an input of a memory comes from.
    void accessFault(size_t input, Bit when, const std::vector<Word>& values,
                     Describe describe) const;
    /// Warns in the first cycle in which `when` holds.
    void warn(Bit when, std::string_view message) const;
    void accessWarning(size_t input, Bit when, std::string_view message) const;
    /// Whether to do as the upstream hardware does where that is known to be wrong.
    bool hasHardwareFaults() const;
    /// Warns in the first cycle in which such a fault shows, whether the run has it or not.
    void warnOfHardware(Bit when, std::string_view fault) const;

    // For the analyses; insight.h has the terms.
    void lane(Lane lane) const;
    /// `answer` may look at the words in `reads`, and at the valid and ready of its channels.
    void explain(const std::vector<Word>& reads,
                 std::function<Answer(const Question&)> answer) const;
    /// Explains a mux, whose first input is its select. The bits say which of the others that
    /// names, and which one the output shows.
    void explainSelection(std::span<const Bit> named, std::span<const Bit> shown) const;
    void access(size_t input, bool writes, Bit happens, Word offset, Word word, int rank,
                size_t dataInput = 0) const;
    void gauge(std::string_view label, Word value, Word now, uint64_t capacity) const;
    /// Says where the tokens of an output come from. One of which nothing is said is opaque.
    void derives(size_t output, Lineage lineage) const;
    /// Token N of the output is token N of the input.
    void copies(size_t input, size_t output) const;
    /// Each token of the output is what the input offers as it leaves, even if that repeats one.
    void passes(size_t input, size_t output) const;
    /// Token N of every output is computed from token N of every input.
    void computes() const;
    /// Each time that `fires` holds, a token is made of the first `steering` inputs, and of the one
    /// among the rest whose bit holds.
    void chooses(size_t output, Bit fires, size_t steering, std::span<const Bit> chosen) const;
    /// Says that the unit cannot tell the time. Each of its ports must be in one such passage.
    void isPatient(Passage passage = {}) const;
    /// The tokens in a buffer are the sum of these registers.
    void holds(std::vector<Word> counts) const;
    /// Says that the tokens of a part, which has a member `get`, are on their way to an output. Its
    /// data starts at `firstLimb` of theirs. The part that is nearest to the output comes first.
    template <class Part>
    void shows(size_t output, const Part& part, size_t firstLimb = 0) const {
        if (notesContents())
            addContents(output, std::bind_front(&Part::get, part), firstLimb);
    }
    /// The same for all outputs, whose data the part has as a tuple.
    template <class Part>
    void showsFields(const Part& part) const {
        for (size_t i = 0, limb = 0; i < outs_.size(); limb += outs_[i++].token.limbs())
            shows(i, part, limb);
    }
    /// For what only one kind of unit has to say.
    Insight& insight() const;
    UnitId id() const { return unit_; }
    void guesses(Bit right, Bit wrong, Bit dropped) const;

    /// Says what the unit, or a part of it, does in token order; rules.h has the terms. This comes
    /// after that part's faults and warnings. Few runs need it, so it is made only on demand.
    template <class Make>
    void rule(Make make) const {
        if (statesRules())
            add(make());
    }

    /// The plainest rule: it takes a token from every input, and gives one to its output.
    void joins() const;

    /// Whether `signal` holds for each link; true if there are none.
    Bit all(Links links, Bit Link::*signal) const;
    Bit any(std::span<const Bit> bits) const;

private:
    UnitId accessAt(size_t input) const;
    bool notesLineages() const;
    bool notesContents() const;
    void addContents(size_t output, std::function<std::vector<HeldToken>(const Storage&)> get,
                     size_t firstLimb) const;
    bool statesRules() const;
    void add(Rule rule) const;

    Hardware& hardware_;
    UnitId unit_;
    std::vector<Link> ins_;
    std::vector<Link> outs_;
};

/// `count` pins in a row.
std::vector<size_t> runOf(size_t first, size_t count);

/// Whether any of the links has a marked token.
Word anyMark(Links links);

/// For each bit, whether all the others hold.
std::vector<Bit> allOthers(std::span<const Bit> bits);

/// Of the requests that hold, the first alone.
std::vector<Bit> lowest(std::span<const Bit> requests);

/// The option whose bit holds. If none does, the last.
Word pick(std::span<const Bit> chosen, std::span<const Word> options);

/// For each number below `count`, whether `index` is that.
std::vector<Bit> decode(Word index, size_t count);
/// The position of the bit that holds.
Word numberOf(std::span<const Bit> chosen, unsigned width);

/// A well-scattered word for each value of a counter that rises by `Random::stride`.
Word scrambled(Word counter);

/// Words side by side, as in a tuple: each starts a limb.
Word tupleOf(const Wiring& unit, const std::vector<Word>& fields);
/// Such a tuple taken apart again, into the data of these links.
std::vector<Word> fieldsOf(Word tuple, Links outs);
unsigned tupleWidth(Links links);
/// The field or the element that starts at a limb.
inline Word partOf(Word whole, size_t limb, const Type& type) {
    return {whole.builder, whole.limbsFrom(limb).signal, type.width()};
}

/// One member of each link, such as `&Link::valid`.
template <class Signal>
std::vector<Signal> each(Links links, Signal Link::*member) {
    std::vector<Signal> signals;
    for (const Link& link : links)
        signals.push_back(link.*member);
    return signals;
}

} // namespace sluice::units
