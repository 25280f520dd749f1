// The back end for x86-64. It uses nothing beyond SSE2, so every such processor runs its code.

#include "engine/native/x86_operators.h"

namespace sluice::engine::native::x64 {
namespace {

constexpr x86::Gp calleeSaved[] = {x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
constexpr x86::Gp callerSaved[] = {x86::rdx, x86::rsi, x86::rdi, x86::r8,
                                   x86::r9,  x86::r10, x86::r11};

constexpr uint32_t setOf(std::initializer_list<x86::Gp> registers) {
    uint32_t set = 0;
    for (const x86::Gp& reg : registers)
        set |= 1U << reg.id();
    return set;
}

constexpr Reg handedRegisters[] = {15, 14, 13, 11, 10, 9};
constexpr Convention conventionOfX86{
    .slotBase = slotBase.id(),
    .frameBase = frameBase.id(),
    .scratch = x86::rax.id(),
    .general = 0xFFFF & ~setOf({x86::rax, x86::rcx, x86::rsp, slotBase, frameBase, cycleRegister}),
    .floats = 0x7FFF,
    .keptByCalls = setOf({x86::r13, x86::r14, x86::r15}),
    .handed = handedRegisters};

/// Calls one of the runtime's functions, whose other arguments have been set.
template <class Function>
void callRuntime(x86::Assembler& a, const Runtime& runtime, Function* function) {
    a.mov(x86::rdi, addressOf(&runtime));
    a.mov(x86::rax, addressOf(function));
    a.call(x86::rax);
}

class Writer final : public BlockWriter {
public:
    Writer(Assembly& assembly, x86::Assembler& assembler, const Block& block, uint32_t number,
           Allocator& allocator)
        : assembly_(assembly), a_(assembler), block_(block), number_(number), r_(allocator),
          o_(a_, r_), operators_(a_, block, r_, assembly) {}

    void begin(bool reports) override {
        if (block_.cycles == 1) {
            a_.cmp(cycleRegister, frameAt(Runtime::Until));
            a_.jae(assembly_.labelOf(block_.tooLong));
        } else if (block_.cycles > 0) {
            a_.lea(x86::rax, x86::ptr(cycleRegister, static_cast<int32_t>(block_.cycles)));
            a_.cmp(x86::rax, frameAt(Runtime::Until));
            a_.ja(assembly_.labelOf(block_.tooLong));
        }
        if (reports) {
            a_.mov(x86::rax, frameAt(Runtime::LogEnd));
            a_.cmp(x86::rax, frameAt(Runtime::LogLimit));
            a_.ja(assembly_.returnWith(Target::block(number_)));
        }
    }

    void end() override {
        if (block_.counted)
            count(frameAt(Runtime::tallyOf(number_)));
        if (block_.cycles > 0)
            a_.add(cycleRegister, block_.cycles);
    }

    void write(Value value) override {
        const Instruction& i = block_.code[value];
        const auto [a, b, c] = i.operands;
        switch (i.kind) {
        case Kind::Read: return read(i.number, a);
        case Kind::Pick: {
            const x86::Mem slot = slotAt(i.lower(), o_.inGp(a));
            a_.mov(x86::gpq(r_.resultOver(a)), slot);
            return;
        }
        case Kind::Put:
            r_.leaveSlot(i.lower());
            return o_.storeInto(slotAt(i.upper(), o_.inGp(b)), a);
        case Kind::Write: return write(i.number, a, b);
        case Kind::Guard: guard(i); break;
        case Kind::Lookup: lookUp(i); break;
        case Kind::Call: call(i); break;
        case Kind::Count: count(x86::qword_ptr(o_.inGp(a), -int32_t{sizeof(Tally)})); break;
        case Kind::Report: report(i); break;
        case Kind::Step: step(i); break;
        default: return operators_.write(value);
        }
        operators_.forgetFlags();
    }

private:
    x86::Mem wordOf(uint64_t array, Value address) {
        const State& state = assembly_.runtime.workspace().state;
        const auto known = r_.constantOf(address);
        const unsigned bytes = state.arrays[array].bytes();
        const uint64_t words = addressOf(state.arrays[array].data() + bytes * known.value_or(0));
        const auto distance = static_cast<int64_t>(words - addressOf(state.slots.data()));
        const bool isNear = distance == static_cast<int32_t>(distance);
        if (!isNear)
            a_.mov(x86::rax, words);
        x86::Mem word = x86::ptr(isNear ? slotBase : x86::rax,
                                 isNear ? static_cast<int32_t>(distance) : 0, bytes);
        if (!known)
            word.set_index(o_.inGp(address), std::countr_zero(bytes));
        return word;
    }

    void read(uint64_t array, Value address) {
        const x86::Mem word = wordOf(array, address);
        const x86::Gp result = x86::gpq(r_.resultOver(address));
        if (word.size() < 4)
            a_.movzx(result.r32(), word);
        else
            a_.mov(word.size() == 4 ? x86::Gp(result.r32()) : result, word);
    }

    void write(uint64_t array, Value address, Value value) {
        const unsigned bytes = assembly_.runtime.workspace().state.arrays[array].bytes();
        if (bytes == 8)
            return o_.storeInto(wordOf(array, address), value);
        const x86::Gp whole = o_.inGp(value);
        a_.mov(wordOf(array, address), bytes == 4   ? x86::Gp(whole.r32())
                                       : bytes == 2 ? x86::Gp(whole.r16())
                                                    : x86::Gp(whole.r8()));
    }

    void guard(const Instruction& i) {
        const auto [a, b, c] = i.operands;
        const Instruction& tested = block_.code[a];
        const auto wanted = r_.constantOf(b);
        x86::CondCode exits = x86::CondCode::kNE;
        if (wanted && *wanted <= 1 &&
            (setsFlags(tested) || (!tested.isOperator() && tested.width == 1))) {
            exits = *wanted ? x86::negate_cond(operators_.condition(a)) : operators_.condition(a);
        } else {
            const asmjit::Operand right = o_.anywhere(b, false);
            a_.emit(x86::Inst::kIdCmp, right.is_mem() ? o_.inGp(a) : o_.inGpOrMemory(a, false),
                    right);
        }
        a_.j(exits, assembly_.labelOf(i.target()));
    }

    void lookUp(const Instruction& i) {
        const x86::Gp row = o_.inGp(i.operands[0]);
        const x86::Gp column = o_.inGp(i.operands[1]);
        const x86::Gp result = x86::gpq(r_.result());
        const asmjit::Label missed = a_.new_label();
        const asmjit::Label found = a_.new_label();
        a_.mov(result, x86::qword_ptr(row, column, 3));
        a_.test(result, result);
        a_.jz(missed);
        a_.bind(found);

        const asmjit::Label fill = assembly_.fillLabel();
        assembly_.rareCases.emplace_back([=, &assembly = assembly_, &a = a_] {
            a.bind(missed);
            a.mov(x86::rax, i.upper());
            a.movq(x86::xmm15, x86::rax);
            a.mov(x86::rax, row);
            a.mov(x86::rcx, column);
            a.call(fill);
            a.mov(result, x86::rax);
            a.test(x86::rax, x86::rax);
            a.jnz(found);
            a.jmp(assembly.labelOf(i.target()));
        });
    }

    void count(const x86::Mem& tally) {
        const asmjit::Label first = a_.new_label();
        const asmjit::Label counts = a_.new_label();
        a_.cmp(tally.clone_adjusted(offsetof(Tally, count)), 0);
        a_.je(first);
        a_.bind(counts);
        assembly_.rareCases.emplace_back([=, &a = a_] {
            a.bind(first);
            a.mov(tally.clone_adjusted(offsetof(Tally, first)), cycleRegister);
            a.jmp(counts);
        });
        a_.inc(tally.clone_adjusted(offsetof(Tally, count)));
        a_.mov(tally.clone_adjusted(offsetof(Tally, last)), cycleRegister);
    }

    void call(const Instruction& i) {
        const Runtime::CallSite site = assembly_.runtime.addCallSite(i);
        r_.storeAll(conventionOfX86.frameAt(site.arguments), block_.operands(i));
        r_.vacateForCall();
        a_.mov(x86::esi, site.number);
        callRuntime(a_, assembly_.runtime, Runtime::call);
        a_.mov(x86::gpq(r_.result()), x86::rax);
    }

    /// The record is always written, and the log grows by it if the report is enabled.
    void report(const Instruction& i) {
        const Value enable = block_.operands(i)[0];
        const auto values = block_.operands(i).subspan(1);
        const auto bytes = static_cast<int32_t>(8 * (Runtime::recordHead + values.size()));
        const bool always = r_.constantOf(enable) == 1;
        const x86::CondCode enabled = always ? x86::CondCode{} : operators_.condition(enable);
        r_.unpin();
        a_.mov(x86::rax, frameAt(Runtime::LogEnd));
        a_.mov(x86::qword_ptr(x86::rax), assembly_.runtime.addReportSite(i));
        a_.mov(x86::qword_ptr(x86::rax, 8), cycleRegister);
        r_.storeAll({x86::rax.id(), 8 * Runtime::recordHead}, values);
        a_.lea(x86::rcx, x86::ptr(x86::rax, bytes));
        if (!always)
            a_.cmov(x86::negate_cond(enabled), x86::rcx, x86::rax);
        a_.mov(frameAt(Runtime::LogEnd), x86::rcx);
    }

    void step(const Instruction& i) {
        const logic::DeviceSpec& spec = assembly_.runtime.workspace().netlist.devices[i.number];
        const asmjit::Label idle = a_.new_label();
        const bool always = r_.constantOf(i.operands[0]) == 1;
        const x86::CondCode enabled =
            always ? x86::CondCode{} : operators_.condition(i.operands[0]);
        r_.leaveSlots();
        r_.vacateForCall();
        if (!always)
            a_.j(x86::negate_cond(enabled), idle);
        a_.mov(x86::rsi, addressOf(spec.device.get()));
        a_.lea(x86::rdx, memoryAt(conventionOfX86.slotAt(spec.firstRegister)));
        callRuntime(a_, assembly_.runtime, Runtime::step);
        a_.bind(idle);
    }

    Assembly& assembly_;
    x86::Assembler& a_;
    const Block& block_;
    uint32_t number_;
    Allocator& r_;
    Operands o_;
    OperatorWriter operators_;
};

class X86Assembly final : public Assembly {
public:
    using Assembly::Assembly;

    void move(Reg to, Reg from) override { a_.mov(x86::gpq(to), x86::gpq(from)); }
    void moveConstant(Reg to, uint64_t value) override {
        a_.mov(value >> 32 ? x86::Gp(x86::gpq(to)) : x86::gpd(to), asmjit::Imm(value));
    }
    void moveToFloat(Reg to, Reg from) override { a_.movq(x86::xmm(to), x86::gpq(from)); }
    void moveFromFloat(Reg to, Reg from) override { a_.movq(x86::gpq(to), x86::xmm(from)); }
    void load(Reg to, Address from) override {
        from.bytes == 1
            ? a_.movzx(x86::gpd(to), memoryAt(from))
            : a_.mov(from.bytes == 8 ? x86::Gp(x86::gpq(to)) : x86::gpd(to), memoryAt(from));
    }
    void loadFloat(Reg to, Address from) override { a_.movq(x86::xmm(to), memoryAt(from)); }
    void store(Address to, Reg from) override { a_.mov(memoryAt(to), x86::gpq(from)); }
    void storeFloat(Address to, Reg from) override { a_.movq(memoryAt(to), x86::xmm(from)); }
    bool storeConstant(Address to, uint64_t value) override {
        return value <= INT32_MAX && a_.mov(memoryAt(to), asmjit::Imm(value)) == noError;
    }

private:
    asmjit::BaseAssembler& assembler() override { return a_; }
    const Convention& convention() const override { return conventionOfX86; }
    std::unique_ptr<BlockWriter> writerFor(const Block& block, uint32_t number,
                                           Allocator& allocator) override {
        return std::make_unique<Writer>(*this, a_, block, number, allocator);
    }
    void jump(const asmjit::Label& label) override { a_.jmp(label); }

    void writeEntry() override {
        for (const x86::Gp& reg : calleeSaved)
            a_.push(reg);
        a_.sub(x86::rsp, 8);
        a_.mov(frameBase, x86::rdi);
        a_.mov(slotBase, x86::rsi);
        a_.mov(cycleRegister, frameAt(Runtime::Cycle));
        a_.jmp(x86::rdx);
    }

    void writeExit() override {
        a_.mov(frameAt(Runtime::Cycle), cycleRegister);
        a_.add(x86::rsp, 8);
        for (size_t i = std::size(calleeSaved); i-- > 0;)
            a_.pop(calleeSaved[i]);
        a_.ret();
    }

    /// The table is in xmm15, the row in rax and the column in rcx.
    void writeFill() override {
        constexpr uint32_t xmms = 15;
        const uint32_t saved = runtime.addWords(xmms);
        for (const x86::Gp& reg : callerSaved) // an odd number, which aligns the stack
            a_.push(reg);
        for (uint32_t i = 0; i < xmms; ++i)
            a_.movq(frameAt(saved + i), x86::xmm(i));
        a_.mov(frameAt(Runtime::Cycle), cycleRegister);
        a_.movq(x86::rsi, x86::xmm15);
        a_.mov(x86::rdx, x86::rax);
        callRuntime(a_, runtime, Runtime::fill);
        for (uint32_t i = 0; i < xmms; ++i)
            a_.movq(x86::xmm(i), frameAt(saved + i));
        for (size_t i = std::size(callerSaved); i-- > 0;)
            a_.pop(callerSaved[i]);
        a_.ret();
    }

    x86::Assembler a_;
};

} // namespace
} // namespace sluice::engine::native::x64

namespace sluice::engine::native {

std::unique_ptr<Assembly> assemblyForX86(Runtime& runtime) {
    return std::make_unique<x64::X86Assembly>(runtime);
}

} // namespace sluice::engine::native
