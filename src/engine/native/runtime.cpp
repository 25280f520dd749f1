#include "engine/native/runtime.h"

#include <algorithm>
#include <utility>

#include "engine/native/assembler.h"

namespace sluice::engine::native {
namespace {

/// Enough for a return to be rare, and little enough to stay in the fastest cache.
constexpr size_t logWords = 1024;

/// The sanitizer would look for a type signature in front of the code.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
uint32_t
enterCode(Runtime::Enter enter, uint64_t* frame, uint64_t* slots, const void* block) {
    return enter(frame, slots, block);
}

} // namespace

Runtime::Runtime(const code::Workspace& workspace, std::span<const code::Block> blocks)
    : workspace_(workspace), frame_(tallyOf(blocks.size())) {
    for (const code::Block& block : blocks) {
        size_t words = 0;
        for (const code::Instruction& i : block.code)
            words += i.kind == code::Kind::Report ? recordHead + block.operands(i).size() : 0;
        longestLogging_ = std::max(longestLogging_, words);
    }
    log_.resize(longestLogging_ ? logWords + longestLogging_ : 0);
}

Runtime::~Runtime() {
    if (!pages_.empty())
        std::ignore = asmjit::VirtMem::release(pages_.data(), pages_.size());
}

uint32_t Runtime::addWords(size_t count) {
    frame_.resize(frame_.size() + count);
    return static_cast<uint32_t>(frame_.size() - count);
}

uint32_t Runtime::addReportSite(const code::Instruction& report) {
    reports_.push_back({report.lower(), report.upper(), report.operands[1] - 1});
    return static_cast<uint32_t>(reports_.size() - 1);
}

Runtime::CallSite Runtime::addCallSite(const code::Instruction& call) {
    const uint32_t count = call.operands[1];
    calls_.push_back({call.lower(), addWords(2 * count), count});
    return {static_cast<uint32_t>(calls_.size() - 1), calls_.back().arguments};
}

/// asmjit's `JitAllocator` would keep pages writable and executable at once, or else share them
/// with the children of a fork.
bool Runtime::install(std::span<const uint8_t> code, std::vector<uint32_t> blockOffsets) {
    namespace memory = asmjit::VirtMem;
    blockOffsets_ = std::move(blockOffsets);
    const size_t page = memory::info().page_size;
    const size_t size = (code.size() + page - 1) / page * page;
    void* start = nullptr;
    if (memory::alloc(&start, size, memory::MemoryFlags::kAccessRW) != noError)
        return false;
    pages_ = {static_cast<uint8_t*>(start), size};
    std::ranges::copy(code, pages_.begin());
    memory::flush_instruction_cache(start, size);
    return memory::protect(start, size, memory::MemoryFlags::kAccessRX) == noError;
}

uint32_t Runtime::run(uint32_t block, uint64_t until) {
    State& state = workspace_.state;
    frame_[Cycle] = state.cycle;
    frame_[Until] = until;
    frame_[LogLimit] = reinterpret_cast<uint64_t>(log_.data() + log_.size() - longestLogging_);
    code::Target at = code::Target::block(block);
    while (!at.leaves()) {
        frame_[LogEnd] = reinterpret_cast<uint64_t>(log_.data());
        at = {enterCode(reinterpret_cast<Enter>(pages_.data()), frame_.data(), state.slots.data(),
                        &pages_[blockOffsets_[at.number()]])};
        state.cycle = frame_[Cycle];
        if (failure_)
            std::rethrow_exception(std::exchange(failure_, nullptr));
        drainLog();
    }
    return at.number();
}

void Runtime::drainLog() {
    const uint64_t* record = log_.data();
    while (reinterpret_cast<uint64_t>(record) < frame_[LogEnd]) {
        const ReportSite& site = reports_[record[0]];
        workspace_.listener.report(site.tag, record[1] + site.cycle,
                                   {record + recordHead, site.values});
        record += recordHead + site.values;
    }
}

std::span<Tally> Runtime::runs() {
    return {reinterpret_cast<Tally*>(frame_.data() + FixedWords), blockOffsets_.size()};
}

size_t Runtime::bytes() const {
    return pages_.size() + bytesOf(frame_, log_, reports_, calls_, blockOffsets_);
}

/// After a failure, the code leaves when the next block starts.
template <class Work>
auto Runtime::guarded(Work work) noexcept {
    try {
        return work();
    } catch (...) {
        if (!failure_)
            failure_ = std::current_exception();
        frame_[Until] = 0;
        return decltype(work())();
    }
}

uint64_t Runtime::call(Runtime* self, uint32_t site) noexcept {
    Call& call = self->calls_[site];
    uint64_t* const now = self->frame_.data() + call.arguments;
    bool same = std::exchange(call.made, true);
    for (uint32_t i = 0; i < call.count; ++i)
        same &= std::exchange(now[call.count + i], now[i]) == now[i];
    if (!same)
        call.result = self->guarded([&] {
            return self->workspace_.netlist.functions[call.function]({now, call.count});
        });
    return call.result;
}

void Runtime::step(Runtime* self, const logic::Device* device, uint64_t* words) noexcept {
    self->guarded([&] { device->step(words); });
}

const void* Runtime::fill(Runtime* self, uint32_t table, const void** row,
                          uint32_t column) noexcept {
    return self->guarded([&] { return self->workspace_.fill(table, row, column); });
}

} // namespace sluice::engine::native
