// A snapshot as bytes. They are words of 64 bits: the step, what has been pulled of each result,
// and for each act its step, its kind, its port and its token.

#include <utility>

#include "api/session.h"

namespace sluice {

std::string Simulator::Snapshot::history() const {
    Limbs words{data_->steps};
    words.insert(words.end(), data_->pulled.begin(), data_->pulled.end());
    const auto& [all, tokens] = data_->acts;
    for (size_t i = 0; i < all.size(); ++i) {
        const size_t end = i + 1 < all.size() ? all[i + 1].token : tokens.size();
        words.insert(words.end(), {all[i].step, static_cast<uint64_t>(all[i].kind), all[i].port});
        std::ranges::copy(LimbSpan(tokens).first(end).subspan(all[i].token),
                          std::back_inserter(words));
    }
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)};
}

void Simulator::replay(std::string_view history) {
    session_->replay(history);
}

void Simulator::Session::replay(std::string_view history) {
    const Limbs words = WordSpan(history.data(), history.size() / 8, 8).unpacked();
    LimbSpan rest = words;
    const auto demand = [](bool holds) {
        if (!holds)
            fail({}, "this history is not of a run with these inputs and open ports");
    };
    const auto take = [&](size_t count) {
        demand(count <= rest.size());
        return std::exchange(rest, rest.subspan(count)).first(count);
    };
    Run& own = run();
    const auto reach = [&](uint64_t step) {
        demand(step >= own.steps());
        timeline().advanceTo(step);
    };
    const uint64_t last = take(1)[0];
    const LimbSpan pulled = take(pulled_.size());
    while (!rest.empty()) {
        const LimbSpan head = take(3);
        const auto kind = static_cast<Acts::Kind>(head[1]);
        const auto& plans =
            kind <= Acts::Kind::Close ? own.stimulus().arguments : own.stimulus().results;
        demand(head[1] <= static_cast<uint64_t>(Acts::Kind::Release) && head[2] < plans.size() &&
               plans[head[2]].open);
        reach(head[0]);
        act(kind, head[2],
            take(kind == Acts::Kind::Push ? own.circuit().arguments[head[2]].type.limbs() : 0));
    }
    reach(last);
    for (size_t i = 0; i < pulled.size(); ++i) {
        demand(pulled[i] <= own.record().deliveries[i].tokens);
        pulled_[i] = pulled[i];
    }
    toldUntil_ = own.steps();
    ++revision_;
}

} // namespace sluice
