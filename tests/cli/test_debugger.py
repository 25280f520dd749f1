"""`debug`, by scripts and at a terminal."""

import os
import pty
import re
import select
import time
from pathlib import Path

import pytest
from harness import EXAMPLES, OWN, ROOT, SLUICE, ask, read_vcd, run
from states import channels_in, debug

DOT = (EXAMPLES / "dot.mlir", "1,2,3,4,5,6,7,8", "1,1,1,1,2,2,2,2")
CURVE = (EXAMPLES / "curve.mlir", "1,2,3,4,5,6,7,8")
FOLDER = (EXAMPLES / "dynamatic/out", "--units=builtin")
COUNTER = """handshake.func @f(%x: i64) -> i64 {
  %i = merge %x, %back : i64
  %one = arith.constant 1 : i64
  %next = arith.addi %i, %one : i64
  %held = buffer [1] seq %next : i64
  %end = arith.constant END : i64
  %done = arith.cmpi eq, %held, %end : i64
  %out, %back = cond_br %done, %held : i64
  return %out : i64
}"""


def counter(folder, end):
    """Its %i is the number of the cycle."""
    (folder / "count.mlir").write_text(COUNTER.replace("END", str(end)))
    return folder / "count.mlir", "0"


def cycles(outputs):
    return [int(re.search(r"cycle (\d+):", text)[1]) for text in outputs]


def stops(outputs):
    return cycles(text for text in outputs if text.startswith("breakpoint") and ", cycle" in text)


def test_it_steps_both_ways_and_stays_within_the_run():
    script = ["step", "s 3", "back", "back 99", "goto 6", "goto 999", "step", "goto end", "g %i@2"]
    assert cycles(debug(*DOT, script=script)) == [1, 4, 3, 0, 6, 8, 8, 7, 2]


