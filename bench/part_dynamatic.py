"""Dynamatic circuits. Their RTL cannot be shared, so its recorded speeds are scaled instead."""

import json
import math
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from c_programs import seconds_in_c
from measure import (
    CORPUS,
    Programs,
    Run,
    Turns,
    answer_case,
    circuit_of,
    long_cases,
    name_of,
    run_sluice,
    verilate,
)
from tables import Ratio, Table, milliseconds, over_baseline

FOLDER = CORPUS / "bench-dynamatic"
RECORDED_FIR_RATE = 2.4e6  # Verilator's, on the machine that recorded the Dynamatic speeds
MOST_ROUNDS = 2**31 - 1
SECONDS = 1.0
RUNS = 3


def recorded_rates() -> dict[str, str]:
    lines = (FOLDER / "README.md").read_text().splitlines()
    table = [[cell.strip(" `") for cell in line.split("|")] for line in lines]
    column = next(r for r in table if "Verilator A, cycles/s" in r).index("Verilator A, cycles/s")
    return {r[1]: r[column].replace(",", "") for r in table if len(r) > column + 2}


def simulate(circuit: Path, inputs: dict[str, Any], program: Path, memory: bool = False) -> Run:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"inputs": inputs}, file)
        file.flush()
        return run_sluice(program, "simulate", circuit, "--case", file.name, memory=memory)


def inputs_for_a_second(program: Path, case: Path) -> tuple[dict[str, Any], float]:
    """Raises `rounds` until the run takes a second. Gives those inputs, and that run's peak MB."""
    inputs = json.loads(case.read_text())["inputs"]
    while True:
        run = simulate(circuit_of(case), inputs, program, memory=True)
        if run.seconds >= SECONDS or inputs["rounds"] == MOST_ROUNDS:
            return inputs, run.megabytes
        factor = min(30, 1.2 * SECONDS / run.seconds)
        inputs["rounds"] = min(MOST_ROUNDS, math.ceil(inputs["rounds"] * factor))


def beside_an_estimate(programs: Programs, cache: Path) -> None:
    firs = [verilate(CORPUS / "bench" / "fir.long.json", cache) for _ in range(RUNS)]
    scale = max(fir["cycles"] / fir["run_seconds"] for fir in firs) / RECORDED_FIR_RATE
    recorded = recorded_rates()
    table = Table(
        f"Dynamatic circuits, on runs of a second (median of {RUNS}). Verilator's rate is an"
        f" estimate: {scale:.2f} of the recorded one, by its best of {RUNS} runs of fir"
    )
    for case in long_cases(FOLDER):
        answer_case(programs.program, case)
        inputs, megabytes = inputs_for_a_second(programs.program, case)
        turns = Turns(programs, case.name, partial(simulate, circuit_of(case), inputs)).take(RUNS)
        in_c = seconds_in_c(circuit_of(case).with_suffix(".c"), inputs, turns.run)
        estimate = float(recorded[name_of(case)]) * scale
        figures = {
            "M cycles/s": f"{turns.run.rate / 1e6:.1f}",
            "estimate": f"{estimate / 1e6:.3f}",
            "est. ratio": Ratio(turns.run.rate / estimate),
            "time over C": f"{turns.run.seconds / in_c:,.1f}",
            "sluice, ms": milliseconds(turns.run.seconds),
        }
        table.add(name_of(case), figures, over_baseline(turns), {"peak MB": f"{megabytes:.0f}"})
    table.summarise()
