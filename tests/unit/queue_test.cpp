#include <fmt/ranges.h>

#include "catch.h"
#include "random_circuit.h"
#include "run.h"

namespace sluice::test {
namespace {

/// A random program, the values of its sequential execution, and a circuit that feeds each port of
/// a queue from an argument of its own, with stalls.
class QueueProgram {
public:
    QueueProgram(uint64_t seed, bool slave) : random_(seed), slave_(slave), memory_(8) {
        for (uint64_t group = 1 + random_.below(3); group > 0; --group) {
            groups_.emplace_back();
            for (uint64_t k = 1 + random_.below(random_.oneIn(12) ? 40 : 4); k > 0; --k) {
                groups_.back().push_back(ports_.size());
                ports_.push_back({random_.oneIn(2)});
            }
        }
        const uint64_t range = 1 + random_.below(8);
        for (int step = 0; step < 50; ++step) {
            order_.push_back(random_.below(groups_.size()));
            for (const size_t number : groups_[order_.back()])
                execute(ports_[number], random_.below(range));
        }
        order_.push_back(groups_.size());
    }

    void check() {
        const std::string text = circuit();
        CAPTURE(text, options_);
        const Bench bench(text, options_);
        const Outcome outcome = bench.run({.method = engine::Method::Events});
        REQUIRE(outcome.status == Status::Finished);
        REQUIRE(outcome.memories.begin()->unpacked() == memory_);
        size_t result = 0;
        for (const Port& port : ports_)
            if (port.loads)
                REQUIRE(outcome.results[result++].values.unpacked() == port.data);
        for (const engine::Tuning& tuning : fastTunings())
            REQUIRE(transcript(bench, bench.run(tuning)) == transcript(bench, outcome));
    }

private:
    struct Port {
        bool loads;
        Limbs addresses = {};
        Limbs data = {};
    };

    void execute(Port& port, uint64_t address) {
        if (!port.loads)
            memory_[address] = ++stores_;
        port.addresses.push_back(address);
        port.data.push_back(memory_[address]);
    }

    std::string argument(const std::string& name, const std::string& type, const Limbs& values) {
        arguments_ += fmt::format(", %{}: {}", name, type);
        if (type != "<>")
            options_.push_back(fmt::format("in={}={}", name, values));
        options_.push_back(fmt::format("stall={}={}", name, randomPattern(random_)));
        return "%" + name;
    }

    void operand(const std::string& value, const std::string& type) {
        operands_.push_back(value);
        types_.push_back(type);
    }

    void addPort(size_t number) {
        const Port& port = ports_[number];
        const std::string address = argument(fmt::format("a{}", number), "<i3>", port.addresses);
        operand(fmt::format("%p{}#0", number), "<i3>");
        if (!port.loads) {
            body_ += fmt::format("%p{}:2 = store[{}] {} : <i3>, <i32>\n", number, address,
                                 argument(fmt::format("d{}", number), "<i32>", port.data));
            operand(fmt::format("%p{}#1", number), "<i32>");
            return;
        }
        // The testbench joins the outputs, so each is paced by itself and then has room for all.
        body_ += fmt::format("%p{0}:2 = load[{1}] %q#{2} : <i3>, <i32>\n"
                             "%k{0} = constant {3} {{value = 0 : i32}} : <>, <i32>\n"
                             "%b{0} = blocker %p{0}#1, %k{0} : <i32>\n"
                             "%r{0} = buffer %b{0}, bufferType = FIFO_BREAK_DV, numSlots = 64, "
                             "dvLatency = 1 : <i32>\n",
                             number, address, results_.size(),
                             argument(fmt::format("pace{}", number), "<>", {}));
        options_.push_back(fmt::format("tokens=out{}={}", results_.size(), port.data.size()));
        results_.push_back(fmt::format("%r{}", number));
    }

    /// Sends a control token to the group that the stream `order` names, and to the end after all.
    void addGroups() {
        body_ += fmt::format("%s0 = br {} : <i8>\n%always = source : <>\n",
                             argument("order", "<i8>", order_));
        for (size_t g = 0; g <= groups_.size(); ++g) {
            body_ += fmt::format(
                "%src{0} = source : <>\n%n{0} = constant %src{0} {{value = {0} : i8}} : <>, <i8>\n"
                "%is{0} = cmpi eq, %s{0}, %n{0} : <i8>\n%here{0}, %s{1} = cond_br %is{0}, %s{0} : "
                "<i1>, <i8>\n"
                "%go{0} = source : <>\n%g{0}:2 = cond_br %is{0}, %go{0} : <i1>, <>\n",
                g, g + 1);
            if (g == groups_.size())
                break;
            operand(fmt::format("%g{}#0", g), "<>");
            for (const size_t number : groups_[g])
                addPort(number);
        }
    }

    std::string circuit() {
        addGroups();
        const size_t loads = results_.size();
        std::string words;
        for (size_t i = 0; i < loads; ++i)
            words += "<i32>, ";
        const std::string ports = fmt::format("{}", fmt::join(operands_, ", "));
        const std::string types = fmt::format("{}", fmt::join(types_, ", "));
        if (slave_)
            body_ += fmt::format(
                "%q:{0} = lsq[MC] ({1}, %c#0) : ({2}, <i32>) -> ({3}<i3>, <i3>, <i32>)\n"
                "%c:2 = mem_controller[%m : memref<8xi32>] %always (%count, %q#{4}, %q#{5}, "
                "%q#{6}) %g{7}#0"
                " : (<i32>, <i3>, <i3>, <i32>) -> <i32>\n",
                loads + 3, ports, types, words, loads, loads + 1, loads + 2, groups_.size());
        else
            body_ += fmt::format(
                "%q:{} = lsq[%m : memref<8xi32>] (%always, {}, %g{}#0) : (<>, {}, <>) -> ({}<>)\n",
                loads + 1, ports, groups_.size(), types, words);
        results_.push_back(slave_ ? "%c#1" : fmt::format("%q#{}", loads));

        constexpr int depths[] = {1, 2, 3, 5, 16, 31, 32, 33, 64, 100, 513};
        options_.insert(
            options_.end(),
            {fmt::format("in=count=[{}]", stores_), fmt::format("tokens=out{}=1", loads),
             fmt::format("lsq-depth={},{}", anyOf(random_, depths), anyOf(random_, depths))});
        return fmt::format("handshake.func @f(%m: memref<8xi32>, %count: <i32>{0}) -> ({1}<>) "
                           "{{\n{2}end {3} : {1}<>\n}}",
                           arguments_, words, body_, fmt::join(results_, ", "));
    }

    Random random_;
    bool slave_;
    Limbs memory_;
    uint64_t stores_ = 0;
    std::vector<Port> ports_;
    std::vector<std::vector<size_t>> groups_;
    Limbs order_;
    std::string arguments_, body_;
    std::vector<std::string> operands_, types_, results_, options_;
};

} // namespace

TEST_CASE("a load-store queue gives the values of sequential execution") {
    const bool slave = GENERATE(false, true);
    for (uint64_t seed = 1; seed <= 100; ++seed) {
        CAPTURE(seed, slave);
        QueueProgram(seed, slave).check();
    }
}

} // namespace sluice::test
