"""Sweeps the tile, the lanes and the memory of cgemm, and plots cycles against storage."""

import sys

import matplotlib.pyplot as plt  # type: ignore
import numpy as np
import sluice

SIZE = 32
MEMORIES = {
    "1 bank, 8 outstanding": {"banks": 1, "outstanding": 8},
    "4 banks, 32 outstanding": {"banks": 4, "outstanding": 32},
    "16 banks, 128 outstanding": {"banks": 16, "outstanding": 128},
}
a, b, c = np.random.default_rng(1).normal(size=(3, SIZE, SIZE, 2)).astype("f4").view("c8")[..., 0]


def measure(tile: int, lanes: int, memory: str) -> dict[str, int]:
    arrays = {"a": a, "b": b, "c": c}
    design, inputs = sluice.kernels.model("cgemm", arrays, tile=tile, lanes=lanes, memory="ports")
    out = design.simulate(
        inputs,
        latency={"mulf": 4, "addf": 6, "subf": 6},
        memory_latency=dict.fromkeys(arrays, 20),
        memory=dict.fromkeys(arrays, MEMORIES[memory]),
    )
    assert np.array_equal(out.memories["c"], sluice.kernels.cgemm(a, b, c, tile=tile))
    return {"cycles": out.cycles, "bits": out.bits + 4 * tile * tile * 32}  # with the local tiles


points = sluice.sweep(measure, {"tile": [4, 8, 16, 32], "lanes": [1, 4, 16], "memory": [*MEMORIES]})
assert not any(point.error for point in points), [point.error for point in points]

front: list[sluice.Point] = []
for point in sorted(points, key=lambda point: (point["bits"], point["cycles"])):
    if not front or point["cycles"] < front[-1]["cycles"]:
        front.append(point)

plt.figure(figsize=(7, 4.2), layout="constrained")
for name, marker in zip(MEMORIES, "x+.", strict=True):
    own = [point for point in points if point["memory"] == name]
    plt.loglog([p["bits"] for p in own], [p["cycles"] for p in own], marker, label=name)
plt.step([p["bits"] for p in front], [p["cycles"] for p in front], "k", where="post", lw=0.7)
for point in front:
    label = f"{point['tile']}/{point['lanes']}"
    plt.annotate(label, (point["bits"], point["cycles"]), (-4, -11), textcoords="offset points")
plt.title(f"cgemm of {SIZE}x{SIZE}; the front is marked with tile/lanes")
plt.xlabel("bits in buffers and local memories")
plt.ylabel("cycles")
plt.legend()
plt.savefig(sys.argv[1] if len(sys.argv) > 1 else "cgemm-front.png", dpi=100)
