#pragma once

#include <unordered_set>

#include "circuit/circuit.h"
#include "dialects/options.h"
#include "ir/parser.h"

namespace sluice::dialects {

class Functions;
class OpSite;

/// A row of a dialect's table of ops.
struct OpDefinition {
    std::string_view name; ///< without `handshake.`
    /// Parses the custom form into the terms of the generic one. Null if there is no custom form.
    void (*parse)(ir::Parser&, ir::Operation&);
    /// Checks the op, and says which unit it is.
    void (*build)(OpSite&);
};

/// One flow's spelling of handshake IR, and the hardware that it stands for.
class Dialect : public ir::Syntax {
public:
    virtual std::string_view name() const = 0;
    /// `name` is as the file spells it. Null if the op is unknown.
    virtual const OpDefinition* find(std::string_view name) const = 0;
    /// The fork that a value with several uses gets.
    virtual Behaviour fork() const = 0;
    /// What a memref argument is if no op takes it as an array.
    enum class SpareMemRef { Error, Token, Array };
    virtual SpareMemRef spareMemRef() const = 0;
    /// The room on every channel, if no option says.
    virtual uint64_t channelDepth() const { return 0; }
    /// Settles what the text of a single op leaves open, once its function is parsed.
    virtual void revise(ir::Region& /*body*/) const {}
    /// Sees every op of a function before any is built.
    virtual void screen(const OpSite& /*site*/) const {}
    /// Warnings that concern several functions.
    virtual std::vector<Diagnostic> inspect(const Functions& /*functions*/) const { return {}; }

    /// Changes each function before inlining, and the whole circuit after it.
    virtual void finishFunction(Circuit& /*function*/, const BuildOptions& /*options*/) const {}
    virtual void finishCircuit(Circuit& circuit, const BuildOptions& options) const = 0;

    /// Modules and functions are the same in every dialect. The rest comes from `find`.
    bool parseOperation(ir::Parser& parser, ir::Operation& op) const final;
};

/// Gathers the ops that a dialect lacks, one of each kind.
class UnknownOps {
public:
    explicit UnknownOps(const Dialect& dialect) : dialect_(dialect) {}

    void consider(std::string_view name, Location location);
    void refuseAny() const;

private:
    const Dialect& dialect_;
    std::unordered_set<std::string_view> seen_;
    std::vector<std::string> names_;
    std::vector<Diagnostic> places_;
};

/// `fork` for `handshake.fork`, and `addi` for `arith.addi`.
std::string_view withoutDialect(std::string_view name);

/// Finds an op of the handshake dialect in a table.
const OpDefinition* findIn(std::span<const OpDefinition> table, std::string_view name);

} // namespace sluice::dialects
