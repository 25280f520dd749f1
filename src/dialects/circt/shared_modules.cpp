// CIRCT's lowering names each module after its op, and builds only the first of each name. Two of
// those names leave out something that matters.

#include <map>

#include <fmt/ranges.h>

#include "dialects/circt/dialect.h"
#include "ir/attribute.h"

namespace sluice::dialects::circt {
namespace {

struct ModuleUse {
    std::string name;     ///< what goes into the module's name
    std::string contents; ///< what does not
    std::string_view why;
};

std::optional<ModuleUse> moduleOf(const ir::Operation& op, const ir::Module& module) {
    const auto attribute = [&](std::string_view name) {
        return ir::lookUp(op.attributes, name, module);
    };
    const std::string_view name = withoutDialect(op.name);
    if (const auto value = name == "constant" ? attribute("value") : std::nullopt;
        value && op.resultTypes.size() == 1 && op.resultTypes[0].isIntegral() &&
        op.resultTypes[0].limbs() > 1) {
        const Limbs limbs = value->constant(op.resultTypes[0]).value;
        return ModuleUse{fmt::format("constant {} {}", op.resultTypes[0].width(), limbs[0]),
                         fmt::to_string(fmt::join(limbs, " ")),
                         "they differ only above the low 64 bits"};
    }
    if (name == "memory" && attribute("id") && attribute("memRefType")) {
        const Type type = attribute("memRefType")->type();
        if (type.is(Type::Kind::MemRef))
            return ModuleUse{
                fmt::format("memory {} {}", attribute("id")->integer(), type.element().spelling()),
                fmt::format("{} {} {}", type.spelling(), op.operands.size(), op.resultTypes.size()),
                "they have the same id and element type"};
    }
    return {};
}

} // namespace

std::vector<Diagnostic> findSharedModules(const Functions& functions) {
    std::map<std::string, std::pair<std::string, Location>> first;
    std::vector<Diagnostic> warnings;
    for (const Function& function : functions.all())
        for (const ir::Operation& op : function.op->regions[0].operations) {
            const auto use = moduleOf(op, *function.module);
            if (!use)
                continue;
            const auto& [contents, place] =
                first.try_emplace(use->name, use->contents, op.location).first->second;
            if (contents != use->contents)
                warnings.push_back(
                    warningAt(op.location,
                              "CIRCT's hardware builds one module for this '{}' and that of line "
                              "{}, since {}, and is then wrong; "
                              "sluice keeps them apart, also under --hardware-faults",
                              op.name, place.line(), use->why));
        }
    return warnings;
}

} // namespace sluice::dialects::circt
