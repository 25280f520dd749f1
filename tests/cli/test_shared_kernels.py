"""The kernels' part of the shared corpus."""

import json
import struct
import subprocess
import sys

import pytest
from harness import CORPUS, SHARED, SLUICE, ask, needs_shared

pytestmark = needs_shared
BOTH_FORMS = pytest.mark.parametrize("circuit", [[], ["--circuit"]])


@BOTH_FORMS
def test_vectors(circuit):
    command = [sys.executable, SHARED / "check.py", SLUICE, CORPUS / "kernels", "--", *circuit]
    subprocess.run(command, check=True)


@BOTH_FORMS
def test_cast_tables(circuit, tmp_path):
    folder = CORPUS / "kernels/cast/tables"
    inputs = {"src": " ".join(f"{half:04x}" for half in range(65536)), "dst": "00 " * 65536}
    for table in json.loads((folder / "index.json").read_text())["tables"]:
        params = {"elements": 65536, **{key: table[key] for key in ("format", "scale", "overflow")}}
        vector = {"kernel": "cast", "params": params, "inputs": inputs}
        (tmp_path / "v.json").write_text(json.dumps(vector))
        output = ask("kernel", "--case", tmp_path / "v.json", *circuit)["outputs"]["dst"]
        assert bytes.fromhex(output) == (folder / table["file"]).read_bytes(), table


def test_mul_maximum_equals_the_circuit_of_2020(tmp_path):
    folder = CORPUS / "mul-maximum"
    memories = json.loads((folder / "circuit.json").read_text())["expect"]["memories"]
    ids = {"a": 1, "b": 3, "c": 7, "d": 12, "out": 14}
    words = {n: [struct.pack(">f", x).hex() for x in memories[f"mem:{i}"]] for n, i in ids.items()}
    inputs = {**{name: " ".join(w) for name, w in words.items()}, "out": "00000000 " * 72}
    (tmp_path / "v.json").write_text(json.dumps({"kernel": "mul-maximum", "inputs": inputs}))
    assert ask("kernel", "--case", tmp_path / "v.json")["outputs"]["out"].split() == words["out"]
    answer = ask("kernel", "mul-maximum", "--circuit", folder / "circuit.mlir")
    assert (answer["exit"], answer["cycles"]) == (0, 8908)
