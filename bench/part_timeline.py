"""How soon the debugger is in any cycle of a long run, and the size of a large page."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, run_sluice, timed_output
from tables import Ratio, Table, milliseconds

CYCLES = 100_000_000
JUMPS = 30
# Sweeps over an image, and changes each pixel that it passes. It stays at one for PACE cycles.
SWEEP = """handshake.func @sweep(%first: index, %image: memref<8294400xi32>) -> index {
  %i = merge %first, %back : index
  %one = arith.constant 1 : index
  %size = arith.constant 8294400 : index
  %end = arith.constant 100000000 : index
  %pace = arith.constant PACE : index
  %turn = arith.divui %i, %pace : index
  %at = arith.remui %turn, %size : index
  %pixel = arith.index_cast %i : index to i32
  %done = extmemory [ld = 0, st = 1] (%image : memref<8294400xi32>) (%pixel, %at)
      {id = 0 : i32} : (i32, index) -> none
  %next = arith.addi %i, %one : index
  %held = buffer [1] seq %next : index
  %last = arith.cmpi eq, %held, %end : index
  %out, %back = cond_br %last, %held : index
  return %out : index
}
"""


class Debugger:
    def __init__(self, program: Path, arguments: list[object]) -> None:
        command = [str(word) for word in (program, "debug", "-q", *arguments)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def seconds_to(self, command: str, cycle: int) -> float:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        print(command, file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()).startswith(f"cycle {cycle}:"):
            sys.exit(f"'{command}' gives {answer}")
        return time.perf_counter() - start

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def jumps(program: Path, arguments: list[object], memories: float) -> dict[str, object]:
    arguments = [*arguments, f"--max-cycles={CYCLES}"]
    whole, _ = timed_output([program, "simulate", "-q", *arguments], status=4)
    debugger = Debugger(program, arguments)
    opening = debugger.seconds_to("", 0)
    gotos, backs = [], []
    for cycle in random.Random(1).sample(range(9, CYCLES), JUMPS):
        gotos.append(debugger.seconds_to(f"goto {cycle}", cycle))
        backs += [debugger.seconds_to("back", cycle - steps) for steps in (1, 2, 3)]
    peak = debugger.megabytes()
    debugger.process.communicate("quit\n")
    return {
        "simulate, ms": milliseconds(whole),
        "opening, ms": milliseconds(opening),
        "worst goto, ms": milliseconds(max(gotos)),
        "simulate / goto": Ratio(whole / max(gotos)),
        "worst back, ms": milliseconds(max(backs)),
        "MB besides memories": f"{peak - memories:.0f}",
    }


def adders(count: int) -> str:
    """A chain in which every other unit gives a new random word in each cycle."""
    lines = ["handshake.func @chain(%v0: i32, %w0: i32) -> i32 {"]
    for i in range(count // 4):
        lines += [
            f"  %f{i}:2 = fork [2] %w{i} : i32",
            f"  %s{i} = arith.addi %v{i}, %f{i}#0 : i32",
            f"  %v{i + 1} = buffer [1] seq %f{i}#1 : i32",
            f"  %w{i + 1} = buffer [1] seq %s{i} : i32",
        ]
    return "\n".join([*lines, f"  return %w{count // 4} : i32", "}"])


def timeline(program: Path) -> None:
    table = Table(f"{JUMPS} jumps in a run of {CYCLES:,} cycles, each with three steps back")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for circuit in ("collatz", "coupled"):
            file = ROOT / "bench" / "circuits" / f"{circuit}.mlir"
            table.add(circuit, jumps(program, [file, 10**9, 1], 0))
        for passes in (1, 3, 12):
            (folder / "sweep.mlir").write_text(SWEEP.replace("PACE", str(12 // passes)))
            figures = jumps(program, [folder / "sweep.mlir", "--in=first=0"], 8294400 * 4 / 2**20)
            table.add(f"4K image, {passes} times", figures)

        (folder / "chain.mlir").write_text(adders(2000))
        stream = ",".join(map(str, random.Random(1).sample(range(2**31), 1500)))
        page = folder / "chain.html"
        run = run_sluice(
            program,
            "simulate",
            folder / "chain.mlir",
            stream,
            stream,
            "--html",
            page,
            "--html-cycles=600..1099",
        )
        sizes = {
            "MB": f"{page.stat().st_size / 1e6:.1f}",
            "to write, ms": milliseconds(run.seconds),
        }
        Table("The page of 2,000 units and 500 cycles").add("adders", sizes)
