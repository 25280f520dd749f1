"""The reference kernels beside their peers, and their circuits on each engine."""

import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from measure import Programs, Run, Turns, run_sluice, timed_output
from tables import Ratio, Table, milliseconds, over_baseline

RUNS = 5
SIZES = {"cast": ["elements=400000"], "cgemm": ["m=176", "n=176", "k=176"]}
SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6}


def beside_peers(program: Path) -> None:
    peers = program.with_name("sluice-bench-kernels")
    if not peers.exists():
        print(f"\nThere is no {peers}, so the kernels are not measured beside their peers")
        return
    # Some machines set these to pin OpenBLAS to an older processor's kernels.
    clean = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    subprocess.run([peers], env={**clean, "OPENBLAS_NUM_THREADS": "1"}, check=True)


def engine_rates(program: Path) -> dict[str, tuple[int, dict[str, float]]]:
    """For each kernel's circuit: its cycles, and the cycles a second of each engine."""
    return {
        circuit["kernel"]: (
            circuit["cycles"],
            {engine["engine"]: engine["cycles_per_second"] for engine in circuit["engines"]},
        )
        for circuit in run_sluice(program, "bench").answer["circuits"]
    }


def on_each_engine(programs: Programs) -> None:
    table = Table("The kernels' circuits: M cycles/s on each engine; auto is the default")
    before = engine_rates(programs.baseline) if programs.baseline else {}
    for kernel, (cycles, rates) in engine_rates(programs.program).items():
        figures: dict[str, object] = {"cycles": f"{cycles:,}"}
        figures |= {engine: f"{rate / 1e6:.2f}" for engine, rate in rates.items()}
        if before:
            old_cycles, old = before[kernel]
            if old_cycles != cycles:
                sys.exit(f"{kernel} takes {cycles} cycles, but {old_cycles} in the baseline")
            default = list(old.values())[-1]
            figures["baseline"] = f"{default / 1e6:.2f}"
            figures["gain"] = Ratio(rates["auto"] / default)
        table.add(kernel, figures)
    table.summarise()


def read_summary(text: str) -> dict[str, float]:
    """The cycles of `kernel --circuit`, and the seconds that it spent on simulating them."""
    summary = re.search(r"finished in ([\d,]+) cycles \(([\d.,]+) (\w+),", text)
    if not summary or "the circuit equals the native kernel" not in text:
        sys.exit(f"sluice does not say that the circuit equals its kernel:\n{text}")
    cycles, time, unit = (group.replace(",", "") for group in summary.groups())
    return {"cycles": int(cycles), "simulating": float(time) * SECONDS_IN[unit]}


def run_circuit(kernel: str, program: Path) -> Run:
    """Reads the summary, since JSON would spell out every word of every memory."""
    sizes = [f"--param={size}" for size in SIZES[kernel]]
    seconds, text = timed_output([program, "kernel", kernel, "--circuit", *sizes, "--quiet"])
    return Run(seconds, 0, read_summary(text))


def as_commands(programs: Programs) -> None:
    table = Table(
        f"sluice kernel NAME --circuit, checked against the kernel: the whole process (median of"
        f" {RUNS}), and the part of it that sluice reports for the simulation"
    )
    for kernel, sizes in SIZES.items():
        turns = Turns(programs, kernel, partial(run_circuit, kernel)).take(RUNS)
        whole = {"sizes": " ".join(sizes), "sluice, ms": milliseconds(turns.run.seconds)}
        simulating = turns.run.answer["simulating"]
        part: dict[str, object] = {"simulation, ms": milliseconds(simulating)}
        if turns.baseline:
            old = turns.baseline.answer["simulating"]
            part |= {"baseline's, ms": milliseconds(old), "its gain": Ratio(old / simulating)}
        table.add(kernel, whole, over_baseline(turns), part)


def kernels(programs: Programs) -> None:
    beside_peers(programs.program)
    on_each_engine(programs)
    as_commands(programs)
