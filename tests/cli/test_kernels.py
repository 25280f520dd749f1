import json

import pytest
from harness import OWN, ask, over, run

KERNELS = ["mul-maximum", "laplacian", "cast", "cgemm"]
VECTORS = OWN.parent / "vectors"


@over("vector", sorted(VECTORS.glob("*.json")))
@pytest.mark.parametrize("circuit", [[], ["--circuit"]])
def test_vectors_of_the_original_kernels(vector, circuit):
    answer = ask("kernel", "--case", vector, *circuit)
    assert (answer["exit"], answer["outputs"]) == (0, json.loads(vector.read_text())["expected"])


def test_a_wrong_vector_fails(tmp_path):
    vector = (VECTORS / "linear-short.json").read_text().replace("67 cb", "67 cc")
    (tmp_path / "v.json").write_text(vector)
    answer = ask("kernel", "--case", tmp_path / "v.json")
    assert answer["exit"] == 1 and "dst[1]" in answer["messages"]


@pytest.mark.parametrize("name", KERNELS)
def test_a_model_passes_the_case_beside_it(name, tmp_path):
    assert run("model", name, "-o", tmp_path / "m.mlir").returncode == 0
    answer = ask("simulate", tmp_path / "m.mlir", "--case", tmp_path / "m.json")
    assert (answer["exit"], answer["checked"], answer["diagnostics"]) == (0, 2, [])
    assert answer["cycles"] == ask("kernel", name, "--circuit")["cycles"]


def test_a_circuit_file_that_computes_something_else_fails(tmp_path):
    file = tmp_path / "m.mlir"
    run("model", "mul-maximum", "-o", file)
    assert run("kernel", "mul-maximum", "--circuit", file).returncode == 0
    file.write_text(file.read_text().replace("ogt", "olt"))
    assert run("kernel", "mul-maximum", "--circuit", file).returncode == 1


@pytest.mark.parametrize(
    ("name", "sizes", "message"),
    [
        ("cgemm", "m=8 ldc=7", "ldc >= m"),
        ("cgemm", "lane=4", "did you mean 'lanes'?"),
        ("cast", "panel_rows=3 elements=100", "multiple of 32 * panel_rows"),
        ("cast", "panel_rows=1 row_stride=8 source_extent=12", "source_extent <= row_stride"),
        ("laplacian", "width=2", "width must be a whole number from 3"),
        ("laplace", "", "laplacian"),
    ],
)
def test_a_broken_precondition_is_named(name, sizes, message):
    answer = ask("kernel", name, *(f"--param={size}" for size in sizes.split()))
    assert answer["exit"] == 2 and message in answer["messages"]


def test_bench_without_a_file_runs_the_four_circuits():
    assert [circuit["kernel"] for circuit in ask("bench")["circuits"]] == KERNELS
