#include "cast/cast.h"
#include "circuits.h"

namespace sluice::models {
namespace {

/// The position of the highest bit of a number below 2^16, by halving.
Channel highestBit(Channel number) {
    Channel position = number.like(0);
    for (const int step : {8, 4, 2, 1}) {
        const Channel upper = number >> step;
        const Channel isLow = upper == 0;
        position = select(isLow, position, position + step);
        number = select(isLow, number, upper);
    }
    return position.named("highest");
}

Function quantizer(Module& module, const Cast& cast) {
    Function f = module.function("quantize", "One f16 to one 8-bit float, in integer logic.");
    const Channel half = f.input("half", "i16").to("ui16").to("i32");
    const Channel exponent = (half >> 10 & 31).named("exponent");
    const Channel fraction = (half & 1023).named("fraction");

    f.section("The scaled value is the significand times 2 to the power.");
    const Channel significand =
        select(exponent == 0, fraction, fraction + 1024).named("significand");
    const Channel power = (maximum(exponent, 1) + (-25 - cast.scale)).named("power");
    const Channel e = maximum(highestBit(significand) + power, 1 - cast.bias).named("e");

    f.section("Round to nearest, ties to even. Four guard bits keep the shift positive.");
    const Channel guarded = significand * 16;
    const Channel shift = minimum(e - power + (4 - cast.mantissaBits), 20).named("shift");
    const Channel odd = guarded >> shift & 1;
    const Channel halfway = 1 << (shift - 1);
    const Channel n = ((guarded + halfway + odd - 1) >> shift).named("n");
    const Channel code = ((e + (cast.bias - 1)) * (1 << cast.mantissaBits) + n).named("code");

    f.section("Overflow, zero, the sign and NaN.");
    const Channel withSign = minimum(code, cast.saturates ? 127 : 128) | (half >> 8 & 0x80);
    const Channel number = select(n == 0, n, withSign);
    f.output("byte", select(exponent == 31, 0x80, number).to("i8"));
    return f;
}

/// The bytes of one lane of a worker, as a loop nest.
struct Share {
    size_t worker, lane;
    bool byPanels = false;
    std::vector<size_t> extents;

    Share(const Cast& cast, size_t number, size_t position) : worker(number), lane(position) {
        const size_t workers = cast.workers;
        if (cast.layout == Cast::Layout::Linear) {
            const size_t blocks = cast.elements / 8;
            const size_t rest = blocks % workers == worker ? cast.elements % 8 : 0;
            extents = {shareOf(8 * shareOf(blocks, workers, worker) + rest, cast.lanes, lane)};
            return;
        }
        const size_t panels = cast.columns() / 32;
        byPanels = cast.panelRows <= 32 && panels >= workers;
        extents = {byPanels ? shareOf(panels, workers, worker) : panels,
                   byPanels ? cast.panelRows : shareOf(cast.panelRows, workers, worker),
                   32 / cast.lanes};
    }

    size_t bytes() const {
        return extents.size() == 1 ? extents[0] : extents[0] * extents[1] * extents[2];
    }
};

Function workerProcess(Module& module, const Function& quantize, const Cast& cast,
                       const Share& share) {
    const bool linear = cast.layout == Cast::Layout::Linear;
    Function f = module.function(fmt::format("worker{}{}", share.worker,
                                             share.lane ? fmt::format("_lane{}", share.lane) : ""),
                                 fmt::format("Converts a byte in each cycle, of one {} in {}.",
                                             linear           ? "block of 8"
                                             : share.byPanels ? "panel"
                                                              : "row",
                                             cast.workers));
    const Channel start = f.input("start", "none");
    const Channel word = f.input("word", "i16");
    const Channels index = loop(start, share.extents).index;
    const Channel byte = affine(index.back(), cast.lanes, share.lane);
    const auto own = [&](const Channel& count) {
        return affine(count, cast.workers, share.worker);
    };

    f.section("Where the byte comes from, and where it goes.");
    Channel target;
    Channel half = word;
    if (linear) {
        target = own(byte >> 3) * 8 + (byte & 7);
        f.output("from", target);
    } else {
        const size_t rows = cast.panelRows;
        const Channel panel = (share.byPanels ? own(index[0]) : index[0]).named("panel");
        const Channel r = (share.byPanels ? index[1] : own(index[1])).named("r");
        const Channel c = (panel * 32 + byte).named("c");
        target = (panel * rows + r) * 32 + byte;
        Channel valid = c < cast.validColumns;
        Channel source;
        if (cast.layout == Cast::Layout::Packed) {
            source = ((c >> 4) * rows + r) * 16 + (c & 15);
        } else {
            source = r * cast.rowStride + c;
            valid = valid & (r % cast.matrixRows < cast.validRows);
        }
        f.output("from", keep(valid.named("valid"), source));
        half = choose(valid, word, 0); // padding is not read
    }
    f.output("to", target.buffered(2));
    f.output("byte", f.instance(quantize, {half.buffered()})[0].buffered());
    f.output("done", f.input("stored", "none").every(share.bytes()));
    return f;
}

} // namespace

std::string Cast::circuit(const Buffers& buffers) const {
    Module module;
    std::vector<Function> processes;
    if (elements > 0) {
        const Function quantize = quantizer(module, *this);
        for (size_t i = 0; i < workers * lanes; ++i)
            if (const Share share(*this, i / lanes, i % lanes); share.bytes() > 0)
                processes.push_back(workerProcess(module, quantize, *this, share));
    }

    const Function f = module.function(
        "cast", "The workers, less those without work. No two write the same byte.");
    const Memory src = arrayOf(f, buffers[0]);
    const Memory dst = arrayOf(f, buffers[1]);
    const Channel start = f.input("start", "none");
    Channels done;
    for (const Function& process : processes) {
        const Channel word = f.feedback("i16");
        const Channel stored = f.feedback("none");
        const Channels ports = f.instance(process, {start, word, stored});
        word.connect(src.load(ports[0]));
        stored.connect(dst.store(ports[1], ports[2]));
        done.push_back(ports[3]);
    }
    f.output("done", done.empty() ? start : join(done));
    return module.text(false);
}

} // namespace sluice::models
