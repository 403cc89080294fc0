"""What a problem's nodes show of its boundary: the outward side, and the clearance behind it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import linalg
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .problem import CauchyProblem, subsample_indices
from .validation import Array

MAX_NODE_COUNT = 2000  # enough to show the shape
SUBSAMPLE_NEIGHBOUR_COUNT = 20  # to bridge the gaps of a random subsample, which are no holes
MAX_COMPLEMENT_COUNT = 200  # enough to show the size of a mode
MAX_THICKNESS = 0.25  # of a node's neighbourhood, relative to its width; a corner has more
PLANE_TOLERANCE = 5e-3  # of the nodes' radius: how far from a plane they may lie
MIN_ENCLOSING_RATIO = 0.25  # of a closed surface's least distance from its centre to its largest
TIE_TOLERANCE = 1e-7  # relative; rounding must not decide between the nodes of a symmetric shape
# A problem is immutable, so results can be cached by its identity. A solve uses only a few.
cache_per_problem = lru_cache(maxsize=4)


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane or, in 2-D, a line. A point within `tolerance` of it lies in it."""

    origin: Array
    normal: Array
    tolerance: float = 0

    @property
    def tangents(self) -> Array:
        return linalg.null_space(self.normal[None]).T

    def compute_heights(self, points: Array) -> Array:
        return (points - self.origin) @ self.normal

    def contains(self, points: Array) -> Array:
        return np.abs(self.compute_heights(points)) <= self.tolerance

    def orient_towards(self, points: Array) -> Plane | None:
        """This plane with its normal towards the points, or None if they lie on both sides."""
        signs = np.unique(np.sign(self.compute_heights(points[~self.contains(points)])))
        return (
            Plane(self.origin, signs[0] * self.normal, self.tolerance) if len(signs) == 1 else None
        )


def compute_spacing(points: Array, neighbour_rank: int = 1) -> float:
    """The median distance from a point to its nearest neighbour, or to the one of this rank."""
    return float(np.median(KDTree(points).query(points, [neighbour_rank + 1])[0]))


def find_plane(points: Array) -> Plane | None:
    """The one plane in which the points lie, if there is one."""
    centre = points.mean(axis=0)
    offsets = points - centre
    axes = linalg.eigh(offsets.T @ offsets)[1].T
    tolerance = PLANE_TOLERANCE * np.linalg.norm(offsets, axis=1).max()
    thickness, width = np.abs(offsets @ axes[:2].T).max(axis=0)
    return Plane(centre, axes[0], tolerance) if thickness <= tolerance < width else None


def is_enclosing(points: Array) -> bool:
    """Whether the points form a shell around the middle of their bounding box."""
    offsets = points - (points.min(axis=0) + points.max(axis=0)) / 2
    distances, extents = np.linalg.norm(offsets, axis=1), linalg.svdvals(points - points.mean(0))
    is_hollow = distances.min() > MIN_ENCLOSING_RATIO * distances.max()
    is_solid = len(points) > points.shape[1] and extents[-1] > MIN_ENCLOSING_RATIO * extents[0]
    return bool(is_hollow and is_solid)


def select_unique_points(points: Array) -> Array:
    """Enough of the points to show their shape, with none twice."""
    return points[_select_unique_rows(points)]


@cache_per_problem
def select_distinct_rows(problem: CauchyProblem) -> Array:
    """The rows of enough nodes to show the shape, with no position twice."""
    return _select_unique_rows(problem.points)


def _select_unique_rows(points: Array) -> Array:
    rows = subsample_indices(len(points), MAX_NODE_COUNT)
    return rows[np.sort(np.unique(points[rows], axis=0, return_index=True)[1])]


@cache_per_problem
def normals_point_inward(problem: CauchyProblem) -> bool:
    """Whether the nodes enclose a domain, and nearly all of a dozen normals point into it."""
    inward, outward = classify_normals(problem, limit=12)
    # An open arc seems to have an inside too, but only from a few of its nodes.
    return len(inward) >= 8 and len(outward) <= 1


def classify_normals(problem: CauchyProblem, limit: int) -> tuple[Array, Array]:
    """Of at most `limit` normals, the rows that clearly point inward, and clearly outward."""
    rows = select_distinct_rows(problem)
    given = np.flatnonzero(~np.isnan(problem.normals[rows, 0]))
    sample = given[subsample_indices(len(given), limit)]
    estimates = _estimate_normals(problem.points[rows], sample)
    cosines = np.sum(estimates * problem.normals[rows[sample]], axis=1)
    return np.sort(rows[sample[cosines < 0]]), rows[sample[cosines > 0]]


def find_outward_clearance(problem: CauchyProblem, indices: Array) -> tuple[Array, Array]:
    """For some of the distinct rows: the outward normal, or NaN, and the clearance along it."""
    rows = select_distinct_rows(problem)
    nodes = problem.points[rows]
    normals = problem.normals[rows[indices]] * (-1 if normals_point_inward(problem) else 1)
    if (is_missing := np.isnan(normals[:, 0])).any():
        normals[is_missing] = _estimate_normals(nodes, indices[is_missing])
    return normals, compute_clearance(nodes, indices, normals)


