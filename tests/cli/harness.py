"""Runs the program as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SLUICE = os.environ.get("SLUICE", str(ROOT / "build" / "sluice"))
EXAMPLES = ROOT / "examples"
OWN = ROOT / "tests" / "corpus"
RTL = ROOT / "tests" / "rtl"
TRAPS = ROOT / "tests" / "traps"
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
EXIT = {"finished": 0, "error": 2, "deadlock": 3, "limit": 4, "fault": 5, "unsupported": 6}

needs_shared = pytest.mark.skipif(not CORPUS.is_dir(), reason="the shared corpus is absent")
is_long = pytest.mark.skipif("SLUICE_LONG" not in os.environ, reason="it is in the preset long")


def run(*arguments, text=None, **options):
    command = [SLUICE, *map(str, arguments)]
    return subprocess.run(
        command, input=text or "", capture_output=True, text=True, timeout=120, **options
    )


def ask(*arguments, text=None):
    """The JSON answer, with the exit status as `exit` and all messages as `messages`."""
    done = run(*arguments, "--json", text=text)
    answer = json.loads(done.stdout)
    assert answer["version"] == 1
    messages = "\n".join(item["message"] for item in answer["diagnostics"])
    return {**answer, "exit": done.returncode, "messages": messages}


def engines(tokens=True):
    """Each tier alone, and the default. Only a build that says it has no native code lacks any.

    Token order leaves all but CIRCT's circuits to events, so others need not be run on it.
    """
    probe = run("simulate", EXAMPLES / "gcd.mlir", 1, 1, "--engine=event", "-v")
    assert probe.returncode == 0, probe.stderr
    tiers = ["replay", "tables", *["tokens"] * tokens]
    native = [] if "no native back end" in probe.stderr else [f"native-{tier}" for tier in tiers]
    return ["event", *tiers, *native, "auto"]


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def circuit_of(case):
    return case.with_name(case.name.split(".")[0] + ".mlir")


def cases_in(*folders):
    found = [case for folder in folders for case in sorted(folder.glob("*.json"))]
    return [case for case in found if not case.name.endswith(".long.json")]


def over(name, paths):
    """Runs a test on each of some files."""
    return pytest.mark.parametrize(name, paths, ids=[f"{p.parent.name}/{p.name}" for p in paths])


def read_vcd(path, last=False):
    """For each rising edge of the clock, the value of every variable, by its path below the top."""
    words = iter(path.read_text().split())
    names, scopes, values, edges = {}, [], {}, []
    for word in words:
        if word == "$scope":
            scopes.append([next(words), next(words)][1])
        elif word == "$upscope":
            scopes.pop()
        elif word == "$var":
            _, _, code, name = (next(words) for _ in range(4))
            names.setdefault(code, []).append("/".join([*scopes[1:], name]))
        elif word == "$enddefinitions":
            break
    for word in words:
        if word[0] in "#$":
            continue
        value, code = (word[1:], next(words)) if word[0] == "b" else (word[0], word[1:])
        if names[code] == ["clock"] and value == "1":
            edges[-1 if last else len(edges) :] = [dict(values)]
        values.update((name, None if "x" in value else int(value, 2)) for name in names[code])
    return edges


def recount(edges, channel):
    """The count, the first cycle and the last cycle of a channel's transfers in a waveform."""
    name = channel.replace("%", "v").replace("#", "_")
    cycles = [e["cycle"] for e in edges if e[name + "_valid"] and e[name + "_ready"]]
    cycles = [cycle - (cycle >> 63 << 64) for cycle in cycles]
    return [len(cycles), cycles[0], cycles[-1]] if cycles else [0, 0, 0]


def check_waveform(case, folder):
    wave = folder / "run.vcd"
    assert run("simulate", circuit_of(case), "--case", case, "--vcd", wave).returncode == 0
    edges = read_vcd(wave)
    golden = json.loads(case.read_text())["expect"]["transfers"]
    assert {channel: recount(edges, channel) for channel in golden} == golden


def with_transfers(cases):
    return [case for case in cases if '"transfers"' in case.read_text()]


def check_corpus(names, engine):
    """Runs the shared checker on folders of the corpus. Long cases need a fast tier."""
    paths = [CORPUS / name for name in names]
    if engine in ("auto", "native-tables"):
        paths += [case for folder in paths for case in folder.glob("*.long.json")]
    command = [sys.executable, SHARED / "check.py", SLUICE, *paths, "--", "--engine", engine]
    subprocess.run(command, check=True)
