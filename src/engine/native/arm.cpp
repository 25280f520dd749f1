// The back end for AArch64. It uses only what the first version of that has.

#include "engine/native/arm_operators.h"

namespace sluice::engine::native::arm64 {
namespace {

constexpr Reg handedOnArm[] = {28, 27, 26, 25, 24, 23, 22, 14, 13, 12, 11, 10};
constexpr uint32_t keptOnArm = 0x7FU << 22;
/// A call keeps v8 to v15, so code that had them would have to save them.
constexpr Convention conventionOfArm{.slotBase = slotBase.id(),
                                     .frameBase = frameBase.id(),
                                     .scratch = second.id(),
                                     .general = 0x7FFF | keptOnArm,
                                     .floats = 0xFFFF00FF,
                                     .keptByCalls = keptOnArm,
                                     .handed = handedOnArm};
/// A conditional branch reaches so far, and no instruction of a block takes more than so many
/// bytes.
constexpr size_t reachOfABranch = size_t{1} << 20;
constexpr size_t mostBytes = 128;

/// Calls one of the runtime's functions, whose other arguments have been set.
template <class Function>
void callRuntime(Assembler& a, const Runtime& runtime, Function* function) {
    a.mov(a64::x0, addressOf(&runtime));
    a.mov(second, addressOf(function));
    a.blr(second);
}

class Writer final : public BlockWriter {
public:
    Writer(Assembly& assembly, Assembler& assembler, const Block& block, uint32_t number,
           Allocator& allocator)
        : assembly_(assembly), a_(assembler), block_(block), number_(number), r_(allocator),
          operators_(a_, block, r_, assembly) {}

    void begin(bool reports) override {
        if (block_.cycles > 0) {
            a_.addNumber(first, cycleRegister, block_.cycles);
            leaveIfAbove(Runtime::Until, assembly_.labelOf(block_.tooLong));
        }
        if (reports) {
            a_.ldr(first, frameAt(Runtime::LogEnd));
            leaveIfAbove(Runtime::LogLimit, assembly_.returnWith(Target::block(number_)));
        }
    }

    void end() override {
        if (block_.counted)
            count(conventionOfArm.frameAt(Runtime::tallyOf(number_)));
        if (block_.cycles > 0)
            a_.addNumber(cycleRegister, cycleRegister, block_.cycles);
    }

    void write(Value value) override {
        const Instruction& i = block_.code[value];
        const auto [a, b, c] = i.operands;
        switch (i.kind) {
        case Kind::Read: return read(i.number, a);
        case Kind::Write: return write(i.number, a, b);
        case Kind::Pick: {
            const a64::Mem slot = slotAt(i.lower(), a);
            a_.ldr(a64::x(r_.resultOver(a)), slot);
            return;
        }
        case Kind::Put: {
            r_.leaveSlot(i.lower());
            const a64::Gp stored = in(a);
            a_.str(stored, slotAt(i.upper(), b));
            return;
        }
        case Kind::Guard: guard(i); break;
        case Kind::Lookup: lookUp(i); break;
        case Kind::Call: call(i); break;
        case Kind::Count: count({r_.inGeneral(a), -int32_t{sizeof(Tally)}}); break;
        case Kind::Report: report(i); break;
        case Kind::Step: step(i); break;
        default: return operators_.write(value);
        }
        operators_.forgetFlags();
    }

private:
    a64::Gp in(Value value) { return a64::x(r_.inGeneral(value)); }
    a64::Mem frameAt(uint32_t word) { return a_.at(conventionOfArm.frameAt(word)); }

    a64::Mem slotAt(uint32_t slot, Value distance) {
        const a64::Gp index = in(distance);
        a_.addNumber(first, slotBase, 8 * uint64_t{slot});
        return a64::ptr(first, index, a64::lsl(3));
    }

    void leaveIfAbove(Runtime::Word limit, const asmjit::Label& label) {
        a_.ldr(second, frameAt(limit));
        a_.cmp(first, second);
        a_.branchIf(CondCode::kHI, label);
    }

    const Words& arrayAt(uint64_t array) const {
        return assembly_.runtime.workspace().state.arrays[array];
    }

    a64::Mem wordOf(uint64_t array, Value address) {
        const a64::Gp index = in(address);
        a_.mov(first, addressOf(arrayAt(array).data()));
        return a64::ptr(first, index, a64::lsl(std::countr_zero(arrayAt(array).bytes())));
    }

    void read(uint64_t array, Value address) {
        const unsigned bytes = arrayAt(array).bytes();
        const a64::Mem word = wordOf(array, address);
        const Reg to = r_.resultOver(address);
        bytes == 8   ? a_.ldr(a64::x(to), word)
        : bytes == 4 ? a_.ldr(a64::w(to), word)
        : bytes == 2 ? a_.ldrh(a64::w(to), word)
                     : a_.ldrb(a64::w(to), word);
    }

