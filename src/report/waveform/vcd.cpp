// A cycle lasts 10 ns. Its values appear at its start, with the clock low, and the clock rises in
// its middle, so a reader gets the same values just before the edge and at it.

#include <cstring>

#include "circuit/names.h"
#include "report/waveform/format.h"
#include "report/waveform/vcd_clock.h"

namespace sluice::report {

namespace {

/// The short name of a variable. `$` and `#` are left out, since readers trip over them.
std::string codeOf(size_t number) {
    constexpr char first = '%';
    constexpr size_t digits = '~' - first + 1;
    std::string code;
    do {
        code += static_cast<char>(first + number % digits);
        number /= digits;
    } while (number > 0);
    return code;
}

/// Gives the end of the digits, and writes up to seven more.
char* writeDigits(char* at, LimbSpan value, unsigned width) {
    static constexpr auto digitsOf = [] {
        std::array<std::array<char, 8>, 256> table{};
        for (unsigned byte = 0; byte < table.size(); ++byte)
            for (unsigned bit = 0; bit < 8; ++bit)
                table[byte][7 - bit] = static_cast<char>('0' + (byte >> bit & 1));
        return table;
    }();
    for (unsigned limb = limbsFor(width); limb-- > 0;) {
        const unsigned count = std::min(64U, width - 64 * limb);
        uint64_t bits = value[limb] << (64 - count);
        for (unsigned i = 0; i < count; i += 8, bits <<= 8)
            std::memcpy(at + i, digitsOf[bits >> 56].data(), 8);
        at += count;
    }
    return at;
}

/// A tuple has its first field in the highest bits, as CIRCT's structs do, and a vector its last
/// element, as CIRCT's arrays do.
char* writeDigits(char* at, LimbSpan value, const Type& type) {
    if (!type.isComposite())
        return writeDigits(at, value, type.width());
    if (type.is(Type::Kind::Vector)) {
        for (size_t i = type.fields().size(), limbs = type.element().limbs(); i-- > 0;)
            at = writeDigits(at, value.subspan(i * limbs, limbs), type.element());
        return at;
    }
    for (const Type& field : type.fields()) {
        at = writeDigits(at, value.first(field.limbs()), field);
        value = value.subspan(field.limbs());
    }
    return at;
}

class Vcd final : public WaveFormat {
public:
    Vcd(const WaveChoice& choice, std::function<void(std::string_view)> write,
        std::function<void()> close)
        : choice_(choice), write_(std::move(write)), close_(std::move(close)) {
        size_t variables = 0;
        for (size_t channel = 0; channel < choice.channels.size(); ++channel) {
            const Type& type = choice.typeOf(channel);
            Variables& own = channels_.emplace_back(Variables{{}, type.wires(), &type});
            for (LineEnd& end : std::span(own.ends).first(type.hasMark() ? 4 : 3))
                end.size = (codeOf(variables++) + '\n').copy(end.text.data(), end.text.size());
        }
        levels_.resize(choice.levels.size());
        for (std::string& code : levels_)
            code = codeOf(variables++);

        append(fmt::format("$version sluice $end\n$timescale 1ns $end\n$scope module {} $end\n"
                           "$var wire 1 {} clock $end\n$var integer 64 {} cycle $end\n",
                           identifierOf(choice.circuit.name), VcdClock::clockCode,
                           VcdClock::cycleCode));
        declare(choice.scopes[{0}]);
        append("$enddefinitions $end\n");
    }

    void start(uint64_t step, std::span<const Sample> samples, LimbSpan levels) override {
        clock_ = {step, choice_.circuit.cycleAt(step)};
        append(clock_.time() + "$dumpvars\n" + clock_.values());
        for (size_t i = 0; i < samples.size(); ++i)
            change(i, samples[i], {true, true, true, choice_.typeOf(i).hasMark()});
        for (size_t i = 0; i < levels.size(); ++i)
            changeLevel(i, levels[i]);
        append("$end\n");
    }

