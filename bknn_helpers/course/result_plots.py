"""Figures of a recovered field that has no exact solution, and whose nodes are in any order."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.spatial import Delaunay, KDTree

from ..bayes.solution import BayesSolution
from ..io.assembly import Scan
from ..node_geometry import find_outward_clearance, find_plane, select_distinct_rows
from ..problem import CauchyProblem
from ..validation import Array
from . import plots, scans
from .picture import BLUE, SKY_BLUE, Picture, grid, panel

MIN_GRID_SIZE, MAX_GRID_SIZE, POINTS_PER_WAVELENGTH = 70, 200, 8  # along a side of a map
SLICE_HALF_THICKNESS = 0.1  # of the radius; a slice marks the nodes within this distance
MAX_SLICE_NODE_COUNT = 200  # in 3-D; more markers, as of a scanned plane, would cover the map
SLICES_SIZE = (8.8, 12)  # inches; at the default height, a title overlaps the label above it
MIN_ASPECT_RATIO = 0.2  # of a map, so that nodes on a line show their surroundings


@panel
def plot_nodes(axes: Axes, scan: Scan) -> None:
    """The nodes and some of their normals, with the unit of length on the axes."""
    (draw_nodes,) = scans.nodes(scan.problem).panels
    draw_nodes(axes)
    unit = _format_unit(scan.length_unit)
    axes.set(xlabel=axes.get_xlabel() + unit, ylabel=axes.get_ylabel() + unit)


def plot_rows(solution: BayesSolution, scan: Scan, rows: Array) -> Picture:
    """The band and the standard deviation at these rows, with no line across any others."""
    points, unit = scan.problem.points[rows], _format_unit(scan.field_unit)
    u, std = solution.u(points), solution.std(points)
    # The real part of a circular complex variable has half of the variance.
    half_width = plots.Z_SCORE_95 * std / np.sqrt(2 if np.iscomplexobj(u) else 1)
    # On a surface, consecutive rows need not be neighbours, so none are joined.
    is_gap = (np.diff(rows) > 1) | (scan.problem.dimension == 3)
    return _plot_runs(rows, is_gap, u.real, half_width, f"real part of u{unit}") + _plot_runs(
        rows, is_gap, std, None, f"standard deviation{unit}"
    )


@panel
def _plot_runs(
    axes: Axes, rows: Array, is_gap: Array, values: Array, half_width: Array | None, ylabel: str
) -> None:
    """Draw a line along each run of rows between gaps, and a dot for a run of one row."""
    is_isolated = np.r_[True, is_gap] & np.r_[is_gap, True]

    def insert_gaps(array: Array) -> Array:
        return np.insert(array.astype(float), np.flatnonzero(is_gap) + 1, np.nan)

    x = insert_gaps(rows)
    axes.plot(x, insert_gaps(values), color=BLUE, label="û")
    axes.plot(rows[is_isolated], values[is_isolated], ".", color=BLUE)
    if half_width is None:
        axes.set_ylim(0, 1.05 * values.max() or 1)
    else:
        lower, upper = values - half_width, values + half_width
        style: dict[str, Any] = {"color": SKY_BLUE, "alpha": 0.5}
        axes.fill_between(
            x, insert_gaps(lower), insert_gaps(upper), linewidth=0, label="95 % band", **style
        )
        axes.vlines(
            rows[is_isolated],
            lower[is_isolated],
            upper[is_isolated],
            linewidth=3,
            zorder=1,
            **style,
        )
        axes.legend()
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlabel="node, in the order of the file", ylabel=ylabel)
    axes.grid(True)


def plot_maps(solution: BayesSolution, scan: Scan) -> Picture:
    """The field's real part and its standard deviation, over the domain or over three slices.

    All slices share one colour scale for each quantity, so that they can be compared.
    """
    problem, slices = scan.problem, list(_list_slices(scan.problem, scan.length_unit))
    length_unit, field_unit = _format_unit(scan.length_unit), _format_unit(scan.field_unit)
    meshes, maps = zip(
        *(_evaluate_slice(solution, problem, frame) for frame, _, _ in slices), strict=True
    )
    limits = np.abs(np.nan_to_num(maps)).max(axis=(0, 2, 3))
    pictures = []
    for (frame, names, caption), mesh, values in zip(slices, meshes, maps, strict=True):
        offsets = problem.points - problem.centre
        distances = np.linalg.norm(offsets - offsets @ frame.T @ frame, axis=1)
        is_near = distances <= SLICE_HALF_THICKNESS * problem.radius
        if problem.dimension == 3 and is_near.sum() > MAX_SLICE_NODE_COUNT:
            is_near[:] = False
        nodes, is_hidden = problem.points[is_near] @ frame.T, problem.hidden[is_near]
        for index, quantity in enumerate(["real part of u", "standard deviation"]):
            pictures.append(
                _plot_map(
                    mesh,
                    values[index],
                    nodes,
                    is_hidden,
                    limit=limits[index] or 1,
                    is_signed=index == 0,
                    title=quantity + field_unit + caption,
                    xlabel=names[0] + length_unit,
                    ylabel=names[1] + length_unit,
                )
            )
    return replace(grid(pictures, columns=2), size=SLICES_SIZE if len(slices) == 3 else None)


def _format_unit(unit: str) -> str:
    return f" ({unit})" if unit else ""


def _evaluate_slice(
    solution: BayesSolution, problem: CauchyProblem, frame: Array
) -> tuple[Array, Array]:
    """A mesh in the slice's coordinates, and Re u and std on it, with NaN outside the domain."""
    coordinates = problem.points @ frame.T
    middle, sides = (coordinates.max(0) + coordinates.min(0)) / 2, np.ptp(coordinates, axis=0)
    sides = np.maximum(sides, MIN_ASPECT_RATIO * problem.radius)
    count = POINTS_PER_WAVELENGTH * problem.k_diameter / (2 * np.pi)
    ticks = np.linspace(-0.5, 0.5, int(np.clip(count, MIN_GRID_SIZE, MAX_GRID_SIZE)))
    mesh = middle + sides * np.stack(np.meshgrid(ticks, ticks), axis=-1)
    points = problem.centre + (mesh - frame @ problem.centre) @ frame
    is_inside = _find_inside(problem, points.reshape(-1, problem.dimension)).reshape(mesh.shape[:2])
    maps = np.full((2, *is_inside.shape), np.nan)
    maps[:, is_inside] = solution.u(points[is_inside]).real, solution.std(points[is_inside])
    return mesh, maps


