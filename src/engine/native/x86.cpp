// The back end for x86-64. It uses nothing beyond SSE2, so every such processor runs its code.

#include <algorithm>
#include <map>

#include "engine/native/x86_operators.h"

namespace sluice::engine::native {
namespace {

using code::Target;

constexpr x86::Gp calleeSaved[] = {x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
constexpr x86::Gp callerSaved[] = {x86::rdx, x86::rsi, x86::rdi, x86::r8,
                                   x86::r9,  x86::r10, x86::r11};

template <class Pointer>
asmjit::Imm addressOf(Pointer pointer) {
    return reinterpret_cast<uint64_t>(pointer);
}

/// What the blocks of one program share while they are written.
struct Assembly : asmjit::ErrorHandler {
    explicit Assembly(Runtime& target) : runtime(target) {
        holder.init(asmjit::Environment::host());
        holder.setErrorHandler(this);
        holder.attach(&a);
        fill = a.newLabel();
    }

    void handleError(asmjit::Error error, const char* message,
                     asmjit::BaseEmitter* /*origin*/) override {
        if (error == asmjit::kErrorOutOfMemory)
            throw std::bad_alloc();
        throw std::logic_error(message);
    }

    /// The code that returns with this target.
    asmjit::Label returnWith(Target target) {
        asmjit::Label& label = returns[target.bits];
        if (!label.isValid())
            label = a.newLabel();
        return label;
    }
    asmjit::Label labelOf(Target target) {
        return target.leaves() ? returnWith(target) : blocks[target.number()];
    }

    /// Calls one of the runtime's functions, whose other arguments have been set.
    template <class Function>
    void call(Function* function) {
        a.mov(x86::rdi, addressOf(&runtime));
        a.mov(x86::rax, addressOf(function));
        a.call(x86::rax);
    }

    Runtime& runtime;
    asmjit::CodeHolder holder;
    x86::Assembler a;
    std::vector<asmjit::Label> blocks;
    std::map<uint32_t, asmjit::Label> returns;
    asmjit::Label fill;
    bool fills = false;
    std::vector<uint32_t> spareWords;
    RareCases rareCases;
};

class BlockWriter {
public:
    BlockWriter(Assembly& assembly, const Block& block, uint32_t number)
        : assembly_(assembly), a_(assembly.a), block_(block), number_(number),
          r_(a_, block, assembly.runtime, assembly.spareWords),
          operators_(a_, block, r_, assembly.rareCases) {}

    void write() {
        a_.bind(assembly_.blocks[number_]);
        if (block_.cycles > 0) {
            a_.lea(x86::rax, x86::ptr(cycleRegister, static_cast<int32_t>(block_.cycles)));
            a_.cmp(x86::rax, frameAt(Runtime::Until));
            a_.ja(assembly_.labelOf(block_.tooLong));
        }
        if (std::ranges::count(block_.code, Kind::Report, &Instruction::kind) > 0) {
            a_.mov(x86::rax, frameAt(Runtime::LogEnd));
            a_.cmp(x86::rax, frameAt(Runtime::LogLimit));
            a_.ja(assembly_.returnWith(Target::block(number_)));
        }
        for (Value value = 0; value < block_.code.size(); ++value) {
            const Instruction& i = block_.code[value];
            if (i.kind == Kind::Constant || i.kind == Kind::Load || r_.uses().isFolded(value))
                continue;
            r_.start(value);
            i.isOperator() ? operators_.write(value) : write(i);
            r_.finish();
        }
        if (block_.counted)
            count(frameAt(Runtime::tallyOf(number_)));
        if (block_.cycles > 0)
            a_.add(cycleRegister, block_.cycles);
        if (block_.next != Target::block(number_ + 1))
            a_.jmp(assembly_.labelOf(block_.next));
    }

private:
    void write(const Instruction& i) {
        const auto [a, b, c] = i.operands;
        switch (i.kind) {
        case Kind::Read: return read(i.number, a);
        case Kind::Pick: {
            const x86::Mem slot = slotAt(i.lower(), r_.inGp(a));
            a_.mov(r_.resultOver(a), slot);
            return;
        }
        case Kind::Put:
            r_.leaveSlot(i.lower());
            return r_.storeInto(slotAt(i.upper(), r_.inGp(b)), a);
        case Kind::Write: return write(i.number, a, b);
        case Kind::Store: return r_.store(i.number, a);
        case Kind::Guard: guard(i); break;
        case Kind::Lookup: lookUp(i); break;
        case Kind::Call: call(i); break;
        case Kind::Count: count(x86::qword_ptr(r_.inGp(a), -int32_t{sizeof(Tally)})); break;
        case Kind::Report: report(i); break;
        default: step(i); break;
        }
        operators_.forgetFlags();
    }

    x86::Mem wordOf(uint64_t array, Value address) {
        const State& state = assembly_.runtime.workspace().state;
        const auto known = r_.constantOf(address);
        const unsigned bytes = state.arrays[array].bytes();
        const int64_t words =
            addressOf(state.arrays[array].data() + bytes * known.value_or(0)).value();
        const int64_t distance = words - addressOf(state.slots.data()).value();
        const bool isNear = distance == static_cast<int32_t>(distance);
        if (!isNear)
            a_.mov(x86::rax, words);
        x86::Mem word = x86::ptr(isNear ? slotBase : x86::rax,
                                 isNear ? static_cast<int32_t>(distance) : 0, bytes);
        if (!known)
            word.setIndex(r_.inGp(address), std::countr_zero(bytes));
        return word;
    }

    void read(uint64_t array, Value address) {
        const x86::Mem word = wordOf(array, address);
        const x86::Gp result = r_.resultOver(address);
        if (word.size() < 4)
            a_.movzx(result.r32(), word);
        else
            a_.mov(word.size() == 4 ? x86::Gp(result.r32()) : result, word);
    }

    void write(uint64_t array, Value address, Value value) {
        const unsigned bytes = assembly_.runtime.workspace().state.arrays[array].bytes();
        if (bytes == 8)
            return r_.storeInto(wordOf(array, address), value);
        const x86::Gp whole = r_.inGp(value);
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
            exits = *wanted ? x86::negateCond(operators_.condition(a)) : operators_.condition(a);
        } else {
            const asmjit::Operand right = r_.anywhere(b, false);
            a_.emit(x86::Inst::kIdCmp, right.isMem() ? r_.inGp(a) : r_.inGpOrMemory(a, false),
                    right);
        }
        a_.j(exits, assembly_.labelOf(i.target()));
    }

    void lookUp(const Instruction& i) {
        const x86::Gp row = r_.inGp(i.operands[0]);
        const x86::Gp column = r_.inGp(i.operands[1]);
        const x86::Gp result = r_.result();
        const asmjit::Label missed = a_.newLabel();
        const asmjit::Label found = a_.newLabel();
        a_.mov(result, x86::qword_ptr(row, column, 3));
        a_.test(result, result);
        a_.jz(missed);
        a_.bind(found);

        assembly_.fills = true;
        assembly_.rareCases.emplace_back([=, &assembly = assembly_, &a = a_] {
            a.bind(missed);
            a.mov(x86::rax, i.upper());
            a.movq(x86::xmm15, x86::rax);
            a.mov(x86::rax, row);
            a.mov(x86::rcx, column);
            a.call(assembly.fill);
            a.mov(result, x86::rax);
            a.test(x86::rax, x86::rax);
            a.jnz(found);
            a.jmp(assembly.labelOf(i.target()));
        });
    }

    void count(const x86::Mem& tally) {
        const asmjit::Label first = a_.newLabel();
        const asmjit::Label counts = a_.newLabel();
        a_.cmp(tally.cloneAdjusted(offsetof(Tally, count)), 0);
        a_.je(first);
        a_.bind(counts);
        assembly_.rareCases.emplace_back([=, &a = a_] {
            a.bind(first);
            a.mov(tally.cloneAdjusted(offsetof(Tally, first)), cycleRegister);
            a.jmp(counts);
        });
        a_.inc(tally.cloneAdjusted(offsetof(Tally, count)));
        a_.mov(tally.cloneAdjusted(offsetof(Tally, last)), cycleRegister);
    }

    void storeAll(x86::Mem to, std::span<const Value> values) {
        for (const Value value : values) {
            r_.storeInto(to, value);
            r_.unpin();
            to.addOffset(8);
        }
    }

    void call(const Instruction& i) {
        const Runtime::CallSite site = assembly_.runtime.addCallSite(i);
        storeAll(frameAt(site.arguments), block_.operands(i));
        r_.vacateForCall();
        a_.mov(x86::esi, site.number);
        assembly_.call(Runtime::call);
        a_.mov(r_.result(), x86::rax);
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
        storeAll(x86::qword_ptr(x86::rax, 8 * Runtime::recordHead), values);
        a_.lea(x86::rcx, x86::ptr(x86::rax, bytes));
        if (!always)
            a_.cmov(x86::negateCond(enabled), x86::rcx, x86::rax);
        a_.mov(frameAt(Runtime::LogEnd), x86::rcx);
    }

    void step(const Instruction& i) {
        const logic::DeviceSpec& spec = assembly_.runtime.workspace().netlist.devices[i.number];
        const asmjit::Label idle = a_.newLabel();
        const bool always = r_.constantOf(i.operands[0]) == 1;
        const x86::CondCode enabled =
            always ? x86::CondCode{} : operators_.condition(i.operands[0]);
        r_.leaveSlots();
        r_.vacateForCall();
        if (!always)
            a_.j(x86::negateCond(enabled), idle);
        a_.mov(x86::rsi, addressOf(spec.device.get()));
        a_.lea(x86::rdx, slotAt(spec.firstRegister));
        assembly_.call(Runtime::step);
        a_.bind(idle);
    }

    Assembly& assembly_;
    x86::Assembler& a_;
    const Block& block_;
    uint32_t number_;
    Registers r_;
    OperatorWriter operators_;
};

/// This is `Runtime::Enter`.
void writeEntry(x86::Assembler& a) {
    for (const x86::Gp& reg : calleeSaved)
        a.push(reg);
    a.sub(x86::rsp, 8);
    a.mov(frameBase, x86::rdi);
    a.mov(slotBase, x86::rsi);
    a.mov(cycleRegister, frameAt(Runtime::Cycle));
    a.jmp(x86::rdx);
}

void writeReturns(Assembly& assembly) {
    x86::Assembler& a = assembly.a;
    const asmjit::Label exit = a.newLabel();
    for (const auto& [target, label] : assembly.returns) {
        a.bind(label);
        a.mov(x86::eax, target);
        a.jmp(exit);
    }
    a.bind(exit);
    a.mov(frameAt(Runtime::Cycle), cycleRegister);
    a.add(x86::rsp, 8);
    for (size_t i = std::size(calleeSaved); i-- > 0;)
        a.pop(calleeSaved[i]);
    a.ret();
}

/// Calls `Runtime::fill` for the table in xmm15, the row in rax and the column in rcx. It keeps
/// every register that is allocated, so the code around a lookup need not know of it.
void writeFill(Assembly& assembly) {
    constexpr uint32_t xmms = 15;
    x86::Assembler& a = assembly.a;
    const uint32_t saved = assembly.runtime.addWords(xmms);
    a.bind(assembly.fill);
    for (const x86::Gp& reg : callerSaved) // an odd number, which aligns the stack
        a.push(reg);
    for (uint32_t i = 0; i < xmms; ++i)
        a.movq(frameAt(saved + i), x86::xmm(i));
    a.mov(frameAt(Runtime::Cycle), cycleRegister);
    a.movq(x86::rsi, x86::xmm15);
    a.mov(x86::rdx, x86::rax);
    assembly.call(Runtime::fill);
    for (uint32_t i = 0; i < xmms; ++i)
        a.movq(x86::xmm(i), frameAt(saved + i));
    for (size_t i = std::size(callerSaved); i-- > 0;)
        a.pop(callerSaved[i]);
    a.ret();
}

} // namespace
} // namespace sluice::engine::native

