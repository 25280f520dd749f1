"""The explanations, on the shared corpus."""

import json

import pytest
from explanations import (
    check_finds,
    check_sized,
    check_slow_circuit,
    check_values,
    check_waits,
    containing,
    hanging,
    inputs_only,
)
from harness import CORPUS, ask, cases_in, check_corpus, circuit_of, needs_shared, over, run

pytestmark = needs_shared
CASES = cases_in(*(CORPUS / name for name in ("circt", "dynamatic", "reports", "mul-maximum")))
WIRES = CORPUS / "mul-maximum/circuit.wires.json"


def named(prefix):
    return [case for case in CASES if case.name.startswith(prefix) and case.name.count(".") == 1]


def test_goldens():
    check_corpus(["reports"], "auto")


@over("case", containing('"finds"', CASES))
def test_finds(case):
    check_finds(case)


@over("case", hanging(CASES))
def test_each_wait_of_a_deadlock_is_true(case, tmp_path):
    check_waits(case, tmp_path)


def test_the_deadlock_of_mul_maximum_fits_on_one_screen():
    assert len(run("simulate", circuit_of(WIRES), "--case", WIRES).stderr.splitlines()) <= 24


@over("case", named("slow-"))
def test_slow_circuits_are_blamed_and_sized(case, tmp_path):
    check_slow_circuit(case, tmp_path)


@over("case", named("deadlock-prog-") + named("deadlock-short-bypass"))
def test_size_cures_deadlocks(case, tmp_path):
    twin = case.name.removeprefix("deadlock-") if "prog" in case.name else "fixed-" + case.name
    _, rerun = check_sized(circuit_of(case), inputs_only(case, tmp_path), tmp_path)
    check_values(rerun, case.with_name(twin))


def test_size_cures_mul_maximum_on_wires(tmp_path):
    _, rerun = check_sized(circuit_of(WIRES), inputs_only(WIRES, tmp_path), tmp_path)
    check_values(rerun, WIRES.with_name("circuit.json"))


@over("case", named("prog-"))
def test_programs_have_no_races(case):
    if any(isinstance(r, list) for r in json.loads(case.read_text())["expect"].get("results", [])):
        pytest.skip("it makes several calls")
    assert ask("simulate", circuit_of(case), "--case", case, "--races")["races"] == []
