#include "engine/chooser.h"

#include <algorithm>

namespace sluice::engine {
namespace {

// Seconds, as measured on circuits of which most is active. They only decide when tables are first
// tried, so they may well be wrong by a factor of two.
constexpr double priceOfAnyPlan = 1e-3;
constexpr double priceOfANode = 2e-6;
constexpr double cycleOfANode = 2e-11;
constexpr double cycleOfADevice = 4e-8;

/// The other tier is tried after a stay of this many prices, which bounds the share that is lost.
constexpr double stayBeforeTrial = 50;
/// A stay that is shorter than this many prices was a mistake.
constexpr double shortStay = 8;

} // namespace

Chooser::Chooser(size_t nodes, size_t devices)
    : rates_{{{},
              {1, cycleOfANode * static_cast<double>(nodes) +
                      cycleOfADevice * static_cast<double>(devices)}}},
      price_(priceOfAnyPlan + priceOfANode * static_cast<double>(nodes)) {}

void Chooser::note(uint64_t cycles, double seconds) {
    const double price = price_ * patience_;
    Rate& own = rateOf(choice_);
    const double kept = stay_ > 0 ? price / (price + seconds) : 0;
    own = {own.cycles * kept + static_cast<double>(cycles), own.seconds * kept + seconds};

    const Method other = choice_ == Method::Replay ? Method::Tables : Method::Replay;
    const double otherSeconds =
        static_cast<double>(cycles) * rateOf(other).seconds / std::max(1.0, rateOf(other).cycles);
    // One slice may have been held up by something else on the machine, so it never decides
    // alone.
    regret_ = std::max(0.0, regret_ + std::min(seconds - otherSeconds, price / 2));
    stay_ += seconds;
    const bool tries = regret_ < price;
    if (tries && stay_ < stayBeforeTrial * rarity_ * price)
        return;
    if (tries)
        rarity_ *= 2;
    else if (stay_ < shortStay * price && !onTrial_)
        patience_ *= 1.5;
    onTrial_ = tries;
    choice_ = other;
    regret_ = stay_ = 0;
}

} // namespace sluice::engine
