"""Python's values and keywords in the library's terms, and back."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core

Options = list[tuple[str, str]]
FOREVER = 2**64 - 1
MOST_FIELDS = 1024
# These take one list, where others are given once for each item of a list.
JOINED = ("fail-on", "vcd-channels", "vary")


def _fields_of(value: Any) -> list[_core.Values] | None:
    """Those of a tuple, or of a list of tuples."""
    if isinstance(value, tuple) and 0 < len(value) <= MOST_FIELDS:
        return [_to_field(field) for field in value]
    if isinstance(value, list) and value and all(isinstance(row, tuple) for row in value):
        if len({len(row) for row in value}) > 1:
            raise TypeError("these tuples have different lengths")
        if len(value[0]) <= MOST_FIELDS:
            return [to_values(list(column)) for column in zip(*value, strict=True)]
    return None


def _to_field(value: Any) -> _core.Values:
    fields = _fields_of(value) if isinstance(value, tuple) else None
    return to_values(value) if fields is None else _core.Values.of_fields(fields, None)


def _is_nested(value: Any) -> bool:
    """Whether it is a tuple, or a list of them, with a field that is more than a number."""
    first = value[0] if isinstance(value, list) and value else value
    return (
        isinstance(first, tuple)
        and len({np.ndim(x) if not isinstance(x, tuple) else -len(x) for x in first[:MOST_FIELDS]})
        > 1
    )


def _numbers(value: Any) -> tuple[_core.Values, bool]:
    """Also gives whether they are all integers."""
    array = np.asarray(value)
    if array.dtype.name == "bfloat16":
        array = array.astype(np.float32)
    if array.dtype.names:
        fields = [to_values(array[name]) for name in array.dtype.names]
        return _core.Values.of_fields(fields, None), True
    # NumPy makes objects of wide integers, and floats of a list that needs both signs and 64 bits.
    if array.dtype.kind in "OU" or (isinstance(value, list | tuple) and array.dtype.kind == "f"):
        items = np.asarray(value, dtype=object)
        if array.dtype.kind != "f" or all(isinstance(v, int | np.integer) for v in items.flat):
            text = ",".join(map(str, items.flat))
            if items.ndim > 1 and items.size:  # the length of its rows matters to a vector
                rows = items.reshape(-1, items.shape[-1])
                text = ",".join(f"[{','.join(map(str, row))}]" for row in rows)
            return _core.Values.read(f"[{text}]" if items.ndim else text), True
    if array.dtype.kind not in "buifc":
        raise TypeError(f"sluice takes numbers, not an array of {array.dtype}")
    kind, size = array.dtype.kind.replace("b", "u"), array.itemsize
    dense = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("="))
    return _core.Values(kind, size // 2 if kind == "c" else size, array.shape, dense), kind in "ui"


def to_values(value: Any) -> _core.Values:
    """From a number, a tuple, a list, an array, a path, or text as `--in` takes it."""
    if isinstance(value, os.PathLike):
        value = f"@{os.fspath(value)}"
    if isinstance(value, str):
        return _core.Values.read(value)
    # NumPy 2 imports np.ma at its first use, which takes far longer than a small run.
    if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        raise TypeError("a masked element has no value; give it one with the array's filled()")
    # Only the port's type says whether a tuple is a token or a row, so it is handed over as both.
    try:
        rows, serve_any_type = (None, False) if _is_nested(value) else _numbers(value)
    except ValueError:
        rows, serve_any_type = None, False
    fields = None if serve_any_type else _fields_of(value)
    if fields is not None:
        return _core.Values.of_fields(fields, rows)
    if rows is None:
        raise ValueError("the rows of an array must all have the same length")
    return rows


def by_name(inputs: Mapping[Any, Any] | None) -> list[tuple[str, _core.Values]]:
    """A number names an argument by its position."""
    if inputs is not None and not hasattr(inputs, "items"):
        raise TypeError(f"inputs are a dict of values by name, not {type(inputs).__name__}")
    return [(str(name), to_values(value)) for name, value in (inputs or {}).items()]


def _from_parts(values: _core.Values) -> Any:
    """Tuples, or vectors of what is no plain number."""
    shape = values.shape()
    parts = [(name, from_values(part)) for name, part in values.fields()]
    if not values.type().startswith("tuple"):
        return np.stack([part for _, part in parts], len(shape)) if shape else [p for _, p in parts]
    if not shape:
        return tuple(part for _, part in parts)
    layout = [(name, part.dtype, part.shape[len(shape) :]) for name, part in parts]
    array = np.empty(shape, layout)
    for name, (_, part) in zip(array.dtype.names or (), parts, strict=True):
        array[name] = part
    return array


def from_values(values: _core.Values) -> Any:
    """An array of the tokens' own type, or for a single token a Python value.

    Tuples make a structured array, and vectors add their axes. bf16 becomes float32.
    """
    whole = values.type()
    name = whole[:-1].split("x", whole.count("x") - whole.count("index"))[-1]
    name = name if whole.startswith("vector") else whole
    digits = name.lstrip("ibf")
    width = 64 if name == "index" else int(digits) if digits.isdigit() else 0
    if whole.endswith(">") and not 0 < width <= 64:
        return _from_parts(values)
    if not 0 < width <= 64:
        items = [None if name == "none" else int(item) for item in json.loads(values.json())]
        return np.array(items, dtype=object).reshape(values.shape()) if values.shape() else items[0]
    kind, size, shape, data = values.buffer()
    array = np.frombuffer(
        data, bool if width == 1 else f"{kind}{2 * size if kind == 'c' else size}"
    )
    if name == "bf16":
        array = (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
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
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{spelled(item)}" for key, item in value.items())
    if isinstance(value, tuple | list) or np.ndim(value) > 0:
        return ",".join(map(spelled, value))
    return str(value)


def _stall(pattern: Any) -> str:
    """A list or an array says for each cycle whether the port may act."""
    if np.ndim(pattern) == 0:
        return str(pattern)
    bits = np.asarray(pattern)
    if bits.ndim > 1 or not np.isin(bits, (0, 1)).all():
        raise ValueError("a stall pattern is a row of 0 and 1, or of False and True")
    return (bits.astype(np.uint8) + ord("0")).tobytes().decode()


def to_options(keywords: Mapping[str, Any]) -> Options:
    """`latency={"addf": 4}` is `--latency addf=4`, and None leaves an option out."""
    options: Options = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if isinstance(value, Mapping):
            spell = _stall if name == "stall" else spelled
            options += [(name, f"{key}={spell(item)}") for key, item in value.items()]
        elif (
            isinstance(value, list | tuple)
            and name not in JOINED
            and all(isinstance(item, str | os.PathLike) for item in value)
        ):
            options += [(name, str(item)) for item in value]
        elif value is not None:
            options.append((name, spelled(value)))
    return options
