"""How set-up, memory and speed grow with the size of a circuit, and what a waveform costs."""

import statistics
import tempfile
from pathlib import Path

from measure import LIMIT, ROOT, run_sluice
from tables import heading, row

FIR = ROOT / "bench" / "circuits" / "fir.mlir"


def chain(length: int) -> str:
    """Instances of the FIR benchmark, each seeded by the result of the one before."""
    lines = ["handshake.func @chain(%n: i32, %x0: i32, %go0: none) -> (i32, none) {"]
    for i in range(length):
        operands = f"(%n, %x{i}, %go{i}) : (i32, i32, none) -> (i32, none)"
        lines.append(f"%x{i + 1}, %go{i + 1} = instance @fir{operands}")
    return "\n".join([FIR.read_text(), *lines, f"return %x{length}, %go{length} : i32, none }}"])


def first_cycle(program: Path, file: Path) -> float:
    return run_sluice(program, "simulate", file, 10_000, 1, "--max-cycles", 1, status=LIMIT).seconds


def scaling(program: Path) -> None:
    heading("Chains of fir", "instances", "cycle 1, ms", "peak MB", "M cycles/s")
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        files = {length: Path(folder) / f"chain{length}.mlir" for length in (64, 640)}
        for length, file in files.items():
            file.write_text(chain(length))
        # The chains take turns, so that both meet the same machine.
        turns = [
            {length: first_cycle(program, file) for length, file in files.items()} for _ in range(9)
        ]
        for length, file in files.items():
            first = statistics.median(turn[length] for turn in turns)
            whole = run_sluice(program, "simulate", file, 10_000, 1, memory=True)
            figures.append((first * 1e3, whole.megabytes, whole.rate / 1e6))
            row(length, *(f"{figure:.0f}" for figure in figures[-1]))
    row("ratio", *(f"{large / small:.2f}" for small, large in zip(*figures, strict=True)))

    heading("Waveforms of fir, over 21 million cycles", "traced", "ms", "over none")
    plain = 0.0
    traces: dict[str, list[str]] = {
        "nothing": [],
        "last 1,000 cycles": ["--vcd=/dev/null", "--vcd-cycles=21299000.."],
        "2 channels": ["--vcd=/dev/null", "--vcd-channels=%arg0,%1#2"],
    }
    for label, options in traces.items():
        seconds = min(
            run_sluice(program, "simulate", FIR, 300_000, 1, *options).seconds for _ in range(3)
        )
        plain = plain or seconds
        row(label, f"{seconds * 1e3:.0f}", f"{seconds / plain:.2f}")
