"""Options that change one part of a run. Each equals an edit of the file, or a count."""

import json
import re

import pytest
from harness import EXAMPLES, OWN, ask, read_vcd, run

QUEUE = OWN / "dynamatic" / "unit-lsq"
SAXPY = OWN / "dynamatic" / "prog-saxpy"
WIRE = "handshake.func @f(%x: i32) -> i32 { return %x : i32 }"
# Loads each word that it is asked for, and stores it, doubled, four words further on.
COPIER = """handshake.func @f(%at: i3, %word: i32, %stored: none) -> (i3, tuple<i3, i32>, none)
    attributes {argNames = ["at", "m_ld0.data", "m_st0.done"],
                resNames = ["m_ld0.addr", "m_st0", "done"]} {
  %four = arith.constant 4 : i3
  %later = buffer [32] fifo %at {sequential = false} : i3
  %to = arith.addi %later, %four : i3
  %twice = arith.addi %word, %word : i32
  %store = pack %to, %twice : tuple<i3, i32>
  return %at, %store, %stored : i3, tuple<i3, i32>, none
}"""
COPY = ("simulate", "-", "--in=at=0,1,2,3", "--in=m=1,2,3,4,0,0,0,0")


def outcome(*arguments, text=None):
    answer = ask("simulate", *arguments, text=text)
    assert answer["status"] == "finished", answer["messages"]
    return [answer[key] for key in ("cycles", "results", "memories", "slots")]


def of_case(stem, *options, edit=None):
    text = stem.with_suffix(".mlir").read_text()
    if edit:
        text, count = re.subn(*edit, text)
        assert count == 1
    return outcome("-", f"--case={stem}.json", *options, text=text)


@pytest.mark.parametrize(
    "stem, option, edit",
    [
        (EXAMPLES / "gcd", "--slots=%nextX=5", (r"\[1\] seq %yStays", "[5] seq %yStays")),
        (EXAMPLES / "gcd", "--room=%rest=2", (r"%nextY = buffer \[1\]", "%nextY = buffer [3]")),
        (
            EXAMPLES / "gcd",
            "--room=%y:%more=2",
            (
                r"%more = arith.cmpi ne, %y",
                "%b2 = buffer [2] seq %y : i32 %more = arith.cmpi ne, %b2",
            ),
        ),
        (SAXPY, "--latency=mulf0=40", (r'(name = "mulf0".*latency = )\d+', r"\g<1>40")),
        (
            QUEUE,
            "--lsq-depth=lsq0=2,2",
            ("groupSizes", "handshake.lsqDepth = #handshake<lsqDepth[2, 2]>, groupSizes"),
        ),
    ],
)
def test_an_option_for_one_unit_equals_an_edit(stem, option, edit):
    assert of_case(stem, option) == of_case(stem, edit=edit) != of_case(stem)


