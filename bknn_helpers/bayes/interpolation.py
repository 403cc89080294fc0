"""Only for speed: evaluate a solution at very many points, by interpolating between far fewer.

A field is smooth away from its sources, so in a small box it is a polynomial to many digits. The
polynomial's last Chebyshev coefficients tell its error. Where that is too large, we split the box.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from ..blocks import map_row_blocks
from ..validation import Array

MIN_POINT_COUNT = 20_000  # points; fewer are evaluated one by one
MIN_NODE_COUNT, MAX_NODE_COUNT = 10, {2: 32, 3: 24}  # along a side of a box, by dimension
POINTS_PER_NODE = 6  # with fewer, interpolation would not repay the attempts that fail


def evaluate_interpolated(
    function: Callable[..., Array],
    points: Array,
    normals: Array | None = None,
    *,
    is_variance: bool = False,
) -> Array:
    """function(points) or function(points, normals), to six digits or, for a variance, four.

    A derivative is linear in the normal and its variance is quadratic, so their values for a few
    fixed normals give those for any other.
    """
    arrays = [points] if normals is None else [points, normals]
    if len(points) < MIN_POINT_COUNT:
        return map_row_blocks(function, *arrays)
    fixed, weights = _decompose_normals(normals, is_variance)
    tolerance = 1e-4 if is_variance else 1e-6

    def evaluate_at_nodes(x: Array) -> Array:
        extras = [[]] if fixed is None else [[np.tile(n, (len(x), 1))] for n in fixed]
        return np.array([map_row_blocks(function, x, *extra) for extra in extras])

    result = np.full(len(points), np.nan, function(*(a[:1] for a in arrays)).dtype)
    boxes = [np.arange(len(points))]
    while boxes:
        rows = boxes.pop()
        x = np.take(points, rows, axis=0).T.copy()
        low, high = x.min(axis=1), x.max(axis=1)
        is_wide = high > low  # in 3-D, the points often lie in a plane
        max_node_count = (len(rows) / POINTS_PER_NODE) ** (1 / max(is_wide.sum(), 1))
        if max_node_count < MIN_NODE_COUNT:
            continue
        counts = np.where(is_wide, min(int(max_node_count), MAX_NODE_COUNT[len(x)]), 1)
        middle, half = (high + low)[:, None] / 2, (high - low)[:, None] / 2
        nodes = np.reshape(np.meshgrid(*map(chebpts1, counts), indexing="ij"), (len(x), -1))
        try:
            values = evaluate_at_nodes((middle + half * nodes).T)
        except ValueError:  # a node of ours fell on a source
            continue
        # Aim below the tolerance, so that it also holds at most of the smaller values.
        allowed = 0.1 * tolerance * np.median(np.abs(values).max(axis=0))
        coefficients, errors = _fit_chebyshev(values.reshape(-1, *counts), 1e-3 * allowed)
        if errors.max() <= allowed:
            t = ((x - middle) / np.where(half > 0, half, 1)).T
            estimates = map_row_blocks(partial(_evaluate_chebyshev, coefficients), t)
            estimates = (
                estimates[:, 0] if weights is None else np.sum(estimates * weights[rows], axis=1)
            )
            result[rows] = np.where(
                errors.sum() <= tolerance * np.abs(estimates), estimates, np.nan
            )
        elif (is_rough := errors > allowed).any():
            part = 2 ** np.arange(is_rough.sum()) @ (x > middle)[is_rough]
            parts = [rows[part == i] for i in range(part.max() + 1)]
            boxes += [each for each in parts if 0 < len(each) < len(rows)]
    left = np.isnan(result)  # in a box that was given up, or too near to zero
    result[left] = map_row_blocks(function, *(a[left] for a in arrays))
    return result


def _decompose_normals(
    normals: Array | None, is_variance: bool
) -> tuple[Array | None, Array | None]:
    """A few normals, and for each of the given ones the weights of their values."""
    if normals is None:
        return None, None
    axes = np.eye(normals.shape[1])
    if not is_variance:
        return axes, normals
    i, j = np.transpose(list(combinations_with_replacement(range(len(axes)), 2)))
    fixed = axes[i] + axes[j]
    return fixed, normals[:, i] * normals[:, j] @ np.linalg.inv(fixed[:, i] * fixed[:, j])


def _fit_chebyshev(values: Array, negligible: float) -> tuple[Array, Array]:
    """The coefficients for values (functions, *grid), and the error along each axis of the grid."""
    axes, errors = range(1, values.ndim), []
    for axis in axes:
        count = values.shape[axis]
        inverse = np.linalg.inv(chebvander(chebpts1(count), count - 1))
        values = np.moveaxis(np.tensordot(inverse, values, (1, axis)), 0, axis)
    for axis in axes:
        sizes = np.abs(np.moveaxis(values, axis, 0)).reshape(values.shape[axis], -1).sum(axis=1)
        errors.append(max(sizes[-2:].sum(), negligible) if len(sizes) > 1 else 0)
        needed = 1 + np.flatnonzero(sizes > negligible).max(initial=0)
        values = np.take(values, range(needed), axis)
    return values, np.array(errors)


def _evaluate_chebyshev(coefficients: Array, t: Array) -> Array:
    """Shape (points, functions), at points t in the cube from −1 to 1."""
    first, second, *third = (
        chebvander(t[:, i], n - 1).T for i, n in enumerate(coefficients.shape[1:])
    )
    others = (second[:, None] * third[0]).reshape(-1, len(t)) if third else second
    total = coefficients.reshape(-1, len(others)) @ others
    return np.einsum("fip,ip->pf", total.reshape(-1, *first.shape), first)
