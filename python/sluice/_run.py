"""A run that a program drives."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _core
from ._convert import FOREVER, from_values, patterns_of, to_values
from ._reports import Moment, Steps, warn
from .records import Diagnostic, diagnostics_of


class Channel(NamedTuple):
    """A channel in one cycle. Without a token, `data` is None."""

    valid: bool
    ready: bool
    data: Any


@dataclass(frozen=True)
class Start:
    """What a run was started with."""

    design: str
    inputs: Any
    options: Mapping[str, Any]
    open: Sequence[str] | None


class Snapshot:
    """All that a run is at one moment.

    Pickled, it is the run's inputs and what was done to its ports. Restoring that runs them again.
    """

    def __init__(self, saved: _core.Snapshot | bytes, start: Start, cycles: int) -> None:
        self._saved, self._start = saved, start
        self.cycles = cycles

    def __reduce__(self) -> tuple[Any, ...]:
        history = self._saved if isinstance(self._saved, bytes) else self._saved.history()
        return Snapshot, (history, self._start, self.cycles)

    def __repr__(self) -> str:
        return f"<sluice.Snapshot at cycle {self.cycles:,}>"


class Run:
    """One run of a design, from `Design.start`. Threads that share it take turns."""

    def __init__(
        self, simulator: _core.Simulator, start: Start, open_run: Callable[[Start], _core.Simulator]
    ) -> None:
        self._simulator, self._start, self._open_run = simulator, start, open_run
        self._warned: set[str] = set()
        self._turn = threading.RLock()

    def __repr__(self) -> str:
        return f"<sluice.Run at cycle {self.cycles:,}>"

    @property
    def cycles(self) -> int:
        """How many have been run."""
        with self._turn:
            return self._simulator.cycles()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The notes and warnings so far, and then any fault or deadlock."""
        with self._turn:
            return diagnostics_of(self._simulator.diagnostics())

    def push(self, argument: str, value: Any = None) -> None:
        """Queues a token, each token of an array, or with no value a control token."""
        with self._turn:
            self._simulator.push(argument, None if value is None else to_values(value))

    def pull(self, result: str, cycles: int = FOREVER) -> Any:
        """Runs until a result gives a token. Gives None if none can come, or none within `cycles`.

        A control token is True.
        """
        with self._turn:
            token = self._simulator.pull(result, cycles)
            return None if token is None else token.type() == "none" or from_values(token)

    def step(self, cycles: int = 1) -> str | None:
        """Runs some cycles, and gives the status if the run has ended."""
        with self._turn:
            status = self._simulator.step(cycles)
            if status:
                new = [each for each in self.diagnostics if each.message not in self._warned]
                self._warned.update(each.message for each in new)
                warn(new)
            return status

    def back(self, cycles: int = 1) -> None:
        """Goes back. What was pushed happens again, until a port is used: that drops the rest."""
        with self._turn:
            self._simulator.back(cycles)

    def goto(self, when: int | str) -> None:
        """Goes to a cycle, to "fault", "deadlock" or "end", or to an event such as "%x@3"."""
        with self._turn:
            self._simulator.goto(str(when))

    def break_at(self, condition: int | str) -> int:
        """Sets a breakpoint, as the debugger's `break` takes it, and gives its number."""
        with self._turn:
            return self._simulator.break_at(str(condition))

    def delete(self, breakpoint: int) -> None:
        """Removes a breakpoint."""
        with self._turn:
            self._simulator.remove_breakpoint(breakpoint)

    def resume(self) -> int | None:
        """Goes on to the next breakpoint and gives its number, or else as far as the run goes."""
        with self._turn:
            return self._simulator.resume()

    def reverse(self) -> int | None:
        """Goes back to the last breakpoint and gives its number, or else to cycle 0."""
        with self._turn:
            return self._simulator.reverse()

    def state(self, channels: str | Sequence[str] = ()) -> Moment:
        """The `channels`, `holds`, `queues` and `registers` of the cycle that comes next."""
        with self._turn:
            return Moment(self._simulator.state(patterns_of(channels)))

    def why(self, of: str, depth: int | None = None) -> Steps:
        """The `steps` by which a token came about, or what a channel or a word has now."""
        with self._turn:
            return Steps(self._simulator.why(of, depth))

    def waits(self, unit: str) -> str:
        """Why a unit does not fire now."""
        with self._turn:
            return self._simulator.waits(unit)

    def command(self, line: str) -> str:
        """Carries out a line of `sluice debug`, and gives what that prints."""
        with self._turn:
            return self._simulator.command(line) or ""

    def finish(self) -> str:
        """Closes the ports, runs to the end, and gives the status."""
        with self._turn:
            self._simulator.close_all()
            return self.step(FOREVER) or "limit"

    def hold(self, result: str, held: bool = True) -> None:
        """Keeps a result from being ready, or lets it go again."""
        with self._turn:
            self._simulator.hold(result, held)

    def close(self, argument: str) -> None:
        """Says that an argument gets no more tokens."""
        with self._turn:
            self._simulator.close(argument)

    def waiting(self, argument: str) -> int:
        """How many tokens of an argument the circuit has not taken."""
        with self._turn:
            return self._simulator.waiting(argument)

    def snapshot(self) -> Snapshot:
        """All that the run is now, for `restore`."""
        with self._turn:
            return Snapshot(self._simulator.snapshot(), self._start, self.cycles)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back or forward to a snapshot, inputs and results included."""
        with self._turn:
            saved = snapshot._saved
            if isinstance(saved, bytes):
                again = self._open_run(snapshot._start)
                again.replay(saved)
                saved = again.snapshot()
            self._simulator.restore(saved)
            self._start = snapshot._start

    def channel(self, name: str) -> Channel:
        """A channel in the cycle that the next `step` runs."""
        with self._turn:
            valid, ready, data = self._simulator.channel(name)
            return Channel(valid, ready, from_values(data) if valid else None)

    def result(self, name: str) -> Any:
        """All that a result has delivered, as an array."""
        with self._turn:
            return from_values(self._simulator.result(name))

    def memory(self, name: str) -> Any:
        """A memory as it is now."""
        with self._turn:
            return from_values(self._simulator.memory(name))
