// Native code for x86-64. Each state's tree of paths becomes straight code with a branch for each
// guard. A guard that has no other side yet leaves to the interpreter, which starts that path
// again.

#include <deque>
#include <unordered_map>

#include <sys/mman.h>

#include "engine/native/native.h"
#include "engine/native/x86_operators.h"

namespace sluice::engine::x64 {
namespace {

/// What the code needs of C++, at fixed offsets.
struct Frame {
    uint64_t* slots;
    const void* const* entries; ///< the code of each state, or else the exit
    StateNumber* current;
    Table::Path* paths;
    uint64_t cycle;
    Position* position;
};

constexpr x86::Gp frame = x86::rbp;
constexpr x86::Gp cyclesLeft = x86::r12;
constexpr x86::Gp entryTable = x86::r13;
constexpr x86::Gp savedRegisters[] = {x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};

x86::Mem inFrame(size_t offset) {
    return x86::qword_ptr(frame, static_cast<int32_t>(offset));
}

uint64_t callFunction(const logic::Function* function, const uint64_t* arguments, size_t count) {
    return (*function)({arguments, count});
}

void stepDevice(const logic::Device* device, uint64_t* words) {
    device->step(words);
}

/// Gives the cycles that are left, which are fewer if the listener stops the run.
uint64_t report(Frame* at, const uint64_t* values, size_t count, uint32_t tag, uint64_t left) {
    const uint64_t cycle = at->cycle - left;
    at->position->report(tag, cycle, {values, count});
    at->cycle = at->position->until;
    return at->cycle - cycle;
}

/// Pages that are written first, and are only then made executable.
class CodePages {
public:
    explicit CodePages(asmjit::CodeHolder& code) {
        if (code.flatten() != asmjit::kErrorOk || code.resolveUnresolvedLinks() != asmjit::kErrorOk)
            throw std::logic_error("native code does not link");
        size_ = code.codeSize();
        void* const pages =
            mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return;
        start_ = static_cast<uint8_t*>(pages);
        code.copyFlattenedData(start_, size_);
        executable_ = mprotect(start_, size_, PROT_READ | PROT_EXEC) == 0;
    }
    CodePages(const CodePages&) = delete;
    CodePages& operator=(const CodePages&) = delete;
    ~CodePages() {
        if (start_)
            munmap(start_, size_);
    }

    bool executable() const { return executable_; }
    uint8_t* start() const { return start_; }
    size_t size() const { return size_; }

private:
    uint8_t* start_ = nullptr;
    size_t size_ = 0;
    bool executable_ = false;
};

/// Writes the code of some states. Whatever leaves it has the number of a state in eax.
class ChunkWriter : private asmjit::ErrorHandler {
public:
    ChunkWriter(const SlotMap& map, const Table& table, const Position& position)
        : table_(table), position_(position), operators_(a_, map, position.state) {
        code_.init(asmjit::Environment::host());
        code_.setErrorHandler(this);
        code_.attach(&a_);
        exit_ = a_.newLabel();
    }

    /// `StateNumber enter(Frame*, const void* entry, uint64_t cycles)` comes first in each chunk.
    void write(std::span<const StateNumber> states) {
        for (const x86::Gp& reg : savedRegisters)
            a_.push(reg);
        a_.sub(x86::rsp, 8);
        a_.mov(frame, x86::rdi);
        a_.mov(cyclesLeft, x86::rdx);
        a_.mov(slotBase, inFrame(offsetof(Frame, slots)));
        a_.mov(entryTable, inFrame(offsetof(Frame, entries)));
        a_.jmp(x86::rsi);

        a_.bind(exit_);
        a_.sub(inFrame(offsetof(Frame, cycle)), cyclesLeft);
        a_.add(x86::rsp, 8);
        for (size_t i = std::size(savedRegisters); i-- > 0;)
            a_.pop(savedRegisters[i]);
        a_.ret();

        for (const StateNumber state : states)
            labels_[state].entry = a_.newLabel();
        for (size_t i = 0; i < states.size(); ++i)
            writeState(states[i], i + 1 < states.size() ? states[i + 1] : UINT32_MAX);
        for (const auto& [state, labels] : labels_) {
            if (labels.missed.isValid()) { // the state may have been compiled again since
                a_.bind(labels.missed);
                a_.mov(x86::eax, state);
                a_.lea(x86::rdx, x86::ptr(labels.entry));
                a_.cmp(x86::rdx, x86::qword_ptr(entryTable, x86::rax, 3));
                a_.je(exit_);
                a_.jmp(x86::qword_ptr(entryTable, x86::rax, 3));
            }
            if (labels.leave.isValid()) {
                a_.bind(labels.leave);
                a_.mov(x86::eax, state);
                a_.jmp(exit_);
            }
        }
    }

