// Each exit and each effect pulls in what it needs, depth first. So a value is used soon after it
// is made, and in a fused loop one token goes through several stages before the next one starts.
//
// What is left to choose is the order of the effects. A store is put behind all that reads the old
// value of its slot, or else that value would have to be kept somewhere.

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/code/passes.h"

namespace sluice::engine::code {
namespace {

/// A list of instructions for each instruction.
class Adjacency {
public:
    using Edges = std::vector<std::pair<Value, Value>>;

    Adjacency(size_t size, const Edges& edges) : starts_(size + 1), ends_(edges.size()) {
        for (const auto& [from, to] : edges)
            ++starts_[from];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (size_t i = edges.size(); i-- > 0;)
            ends_[--starts_[edges[i].first]] = edges[i].second;
    }

    /// Visits `root` after all that it leads to, but nothing that has been `seen`.
    template <class Visit>
    void walk(Value root, std::vector<uint8_t>& seen, Visit visit) {
        const auto enter = [&](Value value) {
            if (!std::exchange(seen[value], 1))
                path_.emplace_back(value, starts_[value]);
        };
        for (enter(root); !path_.empty();) {
            if (auto& [value, edge] = path_.back(); edge < starts_[value + 1]) {
                enter(ends_[edge++]);
            } else {
                visit(value);
                path_.pop_back();
            }
        }
    }

private:
    std::vector<uint32_t> starts_;
    std::vector<Value> ends_;
    std::vector<std::pair<Value, uint32_t>> path_;
};

std::vector<uint8_t> neededIn(const Block& block) {
    std::vector<uint8_t> needed(block.code.size());
    for (size_t value = needed.size(); value-- > 0;) {
        const Instruction& i = block.code[value];
        needed[value] |= i.isExit() || i.isEffect() ? 1 : 0;
        if (needed[value])
            for (const Value operand : block.operands(i))
                needed[operand] = 1;
    }
    return needed;
}

struct Dependences {
    Adjacency::Edges needs;     ///< from an instruction to what must come before it
    Adjacency::Edges overtakes; ///< from a store, and from its slot's old value, to what reads that

    explicit Dependences(const Block& block) {
        struct Accesses {
            Value write = noValue;
            std::vector<Value> reads; ///< since then
        };
        std::unordered_map<uint64_t, Accesses> arrays;
        std::vector<std::pair<uint64_t, Value>> slots;
        Value report = noValue;
        const auto after = [&](Value later, Value earlier) {
            if (earlier != noValue)
                needs.emplace_back(later, earlier);
        };

        const std::vector<uint8_t> needed = neededIn(block);
        for (Value value = 0; value < needed.size(); ++value) {
            const Instruction& i = block.code[value];
            if (!needed[value])
                continue;
            if (i.kind == Kind::Load || i.kind == Kind::Pick || i.stores()) {
                slots.emplace_back(i.lower(), value);
                if (i.kind == Kind::Pick)
                    slots.emplace_back(i.upper(), value);
            } else if (i.kind == Kind::Report) {
                after(value, std::exchange(report, value));
            } else if (i.kind == Kind::Read) {
                after(value, arrays[i.number].write);
                arrays[i.number].reads.push_back(value);
            } else if (i.kind == Kind::Write) {
                Accesses& array = arrays[i.number];
                after(value, std::exchange(array.write, value));
                for (const Value read : std::exchange(array.reads, {}))
                    after(value, read);
            }
            for (const Value operand : block.operands(i)) {
                needs.emplace_back(value, operand);
                overtakes.emplace_back(operand, value);
            }
        }

        std::ranges::sort(slots); // a slot's loads, and then its store
        for (size_t store = 0; store < slots.size(); ++store) {
            if (!block.code[slots[store].second].stores())
                continue;
            for (size_t load = store; load-- > 0 && slots[load].first == slots[store].first;) {
                needs.emplace_back(slots[store].second, slots[load].second);
                overtakes.emplace_back(slots[store].second, slots[load].second);
            }
        }
    }
};

} // namespace

Block withoutUnused(const Block& block) {
    const std::vector<uint8_t> needed = neededIn(block);
    Block result = block.emptied();
    result.code.reserve(std::ranges::count(needed, 1));
    std::vector<Value> became(needed.size());
    for (Value value = 0; value < needed.size(); ++value)
        if (needed[value])
            became[value] = result.copy(block, block.code[value], became);
    return result;
}

Block schedule(const Block& block) {
    const size_t size = block.code.size();
    const Dependences dependences(block);
    Adjacency needs(size, dependences.needs);
    Adjacency overtakes(size, dependences.overtakes);

    Block result = block.emptied();
    result.code.reserve(size);
    std::vector<Value> became(size);
    std::vector<uint8_t> placed(size);
    std::vector<uint8_t> met(size);
    const auto place = [&](Value root) {
        needs.walk(root, placed, [&](Value value) {
            became[value] = result.copy(block, block.code[value], became);
        });
    };
    const auto isPlainEffect = [&](Value value) {
        return block.code[value].isEffect() && block.code[value].kind != Kind::Step;
    };

    std::vector<Value> steps;
    for (Value value = 0; value < size; ++value) {
        if (block.code[value].isExit()) {
            place(value);
        } else if (block.code[value].kind == Kind::Step) {
            place(block.code[value].operands[0]);
            steps.push_back(value);
        } else if (isPlainEffect(value)) {
            overtakes.walk(value, met, [&](Value reached) {
                if (isPlainEffect(reached))
                    place(reached);
            });
        }
    }
    std::ranges::for_each(steps, place);
    return result;
}

} // namespace sluice::engine::code
