// A lane takes its items in turn within each step, so an item's next product comes only once its
// last sum is through the adders. Each group of units has counters of its own: a fork of one
// counter would hold the first of them to the pace of the last.

#include "cgemm/lanes.h"

namespace sluice::models {
namespace {

/// With these, the second product of a step can wait for a first sum of up to 6 cycles.
constexpr size_t stagesOfProduct = 3;

Number withBits(uint32_t bits) {
    return Number(fmt::format("{:#x}", bits));
}

} // namespace

CgemmLanes::CgemmLanes(Module& module, const Cgemm& shape) : module_(module), p_(shape) {
    if (!shape.flushes)
        return;
    const Function flush =
        module.function("flush", "A subnormal number becomes a zero of its sign.");
    const Channel bits = flush.input("x", "f32").bitsAs("i32");
    flush.output("flushed", select((bits & 0x7F800000) == 0, bits & INT32_MIN, bits).bitsAs("f32"));
    for (const std::string op : {"addf", "subf", "mulf"}) {
        const Function f =
            module.function(op + "_flushing", op + ", with its operands and its result flushed.");
        const Channel x = f.instance(flush, {f.input("x", "f32")})[0];
        const Channel y = f.instance(flush, {f.input("y", "f32")})[0];
        f.output("result", f.instance(flush, {build::apply("arith." + op, {x, y})})[0]);
        flushing_.emplace(op, f);
    }
}

Channel CgemmLanes::compute(const std::string& op, const Channel& x, const Operand& y) const {
    if (flushing_.empty())
        return build::apply("arith." + op, {x, y});
    const auto* const number = std::get_if<Number>(&y.value);
    return x.function().instance(flushing_.at(op),
                                 {x, number ? x.like(*number) : std::get<Channel>(y.value)})[0];
}

Channels CgemmLanes::sumPart(const Function& f, const std::vector<Channels>& operands,
                             bool real) const {
    const size_t items = p_.itemsOfLane();
    const Channel firstStep = (f.counters({p_.tile, items}).index[0] == 0).named("firstStep");
    const Channel lastStep = f.counters({p_.tile, items}).atEnd[0].named("lastStep");
    const Channel firstTile =
        (f.counters({p_.tilesOfGroup(), items}).index[0] == 0).named("firstTile");
    const Channel lastTile = f.counters({p_.tilesOfGroup(), items}).atEnd[0].named("lastTile");
    const TwoRows waiting(f);
    const TwoRows ring(f);

    Channels sums;
    for (const Channels& own : operands) {
        const auto& [ar, ai, br, bi] = std::tie(own[0], own[1], own[2], own[3]);
        f.section(fmt::format("Lane {}: the {} part, within a tile and then over the tiles.",
                              sums.size(), real ? "real" : "imaginary"));
        const Channel first = compute("mulf", real ? ar : ai, br).buffered(stagesOfProduct);
        const Channel second = waiting(compute("mulf", real ? ai : ar, bi), stagesOfProduct);
        const Channel earlier = f.feedback("f32");
        // Adding to -0 changes nothing.
        const Channel partial = compute("addf", choose(firstStep, -0.0, earlier), first);
        const Channel t =
            compute(real ? "subf" : "addf", partial, second).named(real ? "tr" : "ti");
        const auto [ofTile, again] = branch(lastStep, t);
        earlier.connect(ring(again, (items + 2) / 3)); // the fewest that hold all the lane's sums

        const Channel s = f.feedback("f32");
        s.connect(compute("addf", select(firstTile, 0, s.delayed(items)), ofTile.buffered()));
        sums.push_back(keep(lastTile, s).buffered(items / 2 + 1));
    }
    return sums;
}

Function CgemmLanes::sums() const {
    Function f = module_.function("lanes", "Each does one complex multiply-add in a cycle.");
    std::vector<Channels> operands(p_.lanes);
    for (size_t lane = 0; lane < p_.lanes; ++lane)
        for (const char* name : {"ar", "ai", "br", "bi"})
            operands[lane].push_back(f.input(fmt::format("{}{}", name, lane), "f32"));
    const Channels real = sumPart(f, operands, true);
    const Channels imaginary = sumPart(f, operands, false);
    for (size_t lane = 0; lane < p_.lanes; ++lane) {
        f.output(fmt::format("sr{}", lane), real[lane]);
        f.output(fmt::format("si{}", lane), imaginary[lane]);
    }
    return f;
}

Function CgemmLanes::epilogue() const {
    Function f = module_.function(
        "epilogue", "alpha * s + beta * c, with a NaN or an infinity in c read as 0.");
    const auto scrubbed = [](const Channel& x) {
        return select((x.bitsAs("i32") & 0x7F800000) == 0x7F800000, 0, x);
    };
    const Channel sr = f.input("sr", "f32");
    const Channel si = f.input("si", "f32");
    const Channel cr = scrubbed(f.input("cr", "f32"));
    const Channel ci = scrubbed(f.input("ci", "f32"));
    // `x * re`, less or plus `y * im`.
    const auto mix = [&](const char* op, const Channel& x, const Channel& y,
                         std::array<uint32_t, 2> factors) {
        const Channel first = compute("mulf", x, withBits(factors[0]));
        return compute(op, first, compute("mulf", y, withBits(factors[1])));
    };
    const Channel scaledRe = mix("subf", sr, si, p_.alpha);
    f.output("re", compute("addf", scaledRe, mix("subf", cr, ci, p_.beta)));
    const Channel scaledIm = mix("addf", si, sr, p_.alpha);
    f.output("im", compute("addf", scaledIm, mix("addf", cr, ci, {p_.beta[1], p_.beta[0]})));
    return f;
}

} // namespace sluice::models
