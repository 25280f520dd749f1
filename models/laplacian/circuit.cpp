// Each lane takes every so many pixels of a row.

#include <array>

#include "circuits.h"
#include "laplacian/laplacian.h"

namespace sluice::models {
namespace {

/// With so many stages in the chain of sums, the FIFO of each term takes as long if no op has a
/// latency, and can still wait for a product of 4 cycles and for sums of 6.
constexpr size_t stagesAtFirst = 2;
constexpr size_t stagesOfSum = 3;
/// Two rows of these hold 32 tokens.
constexpr size_t stagesOfFifo = 8;

std::string ofLane(std::string_view name, size_t lane) {
    return lane ? fmt::format("{}{}", name, lane) : std::string(name);
}

/// The first word of a burst that starts at a byte offset, once for each of `words`.
Channel baseOf(const Channel& offset, size_t words) {
    return (offset >> 2).to("index").repeated(words).named("base");
}

/// What each lane had so many pixels ago.
Channels earlier(const Channels& lanes, size_t pixels, std::string_view name) {
    Channels shifted;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
        const size_t trips = shareOf(pixels, lanes.size(), lane);
        shifted.push_back(lanes[lane + trips * lanes.size() - pixels].delayed(trips).named(name));
    }
    return shifted;
}

class Processes {
public:
    Processes(Module& module, const Laplacian& shape) : module_(module), p_(shape) {}

    /// The first two columns give no result.
    size_t resultsInRow(size_t lane) const {
        return p_.width / p_.lanes - shareOf(2, p_.lanes, lane);
    }

    Function read() const {
        Function f = module_.function(
            "read", "Sends the output's offset on, then streams the image in one burst.");
        const size_t trips = p_.height * p_.width / p_.lanes;
        const Channel base = baseOf(f.input("in_offset", "ui32"), trips);
        f.output("offset", f.input("out_offset", "ui32"));
        const Channel first = base + affine(f.counters({trips}).index[0], p_.lanes);
        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            f.output(ofLane("address", lane), affine(first, 1, lane));
            f.output(ofLane("pixels", lane), f.input(ofLane("words", lane), "f32"));
        }
        return f;
    }

    Function convolve() const {
        Function f = module_.function(
            "convolve",
            "Takes a pixel in each trip, and gives a result once its window is inside.");
        std::array<std::array<Channels, 3>, 3> w;
        for (size_t lane = 0; lane < p_.lanes; ++lane)
            w[2][2].push_back(f.input(ofLane("pixel", lane), "f32"));

        f.section("Two line buffers hold the rows above.");
        w[1][2] = earlier(w[2][2], p_.width, "w12");
        w[0][2] = earlier(w[1][2], p_.width, "w02");

        f.section("Six registers hold the two earlier columns of the window.");
        for (size_t row = 0; row < 3; ++row)
            for (size_t column = 2; column-- > 0;)
                w[row][column] = earlier(w[row][column + 1], 1, fmt::format("w{}{}", row, column));

        f.section("The turns of the FIFOs.");
        std::vector fifos{TwoRows(f)};
        while (fifos.size() < 8)
            fifos.push_back(fifos[0].leavingApart());

        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            if (resultsInRow(lane) == 0)
                continue;
            f.section("The sum, from left to right. Each term waits for those before it.");
            constexpr std::array weights{0, 1, 0, 1, -4, 1, 0, 1, 0};
            Channel sum = (w[0][0][lane] * 0 + 0).buffered(stagesAtFirst);
            for (size_t term = 1; term < weights.size(); ++term) {
                const Channel pixel = fifos[term - 1](w[term / 3][term % 3][lane],
                                                      stagesAtFirst + term * stagesOfSum);
                const Channel before = sum.buffered(stagesOfSum);
                sum = before + (weights[term] == 1 ? pixel : pixel * weights[term]);
            }

            f.section("The first two rows and columns give no result.");
            const Nest at = f.counters({p_.height, p_.width / p_.lanes});
            const Channel inside = (at.index[0] >= 2) & (at.index[1] >= shareOf(2, p_.lanes, lane));
            f.output(ofLane("results", lane), keep(inside, sum));
        }
        return f;
    }

    Function write(size_t lane) const {
        Function f = module_.function(ofLane("write", lane),
                                      "Takes the offset, then stores the results in one burst.");
        const size_t results = (p_.height - 2) * resultsInRow(lane);
        const size_t firstColumn = shareOf(2, p_.lanes, lane) * p_.lanes + lane - 2;
        const Channel base = baseOf(f.input("offset", "ui32"), results);
        if (p_.lanes == 1) {
            f.output("address", base + f.counters({results}).index[0]);
        } else {
            const Channels at = f.counters({p_.height - 2, resultsInRow(lane)}).index;
            f.output("address",
                     base + affine(at[0], p_.width - 2) + affine(at[1], p_.lanes, firstColumn));
        }
        f.output("words", f.input("results", "f32"));
        f.output("done", f.input("stored", "none").every(results));
        return f;
    }

private:
    Module& module_;
    const Laplacian& p_;
};

} // namespace

std::string Laplacian::circuit(const Buffers& buffers) const {
    Module module;
    const Processes processes(module, *this);
    const Function read = processes.read();
    const Function convolve = processes.convolve();
    std::vector<Function> writers;
    for (size_t lane = 0; lane < lanes; ++lane)
        if (processes.resultsInRow(lane) > 0)
            writers.push_back(processes.write(lane));

    const Function f = module.function(
        "laplacian", "Three processes that run at once, with FIFOs of 32, 32 and 2 tokens.");
    const Memory in = arrayOf(f, buffers[0]);
    const Memory out = arrayOf(f, buffers[1]);
    const TwoRows pixelFifo(f);

    Channels toRead{f.input("in_offset", "ui32"), f.input("out_offset", "ui32")};
    for (size_t lane = 0; lane < lanes; ++lane)
        toRead.push_back(f.feedback("f32"));
    const Channels fromRead = f.instance(read, toRead);
    Channels pixels;
    for (size_t lane = 0; lane < lanes; ++lane) {
        toRead[2 + lane].connect(in.load(fromRead[1 + 2 * lane]));
        pixels.push_back(pixelFifo(fromRead[2 + 2 * lane], stagesOfFifo).named("fifo"));
    }
    const Channels results = f.instance(convolve, pixels);
    const Channel offset = fromRead[0].buffered().named("fifo");
    Channels done;
    for (const Function& write : writers) {
        const Channel stored = f.feedback("none");
        const Channel queued = TwoRows(f)(results[done.size()], stagesOfFifo).named("fifo");
        const Channels fromWrite = f.instance(write, {offset, queued, stored});
        stored.connect(out.store(fromWrite[0], fromWrite[1]));
        done.push_back(fromWrite[2]);
    }
    f.output("done", join(done));
    return module.text(false);
}

} // namespace sluice::models
