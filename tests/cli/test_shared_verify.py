"""What `verify` says of the shared corpus."""

import collections
import json

import pytest
from harness import CORPUS, ask, cases_in, circuit_of, needs_shared

pytestmark = needs_shared
FOLDER = CORPUS / "verify"
X = f"@{FOLDER}/x.txt"


@pytest.mark.parametrize(
    ("name", "words", "kind", "op"),
    [
        ("two-paths", [X], "value", "control_merge"),
        ("delay-line", [X], "value", "load"),
        ("calls-overtake", ["--in=x=-5,6,7"], "value", "control_merge"),
        ("assertion", [], "assertion", "assert"),
        ("../faults/mul-bad", ["--against", CORPUS / "faults/mul-good.mlir"], "value", "extsi"),
        ("../faults/mux-bad", ["--against", CORPUS / "faults/mux-good.mlir"], "value", "extsi"),
    ],
)
def test_the_wrong_circuits_fail(name, words, kind, op):
    answer = ask("verify", FOLDER / f"{name}.mlir", *words, "--trials=5000")
    assert (answer["finding"]["kind"], answer["finding"]["unit"]["op"]) == (kind, op)


def test_the_cured_circuit_is_proved():
    assert ask("verify", FOLDER / "two-paths-cured.mlir", X)["verdict"] == "proved"


def test_no_program_fails_and_most_are_proved():
    verdicts = collections.Counter()
    for case in cases_in(CORPUS / "circt", CORPUS / "dynamatic"):
        finishes = json.loads(case.read_text())["expect"]["status"] == "finished"
        if case.name.startswith(("prog-", "it-")) and finishes:
            answer = ask("verify", circuit_of(case), "--case", case, "--trials=10", "-j", 1)
            assert answer["exit"] == 0, case
            verdicts[answer["verdict"]] += 1
    assert verdicts["proved"] > 3 * verdicts["passed"], verdicts
