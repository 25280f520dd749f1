"""Python's values and keywords in the library's terms, and back."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core

Options = list[tuple[str, str]]
FOREVER = 2**64 - 1
# These take one list, where others are given once for each item of a list.
JOINED = ("fail-on", "vcd-channels", "vary")


def to_values(value: Any) -> _core.Values:
    """From a number, a list, an array, a path, or text as `--in` takes it."""
    if isinstance(value, os.PathLike):
        value = f"@{os.fspath(value)}"
    if isinstance(value, str):
        return _core.Values.read(value)
    # NumPy 2 imports np.ma at its first use, which takes far longer than a small run.
    if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        raise TypeError("a masked element has no value; give it one with the array's filled()")
    array = np.asarray(value)
    # NumPy makes objects of wide integers, and floats of a list that needs both signs and 64 bits.
    if array.dtype.kind in "OU" or (isinstance(value, list | tuple) and array.dtype.kind == "f"):
        items = np.asarray(value, dtype=object)
        if array.dtype.kind != "f" or all(isinstance(v, int | np.integer) for v in items.flat):
            text = ",".join(map(str, items.flat))
            return _core.Values.read(f"[{text}]" if items.ndim else text)
    if array.dtype.kind not in "buifc":
        raise TypeError(f"sluice takes numbers, not an array of {array.dtype}")
    kind, size = array.dtype.kind.replace("b", "u"), array.itemsize
    dense = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("="))
    return _core.Values(kind, size // 2 if kind == "c" else size, array.shape, dense)


def by_name(inputs: Mapping[Any, Any] | None) -> list[tuple[str, _core.Values]]:
    """A number names an argument by its position."""
    if inputs is not None and not hasattr(inputs, "items"):
        raise TypeError(f"inputs are a dict of values by name, not {type(inputs).__name__}")
    return [(str(name), to_values(value)) for name, value in (inputs or {}).items()]


def from_values(values: _core.Values) -> Any:
    """An array of the tokens' own type, or for a single token a Python value."""
    name, shape = values.type(), values.shape()
    width = 64 if name == "index" else int(name[1:]) if name[1:].isdigit() else 0
    if not 0 < width <= 64:
        items = [
            None if name == "none" else int(item) if name[0] == "i" else item
            for item in json.loads(values.json())
        ]
        return np.array(items, dtype=object).reshape(shape) if shape else items[0]
    kind, size, _, data = values.buffer()
    array = np.frombuffer(
        data, bool if width == 1 else f"{kind}{2 * size if kind == 'c' else size}"
    )
    if kind == "i" and (spare := 8 * size - width):
        array = (array << spare).astype(array.dtype) >> spare
    return array.reshape(shape) if shape else array[0].item()


def patterns_of(channels: str | Sequence[str]) -> Sequence[str]:
    return [name.strip() for name in channels.split(",")] if isinstance(channels, str) else channels


def spelled(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, range):
        if value.step != 1:
            raise ValueError(f"an option takes a range in steps of 1, not {value}")
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, tuple | list):
        return ",".join(map(spelled, value))
    return str(value)


def to_options(keywords: Mapping[str, Any]) -> Options:
    """`latency={"addf": 4}` is `--latency addf=4`, and None leaves an option out."""
    options: Options = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if isinstance(value, Mapping):
            options += [(name, f"{key}={spelled(item)}") for key, item in value.items()]
        elif (
            isinstance(value, list)
            and name not in JOINED
            and all(isinstance(item, str | os.PathLike) for item in value)
        ):
            options += [(name, str(item)) for item in value]
        elif value is not None:
            options.append((name, spelled(value)))
    return options
