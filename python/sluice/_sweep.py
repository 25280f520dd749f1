"""Many runs on all cores."""

import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, TypeVar

from . import _core
from ._convert import spelled
from ._reports import Outcome, Report, Sizing, table_of
from .records import Record

Points = Iterable[Mapping[str, Any]] | Mapping[str, Any]
Progress = bool | Callable[[int, int], object] | None
Item = TypeVar("Item")
Result = TypeVar("Result")
_worker = threading.local()


def stop_of_thread() -> _core.Stop | None:
    """What interrupts the runs of this thread, if it works for `in_parallel`."""
    return getattr(_worker, "stop", None)


def _show(done: int, count: int) -> None:
    end = "\n" * (done == count)
    print(f"\r{done:,} of {count:,} runs", end=end, file=sys.stderr, flush=True)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None, progress: Progress
) -> list[Result]:
    """Without a word on `progress`, a terminal or a notebook shows it."""
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    tell = progress if callable(progress) else _show if progress else None
    stop = _core.Stop()
    cores = len(os.sched_getaffinity(0))
    pool = ThreadPoolExecutor(threads or cores, "sluice", setattr, (_worker, "stop", stop))
    try:
        futures = [pool.submit(work, item) for item in items]
        for done, _ in enumerate(as_completed(futures) if tell else (), 1):
            assert tell
            tell(done, len(items))
        return [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


class Point(Record):
    """A flat row of a sweep, with a key for each of its options."""

    status: str
    cycles: int | None
    slots: int | None
    bits: int | None
    seconds: float
    error: str | None
    options: Mapping[str, Any]
    """As they were given. This and `report` are no keys."""
    report: Report | None


class Sweep(list[Point]):
    """`pandas.DataFrame(sweep)` is its table."""

    def _repr_html_(self) -> str:
        return table_of(self, dict.fromkeys(key for point in self for key in point))


def _flat(options: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`latency={"addf": 4}` is the column `latency.addf`."""
    cells: dict[str, Any] = {}
    for key, value in options.items():
        if isinstance(value, Mapping):
            cells |= _flat(value, f"{prefix}{key}.")
        else:
            is_several = isinstance(value, range | tuple | list) or getattr(value, "ndim", 0) > 0
            cells[f"{prefix}{key}"] = spelled(value) if is_several else value
    return cells


def _figures(result: Any) -> Mapping[str, Any]:
    if isinstance(result, Mapping):
        return {"status": "finished", **result}
    if not isinstance(result, Report):
        raise TypeError(f"a sweep needs a report or a dict, not {type(result).__name__}")
    source = result.after if isinstance(result, Sizing) else result
    names = ("cycles", "slots", "bits") if isinstance(result, Outcome | Sizing) else ()
    cause = next((each.message for each in result.diagnostics if each.severity == "error"), None)
    return {
        "status": result.status,
        **{name: getattr(source, name) for name in names},
        "error": cause or ("it is not as expected" if result.failed else None),
    }


def sweep(
    run: Callable[..., Report | Mapping[str, Any]],
    points: Points,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> Sweep:
    """Calls `run` with the keywords of each point. A dict of lists stands for all combinations.

    A point that raises gets its `error`, and the others go on.
    """
    if isinstance(points, Mapping):
        for name, values in points.items():
            if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
                raise TypeError(f"a sweep needs a list of values for {name}")
        points = [
            dict(zip(points, row, strict=True)) for row in itertools.product(*points.values())
        ]

    def measure(options: Mapping[str, Any]) -> Point:
        start, result, cells = time.perf_counter(), None, {}
        try:
            # A column of results keeps its name, so an option of that name gets another.
            cells = {f"{k}_option" if k in FIGURES else k: v for k, v in _flat(options).items()}
            result = run(**options)
            figures = _figures(result)
        except Exception as error:
            figures = {
                "status": getattr(error, "status", "error"),
                "error": str(error) or repr(error),
            }
        seconds = time.perf_counter() - start
        point = Point({**cells, **dict.fromkeys(FIGURES), "seconds": seconds, **figures})
        point.options, point.report = options, result if isinstance(result, Report) else None
        return point

    return Sweep(in_parallel(measure, list(points), threads, progress))


FIGURES = ("status", "cycles", "slots", "bits", "seconds", "error")