def _list_slices(
    problem: CauchyProblem, length_unit: str
) -> Iterator[tuple[Array, tuple[str, str], str]]:
    """Each one's two axes, their names, and where it lies."""
    if problem.dimension == 2:
        yield np.eye(2), ("x", "y"), ""
    elif (plane := find_plane(problem.points)) and np.abs(plane.normal).max() < 1 - 1e-6:
        yield plane.tangents, ("along the plane", "across it"), ""
    else:
        for i, j in combinations(range(3), 2):
            if plane is None or abs(plane.normal[3 - i - j]) > 0.5:
                position = round(problem.centre[3 - i - j] / problem.radius, 3) * problem.radius + 0
                yield (
                    np.eye(3)[[i, j]],
                    ("xyz"[i], "xyz"[j]),
                    f" at {'xyz'[3 - i - j]} = {position:.3g} {length_unit}".rstrip(),
                )


def _find_inside(problem: CauchyProblem, points: Array) -> Array:
    """A mask of the points within the nodes' convex hull, and not beyond the nearest node."""
    nodes = problem.points[select_distinct_rows(problem)]
    if np.linalg.matrix_rank(nodes - nodes[0], rtol=1e-2) < problem.dimension:
        return np.full(len(points), True)
    normals = find_outward_clearance(problem, np.arange(len(nodes)))[0]
    nearest = KDTree(nodes).query(points)[1]
    is_beyond = np.vecdot(points - nodes[nearest], normals[nearest]) > 0
    return (Delaunay(nodes, qhull_options="QJ").find_simplex(points) >= 0) & ~is_beyond


@panel
def _plot_map(
    axes: Axes,
    mesh: Array,
    values: Array,
    nodes: Array,
    is_hidden: Array,
    *,
    limit: float,
    is_signed: bool,
    **labels: str,
) -> None:
    colours = "RdBu_r" if is_signed else "viridis"
    image = axes.pcolormesh(
        *mesh.transpose(2, 0, 1), values, cmap=colours, vmin=-limit * is_signed, vmax=limit
    )
    axes.plot(*nodes[~is_hidden].T, "o", color="black", markersize=2.5)
    axes.plot(*nodes[is_hidden].T, "x", color="black", markersize=3, markeredgewidth=0.6)
    axes.use_sticky_edges = False
    axes.set(aspect="equal", **labels)
    axes.figure.colorbar(image, ax=axes)
