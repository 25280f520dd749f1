#pragma once

#include "circuit/rewriter.h"
#include "dialects/options.h"

namespace sluice::dialects {

/// Rewrites the buffers of a file, and leaves every other byte as it is.
class Rebufferer final : public Rewriter {
public:
    /// The circuit must have been loaded with these options, and then got these memories.
    Rebufferer(const Circuit& circuit, BuildOptions options, PortMemories memories,
               bool withQueues);

    const std::vector<Site>& sites() const override { return sites_; }
    bool addsLatency() const override { return circuit_.bufferSpelling == Style::CirctStages; }
    std::string text(std::span<const uint64_t> slots, bool ideal) const override;
    Circuit load(std::string text) const override {
        return loadAs(circuit_.source->name(), std::move(text));
    }
    /// The same for a text that will stand in a file of that name.
    Circuit loadAs(std::string name, std::string text) const;
    std::optional<size_t> siteOf(const Unit& buffer) const override;

private:
    using Style = BufferSpelling;
    struct Edit {
        size_t begin, end;
        std::string text;
    };

    void addBuffer(size_t site, uint64_t slots, Style style, std::vector<Edit>& edits) const;
    void changeBuffer(const Unit& buffer, uint64_t slots, std::vector<Edit>& edits) const;
    void changeQueue(const Unit& queue, std::span<const uint64_t> depths,
                     std::vector<Edit>& edits) const;
    std::string operandAt(const Channel& channel, std::span<const uint64_t> slots) const;

    const Circuit& circuit_;
    std::string_view text_;
    BuildOptions options_;
    PortMemories memories_;
    bool bracketsTypes_;           ///< the file writes `<i32>` for a channel of `i32`
    std::string prefix_ = "sized"; ///< of the new names; the file has it nowhere
    std::vector<Site> sites_;
    std::map<size_t, size_t> existing_; ///< the sites of the file's buffers, by where their ops are
};

} // namespace sluice::dialects
