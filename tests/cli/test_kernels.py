import json

import numpy as np
import pytest
from harness import OWN, ask, is_long, over, run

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


@is_long
def test_bench_without_a_file_runs_the_four_circuits():
    assert [circuit["kernel"] for circuit in ask("bench")["circuits"]] == KERNELS


@pytest.mark.parametrize("name", ["laplacian", "cgemm"])
def test_a_circuit_hides_the_latency_of_floats(name):
    trips = {"laplacian": 20 * 20, "cgemm": 64**3 // 16}[name]
    latencies = ("--latency=mulf=4", "--latency=addf=6", "--latency=subf=6")
    slow = ask("kernel", name, "--circuit", *latencies)
    assert slow["exit"] == 0 and slow["cycles"] < 1.3 * trips


@pytest.mark.parametrize(
    "name, size, parameter",
    [
        ("mul-maximum", "depth=40", "lanes"),
        ("laplacian", "height=200", "lanes"),
        ("cast", "workers=1", "lanes"),
        ("cast", "lanes=1", "workers"),
        ("cgemm", "m=16", "lanes"),
    ],
)
def test_four_times_the_hardware_is_nearly_four_times_as_fast(name, size, parameter):
    one, four = (
        ask("kernel", name, "--circuit", "-p", size, "-p", f"{parameter}={n}") for n in (1, 4)
    )
    assert one["exit"] == four["exit"] == 0 and one["cycles"] > 3.5 * four["cycles"]


def test_the_native_cgemm_sums_in_its_tiles(tmp_path):
    np.save(tmp_path / "a.npy", np.complex64([[2**24, 0, 1, 1]]))
    np.save(tmp_path / "b.npy", np.ones((4, 1), np.complex64))
    np.save(tmp_path / "c.npy", np.zeros((1, 1), np.complex64))
    files = [f"--in={name}=@{tmp_path}/{name}.npy" for name in "abc"]
    for tile, total in ((2, 2**24 + 2), (4, 2**24)):
        run(
            "kernel",
            "cgemm",
            *files,
            "-p",
            "alpha=1,0",
            "-p",
            f"tile={tile}",
            f"--out=c={tmp_path}/out.npy",
        )
        assert np.load(tmp_path / "out.npy") == total
