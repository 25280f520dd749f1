"""`verify`, `--pause` and assertions."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest
from harness import EXAMPLES, ROOT, SLUICE, TRAPS, ask, engines, replace, run

sys.path.append(str(ROOT / "bench"))
import planted

SORTER = (EXAMPLES / "sorter.mlir", "--in=x=1,2,3,4,5,6,7,8")
CURVE = (EXAMPLES / "curve.mlir", "--in=x=1,2,3,4")
WIRE = planted.function("  %y = buffer [1] fifo %x : i32")
BELOW_256 = """  %k = arith.constant 256 : i32
  %ok = arith.cmpi ult, %x, %k : i32
  %late = buffer [{}] seq %ok : i1
  {}
  %y = buffer [1] seq %x : i32"""
# Negative numbers take a slow arm, so later calls overtake them.
CALLS = planted.function("""  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  %slow, %fast = cond_br %negative, %x : i32
  %late = buffer [3] seq %slow : i32
  %y = merge %late, %fast : i32""")
CALLS_MENDED = CALLS.replace(
    "%y = merge %late, %fast : i32",
    "%way = buffer [4] seq %negative : i1\n  %y = mux %way [%fast, %late] : i1, i32",
)


def written(folder, text, name="c.mlir"):
    (folder / name).write_text(text)
    return folder / name


def cycles_of(channel, *words, text=None):
    return [t["cycle"] for t in ask("trace", *words, "--channels", channel, text=text)["tokens"]]


@pytest.mark.parametrize("engine", engines())
def test_a_pause_is_a_stall_that_does_not_repeat(engine):
    words = ("simulate", *SORTER, "--transfers", "--engine", engine)
    paused = ask(*words, "--pause=y=0,4..6", "--pause=y=5..8", "--pause=x=1..2")
    stalled = ask(*words, "--stall=y=011100000" + "1" * 40, "--stall=x=100" + "1" * 40)
    assert paused["cycles"] > 12 and paused == stalled


def test_a_pause_of_a_channel_holds_back_new_tokens_only():
    text = planted.function("  %a = buffer [1] seq %x : i32\n  %y = buffer [1] seq %a : i32")
    words = ("-", "--in=x=1,2,3")
    assert cycles_of("%a", *words, text=text) == [1, 2, 3]
    assert cycles_of("%a", *words, "--pause=%a=2..4", text=text) == [1, 5, 6]
    assert cycles_of("%a", *words, "--stall=x=10", "--pause=x=2", text=text) == [1, 5, 7]


def test_a_pause_is_no_hang_and_hides_none():
    assert ask("simulate", *CURVE, "--pause=y=0..2999999")["cycles"] > 3_000_000
    hang = (EXAMPLES / "hang.mlir", "--case", EXAMPLES / "hang.json")
    assert ask("simulate", *hang, "--pause=sums=1000000000000")["status"] == "deadlock"
    assert ask("profile", *CURVE, "--pause=%waiting=2..90")["critical"][0]["cycles"] > 80


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--pause=y=", "some cycles"),
        ("--pause=y=5..3", "from 5"),
        ("--pause=yy=1", "no port 'yy'"),
        ("--pause=%waitin=1", "%waiting"),
        ("--vary=weather", "ports or channels or inputs"),
        ("--range=x=1..2", "no input of @curve that is varied"),
        ("--unordered=x", "no result 'x'"),
        ("--trials=0", "from 1"),
        ("--seconds=nan", "above 0"),
        ("--shard=3/2", "I/N"),
        ("--against=nowhere.mlir", "nowhere.mlir"),
        ("--expect=all", "changes the cycles"),
    ],
)
def test_bad_options_are_refused(option, message):
    answer = ask("verify", *CURVE, option)
    assert answer["exit"] == 2 and message in answer["messages"]


@pytest.mark.parametrize("bug", planted.BUGS, ids=lambda bug: bug.name)
def test_a_planted_bug_is_found_named_and_saved(bug, tmp_path):
    circuit, *words = bug.write(tmp_path)
    assert ask("simulate", circuit, *bug.words, "--random")["exit"] == 0
    case = circuit.with_suffix(".json")
    answer = ask("verify", circuit, *words, "--trials=50000", "--save-case", case)
    finding = answer["finding"]
    assert (answer["exit"], answer["verdict"], finding["kind"]) == (1, "failed", bug.kind)
    assert bug.op in (None, finding["unit"]["op"])

    shown = ask("simulate", circuit, *finding["options"])
    pairs = list(zip(finding["options"][::2], finding["options"][1::2], strict=True))
    unpaused = [word for pair in pairs if pair[0] != "--pause" for word in pair]
    right = ask("simulate", words[-1] if bug.good else circuit, *unpaused)
    assert right["status"] == "finished"
    assert (shown["status"], shown["results"]) != ("finished", right["results"])
    assert run("test", case).returncode == 1
    if bug.good:
        circuit.write_text(bug.good)
        assert run("test", case).returncode == 0


def test_a_finding_is_as_small_as_can_be():
    finding = ask("verify", *SORTER)["finding"]
    assert finding["inputs"] == {"x": [0, 1]}
    assert finding["options"] == ["--in", "x=0,1", "--pause", "y=2"]


def test_the_answer_depends_on_the_seed_and_not_on_the_cores(tmp_path):
    bug = next(bug for bug in planted.BUGS if bug.name == "one-product")
    words = ("verify", *bug.write(tmp_path), "--trials=50000")
    alone = ask(*words, "-j", 1)
    assert alone == ask(*words, "-j", 3)
    others = [ask(*words, more)["trials"] for more in ("--seed=2", "--seed=3", "--seed=4")]
    assert {alone["trials"]} != set(others)


def test_shards_make_other_trials(tmp_path):
    words = ("verify", *planted.BUGS[4].write(tmp_path), "--trials=50000")
    assert len({ask(*words, f"--shard={i}/6")["trials"] for i in range(1, 7)}) > 1


def test_what_is_proved(tmp_path):
    assert ask("verify", *CURVE, "--vary=ports,channels")["verdict"] == "proved"
    assert "any inputs" in ask("verify", CURVE[0])["claim"]
    assert ask("verify", CURVE[0], "--against", CURVE[0], "--trials=50")["verdict"] == "passed"
    assert ask("verify", *CURVE, "--vary=inputs")["verdict"] == "passed"
    assert ask("verify", EXAMPLES / "dynamatic/out")["verdict"] == "proved"
    assert ask("verify", written(tmp_path, CALLS), "--in=x=1,2,3")["verdict"] == "proved"


def test_room_settles_an_order_only_while_the_buffers_stay(tmp_path):
    words = ("verify", written(tmp_path, planted.ring_buffer(16, 4)), planted.stream(60))
    assert ask(*words)["verdict"] == "proved"
    answer = ask(*words, "--vary=channels")
    assert answer["finding"]["unit"]["op"] == "load"
    shown = ask("simulate", words[1], *answer["finding"]["options"])
    assert shown["results"] != [answer["finding"]["inputs"]["x"]]


def test_a_unit_that_declares_nothing_stands_in_the_way():
    peak = (EXAMPLES / "units/peak.mlir", "--rtl", EXAMPLES / "units/peak.v", "--in=x=3,1,4")
    answer = ask("verify", *peak, "--trials=100")
    assert (answer["verdict"], answer["trials"]) == ("passed", 100)
    assert "imported" in answer["obstacles"][0]["why"]


def test_an_unordered_output_may_change_its_order_but_not_its_tokens(tmp_path):
    answer = ask("verify", *SORTER, "--unordered=y", "--trials=300")
    assert (answer["verdict"], answer["obstacles"][0]["unit"]["op"]) == ("passed", "merge")
    shutil.copy(SORTER[0], tmp_path / "c.mlir")
    for results, code in (([1, 3], 0), ([1, 1], 1)):
        case = {"options": {"unordered": "y"}, "inputs": {"x": [1, 2]}}
        written(tmp_path, json.dumps(case | {"expect": {"results": [results]}}), "c.json")
        assert run("test", tmp_path, "--verify", "--trials=100").returncode == code


@pytest.mark.parametrize("latency", [1, 30])
@pytest.mark.parametrize(
    "op",
    [
        'cf.assert %late, "too large"',
        '"cf.assert"(%late) <{msg = "too large"}> : (i1) -> ()',
        'verif.assert %late label "too large" : i1',
        'verif.assert %late if %k1 label "too large" : i1\n  %k1 = arith.constant true',
    ],
)
def test_an_assertion_fails_also_after_the_last_output(op, latency, tmp_path):
    circuit = written(tmp_path, planted.function(BELOW_256.format(latency, op)))
    assert ask("simulate", circuit, "1,255")["exit"] == 0
    answer = ask("simulate", circuit, "1,256")
    assert answer["exit"] == 5 and "fails: too large" in answer["messages"]
    finding = ask("verify", circuit)["finding"]
    assert (finding["kind"], finding["inputs"]) == ("assertion", {"x": [256]})
    assert ask("verify", circuit, "--range=x=0..255", "--trials=500")["verdict"] == "passed"
    assert ask("verify", circuit, "--range=x=-9..-3")["finding"]["inputs"]["x"][0] in range(-9, -2)


@pytest.mark.parametrize("engine", engines())
def test_an_assertion_fails_late_in_a_long_run_on_every_tier(engine, tmp_path):
    circuit = written(tmp_path, planted.function(BELOW_256.format(1, 'cf.assert %late, "no"')))
    numbers = written(tmp_path, "7\n" * 19_000 + "256\n" + "7\n" * 1000, "x.txt")
    answer = ask("simulate", circuit, f"@{numbers}", "--engine", engine)
    assert (answer["status"], answer["cycles"]) == ("fault", 19_002)


def test_an_assertion_that_is_not_enabled_holds(tmp_path):
    op = "verif.assert %late if %ok : i1"
    circuit = written(tmp_path, planted.function(BELOW_256.format(1, op)))
    assert ask("simulate", circuit, "1,256")["exit"] == 0


def test_surplus_tokens_are_a_finding_and_a_failing_case(tmp_path):
    circuit = shutil.copy(TRAPS / "surplus.mlir", tmp_path / "c.mlir")
    answer = ask("verify", circuit, "--in=x=1,2,3", "--save-case", tmp_path / "c.json")
    assert answer["finding"]["kind"] == "surplus"
    assert run("test", tmp_path).returncode == 1


def test_a_plain_run_that_fails_is_a_finding():
    answer = ask("verify", EXAMPLES / "hang.mlir", "--case", EXAMPLES / "hang.json")
    assert (answer["exit"], answer["finding"]["kind"], answer["trials"]) == (1, "deadlock", 1)
    wrong = ask("verify", EXAMPLES / "dot-wrong.mlir", "--case", EXAMPLES / "dot.json")
    assert wrong["finding"]["kind"] == "value"
    assert ask("verify", *CURVE, "--max-cycles=2")["exit"] == 4


def test_inputs_on_which_the_reference_does_not_finish_are_skipped(tmp_path):
    stops = planted.function("""  %k = arith.constant 1000 : i32
  %small = arith.cmpi ult, %x, %k : i32
  %y, %lost = cond_br %small, %x : i32""")
    words = ("verify", written(tmp_path, WIRE), "--against", written(tmp_path, stops, "good.mlir"))
    answer = ask(*words, "--trials=500")
    assert answer["verdict"] == "passed" and 50 < answer["skipped"] < 500
    assert ask(*words, "--range=x=1000..2000")["exit"] == 2
    assert ask("verify", words[3], "--against", words[1])["finding"]["inputs"] == {"x": [1000]}


def test_coverage_names_the_arms_that_were_never_taken(tmp_path):
    circuit = written(tmp_path, CALLS_MENDED)
    coverage = ask("verify", circuit, "--in=x=1,2")["coverage"]
    assert coverage["unused"] == ["%slow", "%late"] and coverage["used"] == coverage["channels"] - 2
    assert [(place["line"], place["role"]) for place in coverage["places"]] == [
        (4, "the true arm of cond_br %slow"),
        (5, "input 1 of mux %y"),
    ]
    assert ask("verify", circuit)["coverage"]["unused"] == []


def test_where_the_plain_run_is_the_wrong_one_the_case_passes_once_it_is_mended(tmp_path):
    circuit = written(tmp_path, CALLS)
    answer = ask("verify", circuit, "--in=x=-5,6,7", "--save-case", tmp_path / "c.json")
    assert "plain run is likely the wrong one" in answer["messages"]
    assert run("test", tmp_path).returncode == 1
    circuit.write_text(CALLS_MENDED)
    assert run("test", tmp_path).returncode == 0


def test_races_has_tokens_that_overtake_each_other(tmp_path):
    (race,) = ask("simulate", written(tmp_path, CALLS), "--in=x=-5,6", "--races")["races"]
    assert (race["kind"], race["first"]["op"]) == ("order", "merge")
    assert race["channels"] == ["%fast", "%late"]
    assert ask("simulate", written(tmp_path, CALLS_MENDED), "--in=x=-5,6", "--races")["races"] == []


def test_a_suite_is_verified_on_request(tmp_path):
    circuit = shutil.copy(SORTER[0], tmp_path / "c.mlir")
    run("simulate", circuit, SORTER[1], "--save-case", tmp_path / "c.json")
    assert run("test", tmp_path).returncode == 0
    assert run("test", tmp_path, "--trials=5").returncode == 2
    done = run("test", tmp_path, "--verify")
    assert done.returncode == 1 and "--pause" in done.stdout
    replace(tmp_path / "c.json", '"options": {}', '"options": {"vary": ["inputs"]}')
    assert run("test", tmp_path).returncode == run("test", tmp_path, "--verify").returncode == 0


def test_size_keeps_the_room_that_another_timing_needs(tmp_path):
    circuit = written(tmp_path, planted.two_ways(16))
    words = (planted.stream(24, 20), "--pause=y=3..9")
    plain = ask("simulate", circuit, words[0])["results"]
    assert ask("simulate", circuit, *words)["results"] == plain
    assert ask("size", circuit, words[0], "-o", tmp_path / "sized.mlir")["exit"] == 0
    assert ask("simulate", tmp_path / "sized.mlir", *words)["results"] == plain


def test_ctrl_c_gives_the_result_so_far():
    words = [SLUICE, "verify", *map(str, SORTER), "--unordered=y", "--seconds=100", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.communicate(timeout=10)[0])
    assert (process.returncode, answer["verdict"]) == (130, "passed") and answer["trials"] > 1
