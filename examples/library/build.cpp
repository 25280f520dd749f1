// Builds a circuit that gives the mean of the last four numbers, and runs it.

#include <iostream>

#include <sluice/builder.h>
#include <sluice/simulator.h>

int main() {
    sluice::build::Module module;
    const auto f = module.function("mean");
    const auto x = f.input("x", "i32");
    const auto sum = f.feedback("i32");
    sum.connect(sum.delayed() + x - x.delayed(4));
    f.output("y", sum >> 2);

    sluice::Simulator run(module.design());
    run.set("x", std::vector{4, 8, 12, 16, 20, 24});
    run.run();
    std::cout << run.result("y").preview() << '\n';
}
