"""A suite passes only what it has checked, and a saved case expects no wrong value."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest
from harness import EXAMPLES, TRAPS, ask, run

GCD = EXAMPLES / "gcd.mlir"


@pytest.fixture
def suite(tmp_path):
    for name in ("gcd.mlir", "gcd.json"):
        shutil.copy(EXAMPLES / name, tmp_path)
    return tmp_path


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLES / "dynamatic/out", tmp_path / "out")


def verdicts(*arguments):
    answer = ask("test", *arguments)
    assert answer["exit"] == (1 if answer["failed"] else 0)
    return {os.path.basename(case["name"]): case["message"] for case in answer["cases"]}


def test_a_case_without_its_circuit_fails(suite):
    shutil.copy(suite / "gcd.json", suite / "gone.json")
    (suite / "dangling.json").symlink_to(suite / "nowhere")
    (suite / "settings.json").write_text('{"colour": "blue"}')
    for paths in ([suite], [suite / "gcd.json", suite / "gone.json"]):
        found = verdicts(*paths)
        assert found["gcd.json"] == "" and "gone.mlir is missing" in found["gone.json"]
    assert verdicts(suite).keys() == {"gcd.json", "gone.json", "dangling.json"}


def test_links_are_followed_once(suite):
    (suite / "all").mkdir()
    (suite / "all/one").symlink_to(suite)
    (suite / "all/two").symlink_to(suite)
    assert ask("test", suite / "all")["passed"] == 1


def test_a_run_that_checks_nothing_fails(suite, folder):
    (suite / "gcd.json").write_text('{"inputs": {"0": 4, "1": 6}, "expect": {"cycles": 4}}')
    assert "nothing was checked" in verdicts(suite / "gcd.json", "--expect=values")["gcd.json"]
    assert (
        "nothing was checked" in verdicts(folder, "--vectors", folder / "sim/INPUT_VECTORS")["out"]
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"expect": {"results": [3]},\n "expect": {"results": [2]}}',
        '{"inputs": {"0": 4,\n "0" : 5}}',
    ],
)
def test_a_key_cannot_stand_twice(text, tmp_path):
    (tmp_path / "c.json").write_text(text)
    error = ask("simulate", GCD, 4, 6, "--case", tmp_path / "c.json")["diagnostics"][-1]
    assert "twice" in error["message"] and error["line"] == 2


@pytest.mark.parametrize("command", [["simulate"], ["profile"], ["trace"], ["diff", GCD]])
def test_a_second_case_is_refused(command):
    answer = ask(*command, GCD, *["--case", EXAMPLES / "gcd.json"] * 2)
    assert answer["exit"] == 2 and "takes one" in answer["messages"]


def test_warnings_are_shown_and_counted(tmp_path):
    done = run("test", TRAPS / "div.json", "--junit", tmp_path / "r.xml")
    assert "unsigned divider" in done.stdout and "1 warning\n1 passed" in done.stdout
    assert "unsigned divider" in ElementTree.parse(tmp_path / "r.xml").find(".//system-err").text
    assert ask("test", TRAPS / "div.json")["cases"][0]["warnings"] == 1
    assert run("test", TRAPS / "div.json", "--fail-on=warning").returncode == 1


@pytest.mark.parametrize(
    "expect", [{"results": [3]}, {"cycles": 99, "results": [2]}, {"transfers": {"%x": [9, 0, 8]}}]
)
def test_a_saved_mismatch_keeps_what_was_expected(expect, suite):
    (suite / "gcd.json").write_text(json.dumps({"inputs": {"0": 4, "1": 6}, "expect": expect}))
    saved = suite / "gcd.saved.json"
    assert run("simulate", GCD, "--case", suite / "gcd.json", "--save-case", saved).returncode == 1
    assert json.loads(saved.read_text())["expect"] == {"status": "finished", **expect}
    assert verdicts(saved)["gcd.saved.json"]


def test_a_saved_mismatch_of_a_folder_fails_too(folder):
    vector = folder / "sim/C_OUT/output_out0.dat"
    vector.write_text(vector.read_text().replace("258", "259"))
    assert run("simulate", folder, "--save-case", folder.with_suffix(".json")).returncode == 1
    assert json.loads(folder.with_suffix(".json").read_text())["expect"]["results"] == [601]
    assert "600" in verdicts(folder.with_suffix(".json"))["out.json"]


@pytest.mark.parametrize(("age", "name"), [(60, "export"), (0, "rigidified"), (-60, "rigidified")])
def test_a_folder_runs_what_its_last_compile_wrote(age, name, folder):
    exported, rigid = (folder / f"comp/handshake_{n}.mlir" for n in ("export", "rigidified"))
    shutil.copy2(exported, rigid)
    os.utime(rigid, (0, exported.stat().st_mtime - age))
    assert ask("simulate", folder)["file"].endswith(f"handshake_{name}.mlir")
    assert f"handshake_{name}.mlir" in run("simulate", folder).stdout


def test_surplus_tokens_get_a_warning():
    surplus = (TRAPS / "surplus.mlir", "1,2,3")
    assert "y has more tokens than the 3" in ask("simulate", *surplus)["messages"]
    for option in ("--drain", "--tokens=y=6"):
        answer = ask("simulate", *surplus, option)
        assert len(answer["outputs"]["y"]) == 6 and "more tokens" not in answer["messages"]
