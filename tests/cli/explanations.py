"""Checks of what sluice explains, for the project's own cases and for the shared ones."""

import json
import re

from harness import ask, circuit_of, read_vcd


def check_finds(case):
    finds = json.loads(case.read_text())["finds"]
    run = (circuit_of(case), "--case", case)
    if "races" in finds:
        races = ask("simulate", *run, "--races")["races"]
        found = [(r["kind"], r["memory"], [r["first"]["line"], r["second"]["line"]]) for r in races]
        assert [r for r in finds["races"] if tuple(r.values()) not in found] == []
        assert finds["races"] or not found
    if "waits_include_lines" in finds:
        lines = {wait["unit"]["line"] for wait in ask("simulate", *run)["deadlock"]["waits"]}
        assert lines >= set(finds["waits_include_lines"])
    if "ii" in finds:
        loop = ask("profile", *run)["loops"][0]
        assert (round(loop["ii"]), loop["limit"]["kind"]) == (finds["ii"], finds["limit"])


def check_waits(case, folder):
    """Holds each wait against the last cycle of the waveform, and against the text."""
    circuit, wave = circuit_of(case), folder / "w.vcd"
    waits = ask("simulate", circuit, "--case", case, "--vcd", wave)["deadlock"]["waits"]
    final = read_vcd(wave, last=True)[-1]
    lines = circuit.read_text().splitlines()
    assert waits
    for wait, following in zip(waits, [*waits[1:], None], strict=True):
        name = wait["channel"].replace("%", "v").replace("#", "_")
        assert not final[name + ("_ready" if wait["for"] == "room" else "_valid")], wait
        if wait["for"] == "room" and wait["unit"]["op"] != "lazy_fork":
            assert final[name + "_valid"], wait
        assert following is None or wait["on"] == following["unit"]
        if "/" not in wait["channel"] + wait["unit"]["name"] + wait["on"]["name"]:
            producer = wait["unit" if wait["for"] == "room" else "on"]
            assert wait["channel"].split("#")[0] in lines[producer["line"] - 1], wait
    closes = waits[-1]["on"] == waits[0]["unit"]
    end = waits[-1]["on"]
    forks_an_argument = end["op"] == "fork" and re.search(r"\] %[a-z]", lines[end["line"] - 1])
    assert closes or end["op"] in ("argument", "never") or forks_an_argument


def without_buffers(text):
    """The ops of a file but its buffers, with the names of values left out."""
    ops = [line for line in text.splitlines() if not re.search(r"(= |handshake\.)buffer", line)]
    return [re.sub(r"%[\w#]+", "%", line) for line in ops]


def check_sized(circuit, options, folder, target=()):
    """Sizes a circuit, and gives the answer of `size` and that of the new file."""
    out = folder / "sized.mlir"
    sized = ask("size", circuit, *options, *target, "-o", out)
    assert sized["exit"] == 0 and sized["simulations"] <= 5000, sized
    assert without_buffers(out.read_text()) == without_buffers(circuit.read_text())
    rerun = ask("simulate", out, *options)
    assert (rerun["status"], rerun["cycles"]) == ("finished", sized["after"]["cycles"])
    return sized, rerun


def inputs_only(case, folder):
    golden = json.loads(case.read_text())
    question = {key: golden[key] for key in ("function", "options", "inputs") if key in golden}
    (folder / "inputs.json").write_text(json.dumps(question))
    return ["--case", folder / "inputs.json"]


def check_values(answer, twin):
    expect = json.loads(twin.read_text())["expect"]
    assert answer["results"] == expect.get("results", [])
    assert all(answer["memories"][name] == v for name, v in expect.get("memories", {}).items())


def check_slow_circuit(slow, folder):
    fast = slow.with_name(slow.name.removeprefix("slow-"))
    cycles = json.loads(fast.read_text())["expect"]["cycles"]
    slots = sum(map(int, re.findall(r"numSlots = (\d+)", circuit_of(fast).read_text())))
    options = inputs_only(slow, folder)
    assert ask("profile", circuit_of(slow), *options)["loops"][0]["limit"]["kind"] == "buffering"
    sized, rerun = check_sized(circuit_of(slow), options, folder, ["--target-cycles", cycles])
    assert rerun["cycles"] <= cycles and sized["after"]["slots"] <= slots
    check_values(rerun, fast)
    assert check_sized(circuit_of(slow), options, folder)[1]["cycles"] <= cycles


def containing(text, cases):
    return [case for case in cases if text in case.read_text()]


def hanging(cases):
    return [c for c in cases if json.loads(c.read_text())["expect"]["status"] == "deadlock"]
