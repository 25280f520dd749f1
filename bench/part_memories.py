"""Memories with limits, each beside the same one with only its latency."""

import time

import numpy as np
from sluice import Design, build
from tables import Ratio, Table

READS = 1 << 19
WORDS = np.arange(4096, dtype=np.int32) * 3
RUNS = 3
# The ports, the latency and the limits.
MEMORIES: dict[str, tuple[int, int | range, dict[str, int]]] = {
    "8 outstanding": (1, 100, {"outstanding": 8}),
    "4 banks": (2, 10, {"banks": 4, "interval": 2}),
    "both, random latency": (4, range(20, 40), {"outstanding": 32, "banks": 8, "interval": 2}),
}


def reader(ports: int) -> Design:
    module = build.Module()
    f = module.function("reader")
    memory = f.outside("m", "i32")
    for port in range(ports):
        f.output(f"y{port}", memory.load(f.input(f"at{port}", "ui16")))
    return module.design()


def rate(design: Design, latency: int | range, limits: dict[str, int] | None) -> float:
    """Cycles a second, on random addresses."""
    names = [name for name in design.arguments if name.startswith("at")]
    addresses = np.random.default_rng(1).integers(0, len(WORDS), (len(names), READS), np.uint16)
    inputs = {"m": WORDS, **dict(zip(names, addresses, strict=True))}
    rates = []
    for _ in range(RUNS):
        start = time.perf_counter()
        out = design.simulate(
            inputs, memory_latency={"m": latency}, memory={"m": limits} if limits else None
        )
        rates.append(out.cycles / (time.perf_counter() - start))
        if not np.array_equal(list(out.results.values()), WORDS[addresses]):
            raise SystemExit("a memory gives wrong words")
    return max(rates)


def memories() -> None:
    table = Table(f"Million cycles a second, for {READS:,} reads on each port", "memory")
    for name, (ports, latency, limits) in MEMORIES.items():
        design = reader(ports)
        plain, limited = rate(design, latency, None), rate(design, latency, limits)
        figures = {
            "ports": ports,
            "latency only": f"{plain / 1e6:.1f}",
            "with limits": f"{limited / 1e6:.1f}",
        }
        table.add(name, figures, {"ratio": Ratio(limited / plain)})