    asmjit::CodeHolder& code() { return code_; }
    size_t offsetOf(StateNumber state) const { return code_.labelOffset(labels_.at(state).entry); }
    size_t exitOffset() const { return code_.labelOffset(exit_); }

private:
    struct Labels {
        asmjit::Label entry;
        asmjit::Label missed; ///< a guard has gone a way that this code does not have
        asmjit::Label leave;  ///< to the interpreter, in this state
    };
    struct Branch {
        asmjit::Label label;
        uint32_t first;
        uint32_t liveScratch;
    };

    void handleError(asmjit::Error /*error*/, const char* message,
                     asmjit::BaseEmitter* /*origin*/) override {
        throw std::logic_error(message);
    }

    asmjit::Label leave(StateNumber state) {
        asmjit::Label& label = labels_[state].leave;
        if (!label.isValid())
            label = a_.newLabel();
        return label;
    }

    void writeState(StateNumber state, StateNumber following) {
        const asmjit::Label missed = labels_[state].missed = a_.newLabel();
        std::vector<Branch> branches{{labels_[state].entry, table_.entries[state], 0}};
        while (!branches.empty()) {
            const Branch branch = branches.back();
            branches.pop_back();
            a_.bind(branch.label);
            liveScratch_ = branch.liveScratch;
            const Instruction* i = &table_.code[branch.first];
            for (; i->code != Code::End; ++i) {
                if (i->code != Code::Guard) {
                    writeInstruction(*i);
                    continue;
                }
                if (i->to != Table::unrecorded)
                    branches.push_back({a_.newLabel(), i->to, liveScratch_});
                operators_.test(i->a);
                a_.j(i->b ? x86::CondCode::kE : x86::CondCode::kNE,
                     i->to == Table::unrecorded ? missed : branches.back().label);
            }
            writeEnd(state, *i, branches.empty() ? following : UINT32_MAX);
        }
    }

    /// Calls C++, and keeps the scratch values that the call could change.
    template <class Function, class SetArguments>
    void call(Function* function, SetArguments setArguments) {
        const std::span changed(scratchRegisters, std::min(liveScratch_, 6U));
        for (size_t i = 0; i < changed.size(); ++i)
            a_.mov(OperatorWriter::memoryOf(operators_.firstScratch() + i), changed[i]);
        setArguments();
        a_.mov(x86::rax, reinterpret_cast<uint64_t>(function));
        a_.call(x86::rax);
        for (size_t i = 0; i < changed.size(); ++i)
            a_.mov(changed[i], OperatorWriter::memoryOf(operators_.firstScratch() + i));
    }

    x86::Mem wordOf(uint32_t array, Slot address) {
        a_.mov(x86::rdx, reinterpret_cast<uint64_t>(position_.state.arrays[array].data()));
        return x86::qword_ptr(x86::rdx, operators_.inRegister(address, x86::rcx), 3);
    }

    void writeInstruction(const Instruction& i) {
        const auto passSlots = [&](const void* first) {
            a_.mov(x86::rdi, reinterpret_cast<uint64_t>(first));
            a_.lea(x86::rsi, OperatorWriter::memoryOf(i.a));
            a_.mov(x86::edx, i.c);
        };
        switch (i.code) {
        case Code::Copy:
        case Code::Move: operators_.move(i.to, i.a); return;
        case Code::Write: a_.mov(wordOf(i.to, i.a), operators_.inRegister(i.b, x86::rax)); return;
        case Code::Step:
            liveScratch_ = 0; // only steps and the end follow
            call(stepDevice, [&] { passSlots(position_.netlist.devices[i.to].device.get()); });
            return;
        case Code::Report:
            call(report, [&] {
                passSlots(nullptr);
                a_.mov(x86::rdi, frame);
                a_.mov(x86::ecx, i.to);
                a_.mov(x86::r8, cyclesLeft);
            });
            a_.mov(cyclesLeft, x86::rax);
            return;
        case Code::Call:
            call(callFunction, [&] { passSlots(&position_.netlist.functions[i.b]); });
            operators_.store(i.to, x86::rax);
            break;
        case Code::Read: {
            const x86::Gp result = operators_.registerOf(i.to).value_or(x86::rax);
            a_.mov(result, wordOf(i.b, i.a));
            operators_.store(i.to, result);
            break;
        }
        default: operators_.write(i);
        }
        ++liveScratch_;
    }

