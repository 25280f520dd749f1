import json
import os
import pty
import select
import signal
import subprocess

import pytest
from harness import EXAMPLES, ROOT, SLUICE, ask, run

GCD = EXAMPLES / "gcd.mlir"
DOT = EXAMPLES / "dot.mlir"


def function(signature, body):
    return f"handshake.func @f{signature} {{\n{body}\n}}"


WIRE = function("(%x: i32) -> i32", "return %x : i32")
SQUARE = function("(%x: f32) -> f32", "%y = arith.mulf %x, %x : f32\nreturn %y : f32")
SPINNER = """%n = buffer [1] seq %m {initValues = [0]} : i64
             %one = arith.constant 1 : i64
             %m = arith.addi %n, %one : i64"""


def test_arguments_go_by_position_name_or_ssa_name():
    assert ask("simulate", GCD, 12, 18)["results"] == [6]
    assert ask("simulate", GCD, "--in", "%a=12", "--in", "1=18")["outputs"] == {"gcd": [6]}
    assert ask("simulate", "-", -5, text=WIRE)["results"] == [-5]


def test_a_list_is_a_stream_and_a_single_value_serves_every_call():
    assert ask("simulate", GCD, "12,20,7", 8)["results"] == [[4, 4, 1]]
    assert ask("simulate", GCD, "[12]", 8)["results"] == [[4]]


def test_the_command_line_overrides_the_case():
    answer = ask("simulate", GCD, "--case", EXAMPLES / "gcd.json", "--in", "b=462,5,16")
    assert (answer["exit"], answer["status"]) == (1, "finished")
    assert {"what": "gcd[2]", "expected": "6", "actual": "16"} in answer["mismatches"]


def test_floats_match_exactly_unless_there_is_a_tolerance(tmp_path):
    for tolerance, status in ({}, 1), ({"tolerance": 0.01}, 0):
        case = {"inputs": {"x": 3}, "expect": {"results": [9.001], **tolerance}}
        (tmp_path / "c.json").write_text(json.dumps(case))
        assert ask("simulate", "--case", tmp_path / "c.json", text=SQUARE)["exit"] == status


@pytest.mark.parametrize(
    ("options", "cycles"),
    [
        ([], 3),
        (["--latency", "mulf=4"], 7),
        (["--stall", "out0=001"], 9),
        (["--stall", "x=10"], 5),
        (["--buffer-all"], 9),
        (["--channel-depth", "2"], 3),
    ],
)
def test_options_change_the_timing_and_not_the_values(options, cycles):
    answer = ask("simulate", "-", "1,2,nan", *options, text=SQUARE)
    assert (answer["cycles"], answer["results"]) == (cycles, [[1, 4, "nan"]])


def test_a_fifo_is_timed_as_the_hardware_builds_it():
    text = function("(%x: i32) -> i32", "%y = buffer [3] fifo %x : i32\nreturn %y : i32")
    answer = ask("simulate", "-", 1, text=text)
    assert answer["cycles"] == 4 and "--fifo transparent" in answer["messages"]
    assert ask("simulate", "-", 1, "--fifo", "transparent", text=text)["cycles"] == 1


def test_random_values_follow_the_seed_and_the_range():
    first, again, other = (ask("simulate", DOT, "--random", "--seed", s) for s in (1, 1, 2))
    assert first["memories"] == again["memories"] != other["memories"]
    words = ask("simulate", DOT, "--in", "a=random:5..6")["memories"]["a"]
    assert all(5 <= word <= 6 for word in words)


def test_inputs_without_a_value_or_a_use_get_warnings():
    assert "a (8 f32) is read but has no value" in ask("simulate", DOT)["messages"]
    text = function("(%x: i32, %y: i32) -> i32", "return %x : i32")
    assert "y only feeds a sink" in ask("simulate", "-", 1, 2, text=text)["messages"]
    assert run("simulate", DOT, "-q").stderr == ""
    assert "replay: 8 cycles" in run("simulate", DOT, "-v").stderr


def test_a_deadlock_is_found_beside_a_ring_that_spins():
    body = SPINNER + "\n%no = never : i64\n%y = arith.addi %x, %no : i64\nreturn %y : i64"
    answer = ask("simulate", "-", 1, text=function("(%x: i64) -> i64", body))
    assert (answer["exit"], answer["deadlock"]["since"]) == (3, 0)


def test_a_loop_that_repeats_for_ever_is_a_deadlock():
    body = """%b = buffer [1] seq %t {initValues = [1]} : i8
              %n = arith.addi %b, %x : i8
              %x = arith.constant 2 : i8
              %odd = arith.trunci %n : i8 to i1
              %t, %even = cond_br %odd, %n : i8
              return %even : i8"""
    answer = ask("simulate", text=function("() -> i8", body))
    assert answer["exit"] == 3 and "same state every 128 cycles" in answer["messages"]


