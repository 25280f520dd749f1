"""How a run ends: hangs, drains, what still moves afterwards, and signals."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import EXAMPLES, OWN, ROOT, SLUICE, ask, run

ENDINGS = ROOT / "tests" / "corpus" / "endings"
FOR_EVER = ("simulate", ROOT / "bench/circuits/collatz.mlir", 2_000_000_000, 1)
EVENS = """handshake.func @evens(%x: i32) -> i32 attributes {resNames = ["y"]} {
  %odd = arith.trunci %x : i32 to i1
  %dropped, %y = cond_br %odd, %x : i32
  %late = buffer [2] seq %y : i32
  return %late : i32
}"""


def test_one_ending_whatever_watches(tmp_path):
    file = ENDINGS / "watched.mlir"
    answers = [
        ask("simulate", file),
        ask("simulate", file, "--vcd", tmp_path / "w.vcd", "--transfers"),
        ask("profile", file),
    ]
    assert len({(a["status"], a["cycles"], str(a["memories"])) for a in answers}) == 1


@pytest.mark.parametrize(
    "options", [[], ["--lsq-depth=200,200"], ["--stall=out0=random:0.5"], ["--stall=out0=110"]]
)
def test_a_loop_through_a_queue_that_never_ends_is_a_deadlock(options):
    answer = ask("simulate", ENDINGS / "lsq-livelock.mlir", "--in=n=0", "--in=m=random", *options)
    assert answer["exit"] == 3 and "returns to the same state" in answer["messages"]
    assert answer["still"] is None


def test_a_port_that_is_seldom_ready_is_no_deadlock():
    answer = ask("simulate", "-", "2,4", "--stall=y=random:0.0000001", text=EVENS)
    assert answer["results"] == [[2, 4]] and answer["cycles"] > 1_100_000


def test_the_transfers_of_a_deadlock_end_with_its_cycles():
    case = ENDINGS / "deadlock-transfers.json"
    answer = ask("simulate", case.with_suffix(".mlir"), "--case", case)
    assert (answer["exit"], answer["mismatches"], answer["still"]) == (3, [], None)


def test_still_is_the_first_cycle_in_which_nothing_moves():
    hang = ask("simulate", EXAMPLES / "hang.mlir", "--case", EXAMPLES / "hang.json", "--transfers")
    assert hang["still"] == max(last for count, _, last in hang["transfers"].values() if count) + 1
    # The last token enters in cycle 4, and is dropped at the output in cycle 6.
    early = ask("simulate", "-", "2,4,6,8,10", "--tokens=y=1", text=EVENS)
    assert (early["cycles"], early["still"], early["slots"]) == (3, 7, 2)


def test_a_store_that_is_still_on_its_way_is_named():
    answer = ask("simulate", ENDINGS / "ends-before-store.mlir", "--in=x=7")
    assert answer["exit"] == 0 and answer["memories"]["a"] == [0, 0]
    assert "(store0)" in answer["messages"] and "a is not final" in answer["messages"]
    assert answer["still"] > answer["cycles"]


@pytest.mark.parametrize("stall", ["1", "100", "random:0.3"])
def test_a_drain_takes_as_long_as_a_run_that_knows_its_tokens(stall):
    inputs = ("-", "--in=x=random", "--tokens=x=9999", f"--stall=y={stall}", "--transfers")
    drained = ask("simulate", *inputs, "--drain", text=EVENS)
    count = len(drained["results"][0])
    counted = ask("simulate", *inputs, f"--tokens=y={count}", text=EVENS)
    assert drained["exit"] == 0 and 4500 < count < 5500 and drained["messages"] == ""
    assert drained["results"] == counted["results"]
    assert drained["cycles"] == max(counted["cycles"], drained["transfers"]["%x"][2] + 1)


def test_a_drain_notes_tokens_that_are_left_and_hangs_on_inputs_that_are():
    hang = (EXAMPLES / "hang.mlir", "1,2,3", "--drain")
    left = ask("simulate", *hang, "--room=%copy#0=1")
    assert left["results"] == [[3, 5]] and "tokens are left inside, on %copy#0" in left["messages"]
    stuck = ask("simulate", *hang)
    assert stuck["exit"] == 3 and "x (0 of 3 tokens) will never be taken" in stuck["messages"]
    assert stuck["deadlock"]["cure"] == {"channel": "%copy#0", "slots": 1}


def test_a_kernel_drains_in_the_cycles_that_it_takes():
    case = OWN / "dynamatic" / "unit-lsq.json"
    answer = ask("simulate", case.with_suffix(".mlir"), "--case", case, "--drain")
    assert answer["status"] == "finished"
    assert answer["cycles"] == json.loads(case.read_text())["expect"]["cycles"]


def test_an_output_without_end_cannot_be_drained():
    text = "handshake.func @f() -> none { %s = source return %s : none }"
    assert "cannot be drained" in ask("simulate", "-", "--drain", text=text)["messages"]


def is_at_work(process):
    """Whether it has used 0.1 s of CPU time, which is far more than it needs to start."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]) + int(fields[12]) >= os.sysconf("SC_CLK_TCK") / 10


