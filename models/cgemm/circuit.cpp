// The work-groups of 16x16 items run one after another. For each tile of a group, the items copy A
// and B into four local memories, wait at a barrier, do their sums, and wait again. The lanes work
// in step, and each takes its items in turn.

#include "builder/streams.h"
#include "cgemm/cgemm.h"

namespace sluice::models {
namespace {

constexpr auto side = static_cast<int64_t>(Cgemm::tile);

/// The float ops: plain ones, or instances that have flushing logic around them.
class Arithmetic {
public:
    Arithmetic(Module& module, bool flushes) {
        if (!flushes)
            return;
        Function& flush =
            module.function("flush", "A subnormal number becomes a zero of its sign.");
        const Value bits =
            convert("bitcast", flush.argument("x", Type::real(32)), Type::integer(32));
        const Value kept = select(is(bits & 0x7F800000, 0), bits & INT32_MIN, bits);
        flush.result("flushed", convert("bitcast", kept, Type::real(32)));
        for (const std::string op : {"addf", "subf", "mulf"}) {
            Function& f = module.function(op + "_flushing",
                                          op + ", with its operands and its result flushed.");
            const Value x = f.call(flush, {f.argument("x", Type::real(32))})[0];
            const Value y = f.call(flush, {f.argument("y", Type::real(32))})[0];
            f.result("result", f.call(flush, {arith(op, x, y)})[0]);
            wrapped_[op] = &f;
        }
    }

    Value add(const Value& x, const Value& y) const { return apply("addf", x, y); }
    Value sub(const Value& x, const Value& y) const { return apply("subf", x, y); }
    Value mul(const Value& x, const Value& y) const { return apply("mulf", x, y); }

private:
    Value apply(const std::string& op, const Value& x, const Value& y) const {
        return wrapped_.empty() ? arith(op, x, y) : x.function->call(*wrapped_.at(op), {x, y})[0];
    }

    std::map<std::string, const Function*> wrapped_;
};

class Generator {
public:
    Generator(const Cgemm& shape, const Buffers& buffers)
        : p_(shape), buffers_(buffers), items_(Cgemm::tile * Cgemm::tile / shape.lanes),
          across_(Cgemm::tilesIn(shape.n)), down_(Cgemm::tilesIn(shape.m)),
          tiles_(std::max<size_t>(1, Cgemm::tilesIn(shape.k))) {}

    std::string text() {
        if (across_ * down_ == 0) {
            Function& f = declareTop();
            f.result("done", start_);
            return module_.text();
        }
        const Arithmetic fp(module_, p_.flushes);
        const Function& sums = sumFunction(fp);
        const Function& epilogue = epilogueFunction(fp);
        Function& f = declareTop();
        for (Array*& local : shared_)
            local = &f.localArray(Cgemm::tile * Cgemm::tile, Type::real(32));

        f.section("A tile starts when the one before has been read.");
        const Value read = f.later(Type::none()).named("read");
        const Value more = !counters(f, {across_ * down_ * tiles_}).last;
        const Value go = choose(delayed(more), buffered(keep(more, read)), start_).named("go");
        const Value staged = stage(go);

        f.section("Each lane reads a row of A and a column of B for each of its items.");
        const Nest step = loop(staged, {items_, Cgemm::tile});
        std::vector<Values> operands;
        Values all;
        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            const Value item = itemOf(step.index[0], lane);
            const std::array address{step.index[1] * side + (item & (side - 1)),
                                     (item & -side) + step.index[1]};
            operands.emplace_back();
            for (size_t part = 0; part < 4; ++part)
                all.push_back(
                    operands.back().emplace_back(buffered(shared_[part]->load(address[part / 2]))));
        }
        f.section("The second barrier: every word has left the local memories.");
        f.define(read, every(items_ * Cgemm::tile, join(all)));

        Values done;
        for (size_t lane = 0; lane < p_.lanes; ++lane)
            finishLane(lane, f.call(sums, operands[lane]), epilogue, done);
        f.result("done", join(done));
        return module_.text();
    }

private:
    Function& declareTop() {
        Function& f = module_.function(
            "cgemm", "Tiles of 16x16, staged in local memories between two barriers.");
        for (size_t i = 0; i < 3; ++i)
            global_[i] = &f.arrayArgument(buffers_[i].name, buffers_[i].words, buffers_[i].type);
        start_ = f.argument("start", Type::none());
        return f;
    }

    Function& sumFunction(const Arithmetic& fp) {
        Function& f = module_.function(
            "lane",
            "One complex multiply-add in each cycle. It gives each item's sum over all tiles.");
        const Type f32 = Type::real(32);
        const Value ar = f.argument("ar", f32);
        const Value ai = f.argument("ai", f32);
        const Value br = f.argument("br", f32);
        const Value bi = f.argument("bi", f32);
        const Nest l = counters(f, {Cgemm::tile});
        const Nest tile = counters(f, {tiles_, items_});
        const Value firstL = is(l.index[0], 0).named("first");
        const Value firstTile = is(tile.index[0], 0).named("firstTile");

        for (const bool real : {true, false}) {
            f.section(real ? "The real part, within a tile and then over the tiles."
                           : "The imaginary part.");
            const Value t = f.later(f32).named(real ? "tr" : "ti");
            const Value product = fp.mul(real ? ar : ai, br);
            const Value partial = select(firstL, product, fp.add(delayed(t), product));
            f.define(t, real ? fp.sub(partial, fp.mul(ai, bi)) : fp.add(partial, fp.mul(ar, bi)));
            const Value s = f.later(f32);
            const Value before = select(firstTile, s.like(0), delayed(s, items_));
            f.define(s, fp.add(before, buffered(keep(l.last, t))));
            f.result(real ? "sr" : "si", buffered(keep(tile.atEnd[0], s)));
        }
        return f;
    }

