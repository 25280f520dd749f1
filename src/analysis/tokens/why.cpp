#include "analysis/tokens/why.h"

#include <map>

namespace sluice::analysis {

std::vector<Step> explainValue(History& history, const Maker& what, uint64_t depth) {
    Provenance provenance(history);
    std::vector<Step> steps;
    std::vector<std::pair<Maker, uint64_t>> makers; // with their distances
    std::map<Maker, size_t> positions;
    const auto positionOf = [&](const Maker& made, uint64_t distance) {
        const auto [entry, isNew] = positions.try_emplace(made, steps.size());
        if (isNew) {
            const auto event = history.event(made.token);
            require(event.has_value(), "a value comes from a token that was never there");
            steps.push_back({made.unit, made.token, event->step, event->value});
            makers.emplace_back(made, distance);
        }
        return entry->second;
    };

    positionOf(what, 0);
    for (size_t i = 0; i < steps.size(); ++i) {
        const auto [made, distance] = makers[i];
        Provenance::Origin origin = provenance.originOf(made);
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
            if (const Maker maker = provenance.makerOf(token); history.event(maker.token))
                from.push_back(positionOf(maker, distance + 1));
        if (origin.store && history.event(origin.store->token))
            from.push_back(positionOf(*origin.store, distance + 1));
        steps[i].from = std::move(from);
    }
    return steps;
}

} // namespace sluice::analysis
