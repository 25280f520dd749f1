// Words are built on demand, from the outputs back. A gate is built for just the slice that is
// asked for, so control becomes bits and data stays words. That also opens the rings which
// word-wide cells form where no bit does.

#include "rtl/gates.h"

#include <deque>
#include <set>
#include <unordered_map>

#include "logic/compile.h"
#include "rtl/cells.h"
#include "rtl/stepper.h"
#include "rtl/workshop.h"
#include "support/limits.h"

namespace sluice::rtl {

namespace {

using logic::Word;
using Role = Connection::Role;

/// So many bits of a string that has the highest first.
Limbs limbsOfDigits(std::string_view digits, size_t first, unsigned width) {
    Limbs limbs(limbsFor(width));
    for (size_t i = 0; i < width && first + i < digits.size(); ++i)
        limbs[i / 64] |= uint64_t{digits[digits.size() - 1 - first - i] == '1'} << i % 64;
    return limbs;
}

/// Tools make up names such as `n12_q`. Those of the source are better, and the shorter the nearer
/// to the top.
std::pair<bool, size_t> awkwardness(std::string_view name) {
    const std::string_view own = name.substr(name.rfind('.') + 1);
    const bool madeUp =
        own.find('$') != own.npos ||
        (own.size() > 1 && (own[0] == 'n' || own[0] == 'p') && std::isdigit(own[1] & 0x7F));
    return {madeUp, name.size()};
}

class Translator {
public:
    Translator(const Module& module, const Connections& connections)
        : module_(module),
          wordOn_([this](std::span<const uint32_t> bits) { return wordOn(bits); }) {
        gates_.connections = connections;
        for (const Connection& connection : connections)
            addInput(connection);
        for (const Module::Named& net : module.nets)
            noteNet(net);
        for (const Cell& cell : module.cells)
            addCell(cell);
    }

    Gates finish() {
        for (const Connection& connection : gates_.connections) {
            std::vector<logic::Signal>& signals = gates_.outputs.emplace_back();
            const Word word = connection.isOutput() ? wordOn(bitsOf(connection)) : Word();
            for (unsigned i = 0; i < word.limbs(); ++i)
                kept_.push_back(signals.emplace_back(word.limb(i).signal));
        }
        for (; !pending_.empty();
             pending_.pop_front()) // no recursion: a path can be as long as the module
            pending_.front()();

        logic::Netlist& draft = logic_.draft();
        applyReset(draft);
        logic::Compiled compiled = compile(draft);
        for (std::vector<logic::Signal>& signals : gates_.outputs)
            for (logic::Signal& signal : signals)
                signal = compiled.signals[signal];
        std::erase_if(gates_.registers,
                      [&](const Gates::Named& named) { return !compiled.inCore[named.reg]; });
        gates_.netlist = std::move(compiled.netlist);
        return std::move(gates_);
    }

private:
    /// Where a net is driven: a bit of a word that exists, or of a cell's output.
    struct Driver {
        const Cell* cell = nullptr;
        Word word = {};
        unsigned bit = 0;

        bool isBefore(const Driver& next) const {
            return cell == next.cell && word.signal == next.word.signal && bit + 1 == next.bit &&
                   next.bit % 64 != 0;
        }
    };

    logic::Compiled compile(logic::Netlist& draft) const {
        auto compiled = logic::compile(draft, kept_);
        if (!compiled)
            throw ToolFailure{"it has a combinational loop, or a latch"};
        return std::move(*compiled);
    }

    /// Two cycles of reset give the first state. From then on there is none.
    void applyReset(logic::Netlist& draft) const {
        logic::Netlist copy = draft;
        const logic::Compiled compiled = compile(copy);
        Stepper stepper(compiled.netlist);
        for (const logic::Register& reset : resets_)
            stepper.set(reset.index, 1);
        stepper.step();
        stepper.step();
        for (size_t i = 0; i < draft.registers.size(); ++i)
            draft.registers[i].initial = stepper.state().slots[i];
        for (size_t i = 0; i < draft.arrays.size(); ++i)
            draft.arrays[i].initial = stepper.state().arrays[i].unpacked();
        for (const logic::Register& reset : resets_)
            draft.nodes[reset.signal] = logic::Node::constant(0);
    }

    std::span<const uint32_t> bitsOf(const Connection& connection) const {
        const Module::Port* port = module_.port(connection.port);
        if (!port || port->isOutput != connection.isOutput())
            throw ToolFailure{fmt::format("its port {} has the wrong direction", connection.port)};
        return sliceOf(port->bits, connection.offset, connection.width);
    }

    void drives(std::span<const uint32_t> bits, const Cell* cell, Word word) {
        for (unsigned i = 0; i < bits.size(); ++i)
            drivers_[bits[i]] = {cell, word, i};
    }

