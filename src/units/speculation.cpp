#include "units/speculation.h"

#include "units/dynamatic.h"
#include "units/insight.h"
#include "units/queue.h"

namespace sluice::units::dynamatic {
namespace {

/// The codes of `issue` and `history`.
enum Code : uint8_t {
    Guessed, ///< send the next token marked; in `history`, the oldest guess was right
    Redo,    ///< send the oldest copy again, unmarked
    Direct,  ///< send the next token unmarked, and keep no copy
};

Bit isMarked(const Link& link) {
    return decide(link.mark());
}

class Speculator {
public:
    Speculator(const Wiring& unit, uint64_t depth)
        : unit_(unit), valid_(unit.outs().size(), unit.bit(false)),
          open_(unit.logic(), depth, truth().data.width), count_(unit.logic(), depth) {}

    void build() {
        logic::Builder& logic = unit_.logic();
        const Link& x = truth();
        const Flag undoing = logic.flag();  // drops what followed a wrong guess
        const Flag draining = logic.flag(); // guesses again, while old values still come
        const Flag owed = logic.flag();     // the true value is yet to be sent
        const Bit running = !(undoing | draining);
        const Bit has = !count_.empty();

        const Bit settles = running & x.valid & has;
        const Bit wrong = settles & !decide(equal(x.data, open_.oldest()));
        const Bit direct = running & x.valid & !has & trigger().valid;
        const Bit redo = undoing & owed;
        const Bit drop = undoing & has;
        const Bit predict =
            trigger().valid & !count_.full() & (draining | (running & !wrong & !direct));

        const Bit predicted = fire(predict, {Out, Issue});
        const Bit confirmed = fire(settles & !wrong, {History, Verdict});
        const Bit passed = fire(direct, {Out, Issue, History});
        const Bit redone = fire(redo, {Out, Issue, History});
        const Bit dropped = fire(drop, {Verdict});

        const Word guess = lastOffered();
        const logic::Register correction = logic.newRegister(logic::Role::Data, x.data.width);
        correction.load(wrong, x.data);
        const Link& out = unit_.out(Out);
        out.offer(valid_[Out],
                  out.marked(logic::select(redo, correction, logic::select(direct, x.data, guess)),
                             !(redo | direct)));
        const Word code = logic::select(
            redo, logic.constant(Redo, 2),
            logic::select(direct, logic.constant(Direct, 2), logic.constant(Guessed, 2)));
        unit_.out(Issue).offer(valid_[Issue], code);
        unit_.out(History).offer(valid_[History], code);
        unit_.out(Verdict).offer(valid_[Verdict], drop);

        x.accept(wrong | confirmed | passed | ((!running) & isMarked(x)));
        trigger().accept(wrong | predicted | passed | (undoing & isMarked(trigger())));

        open_.update(predicted, guess, confirmed | dropped);
        count_.update(predicted, confirmed | dropped);
        owed.next(wrong | (owed & !redone));
        const Bit undone = undoing & !has & trigger().valid & !isMarked(trigger());
        undoing.next(wrong | (undoing & !undone));
        draining.next((undone | draining) & !(x.valid & !isMarked(x)));

        unit_.guesses(confirmed, wrong, dropped);
        unit_.derives(Out, {Lineage::Rule::Recalled, {Truth}});
        explain(undoing, owed);
    }

private:
    enum Output : uint8_t { Out, Issue, History, Verdict };
    enum Input : uint8_t { Trigger, Truth };

    const Link& trigger() const { return unit_.in(Trigger); }
    const Link& truth() const { return unit_.in(Truth); }

    /// Offers an event on each of its outputs while the others are ready. Gives whether all are.
    Bit fire(Bit event, std::initializer_list<Output> outputs) {
        std::vector<Bit> ready;
        for (const Output output : outputs)
            ready.push_back(unit_.out(output).ready);
        const std::vector<Bit> others = allOthers(ready);
        for (size_t i = 0; const Output output : outputs)
            valid_[output] = valid_[output] | (event & others[i++]);
        return event & others[0] & ready[0];
    }

    /// The guess: the last true value that was offered, whatever became of it.
    Word lastOffered() const {
        const Flag seen = unit_.logic().flag();
        const logic::Register last =
            unit_.logic().newRegister(logic::Role::Data, truth().data.width);
        seen.next(truth().valid & !truth().ready);
        last.load(truth().valid & !seen, truth().data);
        return last;
    }

    void explain(Bit undoing, Bit owed) const {
        const Bit empty = count_.empty();
        const Bit full = count_.full();
        unit_.explain({undoing, owed, empty, full}, [=](const Question& q) -> Answer {
            if (q.value(undoing) && (q.value(owed) || !q.value(empty)))
                return {.state = "is undoing a wrong guess"};
            if (q.value(undoing))
                return {{Trigger}, "has undone a wrong guess"};
            const bool guesses = q.aboutOutput ? q.pin <= Issue : q.pin == Trigger;
            if (guesses && q.value(full))
                return {{Truth}, "has as many guesses open as it can hold"};
            if (q.value(empty))
                return {{Trigger}, "has no guess open"};
            return {{guesses ? Trigger : Truth}, "has a guess open"};
        });
    }

    const Wiring& unit_;
    std::vector<Bit> valid_;
    Queue open_; ///< the guesses that are not settled
    Occupancy count_;
};

/// The copies in a `spec_save_commit`. A right guess frees the oldest whether it was sent or not,
/// so the indices can pass each other, and a queue with a count would not be the same.
class Copies {
public:
    Copies(logic::Builder& logic, uint64_t depth, unsigned width)
        : full(logic.flag()), empty(logic.flag(true)), allSent(logic.flag(true)), depth_(depth),
          words_(logic.array(depth, width)), old_(newIndex(logic)), next_(newIndex(logic)),
          free_(newIndex(logic)) {}

