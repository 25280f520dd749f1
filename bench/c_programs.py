"""Times the C program that a Dynamatic circuit was made from: no simulator can be faster."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Run, circuit_of, timed


def seconds_in_c(case: Path, rounds: int, run: Run) -> float:
    """The time of the program on the case's inputs. Its result must be that of sluice's run."""
    source = circuit_of(case).with_suffix(".c")
    signature = re.search(r"^(\w[\w ]*) (\w+)\(([^)]*)\)", source.read_text(), re.MULTILINE)
    if not signature:
        sys.exit(f"{source} has no function")
    result, name, parameters = signature.groups()
    inputs = {**json.loads(case.read_text())["inputs"], "rounds": rounds}
    definitions, names = [], []
    for parameter in parameters.split(","):
        names.append(re.findall(r"(\w+)(?:\[.*)?$", parameter.strip())[0])
        text = json.dumps(inputs.get(names[-1], [0])).replace("[", "{").replace("]", "}")
        definitions.append(f"{parameter} = {text};")
    call = f"{name}({', '.join(names)})"
    shown = {"void": f"({call}, 0.0)", "unsigned": f"(double)(int){call}"}.get(result, call)
    main = f"""#include <stdio.h>
        {signature[0]};
        int main(void) {{ {" ".join(definitions)} printf("%.17g", (double){shown}); }}"""

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        flags = ["-O2", "-w", "-fwrapv", "-ffp-contract=off"]
        command = ["cc", *flags, "-o", str(program), str(source), "-x", "c", "-"]
        subprocess.run(command, input=main, text=True, check=True)
        seconds, _, output = timed([program])
    for value in run.answer["results"]:
        if abs(float(output) - value) > 1e-7 * abs(value) * (result == "float"):
            sys.exit(f"{source} gives {output}, but sluice gives {value}")
    return seconds
