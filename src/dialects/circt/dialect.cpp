#include "dialects/circt/dialect.h"

#include <algorithm>

#include "circuit/edit.h"
#include "dialects/assertions.h"
#include "dialects/op_site.h"
#include "units/buffers.h"
#include "units/circt.h"

namespace sluice::dialects::circt {
namespace {

/// What `handshake-insert-buffers` does with `strategy=all`.
void bufferAll(Circuit& function) {
    addBuffers(function, units::delay(2), [&](ChannelId id) {
        const UnitRole from = function.producer(id).role();
        const Type& type = function.channels[id].type;
        const bool plain =
            type.is(Type::Kind::Integer) || type.is(Type::Kind::Float) || type.is(Type::Kind::None);
        return (from == UnitRole::Argument ? plain : from != UnitRole::Buffer) &&
               function.consumer(id).role() != UnitRole::Buffer;
    });
}

class Circt final : public Dialect {
public:
    explicit Circt(bool legacy) : legacy_(legacy) {}

    std::string_view name() const override { return legacy_ ? "circt-legacy" : "circt"; }
    Behaviour fork() const override { return units::circt::fork(); }
    uint64_t channelDepth() const override { return legacy_ ? 1 : 0; }
    SpareMemRef spareMemRef() const override {
        return legacy_ ? SpareMemRef::Token : SpareMemRef::Error;
    }

    const OpDefinition* find(std::string_view name) const override {
        for (const auto table : {flowOps(), memoryOps()})
            if (const OpDefinition* definition = findIn(table, name))
                return definition;
        if (const OpDefinition* assertion = findAssertion(name))
            return assertion;
        const OpDefinition* arithmetic = findArithmetic(name);
        return arithmetic ? arithmetic : findHardwareOp(name);
    }

    std::optional<Type> parseType(ir::Parser& parser) const override {
        return parseHardwareType(parser);
    }

    std::vector<Diagnostic> inspect(const Functions& functions) const override {
        return legacy_ ? std::vector<Diagnostic>() : findSharedModules(functions);
    }

    void finishFunction(Circuit& function, const BuildOptions& options) const override {
        if (options.bufferAll)
            bufferAll(function);
    }

    void finishCircuit(Circuit& circuit, const BuildOptions& options) const override {
        circuit.bufferAdvice =
            "add a seq buffer to the ring, run circt-opt "
            "--handshake-materialize-forks-sinks --handshake-insert-buffers, or pass --buffer-all";
        if (!legacy_) // it also says what room is added as
            circuit.appliedOptions.insert("fifo");
        if (legacy_)
            circuit.bufferSpelling = BufferSpelling::Legacy;
        else if (circuit.bufferSpelling != BufferSpelling::Circt2022 &&
                 options.transparentFifos.value_or(false))
            circuit.bufferSpelling = BufferSpelling::CirctFifos;
        if (legacy_ && !options.channelDepth)
            circuit.assumption = "a legacy file, so each channel has room for 1 token; "
                                 "--channel-depth 0 gives wires";
    }

private:
    bool legacy_;
};

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

/// Whether only a file from before November 2021 can have this op.
bool isOld(const ir::Operation& op) {
    const auto has = [&](std::string_view name) { return ir::find(op.attributes, name); };
    if (isOneOf(op.name,
                {"handshake.conditional_branch", "handshake.branch", "alloc", "memref.alloc"}))
        return true;
    if (op.generic && (has("ld_count") || (has("slots") && has("sequential"))))
        return true;
    // `select` and `constant` went on as handshake ops, so they say nothing.
    return findArithmetic(op.name) && !op.name.starts_with("arith.") &&
           !op.name.starts_with("math.") && withoutDialect(op.name) != "select" &&
           !findIn(flowOps(), op.name);
}

/// Whether only a later file can have it.
bool isNew(const ir::Operation& op) {
    return isOneOf(withoutDialect(op.name), {"cond_br", "br", "pack", "unpack", "sync"}) ||
           (!op.generic && findIn(flowOps(), op.name) && withoutDialect(op.name) != "return" &&
            op.name != "constant") ||
           (!op.generic &&
            isOneOf(withoutDialect(op.name), {"memory", "extmemory", "load", "store"})) ||
           ir::find(op.attributes, "bufferType") || ir::find(op.attributes, "memRefType") ||
           ir::find(op.attributes, "ldCount") || op.hasProperties || findHardwareOp(op.name);
}

} // namespace

const Dialect& today() {
    static const Circt dialect(false);
    return dialect;
}

const Dialect& legacy() {
    static const Circt dialect(true);
    return dialect;
}

units::circt::Lowered loweringOf(const OpSite& site) {
    using enum units::circt::Lowered;
    return &site.dialect() == &legacy() ? ToFirrtl : ToHw;
}

bool isLegacy(const Functions& functions) {
    bool looksOld = false;
    bool anyNew = false;
    for (const Function& function : functions.all())
        for (const ir::Operation& op : function.op->regions[0].operations) {
            if (isOld(op))
                return true;
            anyNew = anyNew || isNew(op);
            looksOld |= op.generic && op.name.starts_with("handshake.") &&
                        (!function.op->generic || ir::find(op.attributes, "control"));
        }
    return looksOld && !anyNew;
}

} // namespace sluice::dialects::circt
