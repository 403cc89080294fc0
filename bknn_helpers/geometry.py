"""Closed curves and surfaces: nodes, unit outward normals and interior points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .pickling import CloudPicklable
from .validation import Array, as_array, as_count, as_points, as_rng, make_read_only, validate_rows

FINITE_DIFFERENCE_STEP = 1e-5  # for the normals; it balances truncation against rounding
MAX_SMOOTH_TURN = 1e-2  # radians; a tangent that turns further within one step marks a corner
OUTLINE_POINT_COUNT = 1000  # the chords then lie within about 1e-5 radii of a smooth curve


@dataclass(frozen=True, eq=False)
class Boundary(CloudPicklable):
    """The boundary of a domain.

    Attributes
    ----------
    points : (n, 2) or (n, 3)
        The nodes.
    normals : shaped as `points`
        Unit outward normals; NaN at a node that lies on a corner.
    outline : (m, 2) or (m, 3)
        Points that trace the shape however few the nodes are; in 2-D, in order along it.
    contains
        Maps an array of points, one to a row, to a mask that is True inside.
    """

    points: Array
    normals: Array
    outline: Array
    contains: Callable[[Array], Array]

    def interior(self, count: int, *, seed: int = 0) -> Array:
        """`count` points drawn uniformly from the inside, one to a row."""
        count = as_count("count", count)
        rng = as_rng(seed)
        low, high = self.outline.min(axis=0), self.outline.max(axis=0)
        inside = np.empty((0, len(low)))
        for _ in range(1000):
            candidates = rng.uniform(low, high, (2 * count + 100, len(low)))
            inside = np.vstack([inside, candidates[self.contains(candidates)]])
            if len(inside) >= count:
                return inside[:count]
        raise ValueError("The domain fills too little of its bounding box. Pass your own points.")

    def without(self, hole: Boundary) -> Boundary:
        """The domain with a hole cut out. The hole's nodes come last, with normals into it."""
        is_inside = self.contains(np.vstack([hole.outline, hole.points])).all()
        if not is_inside or hole.contains(np.vstack([self.outline, self.points])).any():
            raise ValueError("hole is not wholly inside the domain. Move it, or make it smaller.")
        # One path round both: along a cut to the hole, and round that in reverse.
        outline = np.vstack([self.outline, self.outline[:1], hole.outline[:1], hole.outline[::-1]])
        return Boundary(
            make_read_only(np.vstack([self.points, hole.points])),
            make_read_only(np.vstack([self.normals, -hole.normals])),
            outline,
            lambda x: self.contains(x) & ~hole.contains(x),
        )

    def __repr__(self) -> str:
        return f"Boundary with {len(self.points)} nodes in {self.points.shape[1]}-D"


def polar_curve(radius: Callable[[Array], ArrayLike], nodes: int = 300) -> Boundary:
    """The curve r = radius(θ), with nodes at θ = 2πj / nodes.

    >>> polar_curve(lambda theta: 2.0, nodes=4).normals[1].round(6) + 0
    array([0., 1.])
    """

    def compute_position(theta: Array) -> tuple[Array, Array]:
        r = _evaluate_radius(radius, theta)
        return r * np.cos(theta), r * np.sin(theta)

    return parametric_curve(compute_position, nodes)


def parametric_curve(position: Callable[[Array], Any], nodes: int = 300) -> Boundary:
    """The closed curve (x, y) = position(t), 0 ≤ t ≤ 2π, with nodes at t = 2πj / nodes.

    It may run either way round. `position` takes an array of t and returns the pair (x, y).

    >>> parametric_curve(lambda t: (2 * np.cos(t), np.sin(t)), nodes=40)
    Boundary with 40 nodes in 2-D
    """

    if not callable(position):
        raise ValueError("position is not a function of t. For a list of points, use bk.polygon.")

    def evaluate_curve(t: Array) -> Array:
        xy = as_array("position(t)", position(t))
        if xy.shape != (2, len(t)):
            raise ValueError(
                f"position(t) has shape {xy.shape}, not (2, {len(t)}). "
                "Return the pair (x, y), each an array as long as t."
            )
        return as_points("position(t)", xy.T)

    outline = evaluate_curve(np.linspace(0, 2 * np.pi, OUTLINE_POINT_COUNT + 1))
    if np.linalg.norm(outline[-1] - outline[0]) > 1e-6 * np.ptp(outline, axis=0).max():
        raise ValueError(
            f"The curve does not close: it starts at {outline[0]} and ends at {outline[-1]}. "
            "Give a function that goes round once as its argument runs from 0 to 2π."
        )
    outline = outline[:-1]
    orientation = _compute_orientation("position", outline)

    t = 2 * np.pi * np.arange(as_count("nodes", nodes, minimum=3)) / nodes
    steps = FINITE_DIFFERENCE_STEP * np.array([-1, 0, 1])
    behind, points, ahead = (evaluate_curve((t + step) % (2 * np.pi)) for step in steps)
    incoming, outgoing = _normalize(points - behind), _normalize(ahead - points)
    is_smooth = np.linalg.norm(outgoing - incoming, axis=1, keepdims=True) < MAX_SMOOTH_TURN
    normals = np.where(
        is_smooth, orientation * _rotate_clockwise(_normalize(ahead - behind)), np.nan
    )
    return Boundary(points, make_read_only(normals), outline, partial(_is_inside_polygon, outline))


