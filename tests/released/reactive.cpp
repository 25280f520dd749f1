// Drives examples/gcd.mlir, whose path is the argument. Each input depends on the last output.

#include <iostream>

#include <sluice/simulator.h>

int main(int argc, char** argv) try {
    sluice::Simulator run(sluice::Design::load(argc > 1 ? argv[1] : "gcd.mlir"));
    run.open();

    int64_t divisor = 5040;
    for (const int number : {1800, 756, 90}) {
        run.push("a", divisor);
        run.push("b", number);
        divisor = run.pull("gcd").value().integer();
        std::cout << "cycle " << run.cycles() << ": " << divisor << '\n';
    }

    const auto idle = run.snapshot();
    run.hold("gcd");
    run.push("a", 12);
    run.push("b", 8);
    run.step(100);
    std::cout << "held back: " << run.channel("%result").data.integer() << '\n';

    run.restore(idle);
    std::cout << nameOf(run.run()) << " after " << run.cycles() << " cycles\n";
} catch (const sluice::Error& error) {
    std::cerr << render(error.diagnostic());
    return 2;
} catch (const std::bad_optional_access&) {
    std::cerr << "the circuit gives no token\n";
    return 3;
}
