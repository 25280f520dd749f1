"""Output folders with their RTL, beside GHDL's and Verilator's simulation of the same folders."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from measure import Run, run_sluice
from rtl_testbench import simulate_in_ghdl, top_of
from tables import Ratio, Table, milliseconds
from verilated_folder import simulate_in_verilator

RUNS = 5


def rate_of(program: Path, folder: Path, *options: str) -> float:
    """Cycles per second of the run alone."""
    answer = run_sluice(program, "bench", folder, *options).answer
    return float(next(e for e in answer["engines"] if e["engine"] == "auto")["cycles_per_second"])


def rate_with(program: Path, folder: Path, units: str) -> float:
    """Given depths keep the queues built in."""
    return rate_of(program, folder, "--units", units, "--lsq-depth=16,16")


def require_cycles(peer: str, folder: Path, cycles: int, run: Run) -> None:
    if abs(cycles - run.answer["cycles"]) > 1:  # it starts all arguments together
        sys.exit(f"{folder}: {peer} takes {cycles} cycles, and sluice {run.answer['cycles']}")


def folders_beside_verilator(program: Path, folders: list[Path]) -> None:
    table = Table(
        f"Folders beside Verilator, measured, without its build (best of {RUNS}). sluice has"
        " a warm cache, and the last ratio leaves out its loading",
        "kernel",
    )
    for folder in folders:
        seconds, cycles = simulate_in_verilator(
            folder, program.with_name("sluice-bench-verilog"), RUNS
        )
        runs = (run_sluice(program, "simulate", folder) for _ in range(RUNS + 1))
        own = min(runs, key=lambda run: run.seconds)
        require_cycles("Verilator", folder, cycles, own)
        figures = {
            "cycles": f"{cycles:,}",
            "Verilator, ms": milliseconds(seconds),
            "sluice, ms": milliseconds(own.seconds),
            "ratio": Ratio(seconds / own.seconds),
            "of the run alone": Ratio(rate_of(program, folder) * seconds / cycles),
        }
        table.add(top_of(folder), figures)
    if folders:
        table.summarise()


def beside_ghdl(program: Path, folders: list[Path]) -> None:
    if not folders:
        print("\nThe part folders needs --folder, with a Dynamatic output folder that has VHDL.")
    table = Table(
        "From folder to answer. The cache starts empty, so a first run knows only the folders"
        f" above it. A warm run is the median of {RUNS}",
        "kernel",
    )
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SLUICE_CACHE"] = cache
        firsts = [run_sluice(program, "simulate", folder) for folder in folders]
        for folder, first in zip(folders, firsts, strict=True):
            seconds, cycles = simulate_in_ghdl(folder)
            require_cycles("GHDL", folder, cycles, first)
            warm = statistics.median(
                run_sluice(program, "simulate", folder).seconds for _ in range(RUNS)
            )
            figures = {
                "cycles": f"{first.answer['cycles']:,}",
                "GHDL, ms": milliseconds(seconds),
                "first, ms": milliseconds(first.seconds),
                "first ratio": Ratio(seconds / first.seconds),
                "warm, ms": milliseconds(warm),
                "warm ratio": Ratio(seconds / warm),
                "all imported": Ratio(
                    rate_with(program, folder, "rtl") / rate_with(program, folder, "builtin")
                ),
            }
            table.add(top_of(folder), figures)
    if folders:
        table.summarise()
