"""Figures of surfaces in 3-D, of measured planes, and of a problem with no exact solution."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..examples import Case
from ..problem import CauchyProblem
from ..validation import Array
from .picture import BLUE, GREY, RED, format_power_of_ten, panel

# Orthographic camera slightly below the equator. Rows: right, up and towards the camera.
_VIEW_MATRIX = np.array([[0.96, -0.28, 0], [0.07, 0.24, 0.968], [0.271, 0.929, -0.25]])


@panel
def surface(
    axes: Axes,
    case: Case,
    function: Callable[[Array], Array],
    *,
    title: str = "",
    decades: tuple[int, int] | None = None,
) -> None:
    """Plot `function` and the sensors on a 3-D boundary. `decades` is as in `plots.field`."""
    surface_points = case.boundary.outline
    surface_points = surface_points[np.argsort(surface_points @ _VIEW_MATRIX[2])]
    values = function(surface_points).real
    colour_options: dict[str, Any] = {
        "cmap": "RdBu_r",
        "vmin": -abs(values).max(),
        "vmax": abs(values).max(),
    }
    if decades:
        values = np.log10(np.abs(values) + 1e-300)  # avoids log10(0)
        colour_options = {"cmap": "viridis", "vmin": decades[0], "vmax": decades[1]}
    scatter = axes.scatter(
        surface_points @ _VIEW_MATRIX[0],
        surface_points @ _VIEW_MATRIX[1],
        c=values,
        s=22,
        linewidths=0,
        **colour_options,
    )
    visible_mask = case.accessible & (case.boundary.normals @ _VIEW_MATRIX[2] > 0.1)
    sensors = case.boundary.points[visible_mask] @ _VIEW_MATRIX[:2].T
    axes.plot(*sensors.T, "o", color="black", markeredgecolor="white", markeredgewidth=0.5, ms=3.5)
    axes.set(aspect="equal", title=title, xlabel="across", ylabel="up")
    axes.figure.colorbar(
        scatter,
        ax=axes,
        ticks=MaxNLocator(5, integer=bool(decades)),
        format=FuncFormatter(lambda value, _: format_power_of_ten(value)) if decades else None,
    )


@panel
def image(
    axes: Axes,
    x: Array,
    y: Array,
    values: Array,
    *,
    limit: float | None = None,
    **axes_options: Any,
) -> None:
    """Plot real `values` on the grid `x`, `y`. All three have the same shape.

    The colours span 0 to `limit`, or ±`limit` if any value is negative.
    """
    limit, is_signed = limit or np.abs(values).max(), values.min() < 0
    mesh = axes.pcolormesh(
        x, y, values, cmap="RdBu_r" if is_signed else "viridis", vmin=-limit * is_signed, vmax=limit
    )
    axes.set(aspect="equal", **axes_options)
    axes.figure.colorbar(mesh, ax=axes)


@panel
def nodes(axes: Axes, problem: CauchyProblem) -> None:
    """Plot the nodes of `problem` and a subset of its normals, projected if it is 3-D."""
    projection = _VIEW_MATRIX[:2].T if problem.dimension == 3 else np.eye(2)
    x, inaccessible_mask = problem.points @ projection, problem.hidden
    axes.plot(*x[~inaccessible_mask].T, "o", color=BLUE, markersize=3, label="measured")
    axes.plot(*x[inaccessible_mask].T, "x", color=RED, markersize=4, label="not measured")
    arrow_indices = np.flatnonzero(~np.isnan(problem.normals[:, 0]))
    arrow_indices = arrow_indices[:: 1 + len(arrow_indices) // 40]
    if len(arrow_indices):
        arrows = 0.15 * problem.radius * problem.normals[arrow_indices] @ projection
        quiver_options: dict[str, Any] = {
            "angles": "xy",
            "scale_units": "xy",
            "scale": 1,
            "width": 0.004,
        }
        axes.quiver(*x[arrow_indices].T, *arrows.T, color=GREY, **quiver_options)
        axes.update_datalim(x[arrow_indices] + arrows)
    axis_labels = ("across", "up") if problem.dimension == 3 else ("x", "y")
    axes.set(aspect="equal", adjustable="datalim", xlabel=axis_labels[0], ylabel=axis_labels[1])
    axes.autoscale_view()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
