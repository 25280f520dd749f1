#include "dialects/foreign.h"

#include <algorithm>

namespace sluice::dialects {
namespace {

/// Whether one of the words stands outside the comments.
bool hasCode(ir::Span part, std::initializer_list<std::string_view> words) {
    const std::string_view text = part.text();
    return std::ranges::any_of(words, [&](std::string_view word) {
        for (size_t at = text.find(word); at != text.npos;
             at = text.find(word, text.find_first_of("\r\n", at))) {
            const std::string_view line =
                text.substr(0, at).substr(text.find_last_of("\r\n", at) + 1);
            if (line.find("//") == line.npos)
                return true;
        }
        return false;
    });
}

std::string loweringCommand(ir::Span part) {
    std::string passes;
    if (hasCode(part, {"tensor<"}))
        passes += " --one-shot-bufferize=\"bufferize-function-boundaries "
                  "function-boundary-type-conversion=identity-layout-map\" "
                  "--buffer-results-to-out-params=modify-public-functions";
    if (hasCode(part, {"linalg."}))
        passes += " --convert-linalg-to-loops";
    if (hasCode(part, {"affine.", "linalg."}))
        passes += " --lower-affine";
    if (!passes.empty() || hasCode(part, {"scf."}))
        passes += " --convert-scf-to-cf";
    const std::string& file = part.source->name();
    const std::string first =
        passes.empty() ? "hlstool " + file : fmt::format("mlir-opt {}{} | hlstool", file, passes);
    return first +
           " --dynamic-hw --ir --output-level=post-compile; or in place of hlstool, circt-opt "
           "--flatten-memref --handshake-legalize-memrefs | mlir-opt --convert-scf-to-cf | "
           "circt-opt --lower-cf-to-handshake --canonicalize --handshake-materialize-forks-sinks "
           "--canonicalize --handshake-insert-buffers --canonicalize";
}

/// What the text is, and the way on from there.
std::pair<std::string_view, std::string> identify(ir::Span part) {
    const std::string kernels = "sluice runs a 'handshake.func' from CIRCT or Dynamatic; the "
                                "reference workloads are under 'sluice kernel'";
    if (hasCode(part, {"hw.module", "firrtl.circuit"}))
        return {"hardware, and not handshake IR",
                "give the file from before --lower-handshake-to-hw; in Dynamatic's flow, that is "
                "comp/handshake_export.mlir"};
    if (hasCode(part, {"func.func", "func @", "func private @"}) && !hasCode(part, {"llvm.func"}))
        return {"MLIR, but not handshake IR yet",
                mentionsHandshake(part) ? "run Dynamatic's compile, and give sluice its out folder"
                                        : "convert it with: " + loweringCommand(part)};
    if (hasCode(part, {"; ModuleID", "target triple", "llvm.func"}) ||
        (hasCode(part, {"define "}) && hasCode(part, {" ret "})))
        return {"LLVM IR, and not handshake IR", kernels};
    if (hasCode(part, {".globl", ".section", "\t.text", ".entry"}))
        return {"assembly, and not handshake IR", kernels};
    if (hasCode(part, {"\"expect\"", "\"inputs\""}))
        return {"a case, and not handshake IR", "give the circuit first, and this after --case"};
    return {"not handshake IR", kernels};
}

} // namespace

void rejectBinary(const Source& source) {
    const Source withoutLines(source.name(), "");
    const std::string_view bytes = source.text();
    if (bytes.starts_with("ML\xEFR"))
        fail({&withoutLines, 0},
             "this is MLIR bytecode, and sluice reads text; convert it with: circt-opt {} -o "
             "text.mlir, or with dynamatic-opt",
             source.name());
    if (bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\177ELF"))
        fail({&withoutLines, 0}, "this is compiled code, and not handshake IR; the reference "
                                 "workloads are under 'sluice kernel'");
    requireText(source);
}

void refuseOtherFormats(ir::Span part) {
    if (hasCode(part, {"handshake.func"}))
        return;
    if (hasCode(part, {"digraph", "Digraph"}) && !hasCode(part, {"func @"}))
        refuse(part.location(), "this is a circuit in Graphviz's DOT format, as the first "
                                "Dynamatic wrote them; sluice models only handshake IR");
    if (hasCode(part, {"!dc.", " dc."}))
        refuse(part.location(), "this is CIRCT's dc dialect, which sluice does not model; give the "
                                "file from before --lower-handshake-to-dc");
}

bool mentionsHandshake(ir::Span part) {
    return hasCode(part, {"handshake."});
}

void rejectForeign(ir::Span part, Location where) {
    const auto [what, advice] = identify(part);
    fail(where, "this is {}; {}", what, advice);
}

} // namespace sluice::dialects
