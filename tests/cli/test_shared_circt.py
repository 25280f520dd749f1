"""CIRCT's part of the shared corpus."""

import json
import re

import pytest
from harness import (
    CORPUS,
    ask,
    cases_in,
    check_corpus,
    check_waveform,
    circuit_of,
    engines,
    needs_shared,
    over,
    run,
    with_transfers,
)

pytestmark = needs_shared
PUBLIC = CORPUS / "circt-public"
MUL_MAXIMUM = CORPUS / "mul-maximum" / "circuit.mlir"


@pytest.mark.parametrize("engine", engines())
def test_goldens(engine):
    check_corpus(["circt", "mul-maximum", "bench", "bench-irregular"], engine)


@over("case", with_transfers(cases_in(CORPUS / "circt")))
def test_waveform_has_the_golden_transfers(case, tmp_path):
    check_waveform(case, tmp_path)


@over("case", [c for c in cases_in(CORPUS / "circt") if "from cycle" in c.read_text()])
def test_deadlock_starts_when_the_hardware_stops(case):
    since = re.search(r"from cycle (\d+) on", json.loads(case.read_text())["oracle"])[1]
    assert ask("simulate", circuit_of(case), "--case", case)["deadlock"]["since"] == int(since)


@over("file", sorted(PUBLIC.glob("20*/*.mlir")))
def test_well_formed_inputs_are_accepted_or_refused_for_a_true_reason(file):
    answer = ask("check", file)
    errors = [d["message"] for d in answer["diagnostics"] if d["severity"] == "error"]
    true_reason = r"ring has no buffer|does not model the op 'hw\.|is external"
    assert [message for message in errors if not re.search(true_reason, message)] == []
    assert (answer["exit"] != 0) == bool(errors)
    if errors and all("ring" in message for message in errors):
        assert ask("check", file, "--buffer-all")["exit"] == 0


def test_malformed_inputs_get_an_error_at_the_marked_line():
    file = PUBLIC / "invalid" / "errors.mlir"
    part, marked = 1, {}
    for number, line in enumerate(file.read_text().splitlines(), 1):
        part += line == "// -----"
        if mark := re.search(r"expected-error *@(below|[+-]\d+)", line):
            marked[part] = number + (1 if mark[1] == "below" else int(mark[1]))
    assert len(marked) == part
    for part, line in marked.items():
        answer = ask("check", file, "--part", part)
        assert (answer["exit"], answer["diagnostics"][0]["line"]) == (2, line), answer["messages"]


def test_mul_maximum_without_options_says_what_it_needs():
    done = run("simulate", MUL_MAXIMUM)
    assert done.returncode == 0 and "8,908 cycles" in done.stdout
    assert sorted(re.findall(r"--in mem:(\d+)=", done.stderr)) == ["1", "12", "3", "7"]
    assert re.search(r"mem:\d+", done.stdout)[0] == "mem:14"
    assert len(set(ask("simulate", MUL_MAXIMUM, "--random")["memories"]["mem:14"])) > 20
