#pragma once

#include "circuit/circuit.h"
#include "dialects/options.h"

namespace sluice::dialects {

/// A place in a file where room can be added or taken away.
struct Site {
    ChannelId channel;    ///< where a new buffer would go, or the output of one that is there
    uint64_t written = 0; ///< the slots that the file has
    uint64_t least = 0;   ///< 1 where the buffer is a register that breaks a path
};

/// Rewrites the buffers of a file, and leaves every other byte as it is.
class Rebufferer {
public:
    Rebufferer(const Circuit& circuit, const BuildOptions& options);

    const std::vector<Site>& sites() const { return sites_; }
    /// Whether the buffers that this dialect can add have a latency.
    bool addsLatency() const { return style_ == Style::CirctStages; }
    /// The text with so many slots at each site. With `ideal`, new buffers add no latency even
    /// where the dialect has no such buffer; only sluice reads that.
    std::string text(std::span<const uint64_t> slots, bool ideal) const;
    /// The site that a buffer of such a text stands for.
    std::optional<size_t> siteOf(const Unit& buffer) const;

private:
    enum class Style { Legacy, Circt2022, CirctStages, CirctFifos, Dynamatic, OlderDynamatic };
    struct Edit {
        size_t begin, end;
        std::string text;
    };

    void addBuffer(size_t site, uint64_t slots, Style style, std::vector<Edit>& edits) const;
    void changeBuffer(const Unit& buffer, uint64_t slots, std::vector<Edit>& edits) const;
    std::string operandAt(const Channel& channel, std::span<const uint64_t> slots) const;

    const Circuit& circuit_;
    std::string_view text_;
    Style style_;
    std::string prefix_ = "sized"; ///< of the new names; the file has it nowhere
    std::vector<Site> sites_;
    std::map<size_t, size_t> existing_; ///< the sites of the file's buffers, by where their ops are
};

} // namespace sluice::dialects
