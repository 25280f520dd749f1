#include "builder/streams.h"
#include "mul_maximum/mul_maximum.h"

namespace sluice::models {

std::string MulMaximum::circuit(const Buffers& buffers) const {
    Module module;
    Function& f = module.function("mul_maximum",
                                  "One fused pipeline, which takes an element in every cycle.");
    std::vector<Array*> arrays;
    for (const Buffer& buffer : buffers)
        arrays.push_back(&f.arrayArgument(buffer.name, buffer.words, buffer.type));
    const Value start = f.argument("start", Type::none());
    const size_t elements = rows * columns * depth;
    if (elements == 0) {
        f.result("done", start);
        return module.text();
    }

    f.section("Load.");
    const Nest nest = loop(start, {rows * columns, depth});
    const Value ij = nest.index[0].named("ij");
    const Value k = nest.index[1].named("k");
    const Value a = buffered(arrays[0]->load(ij)).named("a");
    const Value b = buffered(arrays[1]->load(k)).named("b");
    const Value c = buffered(arrays[2]->load(k), 2).named("c");
    const Value d = buffered(arrays[3]->load(k), 3).named("d");
    const Value address = buffered(ij * static_cast<int64_t>(depth) + k, 4).named("address");

    f.section("Multiply, take the greater, and add, with a stage for each.");
    const Value p = buffered(a * b).named("p");
    const Value greater = buffered(select(compare("ogt", p, c), p, c)).named("greater");
    const Value sum = buffered(greater + d).named("sum");

    f.section("Store.");
    f.result("done", every(elements, arrays[4]->store(address, sum)));
    return module.text();
}

} // namespace sluice::models