    void addInput(const Connection& connection) {
        std::vector<logic::RegisterId>& registers = gates_.inputs.emplace_back();
        if (connection.isOutput())
            return;
        if (connection.role == Role::Clock) {
            clock_ = bitsOf(connection)[0];
            return;
        }
        const logic::Register input = logic_.newRegister(logic::Role::Data, connection.width);
        drives(bitsOf(connection), nullptr, input);
        if (connection.role == Role::Reset)
            resets_.push_back(input);
        for (unsigned i = 0; i < input.limbs(); ++i) {
            logic_.draft().registers[input.index + i].driven = true;
            if (connection.role != Role::Reset)
                registers.push_back(static_cast<logic::RegisterId>(input.index + i));
        }
    }

    void noteNet(const Module::Named& net) {
        for (size_t i = 0; i < std::min(net.bits.size(), net.initial.size()); ++i)
            if (net.initial[net.initial.size() - 1 - i] == '1')
                startsAtOne_.insert(net.bits[i]);
        std::string_view& name = names_[net.bits];
        name = name.empty() || awkwardness(net.name) < awkwardness(name) ? net.name : name;
    }

    void requireClock(const Cell& cell, uint32_t clock, bool rising) const {
        if (clock != clock_ || !rising)
            refuseCell(cell, clock == clock_ ? "a register on the falling edge of its clock"
                                             : "a second clock");
    }

    void addCell(const Cell& cell) {
        const std::string_view type = cell.type;
        if (type == "$dff" || type == "$dffe")
            addRegister(cell);
        else if (type == "$mem_v2")
            addMemory(cell);
        else if (type == "$ff" || type.find("latch") != type.npos)
            refuseCell(cell, "a latch");
        else if (cell.connections.contains("Y"))
            drives(cell["Y"], &cell, {});
        else if (type != "$scopeinfo" && type != "$assert" && type != "$assume" &&
                 type != "$cover" && type != "$check" && type != "$print")
            refuseCell(cell, fmt::format("a cell {}, which sluice does not model", type));
    }

    void addRegister(const Cell& cell) {
        requireClock(cell, sliceOf(cell["CLK"], 0, 1)[0], cell.number("CLK_POLARITY") != 0);
        const Bits& held = cell["Q"];
        Limbs initial(limbsFor(held.size()));
        for (size_t i = 0; i < held.size(); ++i)
            initial[i / 64] |= uint64_t{startsAtOne_.contains(held[i])} << i % 64;
        const logic::Register reg = logic_.newRegister(logic::Role::Data, held.size(), initial);
        drives(held, nullptr, reg);

        const auto named = names_.find(held);
        for (unsigned i = 0; named != names_.end() && i < reg.limbs(); ++i)
            gates_.registers.push_back(
                {fmt::format("{}{}", named->second,
                             reg.limbs() > 1 ? fmt::format("_from{}", 64 * i) : ""),
                 static_cast<logic::RegisterId>(reg.index + i)});
        pending_.emplace_back([this, &cell, reg] {
            const Word next = wordOn(sliceOf(cell["D"], 0, reg.width));
            const Word enable =
                cell.type == "$dff" ? logic_.bit(true) : wordOn(sliceOf(cell["EN"], 0, 1));
            reg.next(cell.type == "$dff" || cell.number("EN_POLARITY") != 0
                         ? select(enable, next, reg)
                         : select(enable, reg, next));
        });
    }

    /// The word of a memory that a port names, and whether that is inside.
    std::pair<Word, Word> addressOf(const Cell& cell, std::string_view kind, size_t port) {
        const size_t bits = cell.number("ABITS");
        const Word address = resize(wordOn(sliceOf(cell[kind], port * bits, bits)), 64);
        const Word offset = address - address.like(static_cast<int32_t>(cell.number("OFFSET")));
        return {offset, below(offset, cell.number("SIZE"))};
    }

    void addMemory(const Cell& cell) {
        const uint64_t size = cell.number("SIZE");
        const uint64_t width = cell.number("WIDTH");
        if (width == 0 || width > limits::tokenBits ||
            size > limits::memoryWords / 8 / limbsFor(width))
            refuseCell(cell, "a memory that is too large");
        if (cell.number("RD_CLK_ENABLE") != 0)
            refuseCell(cell, "a memory with a clocked read port, which sluice does not model");
        const std::string& digits = cell.digits("INIT");
        Limbs initial;
        for (size_t word = 0; word < std::min<size_t>(size, digits.size() / width); ++word)
            std::ranges::copy(limbsOfDigits(digits, word * width, width),
                              std::back_inserter(initial));
        const logic::Array array = logic_.array(size, width, initial);

        for (size_t port = 0; port < cell["RD_DATA"].size() / width; ++port) {
            const Word read = logic_.wire(width);
            drives(sliceOf(cell["RD_DATA"], port * width, width), nullptr, read);
            pending_.emplace_back([this, &cell, array, read, port] {
                const auto [offset, inside] = addressOf(cell, "RD_ADDR", port);
                logic_.drive(read, select(inside, array[offset], read.like(0)));
            });
        }
        pending_.emplace_back([this, &cell, array] { addWrites(cell, array); });
    }

