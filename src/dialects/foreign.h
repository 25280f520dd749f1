#pragma once

// What to tell a user whose file is not handshake IR.

#include "ir/lexer.h"

namespace sluice::dialects {

/// Stops for MLIR bytecode, and for whatever else is not text.
void rejectBinary(const Source& source);

/// Stops for a dataflow circuit that is written in another language.
void refuseOtherFormats(ir::Span part);

/// Whether anything but a comment names the dialect. Without that, a syntax error would mislead.
bool mentionsHandshake(ir::Span part);

/// Says what the text seems to be, and how to get handshake IR from it.
[[noreturn]] void rejectForeign(ir::Span part, Location where);

} // namespace sluice::dialects
