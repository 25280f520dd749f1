"""What was written for the first release, or saved by it, still works."""

import subprocess
from pathlib import Path

from harness import EXAMPLES, ROOT, SLUICE, ask, cases_in, over

RELEASED = ROOT / "tests" / "released"


def test_a_program_for_its_headers_prints_what_it_did():
    program = Path(SLUICE).with_name("sluice-released-program")
    assert (
        subprocess.check_output([program, EXAMPLES], text=True)
        == (RELEASED / "program.txt").read_text()
    )


@over("case", cases_in(RELEASED))
def test_a_case_that_it_saved_holds(case):
    name = case.name.split(".")[0]
    circuit = EXAMPLES / "dynamatic/out/comp/handshake_export.mlir"
    answer = ask(
        "simulate", circuit if name == "weigh" else EXAMPLES / f"{name}.mlir", "--case", case
    )
    assert answer["checked"] >= 3 and answer["mismatches"] == []
