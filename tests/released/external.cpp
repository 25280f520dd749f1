// Gives an external function a body: a callback behind a pipeline of three stages.

#include <cmath>
#include <iostream>

#include <sluice/simulator.h>

constexpr const char* circuit = R"(
handshake.func private @log10(f64) -> f64

handshake.func @decibels(%power: f64) -> f64 attributes {resNames = ["level"]} {
  %bels = instance @log10(%power) : (f64) -> f64
  %ten = arith.constant 10.0 : f64
  %level = arith.mulf %bels, %ten : f64
  return %level : f64
})";

int main() try {
    const auto log10 = [](const std::vector<sluice::Values>& arguments) {
        return std::vector{sluice::Values::of("f64", std::log10(arguments[0].real()))};
    };
    sluice::Simulator run(sluice::Design::parse(circuit, {}, {{"log10", {log10, 3}}}));
    run.set("power", std::vector{1.0, 100.0, 1e6});
    run.run();
    std::cout << run.result("level").preview() << " after " << run.cycles() << " cycles\n";
} catch (const sluice::Error& error) {
    std::cerr << render(error.diagnostic());
    return 2;
}