def polygon(vertices: ArrayLike, nodes: int = 300) -> Boundary:
    """The polygon through `vertices` (m, 2), convex or not, in either order.

    Edges share the nodes in proportion to their lengths, at least one each. A node sits in the
    middle of its piece of edge, so none lies on a corner, where there is no normal.

    >>> polygon([[0, 0], [0, 1], [1, 1], [1, 0]], nodes=4).points
    array([[0. , 0.5],
           [0.5, 1. ],
           [1. , 0.5],
           [0.5, 0. ]])
    """
    corners = as_points("vertices", vertices, 2)
    corners = corners[(corners != np.roll(corners, -1, axis=0)).any(axis=1)]
    orientation = _compute_orientation("vertices", corners)
    nodes = as_count("nodes", nodes, minimum=len(corners))

    edges = np.roll(corners, -1, axis=0) - corners
    arc_length = np.cumsum([0, *np.linalg.norm(edges, axis=1)])
    counts = 1 + np.diff(np.round((nodes - len(edges)) * arc_length / arc_length[-1])).astype(int)
    edge = np.repeat(np.arange(len(edges)), counts)
    fraction = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
    points = corners[edge] + fraction[:, None] * edges[edge]
    normals = orientation * _rotate_clockwise(_normalize(edges))[edge]
    contains = partial(_is_inside_polygon, corners)
    return Boundary(
        make_read_only(points), make_read_only(normals), make_read_only(corners), contains
    )


def polar_surface(radius: Callable[[Array], ArrayLike], nodes: int = 300) -> Boundary:
    """The smooth surface r = radius(d) in 3-D, where d (m, 3) holds unit vectors from the origin.

    The nodes' directions spiral evenly from the north pole (+z) to the south pole.

    >>> polar_surface(lambda d: 1 + 0.3 * d[:, 2] ** 2, nodes=200)
    Boundary with 200 nodes in 3-D
    """

    def compute_level(x: Array) -> Array:
        """A level-set function: negative inside, so its gradient points outward."""
        directions = np.where(np.any(x, axis=1, keepdims=True), _normalize(x), [0, 0, 1])
        return np.linalg.norm(x, axis=1) - _evaluate_radius(radius, directions)

    def sample_surface(count: int) -> Array:
        directions = spread_directions(3, count)
        return make_read_only(_evaluate_radius(radius, directions)[:, None] * directions)

    points = sample_surface(as_count("nodes", nodes, minimum=4))
    step = FINITE_DIFFERENCE_STEP * np.linalg.norm(points, axis=1, keepdims=True)
    gradient = [
        compute_level(points + step * axis) - compute_level(points - step * axis)
        for axis in np.eye(3)
    ]
    normals = make_read_only(_normalize(np.column_stack(gradient)))
    return Boundary(
        points, normals, sample_surface(10 * OUTLINE_POINT_COUNT), lambda x: compute_level(x) < 0
    )


def spread_directions(dimension: int, count: int) -> Array:
    """Evenly spread unit vectors: at equal angles in 2-D, on a spiral from +z to −z in 3-D."""
    if dimension == 2:
        angle = 2 * np.pi * np.arange(count) / count
        return np.column_stack([np.cos(angle), np.sin(angle)])
    z = 1 - (2 * np.arange(count) + 1) / count
    angle, radius = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - z**2)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])


def _evaluate_radius(radius: Callable[[Array], ArrayLike], directions: Array) -> Array:
    if not callable(radius):
        raise ValueError(f"radius is {radius!r}, not a function. Pass, say, lambda theta: 1.0.")
    r = as_array("radius", radius(directions))
    if r.shape not in [(), (len(directions),)] or np.iscomplexobj(r) or not (r > 0).all():
        raise ValueError(
            "radius is not positive and real in every direction, or has the wrong shape. "
            "Return one positive number for each direction that it is given."
        )
    return np.broadcast_to(r, len(directions))


def _normalize(vectors: Array) -> Array:
    """Each row scaled to length one; NaN for a zero row."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.nan)


def _rotate_clockwise(vectors: Array) -> Array:
    return vectors[:, ::-1] * [1, -1]


def _compute_orientation(name: str, corners: Array) -> float:
    """+1 if the corners run anticlockwise and −1 if clockwise. Rejects a self-intersection."""
    start = corners - corners[:1]
    end = np.roll(start, -1, axis=0)
    edge_normals = _rotate_clockwise(end - start)
    area = np.sum(start * edge_normals) / 2
    extent = np.abs(start).max(initial=0)

    # side[i, j] is the side of edge i's line on which corner j lies, or 0 if it lies on it.
    side = edge_normals @ start.T - np.sum(edge_normals * start, axis=1, keepdims=True)
    side[np.abs(side) <= 1e-9 * extent * np.linalg.norm(edge_normals, axis=1, keepdims=True)] = 0
    straddles = side * np.roll(side, -1, axis=1) < 0
    remedy = "List the boundary in order, going round the domain once."
    validate_rows(name, straddles & straddles.T, "crosses itself at the edge that starts", remedy)

    if abs(area) <= 1e-12 * extent**2:
        raise ValueError(f"{name} encloses no area, or crosses itself. {remedy}")
    edges = (end - start) @ [1, 1j]
    turns = np.angle(np.roll(edges, -1) * edges.conj()).sum() / (2 * np.pi)
    if not np.isclose(turns, np.sign(area)) and edges.all():
        raise ValueError(f"{name} crosses itself or goes round more than once. {remedy}")
    return float(np.sign(area))


def _is_inside_polygon(corners: Array, points: Array) -> Array:
    """A point is inside if a ray from it towards +x crosses an odd number of edges."""
    x, y = as_points("points", points, 2).T
    inside = np.full(len(x), False)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        rows = np.flatnonzero((y0 > y) != (y1 > y))
        inside[rows] ^= x[rows] < x0 + (y[rows] - y0) * (x1 - x0) / (y1 - y0)
    return inside
