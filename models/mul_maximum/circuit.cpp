#include "circuits.h"
#include "mul_maximum/mul_maximum.h"

namespace sluice::models {

std::string MulMaximum::circuit(const Buffers& buffers) const {
    Module module;
    const Function f = module.function(
        "mul_maximum", "Each lane is a fused pipeline, which takes an element in every cycle.");
    std::vector<Memory> arrays;
    for (const Buffer& buffer : buffers)
        arrays.push_back(arrayOf(f, buffer));
    const Channel start = f.input("start", "none");

    Channels done;
    for (size_t lane = 0; depth > 0 && lane < std::min(lanes, rows * columns); ++lane) {
        const size_t share = shareOf(rows * columns, lanes, lane);
        f.section(fmt::format("Lane {} loads.", lane));
        const Nest nest = loop(start, {share, depth});
        const Channel ij = affine(nest.index[0], lanes, lane).named("ij");
        const Channel k = nest.index[1].named("k");
        const Channel a = arrays[0].load(ij).buffered().named("a");
        const Channel b = arrays[1].load(k).buffered().named("b");
        const Channel c = arrays[2].load(k).buffered(2).named("c");
        const Channel d = arrays[3].load(k).buffered(3).named("d");
        const Channel address = (affine(ij, depth) + k).buffered(4).named("address");

        f.section("Multiply, take the greater, and add, with a stage for each.");
        const Channel p = (a * b).buffered().named("p");
        const Channel greater = select(p > c, p, c).buffered().named("greater");
        const Channel sum = (greater + d).buffered().named("sum");

        f.section("Store.");
        done.push_back(arrays[4].store(address, sum).every(share * depth));
    }
    f.output("done", done.empty() ? start : join(done));
    return module.text(false);
}

} // namespace sluice::models