@pytest.mark.parametrize("engine", ["auto", "event", "tables"])
def test_a_long_run_is_the_same_from_every_side(engine, tmp_path):
    end = 200_000 if engine == "event" else 20_000_000
    places = [end - 1, 5, end // 2, end // 2 - 1, end // 3, end - 70, 0, end // 7]
    script = [line for place in places for line in (f"goto {place}", "print %i")]
    script += [f"break %i={end // 5}", f"b %i@{end // 4}", "c", "c", "c", "rc", "rc", "rc"]
    shown = debug(*counter(tmp_path, end), "--engine", engine, script=script)
    assert [channels_in(text)["%i"] for text in shown[1:16:2]] == [
        ("transfer", str(p)) for p in places
    ]
    assert cycles(shown[-6:]) == [end // 5, end // 4, end + 1, end // 4, end // 5, 0]


def test_breakpoints_stop_at_every_token_in_both_directions():
    circuit = ROOT / "bench/circuits/coupled.mlir"
    options = (circuit, "--case", circuit.with_suffix(".long.json"), "--max-cycles=400")
    tokens = ask("trace", *options)["tokens"]
    name = tokens[len(tokens) // 2]["channel"]
    wanted = [token["cycle"] for token in tokens if token["channel"] == name]
    moves = len(wanted) + 1
    shown = debug(*options, script=[f"break {name}", *["c"] * moves, *["rc"] * moves])
    assert len(wanted) > 9 and stops(shown) == wanted + wanted[::-1]


def test_it_stops_at_a_line_a_stall_and_a_store(tmp_path):
    sums = [token["cycle"] for token in ask("trace", *CURVE, "--channels=%y")["tokens"]]
    for line in ("11", "curve.mlir:11", "line 11"):
        assert stops(debug(*CURVE, script=[f"break {line}", *["c"] * 9])) == sums

    run("simulate", *CURVE, "--vcd", tmp_path / "w.vcd")
    row = "".join(str(e["vx_valid"] & ~e["vx_ready"]) for e in read_vcd(tmp_path / "w.vcd"))
    waits = [match.start() + 1 for match in re.finditer("11+", row)]
    shown = debug(*CURVE, script=["break %x stall 2", *["c"] * 9, *["rc"] * 9])
    assert waits and stops(shown) == waits + waits[::-1]

    accesses = ask("trace", *FOLDER, "--accesses=b")["accesses"]
    (store,) = [
        access for access in accesses if (access["kind"], access["address"]) == ("store", 3)
    ]
    shown = debug(*FOLDER, script=["watch b[3]", "c", "why b[3]", "step", "print b[3]", "why b[3]"])
    assert stops(shown) == [store["cycle"]] and f"b[3] gets {store['value']} in" in shown[1]
    assert "no store has written" in shown[2] and "came about" in shown[5]
    assert shown[4] == f"  b[3] = {store['value']}\n"


def test_it_starts_at_the_hang_or_the_fault_and_says_why_a_unit_waits(tmp_path):
    where, waits = debug(EXAMPLES / "hang.mlir", "7,8,9", script=["where", "waits %sum"])
    assert cycles([where]) == [2]
    assert re.findall(r"waits for (.*)", waits) == [
        "a token on %next",
        "a token on %copy#1",
        "room on %copy#0",
    ]

    (tmp_path / "f.mlir").write_text(
        'handshake.func @f(%a: i8, %b: i1) -> i8 {\ncf.assert %b, "holds"\nreturn %a : i8\n}'
    )
    shown = debug(tmp_path / "f.mlir", "6,6,6,6", "1,1,0,1", script=["where", "p %b", "back", "c"])
    assert cycles([shown[0], shown[3]]) == [2, 2] and channels_in(shown[1])["%b"][1] == "0"
    assert shown[3].startswith("fault: 'assert'")


def test_waits_follows_a_unit_to_the_end_of_its_reasons():
    late, fires = debug(*CURVE, script=["goto 2", "waits %y", "goto 4", "waits %y"])[1::2]
    assert late.endswith("buffer square.0/%late has 1, 4 on the way\n") and "fires" in fires
    (held,) = debug(*CURVE, "--stall=y=0000000001", script=["goto 5", "waits %waiting"])[1:]
    assert held.endswith("is held back by the testbench\n")
    case = OWN / "dynamatic/deadlock-lsq-order.json"
    (queue,) = debug(case.with_suffix(".mlir"), "--case", case, script=["waits lsq0"])
    assert re.search(r"store 0, of \S+: .*waits for its", queue)


def test_why_and_list_are_about_the_present_cycle():
    _, why, listed = debug(*DOT, script=["goto 6", "why %added 1", "list 11"])
    assert "%added@6 = 46" in why and "%product@6 = 14" in why
    assert re.search(r"11 .*%more = arith.cmpi.*\n +\^ transfer: %more = 1\n", listed)


WRONG = ["frobnicate", "w", "step x", "step -1", "goto", "goto -3", "goto %i=99", "goto fault"]
WRONG += [
    "break",
    "break 9999",
    "break stall 0",
    "break %i=1.5",
    "break a[99]",
    "delete 7",
    "print",
]
WRONG += [
    "print %nothing",
    "print %i@99",
    "why",
    "list 999",
    "waits a[0]",
    "c 3",
    "help me",
    "\0\xff",
]


def test_a_wrong_command_gets_a_message_and_changes_nothing():
    script = "".join(f"{line}\r\n" for line in ["\ufeffgoto 3", "# a remark", "", *WRONG, "step"])
    done = run("debug", *DOT, text=script + "quit\nstep")
    assert done.returncode == 0 and done.stderr.count("sluice: error: ") == len(WRONG)
    assert cycles(done.stdout.splitlines()) == [0, 3, 4]
    assert "standard input" in run("debug", "-", text="step\n").stderr


class Terminal:
    def __init__(self, *arguments):
        self.child, self.side = pty.fork()
        if self.child == 0:
            os.execve(SLUICE, [SLUICE, "debug", *map(str, arguments)], {"TERM": "xterm"})

    def until(self, pattern):
        seen, deadline = "", time.monotonic() + 30
        while not (found := re.search(pattern, seen, re.S)):
            assert select.select([self.side], [], [], deadline - time.monotonic())[0], seen
            seen += os.read(self.side, 4096).decode()
        return found

    def type(self, keys, pattern=""):
        os.write(self.side, keys.encode())
        return self.until(pattern + r".*\(sluice\) $")

    def leave(self, keys):
        os.write(self.side, keys.encode())
        return os.waitstatus_to_exitcode(os.waitpid(self.child, 0)[1])


def test_a_terminal_has_history_completion_and_repeats():
    terminal = Terminal(*DOT)
    terminal.type("", "cycle 0:")
    terminal.type("ste\t2\r", "cycle 2:")
    terminal.type("\r", "cycle 4:")
    terminal.type("\x1b[A\r", "cycle 6:")
    terminal.type("print %adde\t\r", "%added +transfer +46")
    terminal.type("w\t\t\x15\r", "waits  where  why")
    terminal.type("nonsense\r", "unknown command")
    assert terminal.leave("\x04") == 0


def test_ctrl_c_stops_a_continue_and_not_the_debugger(tmp_path):
    terminal = Terminal(*counter(tmp_path, 0))
    terminal.until(r"cycles/s")
    first = int(terminal.type("\x03", r"cycle (\d+):")[1])
    terminal.type("break %i=0\r", "breakpoint 1")
    os.write(terminal.side, b"continue\r")
    terminal.until(r"cycles/s")
    second = int(terminal.type("\x03", r"interrupted\s+cycle (\d+):")[1])
    assert 0 < first < second
    os.write(terminal.side, b"half a line")
    terminal.until("half a line")
    while Path(f"/proc/{terminal.child}/stat").read_text().split()[2] != "S":
        time.sleep(0.01)  # libedit misses a signal that comes between its echo and its next read
    terminal.type("\x03")
    terminal.type("back\r", rf"cycle {second - 1}: .*%i = {second - 1}")
    assert terminal.leave("quit\r") == 0
