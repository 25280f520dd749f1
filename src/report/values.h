// What the public `Values` hides.
#pragma once

#include "sluice/values.h"
#include "values/given.h"

namespace sluice {

struct Values::Data {
    Type type;
    size_t count;
    std::shared_ptr<const Words> words;
    std::optional<std::vector<int64_t>> shape = {}; ///< if it is not that of a token or a list
    /// Numbers that have no type yet. Those of an array also stand above, as the array has them.
    std::optional<values::Given> given = {};
    InputFiles files = {};
};

inline Values makeValues(const Type& type, size_t count, WordSpan limbs) {
    return Values(std::make_shared<Values::Data>(
        Values::Data{type, count, std::make_shared<Words>(type.limbBytes(), limbs)}));
}

} // namespace sluice