    void write(uint64_t array, Value address, Value value) {
        const unsigned bytes = arrayAt(array).bytes();
        const Reg from = r_.inGeneral(value);
        const a64::Mem word = wordOf(array, address);
        bytes == 8   ? a_.str(a64::x(from), word)
        : bytes == 4 ? a_.str(a64::w(from), word)
        : bytes == 2 ? a_.strh(a64::w(from), word)
                     : a_.strb(a64::w(from), word);
    }

    void guard(const Instruction& i) {
        const auto [a, b, c] = i.operands;
        CondCode exits = CondCode::kNE;
        if (const auto wanted = r_.constantOf(b);
            wanted && *wanted <= 1 && setsFlags(block_.code[a]))
            exits = *wanted ? asmjit::arm::negate_cond(operators_.condition(a))
                            : operators_.condition(a);
        else
            operators_.compare(a, b);
        a_.branchIf(exits, assembly_.labelOf(i.target()));
    }

    void lookUp(const Instruction& i) {
        const a64::Gp row = in(i.operands[0]);
        const a64::Gp column = in(i.operands[1]);
        const a64::Gp result = a64::x(r_.result());
        const asmjit::Label missed = a_.new_label();
        const asmjit::Label found = a_.new_label();
        a_.ldr(result, a64::ptr(row, column, a64::lsl(3)));
        a_.cmp(result, 0);
        a_.branchIf(CondCode::kEQ, missed);
        a_.bind(found);

        const asmjit::Label fill = assembly_.fillLabel();
        assembly_.rareCases.emplace_back([=, &assembly = assembly_, &a = a_] {
            a.bind(missed);
            a.mov(first, i.upper());
            a.mov(second, row);
            a.mov(extra, column);
            a.bl(fill);
            a.mov(result, second);
            a.cmp(result, 0);
            a.branchIf(CondCode::kNE, found);
            a.b(assembly.labelOf(i.target()));
        });
    }

    void count(Address tally) {
        const auto field = [&](size_t offset) {
            return a_.at({tally.base, tally.offset + static_cast<int32_t>(offset)});
        };
        a_.ldr(first, field(offsetof(Tally, count)));
        a_.ldr(second, field(offsetof(Tally, first)));
        a_.cmp(first, 0);
        a_.csel(second, cycleRegister, second, CondCode::kEQ);
        a_.add(first, first, 1);
        a_.str(first, field(offsetof(Tally, count)));
        a_.str(second, field(offsetof(Tally, first)));
        a_.str(cycleRegister, field(offsetof(Tally, last)));
    }

    void call(const Instruction& i) {
        const Runtime::CallSite site = assembly_.runtime.addCallSite(i);
        r_.storeAll(conventionOfArm.frameAt(site.arguments), block_.operands(i));
        r_.vacateForCall();
        a_.mov(a64::x1, site.number);
        callRuntime(a_, assembly_.runtime, Runtime::call);
        a_.mov(a64::x(r_.result()), a64::x0);
    }

    /// The record is always written, and the log grows by it if the report is enabled.
    void report(const Instruction& i) {
        const auto values = block_.operands(i).subspan(1);
        const CondCode enabled = operators_.condition(block_.operands(i)[0]);
        r_.unpin();
        a_.ldr(first, frameAt(Runtime::LogEnd));
        a_.mov(second, assembly_.runtime.addReportSite(i));
        a_.stp(second, cycleRegister, a64::ptr(first));
        r_.storeAll({first.id(), 8 * Runtime::recordHead}, values);
        a_.addNumber(second, first, 8 * (Runtime::recordHead + values.size()));
        a_.csel(second, second, first, enabled);
        a_.str(second, frameAt(Runtime::LogEnd));
    }

    void step(const Instruction& i) {
        const logic::DeviceSpec& spec = assembly_.runtime.workspace().netlist.devices[i.number];
        const asmjit::Label idle = a_.new_label();
        const CondCode enabled = operators_.condition(i.operands[0]);
        r_.leaveSlots();
        r_.vacateForCall();
        a_.branchIf(asmjit::arm::negate_cond(enabled), idle);
        a_.mov(a64::x1, addressOf(spec.device.get()));
        a_.addNumber(a64::x2, slotBase, 8 * uint64_t{spec.firstRegister});
        callRuntime(a_, assembly_.runtime, Runtime::step);
        a_.bind(idle);
    }

