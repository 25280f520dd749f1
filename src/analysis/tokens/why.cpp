#include "analysis/tokens/why.h"

#include <map>

namespace sluice::analysis {

std::vector<Step> explainValue(History& history, const Making& what, uint64_t depth) {
    Provenance provenance(history);
    std::vector<Step> steps;
    std::vector<std::pair<Making, uint64_t>> makings; // with their distances
    std::map<Making, size_t> positions;
    const auto positionOf = [&](const Making& making, uint64_t distance) {
        const auto [entry, isNew] = positions.try_emplace(making, steps.size());
        if (isNew) {
            const auto event = history.event(making.token);
            require(event.has_value(), "a value comes from a token that was never there");
            steps.push_back({making.unit, making.token, event->step, event->value});
            makings.emplace_back(making, distance);
        }
        return entry->second;
    };

    positionOf(what, 0);
    for (size_t i = 0; i < steps.size(); ++i) {
        const auto [making, distance] = makings[i];
        Provenance::Origin origin = provenance.originOf(making);
        steps[i].remark = std::move(origin.remark);
        // Only a circuit that loses or invents tokens gives one that has no source.
        if (std::erase_if(origin.tokens, [&](Token token) { return !history.event(token); }) > 0)
            steps[i].remark = "not all of its operands can be found";
        if (distance == depth || steps.size() + origin.tokens.size() >= mostSteps) {
            steps[i].cut = !origin.tokens.empty() || origin.store;
            continue;
        }
        std::vector<size_t> from;
        for (const Token token : origin.tokens)
            if (const Making maker = provenance.makerOf(token); history.event(maker.token))
                from.push_back(positionOf(maker, distance + 1));
        if (origin.store && history.event(origin.store->token))
            from.push_back(positionOf(*origin.store, distance + 1));
        steps[i].from = std::move(from);
    }
    return steps;
}

} // namespace sluice::analysis
