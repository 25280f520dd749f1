// FST is made by GTKWave's own converter, which gets the VCD text as it comes.

#include <fstream>
#include <utility>

#include <sys/socket.h>
#include <unistd.h>

#include "circuit/names.h"
#include "report/waveform/format.h"
#include "support/programs.h"

namespace sluice::report {

namespace {

class Converter {
public:
    explicit Converter(OutputFile& file) : file_(file) {
        std::array<int, 2> ends{}; // unlike a pipe, a socket can fail without a signal
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            fail({}, "cannot start vcd2fst: {}", std::generic_category().message(errno));
        program_ = startProgram({"vcd2fst", "-", made().string()}, ends[1], STDERR_FILENO);
        close(ends[1]);
        socket_ = ends[0];
        if (!program_) {
            end();
            fail({}, "an FST file needs GTKWave's vcd2fst; install it with: sudo apt-get install "
                     "gtkwave");
        }
    }
    Converter(const Converter&) = delete;
    Converter& operator=(const Converter&) = delete;
    ~Converter() { end(); }

    void write(std::string_view text) const {
        while (!text.empty()) {
            const ssize_t sent = send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR)
                fail({}, "vcd2fst has stopped before the end of the waveform");
            text.remove_prefix(std::max<ssize_t>(sent, 0));
        }
    }

    void finish() {
        const bool well = end();
        std::ifstream fst(made(), std::ios::binary);
        if (!well || !fst)
            fail({}, "vcd2fst has failed to convert the waveform");
        for (std::string block(1 << 16, '\0');
             fst.read(block.data(), std::ssize(block)).gcount() > 0;)
            file_.write({block.data(), static_cast<size_t>(fst.gcount())});
    }

private:
    std::filesystem::path made() const { return folder_.path() / "wave.fst"; }

    bool end() {
        if (socket_ >= 0)
            close(std::exchange(socket_, -1));
        const std::optional<pid_t> program = std::exchange(program_, std::nullopt);
        return program && endsWell(*program);
    }

    OutputFile& file_;
    TemporaryFolder folder_;
    std::optional<pid_t> program_;
    int socket_ = -1;
};

/// GTKWave writes another first line, so a file that has this one has nothing of the user's.
constexpr std::string_view firstLineOfSave = "[*] written by sluice\n";

// The lines that say how the signals after them are shown.
constexpr std::string_view asBits = "@28", asHex = "@22", asUnsigned = "@24", asSigned = "@420",
                           asReal = "@40020";
constexpr std::string_view groupStart = "@800200", groupEnd = "@1000200";

std::string signalOfSave(std::string_view radix, const std::string& name, unsigned width = 1) {
    return fmt::format("{}\n{}{}\n", radix, name,
                       width > 1 ? fmt::format("[{}:0]", width - 1) : "");
}

std::string_view radixOf(const Type& type) {
    if (type.isIntegral())
        return type.isShownUnsigned() ? asUnsigned : asSigned;
    return type.is(Type::Kind::Float) && type.width() >= 32 ? asReal : asHex;
}

void addGroups(const WaveChoice& choice, ScopeId scope, const std::string& path,
               std::string& text) {
    for (const WaveChoice::Name& name : choice.scopes[scope].names) {
        const Type& type = choice.typeOf(name.channel);
        const std::string signal = path + name.identifier;
        std::string title = choice.circuit.qualified(scope, name.written);
        std::ranges::replace_if(
            title, [](char c) { return c < ' ' || c == '`'; }, '_'); // ` starts Tcl
        text += fmt::format("{}\n-{}\n", groupStart, title) +
                signalOfSave(asBits, signal + "_valid") + signalOfSave(asBits, signal + "_ready");
        text += type.width() ? signalOfSave(radixOf(type), signal, type.wires()) : "";
        text += type.hasMark() ? signalOfSave(asBits, signal + "_spec") : "";
        text += fmt::format("{}\n-{}\n", groupEnd, title);
    }
    for (const size_t position : choice.scopes[scope].levels) {
        const auto& [unit, of, reg, identifier] = choice.levels[position];
        text += signalOfSave(asUnsigned, path + identifier,
                             reg ? choice.circuit.units[unit].rtl->registers[*reg].width : 1);
    }
    for (const ScopeId child : choice.scopes[scope].children)
        addGroups(choice, child, path + identifierOf(choice.circuit.scopes[child].name) + '.',
                  text);
}

bool isUsersOwn(const std::filesystem::path& save) {
    return exists(save) &&
           !(is_regular_file(save) && InputFiles().read(save)->text().starts_with(firstLineOfSave));
}

} // namespace

std::unique_ptr<WaveFormat> fstFormat(const WaveChoice& choice, OutputFiles& files,
                                      const std::filesystem::path& path) {
    const auto converter = std::make_shared<Converter>(files.open(path));
    if (const auto save = std::filesystem::path(path).replace_extension(".gtkw");
        !isUsersOwn(save)) {
        const std::string top = identifierOf(choice.circuit.name) + '.';
        std::string text = std::string(firstLineOfSave) + signalOfSave(asBits, top + "clock") +
                           signalOfSave(asSigned, top + "cycle");
        addGroups(choice, {0}, top, text);
        files.open(save).write(text);
    }
    return vcdFormat(choice, std::bind_front(&Converter::write, converter),
                     std::bind_front(&Converter::finish, converter));
}

} // namespace sluice::report
