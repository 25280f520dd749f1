#include "api/options/hardware.h"

#include <algorithm>

#include "rtl/at_hand.h"

namespace sluice::api {

namespace {

std::vector<std::filesystem::path> rtlFilesIn(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    if (std::error_code error; !folder.empty() && is_directory(folder / "hdl", error))
        for (const std::filesystem::directory_entry& file :
             std::filesystem::directory_iterator(folder / "hdl"))
            if (rtl::languageOf(file.path()) && file.is_regular_file() &&
                !file.path().filename().string().starts_with('.'))
                files.push_back(file.path());
    std::ranges::sort(files);
    return files;
}

bool isBuiltAsVerilog(const std::filesystem::path& folder, const Source& circuit) {
    // The Verilog back end writes its queues and float units in VHDL, so the top module decides.
    bool any = false;
    for (const std::filesystem::path& file : rtlFilesIn(folder)) {
        const bool verilog = rtl::languageOf(file) == rtl::Language::Verilog;
        if (!verilog && circuit.text().find(fmt::format("func @{}(", file.stem().string())) !=
                            std::string_view::npos)
            return false;
        any |= verilog;
    }
    return any;
}

} // namespace

void findRtl(const std::filesystem::path& folder, CircuitOptions& options,
             const std::weak_ptr<const rtl::Progress>& progress) {
    dialects::BuildOptions& build = options.build;
    rtl::AtHand files{rtlFilesIn(folder),
                      {},
                      build.knownOps == "builtin" ? rtl::KnownOps::BuiltIn
                      : build.knownOps == "rtl"   ? rtl::KnownOps::Imported
                                                  : rtl::KnownOps::Checked,
                      progress};
    std::vector<rtl::HdlFile> verilog;
    for (const std::filesystem::path& file : files.folder)
        if (rtl::languageOf(file) == rtl::Language::Verilog)
            verilog.push_back({options.files.read(file), rtl::Language::Verilog});
        else
            options.files.add(file);
    for (const auto& [source] : build.rtlFiles)
        files.named.push_back(
            {source, rtl::languageOf(source->name()).value_or(rtl::Language::Verilog)});
    rtl::readIncluded(std::move(verilog), options.files);
    rtl::readIncluded(files.named, options.files);
    if (!files.folder.empty() || !files.named.empty())
        build.rtl.units = rtl::unitsOf(std::move(files));
}

void chooseHardware(const std::filesystem::path& folder, const Source& circuit,
                    CircuitOptions& options, const std::weak_ptr<const rtl::Progress>& progress) {
    const bool verilog = isBuiltAsVerilog(folder, circuit);
    if (verilog && !options.build.verilog) {
        options.build.verilog = true;
        options.given.push_back({"hdl", "verilog", {}}); // a saved case must have it too
    }
    const bool isOtherBackEnd = options.build.verilog.value_or(false) != verilog;
    findRtl(isOtherBackEnd ? std::filesystem::path() : folder, options, progress);
}

} // namespace sluice::api
