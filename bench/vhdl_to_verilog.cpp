// Prints a whole VHDL design as Verilog, so that Verilator can be timed on it. GHDL does the work,
// and sluice's own repairs make its text right.

#include <fmt/format.h>

#include "rtl/synthesis.h"
#include "sluice/files.h"

int main(int count, char** words) { // NOLINT(*-exception-escape): only a failure to print can
    using namespace sluice;
    if (count < 3) {
        fmt::print(stderr, "usage: sluice-bench-verilog TOP FILE...\n");
        return 2;
    }
    try {
        const std::atomic<bool> cancelled = false;
        rtl::Workshop shop(cancelled);
        InputFiles inputs;
        std::vector<std::string> files;
        for (const char* path : std::span(words + 2, words + count))
            shop.write(files.emplace_back(fmt::format("file{}.vhd", files.size())),
                       rtl::synthesisable(inputs.read(path)->text()));
        fmt::print("{}", rtl::toVerilog(shop, files, words[1], {}));
    } catch (const rtl::ToolFailure& failure) {
        fmt::print(stderr, "{}\n", failure.text);
        return 1;
    }
}
