"""A prior on the normal velocity of a flat radiator in a rigid baffle.

The velocity is a sum of the Laplacian's eigenmodes on the radiator, with independent amplitudes.
Their spectrum is that of a plate, which peaks at a structural wavenumber; the evidence picks that
wavenumber, and whether the edge is fixed or free. Point sources behind the plane carry each mode.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, ndimage

from ..equations import Equation
from ..validation import Array
from .bases import SourceBasis, Stack
from .observations import ObservationOperator
from .surface import FlatSurface

SOURCE_DEPTH = 1.3  # grid steps; the ripple of single sources in ∂u/∂n is then about 0.3 %
LAYER_DEPTHS = (1, 1.5, 2)  # in units of that depth
BAFFLE_MARGIN = 3  # grid steps around the radiator, on which the velocity is held at zero
RESONANCE_WIDTH = 0.5  # as a loss factor; it is wide, since the wavenumber is only on a grid
# No edge condition is exact, so the velocity there may differ by this fraction of its RMS.
EDGE_ERROR, EDGE_ROW_COUNT = 0.25, 2
WAVENUMBER_RATIO = 1.35  # between the structural wavenumbers that are tried


def build_vibration_modes(
    surface: FlatSurface, spacing: float, equation: Equation, is_conjugate: bool
) -> Iterator[tuple[Array, Stack, Array, list[Array]]]:
    """For each edge condition: positions, their stack, each mode's weights, and the spectra."""
    points, is_moving, steps = surface.build_grid(spacing, BAFFLE_MARGIN)
    points, normal = points.reshape(is_moving.size, -1), surface.plane.normal
    # A stack of sources acts as one in the plane, and leaves the distant baffle at rest, if its
    # spectrum Σ c exp(i k_z depth) is even in k_z. These weights c cancel the first two odd powers.
    c = linalg.solve(np.power(LAYER_DEPTHS, [[0], [1], [3]]), [1, 0, 0])
    offsets = -SOURCE_DEPTH * steps.max() * np.outer(LAYER_DEPTHS, normal)
    stack = tuple(zip(c, map(tuple, offsets), strict=True))
    velocity = ObservationOperator(points, np.tile(normal, (len(points), 1)))
    matrix = SourceBasis(equation, points, "outgoing", is_conjugate, stack=stack).evaluate(velocity)
    identity = np.eye(len(points))[:, is_moving.ravel()]
    weights = linalg.lu_solve(linalg.lu_factor(matrix), identity)
    log_low, log_high = np.log([1 / surface.sides.max(), np.pi / 2 / steps.max()])
    wavenumbers = np.exp(np.arange(log_low, log_high, np.log(WAVENUMBER_RATIO)))
    edge_errors = EDGE_ERROR / ndimage.distance_transform_cdt(is_moving)[is_moving]
    is_near_edge = edge_errors >= EDGE_ERROR / EDGE_ROW_COUNT
    # The outermost nodes may lie on a fixed edge or half a cell inside it, or the edge is free.
    for edge_distance in (0.01 * spacing, surface.node_spacing / 2, np.inf):
        squares, modes = linalg.eigh(_build_laplacian(is_moving, steps, edge_distance))
        ratios = (squares / wavenumbers[:, None] ** 2) ** 2
        stds = 1 / np.hypot(ratios - 1, RESONANCE_WIDTH)
        edge_stds = np.sqrt(np.mean(stds**2, axis=1, keepdims=True)) * edge_errors[is_near_edge]
        columns = np.hstack([weights @ modes, weights[:, is_near_edge]])
        yield points, stack, columns, list(np.hstack([stds, edge_stds]))


def _build_laplacian(mask: Array, steps: Array, edge_distance: float) -> Array:
    """−∇² on a grid's `mask`, for functions that extrapolate to zero at `edge_distance`."""
    indices = np.where(mask, mask.cumsum().reshape(mask.shape) - 1, -1)
    laplacian, rows = np.zeros((mask.sum(),) * 2), indices[mask]
    for axis, step in enumerate(steps):
        for shift in (-1, 1):
            neighbours = np.roll(indices, shift, axis)[mask]
            is_inside = neighbours >= 0
            laplacian[rows, rows] += 1 / step / np.where(is_inside, step, edge_distance)
            laplacian[rows[is_inside], neighbours[is_inside]] -= 1 / step**2
    return laplacian
