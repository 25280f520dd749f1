"""The library where it is driven from outside: stepping with a read, and warm runs."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from measure import CORPUS, ROOT, answer_case, circuit_of, name_of, timed_output, verilate
from tables import heading, row


def drive(program: Path, mode: str, case: Path, last: object) -> dict[str, Any]:
    """One measurement, whose answer must be that of the program, which checks the case."""
    driver = program.with_name("sluice-bench-library")
    figures: dict[str, Any] = json.loads(
        timed_output([driver, mode, circuit_of(case), case, last])[1]
    )
    answer = answer_case(program, case).answer
    if any(figures[key] != answer[key] for key in ("cycles", "outputs")):
        sys.exit(f"the library and the program differ on {case}")
    return figures


def stepping(program: Path, cache: Path) -> None:
    heading(
        "Stepping a cycle at a time, and reading the busiest channel in each (median of 3)",
        *("circuit", "step, ns", "with read, ns", "Verilator, ns", "ratio"),
    )
    for case in (CORPUS / "bench/fir.long.json", CORPUS / "bench-dynamatic/matmul.long.json"):
        transfers = answer_case(program, case, "--transfers").answer["transfers"]
        channel = max(transfers, key=lambda name: int(transfers[name][0]))
        runs = [drive(program, "step", case, channel) for _ in range(3)]
        if runs[0]["transfers"] != transfers[channel][0]:
            sys.exit(f"stepping {case} saw other transfers on {channel}")
        step, read = (
            statistics.median(run[key] for run in runs) / runs[0]["cycles"] * 1e9
            for key in ("stepping", "reading")
        )
        cells = ["", ""]
        if case.parent.name == "bench":
            peer = min(verilate(case, cache)["run_seconds"] for _ in range(3))
            peer *= 1e9 / runs[0]["cycles"]
            cells = [f"{peer:.0f}", f"{peer / read:.2f}"]
        row(name_of(case), f"{step:.0f}", f"{read:.0f}", *cells)


def warm_runs(program: Path) -> None:
    heading(
        "A warm run (mean of 2,000), and a process for the same case (median of 21)",
        *("circuit", "cycles", "warm, us", "process, us", "ratio"),
    )
    saxpy = ROOT / "tests/corpus/dynamatic/prog-saxpy.json"
    for case in (ROOT / "examples/gcd.json", ROOT / "examples/dot.json", saxpy):
        warm = drive(program, "warm", case, 2000)
        cold = statistics.median(answer_case(program, case).seconds for _ in range(21))
        seconds = warm["seconds"]
        row(
            name_of(case),
            warm["cycles"],
            f"{seconds * 1e6:.1f}",
            f"{cold * 1e6:.0f}",
            f"{cold / seconds:.0f}",
        )


def library(program: Path, cache: Path) -> None:
    if (CORPUS / "bench").is_dir():
        stepping(program, cache)
    warm_runs(program)
