#include "engine/chooser.h"

#include <algorithm>
#include <utility>

namespace sluice::engine {
namespace {

// Seconds, as measured on circuits of which most is active. They only decide when tables are first
// tried, so they may well be wrong by a factor of two.
constexpr double priceOfAnyPlan = 1e-3;
constexpr double priceOfANode = 2e-6;
constexpr double cycleOfANode = 2e-11;
constexpr double cycleOfADevice = 4e-8;

/// The price of tokens, beside that of tables.
constexpr double shareOfTokens = 0.1;
/// That holds only while replay goes on recording after so many cycles. A circuit whose states
/// repeat has mostly filled by then.
constexpr uint64_t recordingsToFill = 48;
/// Tables seldom reach their first guess, and tokens are dropped only when they lose so many prices
/// against this.
constexpr double likelyCycleOfANode = 1e-10;
constexpr double mostDebt = 1.5;

/// The other tier is tried after a stay of this many prices, which bounds the share that is lost.
constexpr double stayBeforeTrial = 50;
/// A stay that is shorter than this many prices was a mistake.
constexpr double shortStay = 8;

} // namespace

Chooser::Chooser(size_t nodes, size_t devices)
    : nodes_(static_cast<double>(nodes)), guess_{1,
                                                 cycleOfANode * nodes_ +
                                                     cycleOfADevice * static_cast<double>(devices)},
      priceOfTables_(priceOfAnyPlan + priceOfANode * nodes_), ofRival_(guess_) {}

void Chooser::offerTokens(Prospect prospect) {
    const Prospect before = std::exchange(tokens_, prospect);
    if (before == Prospect::None || prospect != Prospect::None)
        return;
    onReplay_ |= before == Prospect::Good; // it was left for less than tables cost
    ofRival_ = guess_;
    regret_ = stay_ = 0;
}

void Chooser::noteDebt(uint64_t cycles, double seconds) {
    debt_ = std::max(-mostDebt * priceOfTables_,
                     debt_ + seconds - static_cast<double>(cycles) * likelyCycleOfANode * nodes_);
}

bool Chooser::hasLostOnTokens() const {
    return debt_ > mostDebt * priceOfTables_;
}

void Chooser::note(uint64_t cycles, double seconds, uint64_t recordings) {
    recordings_ += recordings;
    const bool isCheap = tokens_ == Prospect::Good &&
                         (!onReplay_ || (recordings > 0 && recordings_ >= recordingsToFill));
    const double price = priceOfTables_ * patience_ * (isCheap ? shareOfTokens : 1);
    Rate& own = onReplay_ ? ofReplay_ : ofRival_;
    const Rate& other = onReplay_ ? ofRival_ : ofReplay_;
    const double kept = stay_ > 0 ? price / (price + seconds) : 0;
    own = {own.cycles * kept + static_cast<double>(cycles), own.seconds * kept + seconds};

    const double otherSeconds =
        static_cast<double>(cycles) * other.seconds / std::max(1.0, other.cycles);
    // One slice may have been held up by something else on the machine, so it never decides
    // alone.
    regret_ = std::max(0.0, regret_ + std::min(seconds - otherSeconds, price / 2));
    stay_ += seconds;
    const bool tries = regret_ < price;
    if (tries && stay_ < stayBeforeTrial * rarity_ * price)
        return;
    if (tries)
        rarity_ *= 2;
    else if (stay_ < shortStay * price && !onTrial_ && !isCheap)
        patience_ *= 1.5;
    onTrial_ = tries;
    onReplay_ = !onReplay_;
    regret_ = stay_ = 0;
}

} // namespace sluice::engine