    Function& epilogueFunction(const Arithmetic& fp) {
        Function& f = module_.function(
            "epilogue", "alpha * s + beta * c, with a NaN or an infinity in c read as 0.");
        const auto scrubbed = [](const Value& x) {
            return select(is(convert("bitcast", x, Type::integer(32)) & 0x7F800000, 0x7F800000),
                          x.like(0), x);
        };
        const Value sr = f.argument("sr", Type::real(32));
        const Value si = f.argument("si", Type::real(32));
        const Value cr = scrubbed(f.argument("cr", Type::real(32)));
        const Value ci = scrubbed(f.argument("ci", Type::real(32)));
        const auto times = [&](const Value& x, uint32_t factor) {
            return fp.mul(x, x.like(factor));
        };
        const auto [alphaRe, alphaIm] = p_.alpha;
        const auto [betaRe, betaIm] = p_.beta;
        f.result("re", fp.add(fp.sub(times(sr, alphaRe), times(si, alphaIm)),
                              fp.sub(times(cr, betaRe), times(ci, betaIm))));
        f.result("im", fp.add(fp.add(times(si, alphaRe), times(sr, alphaIm)),
                              fp.add(times(cr, betaIm), times(ci, betaRe))));
        return f;
    }

    /// An item's number in its group has its x in the low four bits, and its y in the high ones.
    Value itemOf(const Value& turn, size_t lane) const {
        return (turn * static_cast<int64_t>(p_.lanes) + static_cast<int64_t>(lane)).named("item");
    }

    /// An item's element in a tile of a matrix.
    struct Element {
        Value inside;
        Value address; ///< only for those that are inside
    };
    static Element elementOf(const Cgemm::Matrix& matrix, const Value& item, const Value& tileRow,
                             const Value& tileColumn, size_t rows, size_t columns) {
        const Value row = (tileRow * side + (item & (side - 1))).named("row");
        const Value column = (tileColumn * side + (item >> 4)).named("column");
        const Value rowInside = row < static_cast<int64_t>(rows);
        const Value inside = (rowInside & (column < static_cast<int64_t>(columns))).named("inside");
        const Value index = column * static_cast<int64_t>(matrix.leading) + row +
                            static_cast<int64_t>(matrix.offset);
        return {inside, keep(inside, index * 2).named("address")};
    }

    /// Copies a tile of A and one of B for each token. Gives the first barrier.
    Value stage(const Value& go) {
        Function& f = *go.function;
        const Values at = counters(repeat(go, items_), {across_, down_, tiles_, items_}).index;
        Values stored;
        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            f.section(fmt::format("Lane {} copies its elements, or 0 for those outside.", lane));
            const Value item = itemOf(at[3], lane);
            const std::array elements{elementOf(p_.a, item, at[1], at[2], p_.m, p_.k),
                                      elementOf(p_.b, item, at[2], at[0], p_.k, p_.n)};
            for (size_t part = 0; part < 4; ++part) {
                const auto& [inside, address] = elements[part / 2];
                const Value word =
                    global_[part / 2]->load(address + static_cast<int64_t>(part % 2));
                stored.push_back(shared_[part]->store(item, choose(inside, word, word.like(0))));
            }
        }
        f.section("The first barrier: both tiles are in the local memories.");
        return every(items_, join(stored)).named("staged");
    }

    size_t elementsOf(size_t lane) const {
        const auto share = [](size_t count, size_t position) {
            return (count + Cgemm::tile - 1 - position) / Cgemm::tile;
        };
        size_t elements = 0;
        for (size_t item = lane; item < Cgemm::tile * Cgemm::tile; item += p_.lanes)
            elements += share(p_.m, item % Cgemm::tile) * share(p_.n, item / Cgemm::tile);
        return elements;
    }

    void finishLane(size_t lane, const Values& sum, const Function& epilogue, Values& done) {
        if (elementsOf(lane) == 0)
            return;
        Function& f = *start_.function;
        f.section(fmt::format("Lane {} updates its elements of C.", lane));
        const Values at = counters(sum[0], {across_, down_, items_}).index;
        const auto [inside, re] = elementOf(p_.c, itemOf(at[2], lane), at[1], at[0], p_.m, p_.n);
        const Value im = re + 1;
        Array& c = *global_[2];
        // The old words are taken into registers before they are overwritten.
        const Values result = f.call(epilogue, {keep(inside, sum[0]), keep(inside, sum[1]),
                                                buffered(c.load(re)), buffered(c.load(im))});
        done.push_back(
            every(elementsOf(lane), join({c.store(re, result[0]), c.store(im, result[1])})));
    }

    const Cgemm& p_;
    const Buffers& buffers_;
    size_t items_; ///< of each lane
    size_t across_, down_;
    size_t tiles_; ///< a tile of zeros stands for none
    Module module_;
    std::array<Array*, 3> global_{};
    std::array<Array*, 4> shared_{}; ///< the real and imaginary parts of A's tile, and of B's
    Value start_;
};

} // namespace

std::string Cgemm::circuit(const Buffers& buffers) const {
    return Generator(*this, buffers).text();
}

} // namespace sluice::models
