#include "units/journal.h"

#include <algorithm>

namespace sluice::units {

std::shared_ptr<Journal> Journal::shared() {
    auto journal = std::make_shared<Journal>();
    journal->keepAll();
    return journal;
}

Journal Journal::copy() const {
    Journal other = *this;
    for (auto& [caller, calls] : other.byCaller_)
        calls = std::make_shared<Calls>(Calls{calls->count, calls->size, calls->words});
    return other;
}

std::shared_ptr<Journal::Calls>& Journal::callsOf(const std::string& caller) {
    std::shared_ptr<Calls>& calls = byCaller_[caller];
    if (!calls)
        calls = first_ ? first_->callsOf(caller) : std::make_shared<Calls>();
    return calls;
}

Limbs Journal::answer(const Caller& caller, uint64_t number, LimbSpan arguments) {
    std::shared_ptr<Calls>& calls = callsOf(caller.name);
    const auto entry = [&](uint64_t call) {
        return LimbSpan(calls->words).subspan(call * calls->size, calls->size);
    };
    if (number < calls->count) {
        if (std::ranges::equal(entry(number).first(arguments.size()), arguments))
            return {entry(number).begin() + std::ssize(arguments), entry(number).end()};
        // From here on this run is another.
        calls = std::make_shared<Calls>(
            Calls{number, calls->size, {entry(0).begin(), entry(number).begin()}});
    }
    if (!calls->body) {
        Caller::Body body = caller.makeBody();
        for (uint64_t call = 0; caller.isPerRun && call < calls->count; ++call)
            body(entry(call).first(arguments.size()));
        calls->body = std::move(body);
    }

    Limbs answer = calls->body(arguments);
    if ((keeps_ || first_) && number == calls->count) {
        calls->words.insert(calls->words.end(), arguments.begin(), arguments.end());
        calls->words.insert(calls->words.end(), answer.begin(), answer.end());
        calls->size = arguments.size() + answer.size();
        ++calls->count;
    }
    return answer;
}

} // namespace sluice::units
