// The work-groups, with an item for each element of a tile, run one after another. For each tile of
// a group, the items copy A and B into four local memories, wait at a barrier, do their sums, and
// wait again. The lanes work in step, and each takes its items in turn.

#include <bit>

#include "cgemm/lanes.h"

namespace sluice::models {
namespace {

class Generator {
public:
    Generator(const Cgemm& shape, const Buffers& buffers)
        : p_(shape), buffers_(buffers), items_(shape.itemsOfLane()),
          across_(shape.tilesIn(shape.n)), down_(shape.tilesIn(shape.m)),
          tiles_(shape.tilesOfGroup()) {}

    std::string text() {
        if (across_ * down_ == 0) {
            const Function f = declareTop(false);
            f.output("done", start_);
            return module_.text(false);
        }
        const CgemmLanes lanes(module_, p_);
        const Function sums = lanes.sums();
        const Function epilogue = lanes.epilogue();
        const Function f = declareTop(p_.hasPorts);
        for (size_t part = 0; part < 4; ++part)
            shared_.push_back(f.memory(p_.tile * p_.tile, "f32"));

        f.section("A tile starts when the one before has been read.");
        const Channel read = f.feedback("none").named("read");
        const Channel more = ~f.counters({across_ * down_ * tiles_}).last;
        const Channel go = choose(more.delayed(), keep(more, read).buffered(), start_).named("go");
        const Channel staged = stage(go);

        f.section(
            "In each step, each lane reads an element of A and one of B for each of its items.");
        const Channels step = loop(staged, {p_.tile, items_}).index;
        Channels operands;
        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            const Channel item = itemOf(step[1], lane);
            const std::array address{step[0] * p_.tile + (item & (p_.tile - 1)),
                                     (item & -p_.tile) + step[0]};
            for (size_t part = 0; part < 4; ++part)
                operands.push_back(shared_[part].load(address[part / 2]).buffered());
        }
        f.section("The second barrier: every word has left the local memories.");
        read.connect(join(operands).every(items_ * p_.tile));

        const Channels results = f.instance(sums, operands);
        Channels done;
        for (size_t lane = 0; lane < p_.lanes; ++lane)
            if (elementsOf(lane) > 0)
                done.push_back(
                    finishLane(lane, results[2 * lane], results[2 * lane + 1], epilogue));
        f.output("done", join(done));
        return module_.text(false);
    }

private:
    Function declareTop(bool hasPorts) {
        Function f = module_.function(
            "cgemm", fmt::format("Tiles of {0}x{0}, staged in local memories between two barriers.",
                                 p_.tile));
        for (const Buffer& buffer : buffers_)
            global_.push_back(hasPorts ? f.outside(buffer.name, "f32") : arrayOf(f, buffer));
        start_ = f.input("start", "none");
        return f;
    }

    /// An item's number in its group has its x in the low bits, and its y in the high ones.
    Channel itemOf(const Channel& turn, size_t lane) const {
        return affine(turn, p_.lanes, lane).named("item");
    }

    /// An item's element in a tile of a matrix.
    struct Element {
        Channel row, column;
        Channel inside;

        /// Only for those that are inside.
        Channel addressIn(const Cgemm::Matrix& matrix) const {
            return keep(inside, (affine(column, matrix.leading, matrix.offset) + row) * 2)
                .named("address");
        }
    };

    Element elementOf(const Channel& item, const Channel& tileRow, const Channel& tileColumn,
                      size_t rows, size_t columns) const {
        const Channel row = (tileRow * p_.tile + (item & (p_.tile - 1))).named("row");
        const Channel column =
            (tileColumn * p_.tile + (item >> std::countr_zero(p_.tile))).named("column");
        const Channel rowInside = row < rows;
        return {row, column, (rowInside & (column < columns)).named("inside")};
    }

    /// Copies a tile of A and one of B for each token. Gives the first barrier.
    Channel stage(const Channel& go) {
        const Function f = go.function();
        const auto nest = [&] {
            return counters(go.repeated(items_), {across_, down_, tiles_, items_}).index;
        };
        const auto elementsAt = [&](const Channels& at, const Channel& item) {
            return std::array{elementOf(item, at[1], at[2], p_.m, p_.k),
                              elementOf(item, at[2], at[0], p_.k, p_.n)};
        };
        // Behind ports, the requests run ahead of the answers.
        const Channels asking = nest();
        const Channels taking = p_.hasPorts ? nest() : asking;
        Channels stored;
        for (size_t lane = 0; lane < p_.lanes; ++lane) {
            f.section(fmt::format("Lane {} copies its elements, or 0 for those outside.", lane));
            const Channel item = itemOf(taking[3], lane);
            const auto taken = elementsAt(taking, item);
            const auto asked = p_.hasPorts ? elementsAt(asking, itemOf(asking[3], lane)) : taken;
            const std::array address{asked[0].addressIn(p_.a), asked[1].addressIn(p_.b)};
            for (size_t part = 0; part < 4; ++part) {
                const Channel word = global_[part / 2].load(affine(address[part / 2], 1, part % 2));
                stored.push_back(
                    shared_[part].store(item, choose(taken[part / 2].inside, word, 0)));
            }
        }
        f.section("The first barrier: both tiles are in the local memories.");
        return join(stored).every(items_).named("staged");
    }

    size_t elementsOf(size_t lane) const {
        size_t elements = 0;
        for (size_t item = lane; item < p_.tile * p_.tile; item += p_.lanes)
            elements +=
                shareOf(p_.m, p_.tile, item % p_.tile) * shareOf(p_.n, p_.tile, item / p_.tile);
        return elements;
    }

    /// Gives a token once all the lane's elements are stored.
    Channel finishLane(size_t lane, const Channel& sr, const Channel& si,
                       const Function& epilogue) {
        const Function f = start_.function();
        f.section(fmt::format("Lane {} updates its elements of C.", lane));
        const auto elementAt = [&](const Channels& at) {
            return elementOf(itemOf(at[2], lane), at[1], at[0], p_.m, p_.n);
        };
        const Element old = elementAt(counters(sr, {across_, down_, items_}).index);
        const Channel from = old.addressIn(p_.c);
        const Memory& c = global_[2];
        // The old words are taken into registers before they are overwritten.
        const Channels result =
            f.instance(epilogue, {keep(old.inside, sr), keep(old.inside, si),
                                  c.load(from).buffered(), c.load(from + 1).buffered()});
        const Channel to = from.buffered(stagesOfAddress);
        return join({c.store(to, result[0]), c.store(to + 1, result[1])}).every(elementsOf(lane));
    }

    static constexpr size_t stagesOfAddress = 2;

    const Cgemm& p_;
    const Buffers& buffers_;
    size_t items_; ///< of each lane
    size_t across_, down_, tiles_;
    Module module_;
    std::vector<Memory> global_;
    std::vector<Memory> shared_; ///< the real and imaginary parts of A's tile, and of B's
    Channel start_;
};

} // namespace

std::string Cgemm::circuit(const Buffers& buffers) const {
    return Generator(*this, buffers).text();
}

} // namespace sluice::models
