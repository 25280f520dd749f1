#include "dialects/dialect.h"

#include <algorithm>

#include "dialects/functions.h"
#include "support/text.h"
#include "units/arithmetic.h"

namespace sluice::dialects {

namespace {

/// sluice knows all of `arith` and `comb` but a few ops, so a name that is nearly one of theirs is
/// a slip. Anything else may be an op of a later version.
void rejectMisspelt(std::string_view name, Location location) {
    const bool comb = name.starts_with("comb.");
    if (!comb && !name.starts_with("arith."))
        return;
    std::vector<std::string> names;
    for (const auto table :
         comb ? std::vector{units::combOps()} : std::vector{units::integerOps(), units::realOps()})
        for (const units::ArithmeticOp& row : table)
            names.emplace_back(withoutDialect(row.name));
    if (!comb)
        names.insert(names.end(), {"constant", "subui_extended", "scaling_extf", "scaling_truncf",
                                   "maxf", "minf"});

    const std::string_view own = withoutDialect(name);
    if (const auto meant = nearestName(own, names); meant && *meant != own)
        fail(location, "'{0}' has no op '{1}'; did you mean '{0}.{2}'?", comb ? "comb" : "arith",
             own, *meant);
}

} // namespace

bool Dialect::parseOperation(ir::Parser& parser, ir::Operation& op) const {
    if (parseModuleOrFunction(parser, op)) {
        revise(op.regions[0]);
        return true;
    }
    const OpDefinition* definition = find(op.name);
    if (definition && !definition->parse)
        fail(op.location, "'{}' has no custom form; write it in quotes, in the generic form",
             op.name);
    if (definition)
        definition->parse(parser, op);
    return definition != nullptr;
}

void UnknownOps::consider(std::string_view name, Location location) {
    if (!seen_.insert(name).second || dialect_.find(name))
        return;
    rejectMisspelt(name, location);
    names_.push_back(fmt::format("'{}'", name));
    places_.push_back(noteAt(location, "'{}' is first used here", name));
}

void UnknownOps::refuseAny() const {
    if (names_.empty())
        return;
    std::vector<Diagnostic> notes(places_.begin() + 1, places_.end());
    notes.push_back(noteAt({}, "an op can run from its Verilog or VHDL: pass --rtl FILE, or give a "
                               "Dynamatic folder that has hdl/"));
    throw Error(Status::Unsupported, {Severity::Error,
                                      fmt::format("sluice does not model the op{} {}",
                                                  names_.size() > 1 ? "s" : "", listed(names_)),
                                      places_[0].place, notes});
}

std::string_view withoutDialect(std::string_view name) {
    return name.substr(name.find('.') + 1);
}

const OpDefinition* findIn(std::span<const OpDefinition> table, std::string_view name) {
    if (name.starts_with("handshake."))
        name = withoutDialect(name);
    const auto row = std::ranges::find(table, name, &OpDefinition::name);
    return row == table.end() ? nullptr : &*row;
}

} // namespace sluice::dialects