    Assembly& assembly_;
    Assembler& a_;
    const Block& block_;
    uint32_t number_;
    Allocator& r_;
    OperatorWriter operators_;
};

class ArmAssembly final : public Assembly {
public:
    ArmAssembly(Runtime& target, size_t size) : Assembly(target) {
        a_.isLarge = size * mostBytes > reachOfABranch;
    }

    void move(Reg to, Reg from) override { a_.mov(a64::x(to), a64::x(from)); }
    void moveConstant(Reg to, uint64_t value) override { a_.mov(a64::x(to), value); }
    void moveToFloat(Reg to, Reg from) override { a_.fmov(a64::d(to), a64::x(from)); }
    void moveFromFloat(Reg to, Reg from) override { a_.fmov(a64::x(to), a64::d(from)); }
    void load(Reg to, Address from) override {
        from.bytes == 1 ? a_.ldrb(a64::w(to), a_.at(from))
                        : a_.ldr(from.bytes == 8 ? a64::Gp(a64::x(to)) : a64::w(to), a_.at(from));
    }
    void loadFloat(Reg to, Address from) override { a_.ldr(a64::d(to), a_.at(from)); }
    void store(Address to, Reg from) override { a_.str(a64::x(from), a_.at(to)); }
    void storeFloat(Address to, Reg from) override { a_.str(a64::d(from), a_.at(to)); }
    bool storeConstant(Address to, uint64_t value) override {
        return value == 0 && a_.str(a64::xzr, a_.at(to)) == noError;
    }

private:
    /// x19 to x30 are saved in pairs.
    static constexpr Reg firstSaved = 19;
    static constexpr int32_t savedBytes = 96;

    asmjit::BaseAssembler& assembler() override { return a_; }
    const Convention& convention() const override { return conventionOfArm; }
    std::unique_ptr<BlockWriter> writerFor(const Block& block, uint32_t number,
                                           Allocator& allocator) override {
        return std::make_unique<Writer>(*this, a_, block, number, allocator);
    }
    void jump(const asmjit::Label& label) override { a_.b(label); }

    void writeEntry() override {
        a_.sub(a64::sp, a64::sp, savedBytes);
        for (int32_t i = 0; 8 * i < savedBytes; i += 2)
            a_.stp(a64::x(firstSaved + i), a64::x(firstSaved + i + 1), a64::ptr(a64::sp, 8 * i));
        a_.mov(frameBase, a64::x0);
        a_.mov(slotBase, a64::x1);
        load(cycleRegister.id(), conventionOfArm.frameAt(Runtime::Cycle));
        a_.br(a64::x2);
    }

    void writeExit() override {
        store(conventionOfArm.frameAt(Runtime::Cycle), cycleRegister.id());
        a_.mov(a64::x0, second);
        for (int32_t i = 0; 8 * i < savedBytes; i += 2)
            a_.ldp(a64::x(firstSaved + i), a64::x(firstSaved + i + 1), a64::ptr(a64::sp, 8 * i));
        a_.add(a64::sp, a64::sp, savedBytes);
        a_.ret(a64::x30);
    }

    /// The table is in `first`, the row in `second` and the column in `extra`. The entry comes back
    /// in `second`.
    void writeFill() override {
        constexpr int32_t bytes = 2 * 32 * 8;
        constexpr uint32_t general = (conventionOfArm.general & ~keptOnArm) | 1U << 30;
        const auto forEachSaved = [&](asmjit::InstId ofGeneral, asmjit::InstId ofFloat) {
            for (int32_t reg = 0; reg < 32; ++reg) {
                if (general >> reg & 1)
                    a_.emit(ofGeneral, a64::x(reg), a64::ptr(a64::sp, 8 * reg));
                if (conventionOfArm.floats >> reg & 1)
                    a_.emit(ofFloat, a64::d(reg), a64::ptr(a64::sp, bytes / 2 + 8 * reg));
            }
        };
        a_.sub(a64::sp, a64::sp, bytes);
        forEachSaved(a64::Inst::kIdStr, a64::Inst::kIdStr_v);
        store(conventionOfArm.frameAt(Runtime::Cycle), cycleRegister.id());
        a_.mov(a64::x1, first);
        a_.mov(a64::x2, second);
        a_.mov(a64::x3, extra);
        callRuntime(a_, runtime, Runtime::fill);
        a_.mov(second, a64::x0);
        forEachSaved(a64::Inst::kIdLdr, a64::Inst::kIdLdr_v);
        a_.add(a64::sp, a64::sp, bytes);
        a_.ret(a64::x30);
    }

    Assembler a_;
};

} // namespace
} // namespace sluice::engine::native::arm64

namespace sluice::engine::native {

std::unique_ptr<Assembly> assemblyForArm(Runtime& runtime, size_t size) {
    return std::make_unique<arm64::ArmAssembly>(runtime, size);
}

} // namespace sluice::engine::native
