// What is checked of every op before any is built: that its hardware is the one that sluice models.

#include <algorithm>

#include "dialects/dynamatic/dialect.h"

namespace sluice::dialects::dynamatic {
namespace {

/// Which operands and results of an op have a mark if any has, as a letter for each: `m` for marked
/// and `-` for not. The last letter stands for the rest. An op that has no row marks them all.
struct Marks {
    std::string_view op;
    std::string_view operands; ///< in the order of the generic form
    std::string_view results;
    bool always = false; ///< it is an op of speculation
};

constexpr Marks markRules[] = {
    {"speculator", "mm", "m-", true},
    {"spec_save_commit", "m-", "m", true},
    {"spec_commit", "m-", "-", true},
    {"speculating_branch", "mm", "-", true},
    {"non_spec", "-", "m", true},
    {"load", "m-", "-m"},
    {"store", "m", "-"},
};

constexpr std::string_view withoutPortForMarks[] = {"join", "mem_controller", "lsq",
                                                    "sharing_wrapper", "valid_merger"};

void checkMarks(const OpSite& site, std::string_view name) {
    const auto row = std::ranges::find(markRules, name, &Marks::op);
    const Marks rule = row == std::end(markRules) ? Marks{name, "m", "m"} : *row;
    bool any = rule.always || std::ranges::any_of(site.op().resultTypes, &Type::hasMark);
    for (size_t i = 0; i < site.inputs(); ++i)
        any = any || site.in(i).hasMark();
    if (!any || name == "end" || name == "instance")
        return;

    needVhdl(site, "speculation");
    if (std::ranges::count(withoutPortForMarks, name) > 0)
        refuse(site.op().location, "Dynamatic cannot build '{}' with the signal 'spec'", name);
    const auto expect = [&](std::string_view letters, size_t i, const Type& type,
                            std::string_view what) {
        if (type.hasMark() != (letters[std::min(i, letters.size() - 1)] == 'm'))
            site.reject("{} the signal 'spec' on {}", type.hasMark() ? "cannot have" : "needs",
                        what);
    };
    // The custom forms of speculation put the token last.
    const size_t shift = rule.always && !site.op().generic ? 1 : 0;
    for (size_t i = 0; i < site.inputs(); ++i)
        expect(rule.operands, (i + shift) % site.inputs(), site.in(i),
               site.op().operands[i].span.text());
    for (size_t i = 0; i < site.outputs(); ++i)
        expect(rule.results, i, site.out(i), fmt::format("result {}", i));
}

} // namespace

void screenOp(const OpSite& site) {
    const std::string_view name = withoutDialect(site.op().name);
    if (const auto depth = site.attribute("antitokenDepth"))
        refuse(depth->location(),
               "sluice does not model 'antitokenDepth', which changes the hardware of '{}'", name);
    if ((name == "store" || name == "load") && site.inputs() == 3 && site.outputs() == 3)
        refuse(site.op().location, "sluice does not model a {} with a done signal", name);
    const auto screenType = [&](const Type& given) {
        const Type& type = given.is(Type::Kind::MemRef) ? given.element() : given;
        if (type.isNarrowFloat() || type.is(Type::Kind::Vector))
            refuse(site.op().location, "sluice does not model the type {} in Dynamatic's hardware",
                   type.spelling());
    };
    for (size_t i = 0; i < site.inputs(); ++i)
        screenType(site.in(i));
    for (size_t i = 0; i < site.outputs(); ++i)
        screenType(site.out(i));
    checkMarks(site, name);
}

} // namespace sluice::dialects::dynamatic
