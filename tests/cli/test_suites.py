"""What a user's CI calls: `test`, `--save-case` and `--runner`."""

import json
import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from harness import EXAMPLES, OWN, ask, cases_in, circuit_of, over, run

ENDLESS = {"options": {"tokens": "out0=1000000000000"}, "expect": {"status": "finished"}}
SOURCE = """handshake.func @f() -> i8 {
  %one = arith.constant 1 : i8
  return %one : i8
}"""
# A loop as CIRCT lowers it, with no buffer: it sums a[0] to a[n - 1].
UNBUFFERED = """handshake.func @main(%a: memref<4xi32>, %n: index, %go: none)
    -> (i32, i1, f32, none) {
  %first = constant %go {value = 0 : index} : index
  %nothing = constant %go {value = 0 : i32} : i32
  %turn, %again = control_merge %go, %back : none, index
  %i = mux %again [%first, %nextI] : index, index
  %end = mux %again [%n, %nextEnd] : index, index
  %sum = mux %again [%nothing, %nextSum] : index, i32
  %word, %read = extmemory[ld = 1, st = 0] (%a : memref<4xi32>) (%i) {id = 0 : i32}
      : (index) -> (i32, none)
  %one = constant %turn {value = 1 : index} : index
  %after = arith.addi %i, %one : index
  %added = arith.addi %sum, %word : i32
  %more = arith.cmpi ult, %after, %end : index
  %nextI, %lastI = cond_br %more, %after : index
  %nextEnd, %lastEnd = cond_br %more, %end : index
  %nextSum, %total = cond_br %more, %added : i32
  %back, %done = cond_br %more, %turn : none
  %yes = constant %done {value = true} : i1
  %half = constant %done {value = 0.5 : f32} : f32
  return %total, %yes, %half, %done : i32, i1, f32, none
}"""


def add_case(folder, name, case, circuit=None):
    path = folder / name
    path.write_text(case if isinstance(case, str) else json.dumps(case))
    circuit_of(path).write_text(circuit or (EXAMPLES / "gcd.mlir").read_text())


def gcd_case(result):
    return {"inputs": {"a": 4, "b": 6}, "expect": {"results": [result]}}


def names(answer, result):
    return sorted(
        case["name"].split("/")[-1] for case in answer["cases"] if case["result"] == result
    )


def test_the_examples_pass_with_their_deadlock_and_their_folder():
    done = run("test", EXAMPLES)
    assert done.returncode == 0 and done.stdout.endswith("\n4 passed, 0 failed\n")
    assert names(ask("test", EXAMPLES), "passed") == ["dot.json", "gcd.json", "hang.json", "out"]


def test_bad_cases_do_not_stop_the_rest(tmp_path):
    add_case(tmp_path, 'a<&"é.json', gcd_case(3))
    add_case(tmp_path, "b.json", "{ not JSON")
    add_case(tmp_path, "c.json", gcd_case(2), "not a circuit")
    add_case(tmp_path, "d.json", {"inputs": {"a": 4, "b": 6}})
    add_case(tmp_path, "e.json", ENDLESS, SOURCE)
    add_case(tmp_path, "f.json", {**gcd_case(2), "expect": {"status": "deadlock"}})
    add_case(tmp_path, "g.label.json", gcd_case(2))
    (tmp_path / "settings.json").write_text("[]")
    report = tmp_path / "report.xml"

    answer = ask("test", tmp_path, "--timeout", 3, "--junit", report)
    assert (answer["exit"], answer["failed"], names(answer, "passed")) == (1, 6, ["g.label.json"])
    suite = ElementTree.parse(report).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("7", "6")
    assert suite[0].get("name") == f'{tmp_path}/a<&"é.json'
    causes = ["expected 3", "b.json:1:", "c.mlir:1:", "expects nothing", "timed out", "deadlock"]
    for case, cause in zip(suite[:-1], causes, strict=True):
        assert cause in case.find("failure").text


def test_shards_part_the_suite():
    shards = [ask("test", OWN / "circt", "--shard", f"{i}/3", "-j", i) for i in (1, 2, 3)]
    assert all(shard["passed"] > 0 for shard in shards)
    ran = sorted(name for shard in shards for name in names(shard, "passed"))
    assert ran == sorted(case.name for case in cases_in(OWN / "circt"))


def test_finding_no_case_fails(tmp_path):
    assert run("test", tmp_path).returncode == 1
    assert run("test", tmp_path / "missing").returncode == 2
    assert run("test", EXAMPLES, "--shard", "0/2").returncode == 2


@over("case", cases_in(EXAMPLES, OWN / "circt", OWN / "dynamatic"))
def test_a_saved_case_repeats_the_run(case, tmp_path):
    circuit = shutil.copy(circuit_of(case), tmp_path / "x.mlir")
    first = ask(
        "simulate", circuit, "--case", case, "--transfers", "--save-case", tmp_path / "x.json"
    )
    second = ask("simulate", circuit, "--case", tmp_path / "x.json", "--transfers")
    for key in ["status", "cycles", "results", "memories", "transfers"]:
        assert first[key] == second[key]
    assert run("test", tmp_path).returncode == 0


def test_a_saved_case_has_the_random_inputs_and_notices_a_change(tmp_path):
    circuit = shutil.copy(EXAMPLES / "dot.mlir", tmp_path / "dot.mlir")
    run(
        "simulate", circuit, "--random", "--latency", "mulf=3", "--save-case", tmp_path / "dot.json"
    )
    assert len(json.loads((tmp_path / "dot.json").read_text())["inputs"]["a"]) == 8
    assert run("test", tmp_path).returncode == 0
    circuit.write_text(circuit.read_text().replace("addf", "subf"))
    assert run("test", tmp_path).returncode == 1


def test_a_failed_run_does_not_replace_a_saved_case(tmp_path):
    case = tmp_path / "gcd.json"
    case.write_text("older")
    run("simulate", EXAMPLES / "gcd.mlir", 4, 6, "--max-cycles", 1, "--save-case", case)
    assert case.read_text() == "older"


@pytest.mark.parametrize("options", [[], ["-top-level-function=main"]])
def test_the_runner_takes_unbuffered_loops_from_a_pipe(options):
    assert ask("simulate", "-", "2,3,4,5", 3, text=UNBUFFERED)["exit"] == 2
    done = run("simulate", "--runner", *options, "-", "2,3,4,5", 3, text=UNBUFFERED)
    assert (done.returncode, done.stdout) == (0, "9 -1 5.000000e-01 2,3,4,5 \n")


def test_the_runner_insists_on_its_arguments():
    done = run("simulate", "--runner", "-", "2,3,4,5", text=UNBUFFERED)
    assert (done.returncode, done.stdout) == (2, "")
    assert "2 data arguments" in done.stderr
