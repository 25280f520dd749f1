"""Prints figures as Markdown tables, a row as soon as it is measured."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from measure import Turns


@dataclass(frozen=True)
class Ratio:
    """A figure of which more is better, and whose column has a geometric mean and a worst."""

    value: float

    def __str__(self) -> str:
        return f"{self.value:,.{2 if self.value < 10 else 1}f}"


def row(*cells: object) -> None:
    rest = " | ".join(f"{cell!s:>12}" for cell in cells[1:])
    print(f"| {cells[0]!s:<18} | {rest} |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    print(f"|{'-' * 20}|" + f"{'-' * 13}:|" * (len(columns) - 1))


class Table:
    """A table that takes its columns from its first row."""

    def __init__(self, title: str, first_column: str = "circuit") -> None:
        self._title, self._first_column = title, first_column
        self._rows: list[Mapping[str, object]] = []

    def add(self, name: str, *groups: Mapping[str, object]) -> None:
        cells = {column: cell for group in groups for column, cell in group.items()}
        if not self._rows:
            heading(self._title, self._first_column, *cells)
        self._rows.append(cells)
        row(name, *(cells[column] for column in self._rows[0]))

    def summarise(self) -> None:
        columns = [
            [cell.value for cells in self._rows if isinstance(cell := cells[column], Ratio)]
            for column in self._rows[0]
        ]
        if any(columns):
            means = (Ratio(statistics.geometric_mean(c)) if c else "" for c in columns)
            row("geometric mean", *means)
            row("worst", *(Ratio(min(c)) if c else "" for c in columns))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.1f}"


def over_baseline(turns: Turns) -> dict[str, object]:
    """The baseline's time and the gain over it, or no columns if there is no baseline."""
    if not turns.baseline:
        return {}
    seconds = turns.baseline.seconds
    return {"baseline, ms": milliseconds(seconds), "gain": Ratio(seconds / turns.run.seconds)}