    /// A port may write only some bits of a word, over those that earlier ports write in that
    /// cycle.
    void addWrites(const Cell& cell, const logic::Array& array) {
        std::vector<std::array<Word, 3>> earlier;
        for (size_t port = 0; port < cell["WR_CLK"].size(); ++port) {

            requireClock(cell, cell["WR_CLK"][port],
                         limbsOfDigits(cell.digits("WR_CLK_POLARITY"), port, 1)[0] != 0);
            const auto mask = sliceOf(cell["WR_EN"], port * array.width, array.width);
            const bool whole = std::ranges::count(mask, mask[0]) == std::ssize(mask);
            const auto [offset, inside] = addressOf(cell, "WR_ADDR", port);
            const Word writes = (whole ? wordOn(mask.first(1)) : ~equal(wordOn(mask), 0)) & inside;

            Word value = wordOn(sliceOf(cell["WR_DATA"], port * array.width, array.width));
            if (!whole) {
                Word old = array[offset];
                for (const auto& [happens, where, what] : earlier)
                    old = select(happens & equal(where, offset), what, old);
                value = (value & wordOn(mask)) | (old & ~wordOn(mask));
            }
            array.write(decide(writes), offset, value);
            earlier.push_back({writes, offset, value});
        }
    }

    /// It stands for those bits of a cell's output, which are built later.
    Word outputOf(const Cell& cell, unsigned first, unsigned width) {
        const auto [entry, isNew] = built_.try_emplace({&cell, first, width});
        if (isNew) {
            const Word wire = entry->second = logic_.wire(width);
            pending_.emplace_back([this, &cell, first, wire] {
                logic_.drive(wire, computeCell(cell, first, wire.width, wordOn_));
            });
        }
        return entry->second;
    }

    /// So many bits from that one on, which lie in one limb.
    Word runFrom(const Driver& driver, unsigned width) {
        if (driver.cell && isSliceable(*driver.cell))
            return outputOf(*driver.cell, driver.bit, width);
        const Word whole =
            driver.cell ? outputOf(*driver.cell, 0, (*driver.cell)["Y"].size()) : driver.word;
        return resize(whole.limb(driver.bit / 64) >> (driver.bit % 64), width);
    }

    Word limbOn(std::span<const uint32_t> bits) {
        const auto width = static_cast<unsigned>(bits.size());
        const auto driverOf = [&](unsigned i) {
            const auto found = bits[i] < 2 ? drivers_.end() : drivers_.find(bits[i]);
            return found == drivers_.end() ? nullptr : &found->second;
        };
        Word value = logic_.constant(0, width);
        uint64_t ones = 0;
        for (unsigned first = 0, end = 1; first < width; first = end++) {
            const Driver* driver = driverOf(first);
            ones |= uint64_t{bits[first] == 1} << first;
            if (bits[first] == clock_)
                throw ToolFailure{"it uses its clock as a signal"};
            if (!driver)
                continue;

            const bool repeats = end < width && bits[end] == bits[first]; // as a sign does
            while (end < width &&
                   (repeats ? bits[end] == bits[first]
                            : driverOf(end) && driverOf(end - 1)->isBefore(*driverOf(end))))
                ++end;
            const Word run = repeats ? resizeSigned(runFrom(*driver, 1), end - first)
                                     : runFrom(*driver, end - first);
            value = value | resize(run, width) << first;
        }
        return value | logic_.constant(ones, width);
    }

    Word wordOn(std::span<const uint32_t> bits) {
        if (bits.empty() || bits.size() > limits::tokenBits)
            throw ToolFailure{"it has a signal with no bits, or with too many"};
        return logic_.fromLimbs(bits.size(), [&](unsigned i) {
            return limbOn(
                bits.subspan(size_t{64} * i, std::min<size_t>(64, bits.size() - size_t{64} * i)));
        });
    }

    const Module& module_;
    WordOn wordOn_;
    logic::Builder logic_;
    Gates gates_;
    uint32_t clock_ = UINT32_MAX;
    std::vector<logic::Register> resets_;
    std::vector<logic::Signal> kept_;
    std::unordered_map<uint32_t, Driver> drivers_;
    std::set<uint32_t> startsAtOne_;
    std::map<Bits, std::string_view> names_;
    std::map<std::tuple<const Cell*, unsigned, unsigned>, Word> built_;
    std::deque<std::function<void()>> pending_;
};

} // namespace

Gates toGates(const Module& module, const Connections& connections) {
    return Translator(module, connections).finish();
}

} // namespace sluice::rtl
