#pragma once

#include <optional>
#include <string>

#include "ir/parser.h"

namespace sluice::dialects {

/// Parses the custom form of `module` or `handshake.func`. False for any other op.
bool parseModuleOrFunction(ir::Parser& parser, ir::Operation& op);

/// A `handshake.func`, in either form.
struct Function {
    std::string name;
    const ir::Operation* op = nullptr;
    ir::FunctionType type;
    const ir::Region* body = nullptr;   ///< null if the function is external
    const ir::Module* module = nullptr; ///< which has the aliases of its file
    bool linked = false;                ///< that is not the main file
};

/// What the modules of one input hold.
class Functions {
public:
    /// A function that one module declares may have its body in another.
    Functions(const ir::Module& module, std::span<const ir::Module> linked);
    const std::vector<Function>& all() const { return functions_; }
    std::optional<uint32_t> find(const std::string& name) const;
    /// The ops beside the functions, such as a `func.func` or an `hw.module`.
    const std::vector<const ir::Operation*>& foreign() const { return foreign_; }
    /// Whether those are a design that the functions are part of.
    bool areCalledFromOutside() const;

private:
    void collect(const std::vector<ir::Operation>& operations, const ir::Module& module,
                 bool linked);
    void addFunction(Function function);

    std::vector<Function> functions_;
    std::unordered_map<std::string, uint32_t> numbers_;
    std::vector<const ir::Operation*> foreign_;
};

/// The name that the signature gives a result, as in `-> (sum: <i32>)`, is kept in an attribute
/// of this name for each result.
constexpr std::string_view signatureResultName = "result name";

} // namespace sluice::dialects
