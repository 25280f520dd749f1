#include "builder/streams.h"
#include "cast/cast.h"

namespace sluice::models {
namespace {

constexpr int64_t workers = 6;

/// The position of the highest bit of a number below 2^16, by halving.
Value highestBit(Value number) {
    Value position = number.like(0);
    for (const int64_t step : {8, 4, 2, 1}) {
        const Value upper = number >> step;
        const Value isLow = is(upper, 0);
        position = select(isLow, position, position + step);
        number = select(isLow, number, upper);
    }
    return position.named("highest");
}

Function& quantizer(Module& module, const Cast& cast) {
    Function& f = module.function("quantize", "One f16 to one 8-bit float, in integer logic.");
    const Value half = convert("extui", f.argument("half", Type::integer(16)), Type::integer(32));
    const Value exponent = (half >> 10 & 31).named("exponent");
    const Value fraction = (half & 1023).named("fraction");

    f.section("The scaled value is the significand times 2 to the power.");
    const Value significand =
        select(is(exponent, 0), fraction, fraction + 1024).named("significand");
    const Value power =
        (arith("maxsi", exponent, exponent.like(1)) + (-25 - cast.scale)).named("power");
    const Value e =
        arith("maxsi", highestBit(significand) + power, power.like(1 - cast.bias)).named("e");

    f.section("Round to nearest, ties to even. Four guard bits keep the shift positive.");
    const Value guarded = significand * 16;
    const Value shift =
        arith("minsi", e - power + (4 - cast.mantissaBits), e.like(20)).named("shift");
    const Value odd = arith("shrui", guarded, shift) & 1;
    const Value halfway = arith("shli", shift.like(1), shift + -1);
    const Value n = arith("shrui", guarded + halfway + odd + -1, shift).named("n");
    const Value code = ((e + (cast.bias - 1)) * (1 << cast.mantissaBits) + n).named("code");

    f.section("Overflow, zero, the sign and NaN.");
    const Value limited = arith("minsi", code, code.like(cast.saturates ? 127 : 128));
    const Value withSign = limited | (half >> 8 & 0x80);
    const Value number = select(is(n, 0), n, withSign);
    const Value byte = select(is(exponent, 31), number.like(0x80), number);
    f.result("byte", convert("trunci", byte, Type::integer(8)));
    return f;
}

/// How many of the numbers below `count` leave the remainder `worker`.
size_t shareOf(size_t count, int64_t worker) {
    return (count + workers - 1 - worker) / workers;
}

/// The bytes of one worker, as a loop nest.
struct Share {
    int64_t worker;
    bool byPanels = false;
    std::vector<size_t> extents;

    Share(const Cast& cast, int64_t number) : worker(number) {
        if (cast.layout == Cast::Layout::Linear) {
            const size_t blocks = cast.elements / 8;
            extents = {8 * shareOf(blocks, worker) +
                       (int64_t(blocks % workers) == worker ? cast.elements % 8 : 0)};
            return;
        }
        const size_t panels = cast.columns() / 32;
        byPanels = cast.panelRows <= 32 && panels >= workers;
        extents = {byPanels ? shareOf(panels, worker) : panels,
                   byPanels ? cast.panelRows : shareOf(cast.panelRows, worker), 32};
    }
    size_t bytes() const { return extents.size() == 1 ? extents[0] : extents[0] * extents[1] * 32; }
};

Function& workerProcess(Module& module, const Function& quantize, const Cast& cast,
                        const Share& share) {
    const bool linear = cast.layout == Cast::Layout::Linear;
    Function& f = module.function(
        fmt::format("worker{}", share.worker),
        fmt::format("Converts a byte in each cycle, of every sixth {}.", linear ? "block of 8"
                                                                         : share.byPanels ? "panel"
                                                                                          : "row"));
    const Value start = f.argument("start", Type::none());
    const Value word = f.argument("word", Type::integer(16));
    const Values index = loop(start, share.extents).index;
    const auto own = [&](const Value& count) { return count * workers + share.worker; };

    f.section("Where the byte comes from, and where it goes.");
    Value target;
    Value half = word;
    if (linear) {
        target = own(index[0] >> 3) * 8 + (index[0] & 7);
        f.result("from", target);
    } else {
        const auto rows = static_cast<int64_t>(cast.panelRows);
        const Value panel = (share.byPanels ? own(index[0]) : index[0]).named("panel");
        const Value r = (share.byPanels ? index[1] : own(index[1])).named("r");
        const Value c = (panel * 32 + index[2]).named("c");
        target = (panel * rows + r) * 32 + index[2];
        Value valid = c < static_cast<int64_t>(cast.validColumns);
        Value source;
        if (cast.layout == Cast::Layout::Packed) {
            source = ((c >> 4) * rows + r) * 16 + (c & 15);
        } else {
            source = r * static_cast<int64_t>(cast.rowStride) + c;
            const Value inMatrix = arith("remui", r, r.like(static_cast<int64_t>(cast.matrixRows)));
            valid = valid & (inMatrix < static_cast<int64_t>(cast.validRows));
        }
        f.result("from", keep(valid.named("valid"), source));
        half = choose(valid, word, word.like(0)); // padding is not read
    }
    f.result("to", buffered(target, 2));
    f.result("byte", buffered(f.call(quantize, {buffered(half)})[0]));
    f.result("done", every(share.bytes(), f.argument("stored", Type::none())));
    return f;
}

} // namespace

std::string Cast::circuit(const Buffers& buffers) const {
    Module module;
    std::vector<const Function*> processes;
    const Function* quantize = elements ? &quantizer(module, *this) : nullptr;
    for (int64_t worker = 0; quantize && worker < workers; ++worker)
        if (const Share share(*this, worker); share.bytes() > 0)
            processes.push_back(&workerProcess(module, *quantize, *this, share));

    Function& f = module.function(
        "cast", "Six workers, less those without work. No two write the same byte.");
    Array& src = f.arrayArgument("src", buffers[0].words, buffers[0].type);
    Array& dst = f.arrayArgument("dst", buffers[1].words, buffers[1].type);
    const Value start = f.argument("start", Type::none());
    Values done;
    for (const Function* process : processes) {
        const Value word = f.later(buffers[0].type);
        const Value stored = f.later(Type::none());
        const Values ports = f.call(*process, {start, word, stored});
        f.define(word, src.load(ports[0]));
        f.define(stored, dst.store(ports[1], ports[2]));
        done.push_back(ports[3]);
    }
    f.result("done", done.empty() ? start : join(done));
    return module.text();
}

} // namespace sluice::models
