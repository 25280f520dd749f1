#include "builder/streams.h"

#include <numeric>

#include <fmt/ranges.h>

namespace sluice::models {
namespace {

bool isFloat(const Value& value) {
    return value.type.isReal();
}

Nest makeNest(Function& f, const std::vector<size_t>& extents, const Value* tick) {
    Nest nest{Values(extents.size()), Values(extents.size()), {}};
    for (size_t level = extents.size(); level-- > 0;) {
        const Value next = f.later(Type::index());
        const Value held = delayed(next).named("count");
        const Value index = nest.index[level] = tick ? paced(held, *tick) : held;
        const Value atEnd = nest.atEnd[level] =
            is(index, static_cast<int64_t>(extents[level]) - 1).named("atEnd");
        const Value stepped = select(atEnd, index.like(0), index + 1);
        const bool innermost = level + 1 == extents.size();
        f.define(next, innermost ? stepped : select(nest.last, stepped, index));
        nest.last = innermost ? atEnd : nest.last & atEnd;
    }
    return nest;
}

} // namespace

Value arith(std::string_view op, const Value& a, const Value& b) {
    return a.function->add(a.type, fmt::format("arith.{} $, $ : {}", op, a.type.spelling()),
                           {a, b});
}

Value compare(std::string_view predicate, const Value& a, const Value& b) {
    return a.function->add(Type::integer(1),
                           fmt::format("arith.cmp{} {}, $, $ : {}", isFloat(a) ? 'f' : 'i',
                                       predicate, a.type.spelling()),
                           {a, b});
}

Value convert(std::string_view op, const Value& value, const Type& to) {
    return value.function->add(
        to, fmt::format("arith.{} $ : {} to {}", op, value.type.spelling(), to.spelling()),
        {value});
}

Value select(const Value& condition, const Value& ifTrue, const Value& ifFalse) {
    return condition.function->add(ifTrue.type, "arith.select * : " + ifTrue.type.spelling(),
                                   {condition, ifTrue, ifFalse});
}

Value operator+(const Value& a, const Value& b) {
    return arith(isFloat(a) ? "addf" : "addi", a, b);
}
Value operator-(const Value& a, const Value& b) {
    return arith(isFloat(a) ? "subf" : "subi", a, b);
}
Value operator*(const Value& a, const Value& b) {
    return arith(isFloat(a) ? "mulf" : "muli", a, b);
}
Value operator&(const Value& a, const Value& b) {
    return arith("andi", a, b);
}
Value operator|(const Value& a, const Value& b) {
    return arith("ori", a, b);
}
Value operator!(const Value& a) {
    return arith("xori", a, a.like(1));
}
Value operator+(const Value& a, int64_t b) {
    return b == 0 ? a : a + a.like(b);
}
Value operator*(const Value& a, int64_t b) {
    return b == 1 ? a : a * a.like(b);
}
Value operator&(const Value& a, int64_t b) {
    return a & a.like(b);
}
Value operator>>(const Value& a, int64_t b) {
    return arith("shrui", a, a.like(b));
}
Value operator<(const Value& a, int64_t b) {
    return compare("ult", a, a.like(b));
}
Value is(const Value& a, int64_t b) {
    return compare("eq", a, a.like(b));
}

Value buffered(const Value& value, size_t stages) {
    return value.function->add(
        value.type, fmt::format("buffer [{}] seq $ : {}", stages, value.type.spelling()), {value});
}

Value delayed(const Value& value, size_t count) {
    return value.function->add(value.type,
                               fmt::format("buffer [{}] seq $ {{initValues = {}}} : {}", count,
                                           std::vector<int>(count), value.type.spelling()),
                               {value});
}

Value keep(const Value& condition, const Value& value) {
    Function& f = *value.function;
    const Values sides{f.later(value.type), f.later(value.type).named("dropped")};
    f.add(sides, "cond_br * : " + value.type.spelling(), {condition, value});
    return sides[0];
}

Value choose(const Value& condition, const Value& ifTrue, const Value& ifFalse) {
    return condition.function->add(ifTrue.type, "mux $ [*] : i1, " + ifTrue.type.spelling(),
                                   {condition, ifFalse, ifTrue});
}

Value join(const Values& values) {
    return values[0].function->add(Type::none(), "join * : " + typesOf(values), values);
}

Value paced(const Value& value, const Value& tick) {
    Function& f = *value.function;
    const Values both{f.later(value.type), f.later(tick.type).named("dropped")};
    f.add(both, "sync * : " + typesOf(both), {value, tick});
    return both[0];
}

Nest counters(Function& function, const std::vector<size_t>& extents) {
    return makeNest(function, extents, nullptr);
}

Nest counters(const Value& tick, const std::vector<size_t>& extents) {
    return makeNest(*tick.function, extents, &tick);
}

Value repeat(const Value& value, size_t times) {
    if (times == 1)
        return value;
    Function& f = *value.function;
    const Value more = (!counters(f, {times}).last).named("more");
    const Value again = f.later(value.type);
    Value each = choose(delayed(more), again, value);
    f.define(again, buffered(keep(more, each)));
    return each;
}

Value every(size_t count, const Value& value) {
    return count == 1 ? value : keep(counters(*value.function, {count}).last, value);
}

Nest loop(const Value& start, const std::vector<size_t>& extents) {
    const size_t trips =
        std::accumulate(extents.begin(), extents.end(), size_t{1}, std::multiplies());
    return counters(repeat(start, trips).named("trip"), extents);
}

} // namespace sluice::models
