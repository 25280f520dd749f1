"""The circuits that are meant to make the engine slow."""

import tempfile
from pathlib import Path

import stress
from measure import (
    LIMIT,
    Programs,
    answer_case,
    case_turns,
    circuit_of,
    name_of,
    require_same,
    run_sluice,
)
from tables import Ratio, Table, milliseconds, over_baseline

RUNS = 3


def event_rate(program: Path, case: Path) -> float:
    """Cycles a second on events, whose outcome the default engine must give too.

    The set-up is left out, since it would weigh more in a short run than in a long one.
    """
    events = answer_case(program, case, "--engine=event")
    require_same(f"events and the default, on {case.name},", events, answer_case(program, case))
    first_cycle = [circuit_of(case), "--engine=event", "--random", "--max-cycles=1"]
    set_up = min(
        run_sluice(program, "simulate", *first_cycle, status=LIMIT).seconds for _ in range(RUNS)
    )
    return float(events.answer["cycles"]) / (events.seconds - set_up)


def stress_circuits(programs: Programs) -> None:
    table = Table(
        f"Circuits that aim to slow the engine: the whole process (median of {RUNS}). Events are"
        f" timed on 1/{stress.SHORTER} of the work, without their set-up"
    )
    with tempfile.TemporaryDirectory() as folder:
        for make in stress.CIRCUITS:
            case, short = stress.write(Path(folder), make)
            circuit = run_sluice(programs.program, "check", circuit_of(case)).answer
            events = event_rate(programs.program, short)
            turns = case_turns(programs, case).take(RUNS)
            figures = {
                "dialect": circuit["dialect"],
                "units": f"{circuit['units']:,}",
                "cycles": f"{turns.run.answer['cycles']:,}",
                "ns/cycle": f"{1e9 / turns.run.rate:,.0f}",
                "ns/cycle/unit": f"{1e9 / turns.run.rate / circuit['units']:.2f}",
                "peak MB": f"{answer_case(programs.program, case, memory=True).megabytes:.0f}",
                "over events": Ratio(turns.run.rate / events),
                "sluice, ms": milliseconds(turns.run.seconds),
            }
            table.add(name_of(case), figures, over_baseline(turns))
    table.summarise()
