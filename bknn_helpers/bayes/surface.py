"""The geometry of a radiating surface: its plane, a grid on it, or the side that faces away."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import ConvexHull, KDTree

from ..node_geometry import Plane, compute_spacing, fit_local_normals
from ..validation import Array

MAX_HOLE_SIZE = 2  # node spacings; a point farther from every node is not on the surface
ORIENTATION_NEIGHBOUR_COUNT = 8  # enough to connect the nodes of one body


@dataclass(frozen=True, eq=False)
class FlatSurface:
    """Nodes in a `plane` whose normal faces the sensors. Those that are `is_rigid` do not move."""

    plane: Plane
    nodes: Array
    is_rigid: Array

    @cached_property
    def axes(self) -> Array:
        """In the plane, along the smallest rectangle around the nodes that move."""
        tangents = self.plane.tangents
        if len(tangents) == 1:
            return tangents
        x = self.nodes[~self.is_rigid] @ tangents.T
        hull = ConvexHull(x)
        frames = np.stack([hull.equations[:, :2], hull.equations[:, 1::-1] * [-1, 1]], axis=1)
        areas = np.ptp(frames @ x[hull.vertices].T, axis=2).prod(axis=1)
        return frames[areas.argmin()] @ tangents

    @cached_property
    def coordinates(self) -> Array:
        """Of the nodes that move, along the axes."""
        return (self.nodes[~self.is_rigid] - self.plane.origin) @ self.axes.T

    @property
    def sides(self) -> Array:
        return np.ptp(self.coordinates, axis=0)

    @cached_property
    def node_spacing(self) -> float:
        """The typical distance between neighbouring nodes, in the direction where it is largest."""
        count = min(2 * len(self.axes), len(self.coordinates) - 1)
        return compute_spacing(self.coordinates, count)

    def build_grid(self, spacing: float, margin: int = 0) -> tuple[Array, Array, Array]:
        """A grid with `margin` further rows all round: its points, which move, and its steps."""
        counts = np.ceil(self.sides / spacing - 1e-6).astype(int)
        steps, low = self.sides / counts, self.coordinates.min(axis=0)
        indices = np.moveaxis(np.indices(counts + 1 + 2 * margin), 0, -1) - margin
        coordinates = low + steps * indices
        points = self.plane.origin + coordinates @ self.axes
        distances, nearest = KDTree(self.nodes).query(points)
        is_moving = ((indices >= 0) & (indices <= counts)).all(axis=-1) & ~self.is_rigid[nearest]
        if len(self.axes) == 2:
            edges = ConvexHull(self.coordinates).equations
            is_moving &= (coordinates @ edges[:, :2].T + edges[:, 2] < 0.25 * spacing).all(axis=-1)
        return points, is_moving & (distances < MAX_HOLE_SIZE * self.node_spacing), steps


def orient_away(nodes: Array, sensors: Array) -> Array:
    """A unit normal at each node of a curved surface, on the side away from the sensors.

    Orientation spreads along a minimum spanning tree of each connected body, and the sensors then
    vote on its sign. Mirroring a normal between neighbours carries it round a sharp edge.
    """
    normals, count = fit_local_normals(nodes), min(ORIENTATION_NEIGHBOUR_COUNT, len(nodes) - 1)

    def compute_agreement(i: Array, j: Array) -> Array:
        chords = (nodes[i] - nodes[j]) / np.linalg.norm(nodes[i] - nodes[j], axis=-1, keepdims=True)
        along = np.vecdot(normals[i], chords) * np.vecdot(normals[j], chords)
        return np.vecdot(normals[i], normals[j]) - 2 * along

    tree = KDTree(nodes)
    edges = np.arange(len(nodes)).repeat(count), tree.query(nodes, range(2, count + 2))[1].ravel()
    costs = coo_array((2 - np.abs(compute_agreement(*edges)), edges), shape=(len(nodes),) * 2)
    forest = csgraph.minimum_spanning_tree(costs)
    labels = csgraph.connected_components(forest, directed=False)[1]
    for root in np.unique(labels, return_index=True)[1]:
        body, parents = csgraph.breadth_first_order(forest, root, directed=False)
        for node in body[1:]:
            normals[node] *= np.copysign(1, compute_agreement(node, parents[node]))
        nearest = body[KDTree(nodes[body]).query(sensors)[1]]
        votes = np.sign(np.vecdot(nodes[nearest] - sensors, normals[nearest]))
        normals[body] *= np.copysign(1, votes.sum())
    return normals
