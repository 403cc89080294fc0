"""Convert arguments into validated, read-only copies, or raise an error with cause and remedy."""

from collections.abc import Collection
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd

Array = NDArray[Any]


def as_number(name: str, value: Any, *, allow_zero: bool = False) -> float:
    """A finite real number above zero (or, if allowed, at zero)."""
    number = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    is_real = isinstance(number, Real) and not isinstance(number, bool)
    if not (is_real and np.isfinite(number) and (number > 0 or (allow_zero and number == 0))):
        expected = "zero or positive" if allow_zero else "positive"
        raise ValueError(f"{name} is {value!r}. Pass one finite real number that is {expected}.")
    return float(number)


def as_count(name: str, value: Any, *, minimum: int = 1) -> int:
    """An integer of at least `minimum`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise ValueError(f"{name} is {value!r}. Pass an integer of at least {minimum}.")
    return int(value)


def as_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """One of the strings in `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}. Pass one of {', '.join(map(repr, choices))}.")
    return value


def as_rng(seed: int) -> np.random.Generator:
    """A seeded random number generator."""
    return np.random.default_rng(as_count("seed", seed, minimum=0))


def as_array(name: str, values: ArrayLike) -> Array:
    """A float or complex copy, with NaN for masked entries, None and `pd.NA`."""
    try:
        array: np.ma.MaskedArray = np.ma.asarray(values)
        data = np.asarray(array.data)
        if data.dtype == object:
            data = np.where(pd.isna(data), np.nan, data).astype(complex)
            data = data if data.imag.any() else data.real
        if data.dtype.kind not in "iufc":
            raise TypeError(f"its entries are of type {data.dtype.type.__name__}")
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} is not an array of numbers ({error}). "
            "Pass numbers in rows of equal length, with NaN for a missing value."
        ) from error
    data = data.astype(complex if data.dtype.kind == "c" else float, order="C")
    data[np.ma.getmaskarray(array)] = np.nan
    validate_rows(name, np.isinf(data), "is infinite", "Correct the value, or remove that node.")
    return make_read_only(data)


def as_points(name: str, points: ArrayLike, dimension: int | None = None) -> Array:
    """Finite coordinates, one point to a row: shape (n, 2) or (n, 3)."""
    array = _as_vectors(name, points, dimension)
    validate_rows(name, np.isnan(array), "has NaN", "Give every coordinate, or remove that point.")
    return array


def as_directions(name: str, directions: ArrayLike, dimension: int | None = None) -> Array:
    """Unit vectors, one to a row."""
    array = as_points(name, directions, dimension)
    lengths = np.hypot.reduce(array, axis=1)
    validate_rows(name, lengths == 0, "is the zero vector", "Give the direction of travel.")
    return array / lengths[:, None]


def as_values(name: str, values: ArrayLike, count: int) -> Array:
    """One real or complex value for each of `count` points, NaN where there is none."""
    array = as_array(name, values)
    if array.ndim != 1:
        raise ValueError(
            f"{name} has shape {array.shape}, not ({count},). "
            "Pass a flat array with one value per point; np.ravel flattens a row or a column."
        )
    _validate_length(name, array, count)
    return array


def as_normals(normals: ArrayLike, points: Array, required_mask: Array) -> Array:
    """Unit vectors, one per point. They may be NaN in the rows where `required_mask` is False."""
    array = _as_vectors("normals", normals, points.shape[1])
    _validate_length("normals", array, len(points))
    length = np.hypot.reduce(array, axis=1)  # the norm, safe from overflow and underflow
    validate_rows(
        "normals",
        np.isnan(length) & required_mask,
        "has NaN",
        "dudn needs a normal there: give the outward normal, or leave dudn out at that point.",
    )
    validate_rows(
        "normals",
        length == 0,
        "is the zero vector",
        "It has no direction: give the outward normal, or NaN where there is no dudn.",
    )
    array.flags.writeable = True  # it is our own copy, and may be large
    return make_read_only(np.divide(array, length[:, None], out=array))


def validate_rows(name: str, is_invalid: Array, cause: str, remedy: str) -> None:
    """Raise a ValueError that names the first row in which `is_invalid` holds."""
    if is_invalid.any():
        rows = format_items(np.unique(np.nonzero(np.atleast_1d(is_invalid))[0]), limit=1)
        raise ValueError(f"{name} {cause} in row {rows} (counting from 0). {remedy}")


def format_items(items: Collection[object], limit: int) -> str:
    """The first items for a message, such as "3, 4 and 7 more"."""
    suffix = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(str, islice(items, limit))) + suffix


def make_read_only(array: Array) -> Array:
    """The same array, locked so that validated data cannot change."""
    array.flags.writeable = False
    return array


def _as_vectors(name: str, vectors: ArrayLike, dimension: int | None) -> Array:
    array = as_array(name, vectors)
    widths = (dimension,) if dimension else (2, 3)
    if array.ndim != 2 or array.shape[1] not in widths:
        if array.ndim == 2 and array.shape[0] in widths:
            remedy = f"If it is transposed, pass np.transpose({name})."
        else:
            axes = "x, y, z" if dimension == 3 else "x, y"
            remedy = f"Put one vector in each row: np.column_stack([{axes}]), or [[{axes}]]."
        expected = " or ".join(f"(n, {width})" for width in widths)
        raise ValueError(f"{name} has shape {array.shape}, not {expected}. {remedy}")
    if np.iscomplexobj(array):
        raise ValueError(f"{name} is complex. Pass real coordinates, one column for each axis.")
    return array


def _validate_length(name: str, array: Array, count: int) -> None:
    if len(array) != count:
        raise ValueError(
            f"{name} has length {len(array)} but points has length {count}. "
            "Give one entry per point, with NaN where nothing was measured."
        )
