#include "dialects/attributes.h"

#include <algorithm>

namespace sluice::dialects {
namespace {

constexpr std::string_view harmless[] = {
    // Names and places.
    "name",
    "handshake.name",
    "handshake.arg_name",
    "handshake_id",
    "id",
    "sv.namehint",
    "bb",
    "handshake.bb",
    // What earlier passes have left for later ones. The ops that those made say the rest.
    "bufProps",
    "handshake.bufProps",
    "handshake.deps",
    "deps",
    "handshake.mem_interface",
    "mem_interface",
    "connectedBlocks",
    "accesses",
    "debugCounter",
    "dynamatic.speculate",
    "dynamatic.speculate.result_idx",
    "dynamatic.predict",
    "dynamatic.predict.result_idx",
    "ftd.imerge",
    "ftd.phi",
    "ftd.regen",
    "ftd.MU",
    "ftd.GAMMA",
    "ftd.skip",
    "ftd.cvar",
    "nphi",
    "cfg.edges",
    "blif_impl",
    "dynamatic.prediction_marker",
    "dynamatic.producer_output_attr_marker",
    // What the types and the operands say too.
    "control",
    "size",
    "dataType",
    "type",
    "lsq",
    "operand_segment_sizes",
    "operandSegmentSizes",
    "dvLatency",
    // Leave to optimise, which no back end takes.
    "fastmath",
    "overflowFlags",
    "isExact",
    "nonNeg",
    "twoState",
    // The choice of a core, which matters only through the latency.
    "internal_delay",
    "fpu_impl",
    // The parser's own.
    "older form",
};

/// The entries of `hw.parameters` that ops read, or that repeat the types.
constexpr std::string_view knownParameters[] = {
    "NUM_SLOTS", "TIMING", "BUFFER_TYPE", "INIT_TOKEN", "DATA_TYPE", "BITWIDTH", "SIZE"};

} // namespace

std::vector<std::string> unknownIn(const ir::Attribute& attribute, const ir::Module& module) {
    if (std::ranges::count(harmless, attribute.name) > 0)
        return {};
    if (attribute.name != "hw.parameters")
        return {std::string(attribute.name)};

    ir::Attributes entries;
    ir::Parser(attribute.value, module).parseAttributes(entries);
    std::vector<std::string> unknown;
    for (const ir::Attribute& entry : entries)
        if (std::ranges::count(knownParameters, entry.name) == 0)
            unknown.emplace_back(entry.name);
    return unknown;
}

} // namespace sluice::dialects
