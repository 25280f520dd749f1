"""Holds what the debugger shows of some cycles to a waveform, and to transfers measured on RTL."""

import json
import random
import re
import struct

from harness import ask, circuit_of, read_vcd

FLOWS = ["idle", "accept", "stall", "transfer"]


def debug(*arguments, script):
    """What each command prints. None of them may be refused."""
    answer = ask("debug", *arguments, text="".join(f"{line}\n" for line in script))
    assert answer["exit"] == 0, answer["messages"]
    outputs = [entry["output"] for entry in answer["transcript"][1:]]
    assert len(outputs) == len(script) and all(outputs), answer["messages"]
    return outputs


def identifier(name):
    return "/".join(re.sub(r"[^\w.]", "_", part.replace("%", "v")) for part in name.split("/"))


def channels_in(text):
    rows = re.findall(rf"^  (\S+) +({'|'.join(FLOWS)}) *(.*)$", text, re.M)
    return {name: (flow, value) for name, flow, value in rows}


def spells(text, bits):
    """Whether a printed value can be those bits. The waveform has no types."""
    if not text or text[0] in "([" or "nan" in text:
        return bits is not None
    if re.fullmatch(r"-?\d+", text):
        difference = bits - int(text)
        if difference & (difference - 1) == 0:
            return True
    floats = [("<f", "<I"), ("<d", "<Q")][abs(float(text)) > 3.5e38 and "inf" not in text :]
    return bits in [struct.unpack(raw, struct.pack(real, float(text)))[0] for real, raw in floats]


def check_cycle(text, edge):
    assert text.startswith(f"cycle {edge['cycle']}\n")
    channels = channels_in(text)
    assert len(channels) == sum(name.endswith("_valid") and name[:-6] in edge for name in edge)
    for name, (flow, value) in channels.items():
        signal = identifier(name)
        assert flow == FLOWS[2 * edge[f"{signal}_valid"] + edge[f"{signal}_ready"]], name
        assert spells(value, edge[signal]) if flow in FLOWS[2:] else value == "", name
    queues = re.findall(r"^  \w+ (\S+) \(line \d+\) has (\d+) loads? and (\d+) store", text, re.M)
    for name, loads, stores in queues:
        counts = [edge[f"{identifier(name)}_{kind}"] for kind in ("loads", "stores")]
        assert counts == [int(loads), int(stores)]


def check_states(case, engines, folder):
    expected = json.loads(case.read_text())["expect"]
    options = (circuit_of(case), "--case", case)
    draw = random.Random(case.name)
    end = expected.get("cycles") or ask("simulate", *options)["cycles"]
    first = draw.randrange(max(1, end - 8))
    window = f"--vcd-cycles={first}..{min(first + 7, max(0, end - 1))}"
    ask("simulate", *options, "--vcd", folder / "w.vcd", window, "--vcd-occupancy")
    edges = [edge for edge in read_vcd(folder / "w.vcd") if edge["cycle"] < 2**63]
    edges = [edges[0], *draw.sample(edges, min(4, len(edges))), edges[0]] if edges else []

    measured = [
        (name, c)
        for name, (n, *ends) in expected.get("transfers", {}).items()
        if n
        for c in ends
        if c >= 0
    ]
    measured = draw.sample(measured, min(12, len(measured)))
    script = [line for edge in edges for line in (f"goto {edge['cycle']}", "state *")]
    script += [line for name, cycle in measured for line in (f"goto {cycle}", f"state {name}")]
    for engine in engines:
        shown = debug(*options, "--engine", engine, script=script)[1::2]
        for text, edge in zip(shown, edges, strict=False):
            check_cycle(text, edge)
        for text, (name, _) in zip(shown[len(edges) :], measured, strict=True):
            assert channels_in(text)[name][0] == "transfer"
