"""What a unit costs in a cycle, in an irregular circuit and in a larger one of its kind."""

import tempfile
from functools import partial
from pathlib import Path

import sizes
from measure import CORPUS, Programs, Run, Turns, circuit_of, name_of, require_same, run_sluice
from tables import Table, milliseconds, over_baseline

RUNS = 3
# The smaller circuit of each is in bench-irregular, and runs its long case.
LARGER = {
    "diamonds": ("diamonds-80", 400_000),
    "loops": ("loops-80", 20_000),
    "systolic_stalls": ("systolic_stalls-12", 300_000),
}

Command = list[object]  # a circuit and its inputs


def simulate(command: Command, program: Path, memory: bool = False) -> Run:
    return run_sluice(program, "simulate", *command, memory=memory)


def of_case(case: Path) -> Command:
    return [circuit_of(case), "--case", case]


def add_pair(table: Table, programs: Programs, commands: list[Command]) -> None:
    costs = []
    for command in commands:
        name = name_of(Path(str(command[0])))
        units = run_sluice(programs.program, "check", command[0]).answer["units"]
        turns = Turns(programs, name, partial(simulate, command)).take(RUNS)
        costs.append(1e9 / turns.run.rate / units)
        figures = {
            "units": f"{units:,}",
            "sluice, ms": milliseconds(turns.run.seconds),
            "ns/cycle/unit": f"{costs[-1]:.2f}",
            "over the smaller": f"{costs[1] / costs[0]:.2f}" if costs[1:] else "",
            "peak MB": f"{simulate(command, programs.program, memory=True).megabytes:.0f}",
        }
        table.add(name, figures, over_baseline(turns))


def two_sizes(programs: Programs) -> None:
    table = Table(f"Circuits in two sizes, as whole processes (median of {RUNS})")
    for small, (large, n) in LARGER.items() if (CORPUS / "cliffs").is_dir() else ():
        circuit = CORPUS / "cliffs" / f"{large}.mlir"
        require_same(  # the large ones have no recorded answers
            f"events and the default, on {large},",
            simulate([circuit, n // 100, 12345, "--engine=event"], programs.program),
            simulate([circuit, n // 100, 12345], programs.program),
        )
        case = CORPUS / "bench-irregular" / f"{small}.long.json"
        add_pair(table, programs, [of_case(case), [circuit, n, 12345]])
    with tempfile.TemporaryDirectory() as folder:
        for family in sizes.FAMILIES:
            add_pair(table, programs, [of_case(case) for case in sizes.write(Path(folder), family)])