def signalled(arguments, number, folder):
    command = [SLUICE, *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not is_at_work(process):
            time.sleep(0.01)
        assert process.poll() is None
        process.send_signal(number)
        try:
            output, _ = process.communicate(timeout=10)
        finally:
            process.kill()
    assert list(folder.iterdir()) == []
    return process.returncode, output


@pytest.mark.parametrize(
    "arguments",
    [
        ("size", *FOR_EVER[1:], "-o", "sized.mlir"),
        ("profile", *FOR_EVER[1:], "--html", "page.html"),
        ("bench", *FOR_EVER[1:]),
        ("kernel", "cgemm", "-p", "m=4000", "-p", "n=4000", "-p", "k=4000"),
        ("model", "cgemm", "-p", "m=4000", "-p", "n=4000", "-p", "k=4000", "-o", "m.mlir"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_every_command_obeys_ctrl_c(arguments, tmp_path):
    code, output = signalled([*arguments, "--json"], signal.SIGINT, tmp_path)
    assert (code, json.loads(output)["status"]) == (130, "interrupted")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(number, tmp_path):
    arguments = [*FOR_EVER, "--vcd", "w.vcd", "--vcd-cycles", "0..10"]
    assert signalled(arguments, number, tmp_path)[0] == -number


def test_junit_counts_a_crash_as_an_error_and_holds_any_text(tmp_path):
    (tmp_path / "a.mlir").write_bytes((ROOT / "bench/circuits/collatz.mlir").read_bytes())
    (tmp_path / "a.json").write_text(
        '{"inputs": {"0": 2000000000, "1": 1}, "expect": {"cycles": 1}}'
    )
    (tmp_path / "b.mlir").write_bytes(b"handshake.func @f(]]> \xef\xbf\xbf \x01 \xff \xed\xa0\x80")
    (tmp_path / "b.json").write_text('{"expect": {"cycles": 1}}')
    command = ["sh", "-c", 'ulimit -t 1; exec "$@"', "sh", SLUICE, "test", tmp_path]
    subprocess.run([*command, "--junit", tmp_path / "j.xml"], capture_output=True)
    suite = ElementTree.parse(tmp_path / "j.xml").getroot()[0]
    assert (suite.get("errors"), suite.get("failures")) == ("1", "1")
    assert [case[0].tag for case in suite] == ["error", "failure"]


def test_a_waveform_starts_with_dumpvars(tmp_path):
    gcd = ("simulate", EXAMPLES / "gcd.mlir", 4, 6, "--vcd")
    run(*gcd, tmp_path / "w.vcd")
    assert "$enddefinitions $end\n#0\n$dumpvars\n" in (tmp_path / "w.vcd").read_text()
