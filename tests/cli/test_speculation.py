"""What the commands say of circuits that speculate. Their timing is in the goldens."""

import re

import pytest
from harness import OWN, ROOT, ask, check_waveform, engines, read_vcd, run

FOLDER = OWN / "speculation"


def on(name, command="simulate", *options, case="json"):
    return ask(command, FOLDER / f"{name}.mlir", "--case", FOLDER / f"{name}.{case}", *options)


def test_profile_counts_the_guesses():
    # The loop has 33 iterations. The first guess is "leave" and the last "go on"; both are wrong.
    answer = on("prog-orbit", "profile", "--transfers")
    (guesses,) = answer["guesses"]
    assert (answer["results"], guesses["right"], guesses["wrong"]) == ([33], 31, 2)
    assert guesses["right"] + guesses["dropped"] == answer["transfers"]["speculator0#3"][0]


def test_a_waveform_shows_the_marks(tmp_path):
    check_waveform(FOLDER / "prog-orbit.json", tmp_path)
    edges = read_vcd(tmp_path / "run.vcd")
    sent = [e for e in edges if e["speculator0_0_valid"] and e["speculator0_0_ready"]]
    # Each wrong guess is put right by an unmarked token: first "go on", and at the end "leave".
    assert [e["speculator0_0"] for e in sent if not e["speculator0_0_spec"]] == [1, 0]
    assert "fork0_0_spec" not in edges[0]


def test_a_hang_is_traced_to_the_verdict_that_has_no_room():
    answer = on("deadlock-prog-copyuntil")
    assert answer["exit"] == 3 and "more room cures it" in str(answer["diagnostics"])
    assert "speculator" in str(answer["deadlock"]) or "spec_commit" in str(answer["deadlock"])


@pytest.mark.parametrize("name", ["deadlock-prog-copyuntil", "slow-prog-copyuntil"])
def test_sizing_repairs_it_and_keeps_the_buffers_of_the_speculator(name, tmp_path):
    sized = tmp_path / "sized.mlir"
    answer = on(name, "size", "-o", sized)
    before = on(name)
    after = ask("simulate", sized, "--case", FOLDER / "slow-prog-copyuntil.json", "--expect=values")
    assert answer["exit"] == after["exit"] == 0 and after["messages"].count(
        "combinational"
    ) <= before["messages"].count("combinational")
    assert before["status"] == "deadlock" or after["cycles"] < before["cycles"]


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("unit-load", "mark of another"),
        ("unit-ready-remover", "loses a token"),
        ("unit-valid-merger", "invents"),
    ],
)
def test_a_broken_assumption_warns_once(name, warning):
    assert on(name, case="stalled.json")["messages"].count(warning) == 1


def test_a_proof_that_holds_warns_of_nothing():
    assert on("rigid-prog-dot")["messages"] == ""


def test_marks_must_agree_and_need_vhdl():
    text = (FOLDER / "prog-orbit.mlir").read_text()
    assert ask("check", "--hdl=verilog", text=text)["exit"] == 6
    lost = re.sub(
        r"(non_spec %arg0 .*) to !handshake.channel<i32, \[spec: i1\]>", r"\1 to <i32>", text
    )
    answer = ask("check", text=lost)
    assert answer["exit"] == 2 and "needs the signal 'spec'" in answer["messages"]


@pytest.mark.skipif("native-replay" not in engines(), reason="this build has no native code")
def test_a_long_loop_runs_as_native_code():
    case = ROOT / "bench/speculation/orbit.long.json"
    done = run(
        "simulate", case.with_name("orbit.mlir"), "--case", case, "--max-cycles=3000000", "-v"
    )
    assert int(re.search(r"native: ([\d,]+)", done.stderr)[1].replace(",", "")) > 2_000_000