    Word oldest() const { return words_[old_]; }
    Word firstUnsent() const { return words_[next_]; }

    /// Call this once. `clear` overrides the rest.
    void update(Bit put, Word value, Bit send, Bit pop, Bit clear) const {
        words_.write(put, free_, value);
        for (const auto& [index, moves] : {std::pair(free_, put), {next_, send}, {old_, pop}})
            index.load(moves | clear, logic::select(clear, index.like(0), after(index)));
        const auto reaches = [&](Word index, Word other) {
            return decide(equal(after(index), other));
        };
        const Bit grows = put & !pop;
        const Bit shrinks = pop & !put;
        full.next((!clear) & !shrinks & (full | (grows & reaches(after(free_), old_))));
        empty.next(clear | ((!grows) & (empty | (shrinks & reaches(old_, free_)))));
        allSent.next(clear | ((send | !put) & (allSent | (send & !put & reaches(next_, free_)))));
    }

    Flag full;
    Flag empty;
    Flag allSent;

private:
    logic::Register newIndex(logic::Builder& logic) const {
        return logic.newRegister(logic::Role::Data, std::max(1U, bitsToIndex(depth_)));
    }

    Word after(Word index) const {
        return logic::select(equal(index, depth_ - 1), index.like(0), index + index.like(1));
    }

    uint64_t depth_;
    logic::Array words_;
    logic::Register old_, next_, free_;
};

void saveAndCommit(const Wiring& unit, uint64_t depth) {
    const Link& issue = unit.in(0);
    const Link& history = unit.in(1);
    const Link& x = unit.in(2);
    const Link& out = unit.out();
    const Copies copies(unit.logic(), depth, x.data.width);
    const Flag recovering = unit.logic().flag(); // marked tokens still come after a wrong guess

    const auto says = [](const Link& link, Code code) {
        const Word isGuess = equal(link.data, Guessed) | equal(link.data, 3); // 3 reads as 0
        return link.valid & decide(code == Guessed ? isGuess : equal(link.data, code));
    };
    const Bit clean = (!recovering) | (x.valid & !isMarked(x));
    const Bit guess = clean & says(issue, Guessed);
    const Bit right = clean & says(history, Guessed);
    const Bit redo = says(issue, Redo) & says(history, Redo);
    const Bit direct = clean & says(issue, Direct) & says(history, Direct);
    const Bit discard = (redo | recovering) & isMarked(x);

    const Word fresh = logic::select(copies.allSent, x.data, copies.firstUnsent());
    const Word again = logic::select(direct & copies.empty, x.data, copies.oldest());
    out.offer((guess & ((!copies.allSent) | (x.valid & !copies.full))) | redo |
                  (direct & ((!copies.empty) | x.valid)),
              out.marked(logic::select(guess, fresh, again), guess));
    x.accept((!copies.full) | discard);
    issue.accept(out.transfer);
    history.accept(right | (out.transfer & !guess));

    const Bit clear = redo & out.ready;
    copies.update(x.transfer & !discard, x.data, out.transfer & !redo,
                  right | (out.transfer & direct), clear);
    recovering.next(clear | !clean);
    unit.derives(0, {Lineage::Rule::Recalled, {2}});

    unit.explain({recovering, copies.full}, [=, full = copies.full](const Question& q) -> Answer {
        if (q.value(recovering))
            return {{2}, "has sent a token again after a wrong guess"};
        if (!q.aboutOutput && q.pin == 2 && q.value(full))
            return {{1}, "is full of copies"};
        if (!q.value(issue.valid))
            return {{0}, "has not been told to send a token"};
        return {.state = "has been told to send a token"};
    });
}

} // namespace

Behaviour speculator(uint64_t depth) {
    const auto equations = [=](Wiring& unit) {
        Speculator(unit, std::max<uint64_t>(depth, 2) - 1).build();
    };
    return {UnitRole::Speculator, equations, {.lazy = true}};
}

Behaviour saveCommit(uint64_t depth) {
    return {UnitRole::SaveCommit, [=](Wiring& unit) { saveAndCommit(unit, depth); }};
}

Behaviour commit() {
    const auto equations = [](Wiring& unit) {
        const Link& verdict = unit.in(0);
        const Link& x = unit.in(1);
        const Link kept = unit.link(x.data.width);
        unit.shows(0, fifo(kept, unit.out(), 1, slot));
        const Bit drops = decide(verdict.data);
        kept.offer(x.valid & ((!isMarked(x)) | (verdict.valid & !drops)), x.data);
        const Bit goes = (kept.ready & x.valid & verdict.valid) | drops;
        x.accept((verdict.valid & isMarked(x) & goes) | (x.valid & !isMarked(x) & kept.ready));
        verdict.accept(x.valid & isMarked(x) & goes);
        unit.derives(0, {Lineage::Rule::Computed, {1}, kept.transfer});
        unit.explain({}, [x](const Question& q) -> Answer {
            return q.value(x.valid) ? Answer{{0}, "holds a marked token"} : Answer{{1}};
        });
    };
    return {UnitRole::Commit, equations};
}

Behaviour speculatingBranch() {
    return {UnitRole::Branch,
            [](Wiring& unit) { branch(unit, unit.in(0).mark(), unit.in(1).data); }};
}

} // namespace sluice::units::dynamatic
