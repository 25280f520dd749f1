#include "engine/native/assembly.h"

#include <algorithm>

#include "engine/native/handover.h"

namespace sluice::engine::native {

void Assembly::handle_error(asmjit::Error error, const char* message,
                            asmjit::BaseEmitter* /*origin*/) {
    if (error == outOfMemory)
        throw std::bad_alloc();
    throw std::logic_error(message);
}

asmjit::Label Assembly::returnWith(Target target) {
    asmjit::Label& label = returns_[target.bits];
    if (!label.is_valid())
        label = assembler().new_label();
    return label;
}

asmjit::Label Assembly::fillLabel() {
    if (!fill_.is_valid())
        fill_ = assembler().new_label();
    return fill_;
}

void Assembly::writeEntrance(uint32_t number) {
    offsets_[number] = static_cast<uint32_t>(assembler().offset());
    assembler().bind(entrances_[number]);
    for (size_t n = 0; n < handed_[number].size(); ++n)
        load(convention().handed[n], convention().slotAt(handed_[number][n]));
}

void Assembly::writeBlock(const Block& block, uint32_t number) {
    assembler().bind(bodies_[number]);
    const auto hands =
        block.next.leaves() ? std::span<const uint32_t>() : handed_[block.next.number()];
    Allocator allocator({convention(), *this, runtime, spareWords_}, block, handed_[number], hands);
    const std::unique_ptr<BlockWriter> writer = writerFor(block, number, allocator);
    writer->begin(std::ranges::count(block.code, Kind::Report, &Instruction::kind) > 0);
    for (Value value = 0; value < block.code.size(); ++value) {
        const Instruction& i = block.code[value];
        if (i.kind == Kind::Constant || i.kind == Kind::Load || allocator.uses().isFolded(value))
            continue;
        allocator.start(value);
        i.kind == Kind::Store ? allocator.store(i.number, i.operands[0]) : writer->write(value);
        allocator.finish();
    }
    writer->end();
    allocator.handOn();
    if (block.next != Target::block(number + 1))
        jump(block.next.leaves() ? returnWith(block.next) : bodies_[block.next.number()]);
}

bool Assembly::write(std::span<const Block> blocks) {
    asmjit::BaseAssembler& a = assembler();
    holder_.init(asmjit::Environment::host());
    holder_.set_error_handler(this);
    holder_.attach(&a);
    handed_ = handedSlots(blocks, convention().handed.size());
    offsets_.resize(blocks.size());
    for (size_t i = 0; i < blocks.size(); ++i) {
        entrances_.push_back(a.new_label());
        bodies_.push_back(a.new_label());
    }

    writeEntry();
    for (uint32_t i = 0; i < blocks.size(); ++i) {
        const bool isFallenInto = i > 0 && blocks[i - 1].next == Target::block(i);
        const bool entersAside = !handed_[i].empty() && (isFallenInto || blocks[i].cycles > 0);
        if (blocks[i].cycles > 0 && !isFallenInto)
            a.align(asmjit::AlignMode::kCode, 16);
        if (entersAside)
            rareCases.emplace_back([this, i] {
                writeEntrance(i);
                jump(bodies_[i]);
            });
        else
            writeEntrance(i);
        writeBlock(blocks[i], i);
    }
    for (const auto& writeCase : rareCases)
        writeCase();
    const asmjit::Label exit = a.new_label();
    for (const auto& [target, label] : returns_) {
        a.bind(label);
        moveConstant(convention().scratch, target);
        jump(exit);
    }
    a.bind(exit);
    writeExit();
    if (fill_.is_valid()) {
        a.bind(fill_);
        writeFill();
    }
    // All jumps are relative and within one section, so the bytes can be run anywhere as they are.
    return runtime.install({a.buffer_data(), a.offset()}, std::move(offsets_));
}

} // namespace sluice::engine::native

namespace sluice::engine::code {

std::unique_ptr<Program> compileNative(std::span<const Block> blocks, const Workspace& workspace) {
    auto runtime = std::make_unique<native::Runtime>(workspace, blocks);
    size_t size = 0;
    for (const Block& block : blocks)
        size += 4 + block.code.size() + block.lists.size();
    const auto assembly = asmjit::Arch::kHost == asmjit::Arch::kAArch64
                              ? assemblyForArm(*runtime, size)
                              : assemblyForX86(*runtime);
    return assembly->write(blocks) ? std::move(runtime) : nullptr;
}

bool hasNativeBackEnd() {
    return true;
}

} // namespace sluice::engine::code