@pytest.mark.parametrize(
    "option, message",
    [
        ("--slots=%nextZ=2", "did you mean"),
        ("--slots=%nextX=0", "needs at least 1"),
        ("--slots=%again=2", "--room adds slots"),
        ("--latency=%x=2", "is no arithmetic op"),
        ("--lsq-depth=q=2,2", "there is no queue 'q'"),
        ("--room=%y:%rest=1", "no unit '%rest' uses %y"),
        ("--stall=a=random:1.5", "a share from 0 to 1"),
        ("--memory-latency=m=2", "no memory 'm' behind ports"),
        ("--fail-on=hang", "race or warning"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(option, message):
    answer = ask("simulate", EXAMPLES / "gcd.mlir", 4, 6, option)
    assert answer["exit"] == 2 and message in answer["messages"]


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_random_stall_has_its_share_and_follows_the_seed(share, tmp_path):
    stream = ("-", "--in=x=1", "--tokens=x=5000", "--tokens=out0=5000")
    stall = f"--stall=out0=random:{share}"
    cycles = [outcome(*stream, stall, f"--seed={seed}", text=WIRE)[0] for seed in (1, 1, 2)]
    assert cycles[0] == cycles[1] != cycles[2]
    assert all(abs(5000 / each - share) < 0.03 for each in cycles)

    (tmp_path / "w.mlir").write_text(WIRE)
    saved = ("--save-case", tmp_path / "w.json", "--vcd", tmp_path / "w.vcd")
    run("simulate", tmp_path / "w.mlir", *stream[1:], stall, "--seed=2", *saved)
    assert run("test", tmp_path).returncode == 0
    ready = [edge["vx_ready"] for edge in read_vcd(tmp_path / "w.vcd")]
    again = sum(a and b for a, b in zip(ready, ready[1:], strict=False)) / len(ready)
    assert abs(again - share * share) < 0.03  # a cycle says nothing about the next


@pytest.mark.parametrize("latency", [1, 2, 20])
def test_a_memory_behind_ports_takes_a_request_in_every_cycle(latency):
    answer = ask(*COPY, f"--memory-latency=m={latency}", text=COPIER)
    assert answer["memories"] == {"m": [1, 2, 3, 4, 2, 4, 6, 8]} and answer["results"] == []
    assert answer["cycles"] == 4 + 2 * latency


def test_a_memory_with_a_random_latency_answers_in_order():
    answers = [ask(*COPY, "--memory-latency=m=2..9", f"--seed={n}", text=COPIER) for n in range(12)]
    assert all(a["memories"]["m"][4:] == [2, 4, 6, 8] and 8 <= a["cycles"] <= 22 for a in answers)
    assert len({a["cycles"] for a in answers}) > 2


def test_ports_without_a_memory_stay_ports_and_an_address_outside_is_a_fault():
    assert "--in m=V,V,..." in ask(*COPY[:3], text=COPIER)["messages"]
    answer = ask(*COPY[:3], "--in=m=1,2,3,4", text=COPIER)
    assert answer["exit"] == 5 and "writes m[4]" in answer["messages"]


def test_expect_values_serves_a_sweep(tmp_path):
    gcd = ("simulate", EXAMPLES / "gcd.mlir", "--case", EXAMPLES / "gcd.json", "--room=%rest=2")
    assert run(*gcd).returncode == 1
    assert run(*gcd, "--expect=values").returncode == 0
    assert run(*gcd, "--expect=values", "--in=a=1,2,3").returncode == 1


def test_fail_on_turns_a_finding_into_a_failure():
    race, sound = (
        OWN / "reports" / f"{name}.json" for name in ("race-move-up", "norace-queued-move-up")
    )
    assert run("test", race, sound).returncode == 0
    cases = ask("test", race, sound, "--fail-on=race")["cases"]
    assert [case["result"] for case in cases] == ["passed", "failed"]
    gcd = ("simulate", EXAMPLES / "gcd.mlir", "--fail-on=race,warning", 4)
    assert (run(*gcd).returncode, run(*gcd, 6).returncode) == (1, 0)


def test_the_command_line_turns_a_flag_of_a_case_off(tmp_path):
    case = tmp_path / "c.json"
    case.write_text(json.dumps({"options": {"buffer-all": True, "transfers": True}}))
    gcd = ("simulate", EXAMPLES / "gcd.mlir", 1071, 462, "--case", case)
    assert ask(*gcd)["cycles"] > 4 and "transfers" in ask(*gcd)
    plain = ask(*gcd, "--buffer-all=false", "--transfers=false")
    assert plain["cycles"] == 4 and "transfers" not in plain


def test_a_comment_does_not_change_the_buffers_that_size_writes(tmp_path):
    text = "// sequential = true\n" + (EXAMPLES / "hang.mlir").read_text()
    run("size", "-", "--case", EXAMPLES / "hang.json", "-o", tmp_path / "o.mlir", text=text)
    assert re.search(r"%sized\d+ = buffer \[1\] seq", (tmp_path / "o.mlir").read_text())
