"""The reference kernels, on NumPy arrays. Keywords are their parameters; shapes give the sizes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._convert import from_values, spelled, to_values
from ._design import Design


def _problem(
    name: str, arrays: Mapping[str, Any], parameters: Mapping[str, Any], seed: int = 1
) -> _core.Problem:
    given = [
        (key, spelled((value.real, value.imag) if key in ("alpha", "beta") else value))
        for key, value in parameters.items()
    ]
    return _core.Problem(
        name, given, [(key, to_values(array)) for key, array in arrays.items()], seed
    )


def _as_complex(matrices: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: np.asarray(x, complex) if np.ndim(x) == 2 and np.isrealobj(x) else x
        for name, x in matrices.items()
    }


def _shaped_like(halves: Any, codes: Any, parameters: Mapping[str, Any]) -> Any:
    padded = parameters.get("panel_rows") or np.size(halves) != codes.size
    return codes if padded else codes.reshape(np.shape(halves))


def mul_maximum(a: Any, b: Any, c: Any, d: Any) -> Any:
    """`maximum(a[i, j] * b[k], c[k]) + d[k]`, in float32."""
    return from_values(_problem("mul-maximum", {"a": a, "b": b, "c": c, "d": d}, {}).solve())


def laplacian(image: Any, **parameters: Any) -> Any:
    """The 3x3 Laplacian of a float32 image, without a border."""
    return from_values(_problem("laplacian", {"in": image}, parameters).solve())


def cast(halves: Any, **parameters: Any) -> Any:
    """From float16 to the bits of an 8-bit float, in the same shape if there is no padding."""
    codes = from_values(_problem("cast", {"src": halves}, parameters).solve())
    return _shaped_like(halves, codes, parameters)


def cgemm(a: Any, b: Any, c: Any, alpha: complex = 1, beta: complex = 1, **parameters: Any) -> Any:
    """`alpha * a @ b + beta * c`, in complex64."""
    parameters |= {"alpha": alpha, "beta": beta}
    return from_values(_problem("cgemm", _as_complex({"a": a, "b": b, "c": c}), parameters).solve())


def model(
    name: str, arrays: Mapping[str, Any] | None = None, *, seed: int = 1, **parameters: Any
) -> tuple[Design, dict[str, Any]]:
    """The circuit of a kernel, and its inputs for these arrays or for random ones.

    The defaults, and the shape and type of the output, are those of the kernel's function here.
    """
    arrays = arrays or {}
    if name == "cgemm":
        arrays, parameters = _as_complex(arrays), {"alpha": 1, "beta": 1, **parameters}
    problem = _problem(name, arrays, parameters, seed)
    output, values = problem.output()
    blank = from_values(values)
    if name == "cast" and "src" in arrays:
        blank = _shaped_like(arrays["src"], blank, parameters)
    layout = (output, blank.dtype.str, blank.shape, "F" if name == "cgemm" else "C")
    design = Design(problem.circuit().encode(), "<text>", [], {}, (layout,))
    return design, {key: from_values(values) for key, values in problem.inputs()}
