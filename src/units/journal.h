#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "support/bits.h"

namespace sluice::units {

/// A unit that calls the user's program.
struct Caller {
    /// From the limbs of all arguments to those of all results.
    using Body = std::function<Limbs(LimbSpan)>;

    std::string name;
    std::function<Body()> makeBody;
    bool isPerRun = false; ///< each body has a state of its own, and starts afresh
};

/// What the user's functions have answered. A run that is gone through again takes the answers from
/// here, so a function is called once for each set of tokens.
class Journal {
public:
    /// A journal for runs to share.
    static std::shared_ptr<Journal> shared();

    /// That of one run. It follows `first` for as long as its calls are the same. Without one it
    /// keeps nothing.
    explicit Journal(std::shared_ptr<Journal> first = {}) : first_(std::move(first)) {}
    void keepAll() { keeps_ = true; }
    /// One that shares nothing with this.
    Journal copy() const;

    /// The answer to the call of that number.
    Limbs answer(const Caller& caller, uint64_t number, LimbSpan arguments);

private:
    struct Calls {
        uint64_t count = 0;
        size_t size = 0;        ///< of one
        Limbs words = {};       ///< the arguments and the answer of each
        Caller::Body body = {}; ///< if it is set, it has seen all of them
    };

    std::shared_ptr<Calls>& callsOf(const std::string& caller);

    std::shared_ptr<Journal> first_;
    bool keeps_ = false;
    std::map<std::string, std::shared_ptr<Calls>> byCaller_;
};

} // namespace sluice::units
