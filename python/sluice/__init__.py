"""A cycle-accurate simulator of dataflow circuits in handshake IR.

design = sluice.load("dot.mlir", latency={"addf": 4})
out = design.simulate({"a": a, "b": b})
out.status, out.cycles, out.results["sum"]
"""

from . import _core, kernels
from ._design import Design, check, diff, load, parse, test
from ._results import Error, Outcome, Profile, Record, Report, Sizing, Verification
from ._run import Channel, Run

__version__ = _core.version
__all__ = [
    "Channel",
    "Design",
    "Error",
    "Outcome",
    "Profile",
    "Record",
    "Report",
    "Run",
    "Sizing",
    "Verification",
    "check",
    "diff",
    "kernels",
    "load",
    "parse",
    "test",
]
