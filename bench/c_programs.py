"""Runs the C program that a Dynamatic circuit was made from: no simulator can be faster."""

import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from measure import Run, timed_output

RESULT = "return"  # which no array can be called


def printer(label: str, type: str, address: str, count: str) -> str:
    """C that prints a line: the label, then the words as sluice reads them."""
    word = f"(({'float' if type == 'float' else 'int'}*){address})[at]"
    loop = f'for (unsigned at = 0; at < {count}; at++) printf(" %.17g", (double){word});'
    return f'printf("{label}"); {loop} puts("");'


def main_function(source: Path, inputs: Mapping[str, object]) -> str:
    """C that calls the kernel, and prints its result and every array."""
    signature = re.search(r"^(\w[\w ]*) (\w+)\(([^)]*)\)", source.read_text(), re.MULTILINE)
    if not signature:
        sys.exit(f"{source} has no function")
    result, kernel, parameters = signature.groups()
    definitions, names, printers = [], [], []
    for parameter in parameters.split(","):
        type, name, shape = re.findall(r"(\w+) (\w+)(\[.*)?$", parameter.strip())[0]
        text = json.dumps(inputs[name]).replace("[", "{").replace("]", "}")
        definitions.append(f"{parameter} = {text};")
        names.append(name)
        if shape:
            printers.append(printer(name, type, name, f"sizeof {name} / sizeof({type})"))
    call = f"{kernel}({', '.join(names)});"
    if result != "void":
        call = f"{result} returned = {call} {printer(RESULT, result, '&returned', '1')}"
    body = " ".join([*definitions, call, *printers])
    return f"#include <stdio.h>\n{signature[0]};\nint main(void) {{ {body} }}"


def exact(words: Iterable[float]) -> list[float]:
    """sluice prints a float as the shortest decimal that rounds to it."""
    return [
        struct.unpack("f", struct.pack("f", w))[0] if isinstance(w, float) else w for w in words
    ]


def seconds_in_c(source: Path, inputs: Mapping[str, object], run: Run) -> float:
    """The best of three times of the program. Its result and arrays must be those of the run."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        flags = ["-O2", "-w", "-fwrapv", "-ffp-contract=off"]
        command = ["cc", *flags, "-o", str(program), str(source), "-x", "c", "-"]
        subprocess.run(command, input=main_function(source, inputs), text=True, check=True)
        seconds, output = min(timed_output([program]) for _ in range(3))
    lines = map(str.split, output.splitlines())
    expected = {name: [float(word) for word in words] for name, *words in lines}
    if not expected:
        sys.exit(f"{source} has neither a result nor an array to check")
    found = {RESULT: run.answer["results"], **run.answer["memories"]}
    for name, words in expected.items():
        if exact(found.get(name, [])) != words:
            sys.exit(f"{source} gives {words} for {name}, but sluice gives {found.get(name)}")
    return seconds