def compute_clearance(nodes: Array, indices: Array, normals: Array) -> Array:
    """The radius of the largest empty ball that touches each indexed node, along its normal."""
    with np.errstate(invalid="ignore", divide="ignore"):
        height = normals @ nodes.T - np.sum(normals * nodes[indices], axis=1, keepdims=True)
        radii = np.where(height > 1e-9, cdist(nodes[indices], nodes) ** 2 / (2 * height), np.inf)
    return radii.min(axis=1)


def find_hole_nodes(problem: CauchyProblem, indices: Array, clearance: Array) -> Array:
    """A mask of the `indices` among the distinct rows that lie on the boundary of a hole.

    That is a connected piece of the boundary from which no normal leads to infinity.
    """
    nodes = problem.points[select_distinct_rows(problem)]
    is_subsample = len(problem.points) > MAX_NODE_COUNT
    count = SUBSAMPLE_NEIGHBOUR_COUNT if is_subsample else 3 * problem.dimension
    count = min(count, len(nodes))
    neighbours = KDTree(nodes).query(nodes, range(1, count + 1))[1]
    edges = np.arange(len(nodes)).repeat(count), neighbours.ravel()
    labels = csgraph.connected_components(coo_array((np.ones(neighbours.size), edges)))[1][indices]
    return ~np.isin(labels, labels[np.isinf(clearance)]) & np.isinf(clearance).any()


@cache_per_problem
def select_complementary_rows(problem: CauchyProblem) -> tuple[Array, Array]:
    """Rows and normals for the Cauchy datum that is missing at each node; zero normals mean u.

    They are empty unless the nodes enclose a domain, and nearly all have only one datum.
    """
    rows = select_distinct_rows(problem)
    indices = subsample_indices(len(rows), MAX_COMPLEMENT_COUNT)
    if (problem.has_u & problem.has_dudn).mean() < 0.1:
        normals = _estimate_normals(problem.points[rows], indices)
        if (is_known := ~np.isnan(normals[:, 0])).mean() > 0.5:
            rows = rows[indices[is_known]]
            return rows, normals[is_known] * ~problem.has_dudn[rows, None]
    return rows[:0], problem.points[:0]


def sample_farthest_points(nodes: Array, count: int) -> tuple[Array, Array]:
    """Nodes in an order in which each is the farthest from those before, and those distances."""
    order, gaps, distance = [], [], np.full(len(nodes), np.inf)
    for _ in range(min(count, len(nodes))):
        gaps.append(distance.max())
        order.append(np.argmax(distance >= (1 - TIE_TOLERANCE) * gaps[-1]))
        distance = np.minimum(distance, cdist(nodes[order[-1:]], nodes)[0])
    return np.array(order), np.array(gaps)


def is_surface(points: Array) -> bool:
    """Whether the points lie on a surface or, in 2-D, a curve; and do not fill a volume."""
    extents = _fit_neighbourhoods(select_unique_points(points))[0]
    return len(points) <= points.shape[1] or bool(
        np.median(extents[:, -1] - MAX_THICKNESS * extents[:, 0]) < 0
    )


def fit_local_normals(nodes: Array) -> Array:
    """A unit normal of either sign at each node, from the plane that best fits its neighbours."""
    return _fit_neighbourhoods(nodes)[1]


def _fit_neighbourhoods(nodes: Array) -> tuple[Array, Array]:
    count = min(4 * nodes.shape[1] - 3, len(nodes))
    return _fit_patches(nodes[KDTree(nodes).query(nodes, range(1, count + 1))[1]])


def _fit_patches(patches: Array) -> tuple[Array, Array]:
    """The extents along each patch's principal axes, and the last of those axes."""
    _, extents, axes = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True))
    return extents, axes[:, -1]


def _estimate_normals(nodes: Array, rows: Array) -> Array:
    """Outward normals at some nodes, from positions alone; NaN where these are ambiguous.

    A node's neighbours give the line of its normal. The outer end is the one from which a ray
    crosses the boundary an even number of times.
    """
    dimension = nodes.shape[1]
    neighbour_count = 4 * dimension - 3
    if len(nodes) < 3 * neighbour_count:
        return np.full((len(rows), dimension), np.nan)
    distances, nearest = KDTree(nodes).query(nodes, neighbour_count)
    (extents, lines), size = _fit_patches(nodes[nearest[rows]]), 0.5 * distances[:, -1]

    normals = np.full(lines.shape, np.nan)
    for i in np.flatnonzero(extents[:, -1] < MAX_THICKNESS * extents[:, -2]):
        offsets = nodes - nodes[rows[i]]
        depth = offsets @ lines[i]
        hits = np.flatnonzero(np.sum(offsets**2, axis=1) - depth**2 < size**2)
        hits = hits[np.argsort(depth[hits])]
        is_gap = np.diff(depth[hits]) > 2 * np.maximum(size[hits][1:], size[hits][:-1])
        ahead = np.sum(is_gap & (depth[hits][1:] > 0))
        behind = np.sum(is_gap) - ahead
        if (ahead + behind) % 2:
            normals[i] = lines[i] if behind % 2 else -lines[i]
    return normals
