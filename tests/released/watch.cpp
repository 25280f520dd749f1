// Runs examples/gcd.mlir, whose path is the argument, and follows Euclid's remainders.

#include <iostream>

#include <sluice/simulator.h>

int main(int argc, char** argv) try {
    sluice::Simulator simulator(sluice::Design::load(argc > 1 ? argv[1] : "gcd.mlir"));
    simulator.set("a", 1071);
    simulator.set("b", 462);
    simulator.onTransfer("%rest", [](int64_t cycle, const sluice::Values& token) {
        std::cout << "cycle " << cycle << ": remainder " << token.integer() << '\n';
    });

    simulator.step();
    std::cout << "%x offers " << simulator.channel("%x").data.integer() << '\n';

    const sluice::Status status = simulator.run();
    std::cout << nameOf(status) << " after " << simulator.cycles() << " cycles, with "
              << simulator.result("gcd").integer() << '\n';
} catch (const sluice::Error& error) {
    std::cerr << render(error.diagnostic());
    return 2;
}
