"""A long speculative loop, on the default tier and on the event engine."""

import re
import subprocess

from measure import LIMIT, ROOT, Programs, answer_case, circuit_of, long_cases, name_of, run_sluice
from tables import heading, milliseconds, row

EVENT_CYCLES = 300_000


def speculation(programs: Programs) -> None:
    heading(
        "A loop that runs ahead of its condition (median of 3)",
        *("circuit", "cycles", "sluice, ms", "M cycles/s", "native, %", "over events"),
    )
    for case in long_cases(ROOT / "bench" / "speculation"):
        runs = sorted((answer_case(programs.program, case) for _ in range(3)), key=lambda r: r.rate)
        run, cycles = runs[1], runs[1].answer["cycles"]
        command = ["simulate", str(circuit_of(case)), "--case", str(case)]
        log = subprocess.run([programs.program, *command, "-v"], capture_output=True, text=True)
        native = re.findall(r"native: ([\d,]+)", log.stderr)[0].replace(",", "")
        limited = ("--engine", "event", "--max-cycles", EVENT_CYCLES)
        events = run_sluice(programs.program, *command, *limited, status=LIMIT)
        row(
            name_of(case),
            f"{cycles:,}",
            milliseconds(run.seconds),
            f"{run.rate / 1e6:.1f}",
            f"{100 * int(native) / cycles:.1f}",
            f"{run.rate / events.rate:.0f}",
        )