namespace sluice::engine::code {

std::unique_ptr<Program> compileNative(std::span<const Block> blocks, const Workspace& workspace) {
    auto runtime = std::make_unique<native::Runtime>(workspace, blocks);
    native::Assembly assembly(*runtime);
    for (size_t i = 0; i < blocks.size(); ++i)
        assembly.blocks.push_back(assembly.a.newLabel());
    native::writeEntry(assembly.a);
    std::vector<uint32_t> offsets;
    for (uint32_t i = 0; i < blocks.size(); ++i) {
        if (blocks[i].cycles > 0 && (i == 0 || blocks[i - 1].next != Target::block(i)))
            assembly.a.align(asmjit::AlignMode::kCode, 16);
        offsets.push_back(static_cast<uint32_t>(assembly.a.offset()));
        native::BlockWriter(assembly, blocks[i], i).write();
    }
    for (const auto& write : assembly.rareCases)
        write();
    writeReturns(assembly);
    if (assembly.fills)
        writeFill(assembly);
    // All jumps are relative and within one section, so the bytes can be run anywhere as they are.
    if (!runtime->install({assembly.a.bufferData(), assembly.a.offset()}, std::move(offsets)))
        return nullptr;
    return runtime;
}

bool hasNativeBackEnd() {
    return true;
}

} // namespace sluice::engine::code
