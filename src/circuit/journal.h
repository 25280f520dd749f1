#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/bits.h"

namespace sluice {

/// What the user's functions have answered. A command that goes through a run again takes the
/// answers from here, so a function that keeps a state is called once for each set of tokens.
class Journal {
public:
    /// The answer to the call of that number by a unit. If its arguments are not those of the first
    /// time, the run is another, and `call` is asked anew.
    Limbs answer(const std::string& caller, uint64_t number, LimbSpan arguments,
                 const std::function<Limbs(LimbSpan)>& call);

private:
    struct Calls {
        uint64_t count = 0;
        Limbs words; ///< the arguments and the answer of each
    };
    std::map<std::string, Calls> byCaller_;
};

} // namespace sluice
