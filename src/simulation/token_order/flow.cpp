#include "simulation/token_order/flow.h"

#include "engine/code/passes.h"
#include "sluice/random.h"
#include "support/interner.h"

namespace sluice::token_order {
namespace {

using code::Kind;

class Normaliser {
public:
    Normaliser(const code::Block& block, const std::function<Term(Slot)>& alias)
        : in_(block), alias_(alias), out_(block.emptied()), terms_(block.code.size()),
          whole_(block.code.size(), code::noValue) {
        out_.code.reserve(block.code.size());
        for (code::Value value = 0; value < terms_.size(); ++value)
            terms_[value] = termOf(block.code[value]);
    }
    const code::Block& block() const { return out_; }

private:
    code::Value valueOf(Term term) {
        return term.offset ? out_.add(Kind::Add, 64, {term.base, out_.constant(term.offset)})
                           : term.base;
    }

    Term load(const code::Instruction& i) {
        const Term slot = alias_ ? alias_(i.lower()) : Term{i.lower()};
        const auto [known, isNew] = loads_.try_emplace(slot.base);
        if (isNew)
            known->second = out_.add(Kind::Load, i.width, {}, slot.base);
        return {known->second, slot.offset};
    }

    /// A maximum, or with a condition, a select.
    Term either(Term a, Term b, code::Value condition) {
        if (a.base == b.base && (condition == code::noValue || a.offset == b.offset))
            return {a.base, std::max(a.offset, b.offset)};
        if (condition == code::noValue && a.base > b.base)
            std::swap(a, b);
        const int64_t common = std::min(a.offset, b.offset);
        const Key key{a.base, b.base, condition, a.offset - common, b.offset - common};
        const auto fresh = static_cast<uint32_t>(made_.size());
        const uint32_t number =
            table_.intern(Random::scramble((uint64_t{a.base} << 32 | b.base) +
                                           Random::stride * (a.offset - b.offset + condition)),
                          fresh, [&](uint32_t i) { return made_[i].first == key; });
        if (number == fresh) {
            const code::Value x = valueOf({a.base, a.offset - common});
            const code::Value y = valueOf({b.base, b.offset - common});
            made_.emplace_back(key, condition == code::noValue
                                        ? out_.add(Kind::MaxU, 64, {x, y})
                                        : out_.add(Kind::Select, 1, {condition, x, y}));
        }
        return {made_[number].second, common};
    }

    code::Value whole(code::Value old) {
        if (whole_[old] == code::noValue)
            whole_[old] = valueOf(terms_[old]);
        return whole_[old];
    }

    Term termOf(const code::Instruction& i) {
        const auto [a, b, c] = i.operands;
        if (i.kind == Kind::Load)
            return load(i);
        if (i.kind == Kind::MaxU)
            return either(terms_[a], terms_[b], code::noValue);
        if (i.kind == Kind::Select)
            return either(terms_[b], terms_[c], whole(a));
        if (i.kind == Kind::Add && i.width == 64 && in_.code[b].kind == Kind::Constant &&
            in_.code[b].number + farthest < 2 * farthest)
            return {terms_[a].base, terms_[a].offset + static_cast<int64_t>(in_.code[b].number)};
        for (const code::Value operand : in_.operands(i))
            whole(operand);
        return {out_.copy(in_, i, whole_)};
    }

    static constexpr uint64_t farthest = uint64_t{1} << 20;
    using Key = std::tuple<code::Value, code::Value, code::Value, int64_t, int64_t>;

    const code::Block& in_;
    const std::function<Term(Slot)>& alias_;
    code::Block out_;
    std::vector<Term> terms_;
    std::vector<code::Value> whole_;
    std::unordered_map<Slot, code::Value> loads_;
    InternTable table_;
    std::vector<std::pair<Key, code::Value>> made_;
};

} // namespace

code::Block normalised(const code::Block& block, const std::function<Term(Slot)>& alias) {
    return withoutUnused(simplify(Normaliser(block, alias).block()));
}

Flow::Flow(const Graph& graph, uint32_t count, std::vector<Edge> all)
    : markings(count), edges(std::move(all)), timeOf(graph.slots.size(), none) {
    for (const Edge& edge : edges)
        for (const code::Instruction& i : edge.block.code)
            if ((i.kind == Kind::Load || i.kind == Kind::Store) &&
                graph.slots[i.number] != Graph::Holds::Data && timeOf[i.number] == none) {
                timeOf[i.number] = times.size();
                times.push_back(i.lower());
            }
}

std::vector<Flow::Times> Flow::liveTimes(const Times& kept) const {
    std::vector<Times> live(markings, kept);
    std::vector<Times> seen(edges.size()); // what was live behind each, when it was last looked at
    std::vector<uint8_t> needed;
    for (bool grows = true; std::exchange(grows, false);)
        for (size_t e = edges.size(); e-- > 0;) {
            const auto& [from, to, block, runs] = edges[e];
            if (seen[e] == live[to] && !times.empty())
                continue;
            Times before = seen[e] = live[to];
            needed.assign(block.code.size(), 0);
            std::vector<uint32_t> loaded;
            for (size_t value = needed.size(); value-- > 0;) {
                const code::Instruction& i = block.code[value];
                const uint32_t time =
                    i.kind == Kind::Load || i.kind == Kind::Store ? timeOf[i.number] : none;
                if (i.kind == Kind::Store && time != none)
                    needed[value] = before.test_set(time, false);
                else if (i.isExit() || i.isEffect())
                    needed[value] = 1;
                if (!needed[value])
                    continue;
                if (i.kind == Kind::Load && time != none)
                    loaded.push_back(time);
                for (const code::Value operand : block.operands(i))
                    needed[operand] = 1;
            }
            for (const uint32_t time : loaded)
                before.set(time);
            grows |= !before.is_subset_of(live[from]);
            live[from] |= before;
        }
    return live;
}

} // namespace sluice::token_order
