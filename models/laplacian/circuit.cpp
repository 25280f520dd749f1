#include "builder/streams.h"
#include "laplacian/laplacian.h"

namespace sluice::models {
namespace {

/// The addresses of a burst of `words` that starts at a byte offset.
Value burst(const Value& offset, size_t words) {
    const Value first = convert("index_cast", offset >> 2, Type::index());
    const Value base = repeat(first, words).named("base");
    return base + counters(*offset.function, {words}).index[0];
}

Function& readProcess(Module& module, size_t pixels) {
    Function& f = module.function(
        "read", "Sends the output's offset on, then streams the image in one burst.");
    const Value inOffset = f.argument("in_offset", Type::integer(32));
    f.result("offset", f.argument("out_offset", Type::integer(32)));
    f.result("address", burst(inOffset, pixels));
    f.result("pixels", f.argument("words", Type::real(32)));
    return f;
}

Function& convolveProcess(Module& module, size_t height, size_t width) {
    Function& f = module.function(
        "convolve", "Takes a pixel in each trip, and gives a result once its window is inside.");
    std::array<std::array<Value, 3>, 3> w;
    w[2][2] = f.argument("pixel", Type::real(32));
    f.section("Two line buffers hold the rows above.");
    w[1][2] = delayed(w[2][2], width).named("w12");
    w[0][2] = delayed(w[1][2], width).named("w02");
    f.section("Six registers hold the two earlier columns of the window.");
    for (size_t row = 0; row < 3; ++row)
        for (size_t column = 2; column-- > 0;)
            w[row][column] = delayed(w[row][column + 1]).named(fmt::format("w{}{}", row, column));

    f.section("The sum, from left to right.");
    const auto times = [](const Value& pixel, float weight) {
        return pixel * pixel.like(static_cast<int64_t>(std::bit_cast<uint32_t>(weight)));
    };
    Value sum = times(w[0][0], 0);
    for (const Value& term : {sum.like(0), w[0][1], times(w[0][2], 0), w[1][0], times(w[1][1], -4),
                              w[1][2], times(w[2][0], 0), w[2][1], times(w[2][2], 0)})
        sum = sum + term;

    f.section("The first two rows and columns give no result.");
    const Nest at = counters(f, {height, width});
    const Value aboveTop = at.index[0] < 2;
    f.result("results", keep(!(aboveTop | (at.index[1] < 2)), sum));
    return f;
}

Function& writeProcess(Module& module, size_t results) {
    Function& f =
        module.function("write", "Takes the offset, then stores the results in one burst.");
    f.result("address", burst(f.argument("offset", Type::integer(32)), results));
    f.result("words", f.argument("results", Type::real(32)));
    f.result("done", every(results, f.argument("stored", Type::none())));
    return f;
}

} // namespace

std::string Laplacian::circuit(const Buffers& buffers) const {
    Module module;
    const Function& read = readProcess(module, height * width);
    const Function& convolve = convolveProcess(module, height, width);
    const Function& write = writeProcess(module, (height - 2) * (width - 2));

    Function& f = module.function(
        "laplacian", "Three processes that run at once, with FIFOs of 32, 32 and 2 tokens.\n"
                     "Each stage of a seq buffer holds two.");
    Array& in = f.arrayArgument("in", buffers[0].words, buffers[0].type);
    Array& out = f.arrayArgument("out", buffers[1].words, buffers[1].type);
    const Value inOffset = f.argument("in_offset", Type::integer(32));
    const Value outOffset = f.argument("out_offset", Type::integer(32));
    const auto fifo = [](const Value& stream, size_t tokens) {
        return buffered(stream, tokens / 2).named("fifo");
    };

    const Value words = f.later(Type::real(32));
    const Values fromRead = f.call(read, {inOffset, outOffset, words});
    f.define(words, in.load(fromRead[1]));
    const Value results = f.call(convolve, {fifo(fromRead[2], 32)})[0];
    const Value stored = f.later(Type::none());
    const Values fromWrite = f.call(write, {fifo(fromRead[0], 2), fifo(results, 32), stored});
    f.define(stored, out.store(fromWrite[0], fromWrite[1]));
    f.result("done", fromWrite[2]);
    return module.text();
}

} // namespace sluice::models
