"""The project's own cases, most of which were measured on RTL."""

import json

import pytest
from harness import EXAMPLES, EXIT, OWN, ask, cases_in, circuit_of, engines, over


@over("case", cases_in(EXAMPLES, *sorted(p for p in OWN.iterdir() if p.is_dir())))
@pytest.mark.parametrize("engine", engines())
def test_case(case, engine):
    expect = json.loads(case.read_text())["expect"]
    answer = ask("simulate", circuit_of(case), "--case", case, "--engine", engine, "--transfers")
    assert answer["exit"] == EXIT[expect["status"]]
    assert answer["mismatches"] == []
    for key, wanted in expect.items():
        got = answer[key]
        assert ({name: got[name] for name in wanted} if isinstance(wanted, dict) else got) == wanted
