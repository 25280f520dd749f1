"""Simulates a Dynamatic output folder under Verilator, queues included."""

import re
import tempfile
from pathlib import Path

from measure import timed_output
from rtl_testbench import hex_words_of, ports_of, top_of

TESTBENCH = """module folder_bench(input clk, input rst, output done);
{signals}
  {top} tested({ports});
  assign done = {done};
  always @(posedge clk) begin
{edge}
  end
endmodule
"""
# A read sees a write of the same cycle.
ARRAY_PORTS = """
    if ({0}_storeEn) {0}_words[{0}_storeAddr] = {0}_storeData;
    if ({0}_loadEn) {0}_loadData <= {0}_words[{0}_loadAddr];"""
MAIN = """#include <cstdio>
#include "Vfolder_bench.h"
int main() {
    Vfolder_bench bench;
    long cycles = -3;
    for (; cycles < 1 || !bench.done; ++cycles) {
        bench.rst = cycles < 0;
        bench.clk = 0, bench.eval();
        bench.clk = 1, bench.eval();
    }
    std::printf("cycles %ld\\n", cycles + 1);
}
"""


def write_testbench(folder: Path, work: Path) -> str:
    ports = ports_of(folder)
    widths = {name: width for name, _, width in ports}
    signals, edge, done = [], [], []
    for name, mode, width in ports:
        stem, first = name.rpartition("_")[0], "0"
        if name.endswith("_loadData"):
            (work / f"{stem}.hex").write_text("\n".join(hex_words_of(folder, stem)))
            size = 2 ** (widths[f"{stem}_loadAddr"] or 1)
            signals.append(f"reg [{(width or 1) - 1}:0] {stem}_words [0:{size - 1}];")
            signals.append(f'initial $readmemh("{work}/{stem}.hex", {stem}_words);')
            edge.append(ARRAY_PORTS.format(stem))
        elif width and mode == "in":
            first = f"'h{hex_words_of(folder, name)[0]}"
        elif name.endswith("_valid") and mode == "in":
            signals.append(f"reg {stem}_taken = 0; wire {name} = !rst && !{stem}_taken;")
            edge.append(f"if ({name} && {stem}_ready) {stem}_taken <= 1;")
            continue
        elif name.endswith("_valid"):
            done.append(name)
        if name not in ("clk", "rst"):
            value = f" = {first}" if mode == "in" else ""
            signals.append(f"logic [{(width or 1) - 1}:0] {name}{value};")
    return TESTBENCH.format(
        top=top_of(folder),
        signals="\n".join(signals),
        ports=", ".join(f".{name}({name})" for name in widths),
        edge="\n".join(edge),
        done=" && ".join(done),
    )


def simulate_in_verilator(folder: Path, translator: Path, runs: int) -> tuple[float, int]:
    """The best seconds of the built model's whole process, and the cycles."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        _, verilog = timed_output([translator, top_of(folder), *sorted(folder.glob("hdl/*.vhd"))])
        # GHDL writes <= in its combinational blocks, which would cost Verilator extra passes.
        (work / "design.v").write_text(
            re.sub(r"(?m)^((?:\S+'b\S+|default): \S+) <= ", r"\1 = ", verilog)
        )
        (work / "bench.sv").write_text(write_testbench(folder, work))
        (work / "main.cpp").write_text(MAIN)
        flags = "--cc --exe --build -j 2 -O3 --x-assign fast --x-initial fast -Wno-fatal -Wno-lint"
        timed_output(
            [
                "verilator",
                *flags.split(),
                "-Wno-style",
                "-Wno-UNOPTFLAT",
                "-Wno-INITIALDLY",
                "+1364-2005ext+v",
            ]
            + [
                "-MAKEFLAGS",
                "OPT_FAST=-O2",
                "--Mdir",
                work / "built",
                "--top-module",
                "folder_bench",
            ]
            + [work / file for file in ("design.v", "bench.sv", "main.cpp")]
        )
        seconds, output = min(timed_output([work / "built/Vfolder_bench"]) for _ in range(runs))
        return seconds, int(re.findall(r"cycles (\d+)", output)[-1])
