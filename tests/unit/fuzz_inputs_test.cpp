#include "../fuzz/targets.h"
#include "catch.h"
#include "sluice/files.h"
#include "support/source.h"

namespace sluice::test {

TEST_CASE("the inputs that are kept for the fuzzers are read, or refused if their names say so") {
    for (const auto& [name, target] : fuzzTargets()) {
        for (const auto& file :
             std::filesystem::directory_iterator(SLUICE_ROOT "/tests/fuzz/inputs/" + name)) {
            const std::string bytes(InputFiles().read(file)->text());
            INFO(file.path().string());
            if (file.path().filename().string().starts_with("bad-"))
                CHECK_THROWS_AS(target(bytes), Error);
            else
                CHECK_NOTHROW(target(bytes));
        }
    }
}

} // namespace sluice::test