def test_a_limit_stops_the_run_unless_it_finishes_or_hangs_first():
    statuses = [ask("simulate", GCD, 1071, 462, "--max-cycles", n)["exit"] for n in (3, 4)]
    assert statuses == [4, 0]
    assert ask("simulate", EXAMPLES / "hang.mlir", "1,2", "--max-cycles", 9)["exit"] == 3


def test_an_access_out_of_range_is_a_fault_at_its_op():
    body = """%d, %a = load [%i] %w, %go : index, i8
              %w, %done = memory [ld = 1, st = 0] (%a) {id = 4 : i32, lsq = false}
                  : memref<5xi8>, (index) -> (i8, none)
              return %d : i8"""
    answer = ask("simulate", "-", "4,5", text=function("(%i: index, %go: none) -> i8", body))
    error = answer["diagnostics"][-1]
    assert (answer["exit"], error["line"]) == (5, 2)
    assert "reads mem:4[5]" in error["message"] and "cycle 1" in error["message"]


def test_a_select_that_names_no_input_is_a_fault():
    text = function("(%s: i8) -> i8", "%y = mux %s [%s, %s, %s] : i8, i8\nreturn %y : i8")
    assert [ask("simulate", "-", s, text=text)["exit"] for s in (6, 7)] == [0, 5]


def test_a_loop_through_ready_that_nothing_determines_is_a_fault():
    body = "%c:2 = lazy_fork [2] %x : i8\n%y = arith.addi %c#0, %c#1 : i8\nreturn %y : i8"
    answer = ask("simulate", "-", 1, text=function("(%x: i8) -> i8", body))
    assert answer["exit"] == 5 and "nothing determines" in answer["messages"]


def test_parts_and_top_functions_are_chosen():
    text = WIRE + "\n// -----\n" + SQUARE + "\n" + WIRE.replace("@f", "@g")
    assert "--part" in ask("simulate", text=text)["messages"]
    assert "--top" in ask("simulate", "--part", 2, text=text)["messages"]
    assert ask("simulate", "-", 3, "--part", 2, "--top", "f", text=text)["results"] == [9]
    answer = ask("check", text=text)
    assert (answer["exit"], answer["dialect"], answer["channels"]) == (0, "circt", 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulat"], "did you mean 'simulate'?"),
        (["simulate", "nowhere.mlir"], "cannot read nowhere.mlir"),
        (["simulate", GCD, "--max-cycle", 3], "did you mean '--max-cycles'?"),
        (["simulate", GCD, "--max-cycles", "-3"], "whole number"),
        (["simulate", GCD, "--latency", "mullf=3"], "did you mean 'mulf'?"),
        (["simulate", GCD, "--stall", "gdc=12"], "pattern of 0 and 1"),
        (["simulate", GCD, "--tokens", "gdc=1"], "did you mean 'gcd'?"),
        (["simulate", GCD, 1, 2, 3], "has 2 data arguments, but 3 are given"),
        (["simulate", GCD, 2**32], "does not fit in i32"),
        (["simulate", DOT, "1,2"], "needs 8 values, but has 2"),
    ],
)
def test_bad_usage(arguments, message):
    answer = ask(*arguments)
    assert (answer["exit"], answer["status"]) == (2, "error")
    assert message in answer["messages"]


@pytest.mark.parametrize(
    ("case", "line", "message"),
    [
        ('{"inputs": {},\n "expekt": {}}', 2, "did you mean 'expect'?"),
        ('{"inputs": {\n\n"c": 1}}', 3, "no argument or memory 'c'"),
        ('{"expect": {"cycles":\n}}', 2, "not valid JSON"),
        ('{"options":\n{"fifo": 3}}', 2, "seq or transparent"),
        ('{"expect": {"transfers": {"%q": [0, 0, 0]}}}', 1, "no channel '%q'"),
    ],
)
def test_a_bad_case_is_located(case, line, message, tmp_path):
    (tmp_path / "c.json").write_text(case)
    error = ask("simulate", GCD, "--case", tmp_path / "c.json")["diagnostics"][-1]
    assert error["line"] == line and message in error["message"]


def test_a_long_run_shows_progress_and_ctrl_c_says_where_it_stood():
    leader, follower = pty.openpty()
    command = [SLUICE, "simulate", ROOT / "bench/circuits/stream.mlir", str(2**31 - 1), "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=follower, text=True) as process:
        os.close(follower)
        shown = os.read(leader, 200) if select.select([leader], [], [], 30)[0] else b""
        process.send_signal(signal.SIGINT)
        summary = process.communicate(timeout=60)[0]
    assert b"cycles/s" in shown and "interrupted after" in summary
    assert process.returncode == 130


def test_bench_measures_each_engine():
    engines = ask("bench", GCD, 1071, 462)["engines"]
    assert [engine["engine"] for engine in engines][:2] == ["event", "replay"]
    assert all(e["transfers_per_second"] > e["cycles_per_second"] > 0 for e in engines)
