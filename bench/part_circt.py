"""CIRCT circuits, on the same cases as Verilator."""

from pathlib import Path

from measure import ROOT, Programs, answer_case, case_turns, long_cases, name_of, verilate
from tables import Ratio, Table, milliseconds, over_baseline

RUNS = 5
SHORT_RUNS = 9


def peak(programs: Programs, case: Path) -> dict[str, str]:
    """From a run of its own, since the meter is one more process to start."""
    return {"peak MB": f"{answer_case(programs.program, case, memory=True).megabytes:.0f}"}


def same_work(programs: Programs, cases: list[Path], cache: Path) -> None:
    table = Table(
        f"The same long cases of {cases[0].parent.name}: sluice's whole process (median of {RUNS}),"
        f" and Verilator without its build (best of {len(range(0, RUNS, 2))})"
    )
    for case in cases:
        turns, peers = case_turns(programs, case), []
        for turn in range(RUNS):
            turns.take()
            if turn % 2 == 0:
                peers.append(verilate(case, cache)["run_seconds"])
        figures = {
            "cycles": f"{turns.run.answer['cycles']:,}",
            "sluice, ms": milliseconds(turns.run.seconds),
            "Verilator, ms": milliseconds(min(peers)),
            "ratio": Ratio(min(peers) / turns.run.seconds),
        }
        table.add(name_of(case), figures, over_baseline(turns), peak(programs, case))
    table.summarise()


def time_to_answer(programs: Programs, cases: list[Path], cache: Path) -> None:
    table = Table(
        f"Time to answer on the short cases of {cases[0].parent.name}: sluice (median of"
        f" {SHORT_RUNS}), and Verilator's build and run"
    )
    for case in cases:
        peer = verilate(case, cache)
        seconds = peer["build_seconds"] + peer["run_seconds"]
        turns = case_turns(programs, case).take(SHORT_RUNS)
        figures = {
            "sluice, ms": milliseconds(turns.run.seconds),
            "Verilator, s": f"{seconds:.1f}",
            "ratio": Ratio(seconds / turns.run.seconds),
        }
        table.add(name_of(case), figures, over_baseline(turns))
    table.summarise()


def beside_verilator(programs: Programs, folder: Path, cache: Path) -> None:
    cases = long_cases(folder)
    same_work(programs, cases, cache)
    time_to_answer(programs, [case.with_name(f"{name_of(case)}.json") for case in cases], cache)


def alone(programs: Programs) -> None:
    table = Table(f"sluice alone, since the shared corpus is absent (median of {RUNS})")
    for case in long_cases(ROOT / "bench" / "circuits"):
        turns = case_turns(programs, case).take(RUNS)
        figures = {
            "cycles": f"{turns.run.answer['cycles']:,}",
            "sluice, ms": milliseconds(turns.run.seconds),
            "M cycles/s": f"{turns.run.rate / 1e6:.1f}",
        }
        table.add(name_of(case), figures, over_baseline(turns), peak(programs, case))
    table.summarise()
