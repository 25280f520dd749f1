#pragma once

// asmjit, by the names that it has had since version 1.18. Debian's is older, and spells them
// otherwise.

#include <asmjit/x86.h>

#if ASMJIT_LIBRARY_VERSION >= 0x011200
#include <asmjit/a64.h>
#else
#include <asmjit/arm/a64assembler.h>
#define SLUICE_OLDER_ASMJIT
#define buffer_data bufferData
#define clone_adjusted cloneAdjusted
#define cmovcc_from_cond cmovccFromCond
#define flush_instruction_cache flushInstructionCache
#define handle_error handleError
#define is_imm isImm
#define is_mem isMem
#define is_valid isValid
#define negate_cond negateCond
#define new_label newLabel
#define page_size pageSize
#define reverse_cond reverseCond
#define set_error_handler setErrorHandler
#define set_index setIndex
#define value_as valueAs
#endif

namespace sluice::engine::native {

#ifdef SLUICE_OLDER_ASMJIT
constexpr asmjit::Error noError = asmjit::kErrorOk;
constexpr asmjit::Error outOfMemory = asmjit::kErrorOutOfMemory;
#else
constexpr asmjit::Error noError = asmjit::Error::kOk;
constexpr asmjit::Error outOfMemory = asmjit::Error::kOutOfMemory;
#endif

} // namespace sluice::engine::native
