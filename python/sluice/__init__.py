"""A cycle-accurate simulator of dataflow circuits in handshake IR.

design = sluice.load("dot.mlir", latency={"addf": 4})
out = design.simulate({"a": a, "b": b})
out.status, out.cycles, out.results["sum"]
"""

from . import _core, build, kernels, records
from ._design import Design
from ._externals import External
from ._files import check, diff, load, measure, parse, test
from ._reports import (
    Check,
    CircuitWarning,
    Diff,
    Error,
    Explanation,
    Moment,
    Outcome,
    Profile,
    Report,
    Sizing,
    Speeds,
    State,
    Steps,
    Trace,
    Verification,
)
from ._run import Channel, Run, Snapshot
from ._sweep import Point, Sweep, sweep
from .records import Record

__version__ = _core.version
__all__ = [
    "Channel",
    "Check",
    "CircuitWarning",
    "Design",
    "Diff",
    "Error",
    "Explanation",
    "External",
    "Moment",
    "Outcome",
    "Point",
    "Profile",
    "Record",
    "Report",
    "Run",
    "Sizing",
    "Snapshot",
    "Speeds",
    "State",
    "Steps",
    "Sweep",
    "Trace",
    "Verification",
    "build",
    "check",
    "diff",
    "kernels",
    "load",
    "measure",
    "parse",
    "records",
    "sweep",
    "test",
]