    void advance(uint64_t cycles, bool more) override {
        for (; cycles > 0; --cycles) {
            append(clock_.tick(more || cycles > 1));
            if (text_.size() > 1 << 16)
                flush();
        }
    }

    void change(size_t channel, const Sample& sample, Changed changed) override {
        constexpr size_t mostBesideDigits = 64;
        const Variables& own = channels_[channel];
        const size_t size = text_.size();
        text_.resize(size + own.width + mostBesideDigits);
        char* at = text_.data() + size;
        const auto endLine = [&](size_t variable) {
            std::memcpy(at, &own.ends[variable], sizeof(LineEnd));
            at += own.ends[variable].size;
        };
        // It has no branch, since none could be foreseen.
        const auto writeBit = [&](bool wanted, bool value, size_t variable) {
            char* const first = at;
            *at++ = static_cast<char>('0' + value);
            endLine(variable);
            at = wanted ? at : first;
        };
        writeBit(changed.valid, sample.valid, 0);
        writeBit(changed.ready, sample.ready, 1);
        if (changed.data) {
            *at++ = 'b';
            if (sample.valid && own.width > 0)
                at = writeDigits(at, sample.data, *own.type);
            else
                *at++ = sample.valid ? '0' : 'x';
            *at++ = ' ';
            endLine(2);
        }
        writeBit(changed.mark, sample.marked, 3);
        text_.resize(at - text_.data());
    }

    void changeLevel(size_t level, uint64_t value) override {
        append(fmt::format("b{:b} {}\n", value, levels_[level]));
    }

    void finish() override {
        flush();
        if (close_)
            close_();
    }

private:
    /// A variable's code with the end of its line, which is copied in one piece.
    struct LineEnd {
        std::array<char, 7> text;
        uint8_t size;

        std::string_view code() const { return {text.data(), size - 1U}; }
    };
    struct Variables {
        std::array<LineEnd, 4> ends; ///< of valid, ready, data and any mark
        unsigned width;
        const Type* type;
    };

    void declare(const WaveChoice::InScope& scope) {
        for (const WaveChoice::Name& name : scope.names) {
            const auto& [ends, width, type] = channels_[name.channel];
            append(fmt::format("$var wire {1} {4} {0} $end\n$var wire 1 {2} {0}_valid $end\n"
                               "$var wire 1 {3} {0}_ready $end\n",
                               name.identifier, std::max(1U, width), ends[0].code(), ends[1].code(),
                               ends[2].code()));
            if (type->hasMark())
                append(
                    fmt::format("$var wire 1 {} {}_spec $end\n", ends[3].code(), name.identifier));
        }
        for (const size_t position : scope.levels) {
            const auto& [unit, of, reg, identifier] = choice_.levels[position];
            append(fmt::format(
                "$var {} {} {} $end\n",
                reg ? fmt::format("reg {}", choice_.circuit.units[unit].rtl->registers[*reg].width)
                    : "integer 32",
                levels_[position], identifier));
        }
        for (const ScopeId child : scope.children) {
            append(fmt::format("$scope module {} $end\n",
                               identifierOf(choice_.circuit.scopes[child].name)));
            declare(choice_.scopes[child]);
        }
        append("$upscope $end\n");
    }

    void append(std::string_view text) { text_.append(text); }
    void flush() {
        write_({text_.data(), text_.size()});
        text_.clear();
    }

    const WaveChoice& choice_;
    std::function<void(std::string_view)> write_;
    std::function<void()> close_;
    fmt::memory_buffer text_;
    std::vector<Variables> channels_;
    std::vector<std::string> levels_; ///< their codes
    VcdClock clock_{0, 0};
};

} // namespace

std::unique_ptr<WaveFormat> vcdFormat(const WaveChoice& choice,
                                      std::function<void(std::string_view)> write,
                                      std::function<void()> close) {
    return std::make_unique<Vcd>(choice, std::move(write), std::move(close));
}

} // namespace sluice::report
