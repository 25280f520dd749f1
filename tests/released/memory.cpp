// Puts a memory behind an address port and a data port, with a fixed and with a random latency.

#include <iostream>

#include <sluice/simulator.h>

// Follows a linked list from node 0. Each address is the word that the one before gave.
constexpr const char* circuit = R"(
handshake.func @chase(%word: i3) -> (i3, i3) attributes {resNames = ["address", "node"]} {
  %address = buffer [1] seq %word {initValues = [0]} : i3
  return %address, %word : i3, i3
})";

int main() try {
    const auto design =
        sluice::Design::parse(circuit, {{"load-port", "next=address,word"}, {"tokens", "node=4"}});
    for (const std::string latency : {"1", "10", "1..20"}) {
        sluice::Simulator run(design, {{"memory-latency", "next=" + latency}});
        run.set("next", std::vector{2, 0, 3, 1});
        run.run();
        std::cout << "latency " << latency << ": " << run.result("node").preview() << " after "
                  << run.cycles() << " cycles\n";
    }
} catch (const sluice::Error& error) {
    std::cerr << render(error.diagnostic());
    return 2;
}