    void countPath(uint32_t path) {
        const auto runs =
            static_cast<int32_t>(path * sizeof(Table::Path) + offsetof(Table::Path, runs));
        a_.mov(x86::rdx, inFrame(offsetof(Frame, paths)));
        a_.mov(x86::rax, inFrame(offsetof(Frame, cycle)));
        a_.sub(x86::rax, cyclesLeft);
        a_.inc(x86::qword_ptr(x86::rdx, runs + static_cast<int32_t>(offsetof(Tally, count))));
        a_.mov(x86::qword_ptr(x86::rdx, runs + static_cast<int32_t>(offsetof(Tally, last))),
               x86::rax);
    }

    void writeEnd(StateNumber state, const Instruction& end, StateNumber following) {
        if (table_.paths[end.a].tallyCount > 0)
            countPath(end.a);
        if (position_.current.size() > 1) {
            a_.mov(x86::rdx, inFrame(offsetof(Frame, current)));
            if (end.to != state)
                a_.mov(x86::dword_ptr(x86::rdx, static_cast<int32_t>(4 * end.b)), end.to);
            a_.mov(x86::eax, x86::dword_ptr(x86::rdx, static_cast<int32_t>(4 * end.c)));
            if (end.c == 0) {
                a_.dec(cyclesLeft);
                a_.jz(exit_);
            }
            a_.jmp(x86::qword_ptr(entryTable, x86::rax, 3));
            return;
        }
        a_.dec(cyclesLeft);
        a_.jz(leave(end.to));
        if (const asmjit::Label next = labels_[end.to].entry; !next.isValid()) {
            a_.mov(x86::eax, end.to);
            a_.jmp(x86::qword_ptr(entryTable, x86::rax, 3));
        } else if (end.to != following) {
            a_.jmp(next);
        }
    }

    const Table& table_;
    const Position& position_;
    asmjit::CodeHolder code_;
    x86::Assembler a_;
    OperatorWriter operators_;
    asmjit::Label exit_;
    std::unordered_map<StateNumber, Labels> labels_;
    uint32_t liveScratch_ = 0;
};

class X86 final : public Native {
public:
    X86(const SlotMap& map, Table& table, Position& position)
        : map_(map), table_(table), position_(position) {}

    bool has(StateNumber state) const override {
        return state < entries_.size() && entries_[state] != exit_;
    }
    size_t bytes() const override { return bytes_; }

    bool compile(std::span<const StateNumber> states) override {
        ChunkWriter writer(map_, table_, position_);
        writer.write(states);
        const CodePages& pages = chunks_.emplace_back(writer.code());
        if (!pages.executable())
            return false;
        bytes_ += (pages.size() + 4095) / 4096 * 4096;
        if (!exit_)
            exit_ = pages.start() + writer.exitOffset();
        entries_.resize(table_.entries.size(), exit_);
        for (const StateNumber state : states)
            entries_[state] = pages.start() + writer.offsetOf(state);
        return true;
    }

    void run() override {
        entries_.resize(table_.entries.size(), exit_);
        State& state = position_.state;
        // While the code runs, `cycle` is the one at which no cycles would be left.
        Frame at{state.slots.data(),  entries_.data(), position_.current.data(),
                 table_.paths.data(), position_.until, &position_};
        const auto enter = reinterpret_cast<StateNumber (*)(Frame*, const void*, uint64_t)>(
            chunks_.front().start());
        const StateNumber reached =
            callOutside(enter, &at, entries_[position_.current[position_.region]],
                        position_.until - state.cycle);
        state.cycle = at.cycle;
        position_.region = table_.regions[reached];
        position_.current[position_.region] = reached;
    }

private:
    /// The sanitizer would look for a type signature in front of the code.
    template <class Function, class... Arguments>
#ifdef __clang__
    [[clang::no_sanitize("function")]]
#endif
    static StateNumber
    callOutside(Function function, Arguments... arguments) {
        return function(arguments...);
    }

    const SlotMap& map_;
    Table& table_;
    Position& position_;
    std::deque<CodePages> chunks_;
    std::vector<const void*> entries_;
    const void* exit_ = nullptr;
    size_t bytes_ = 0;
};

} // namespace
} // namespace sluice::engine::x64

namespace sluice::engine {

std::unique_ptr<Native> Native::make(const SlotMap& slots, Table& table, Position& position) {
    return std::make_unique<x64::X86>(slots, table, position);
}

bool Native::available() {
    return true;
}

} // namespace sluice::engine
