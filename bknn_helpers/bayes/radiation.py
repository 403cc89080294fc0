"""The "radiating" prior: where its sources may lie, given the problem's geometry."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..geometry import spread_directions
from ..node_geometry import (
    Plane,
    compute_clearance,
    compute_spacing,
    find_plane,
    is_enclosing,
    sample_farthest_points,
    select_unique_points,
)
from ..problem import CauchyProblem
from ..solvers.limits import validate_matrix_size
from ..validation import Array
from .bases import Stack
from .surface import FlatSurface, orient_away
from .vibration import build_vibration_modes

MAX_SPACING = 0.48  # wavelengths between sources; from half of one, a sheet has grating lobes
SPACING_TO_GAP = 0.5  # finer detail has decayed by e^2π on its way to the sensors
MIN_STEP_COUNT = 12  # across a flat surface
MAX_FLAT_COUNT = {2: 150, 3: 600}  # sources, by dimension, unless the wavelength needs more
MAX_CURVED_COUNT = 800  # sources to a layer; it resolves k × radius up to about 20
FLAT_DEPTHS = (1, 2, 4, 8)  # in spacings
MAX_SHEET_MARGIN = 3  # rows of sources around a small surface, for waves that pass its edge
MAX_NEAR_FIELD_PHASE = 5  # k × gap; from farther away, the sensors see no structural wavenumber
CURVED_DEPTHS = (0.07, 0.14, 0.25, 0.4, 0.6, 0.85)  # in radii of the surface
CLEARANCE_FRACTION = 0.85  # of the largest ball behind a node, so that sources stay apart
ROUGHNESS = 0.03  # the amplitude of a shallower layer, for detail that the sensors cannot see
MAX_SHELL_COUNT = 20  # more sources than this already make up a distribution
SHELLS = ((0.3, 6), (1, 10), (2, 16))  # a radius in units of 1/k, and its points in 2-D
MIN_SURFACE_NODE_COUNT = {2: 4, 3: 9}  # by dimension; fewer have no normal direction


@dataclass(frozen=True, eq=False)
class SourcePrior:
    """Outgoing waves from `positions`, with the weights `modes` @ (`stds` × standard normal)."""

    positions: Array
    stds: Array
    modes: Array | None = None
    is_conjugate: bool = False
    stack: Stack = ()


@dataclass(frozen=True, eq=False)
class Radiator:
    """Alternative priors. If they are sheets, their field holds only in front of `plane`.

    With `is_baffled`, each of them already has ∂u/∂n = 0 wherever the problem states that.
    """

    priors: list[SourcePrior]
    plane: Plane | None = None
    is_baffled: bool = False


def build_radiator(problem: CauchyProblem, sources: Array | None, is_conjugate: bool) -> Radiator:
    """For a scaled problem: at `sources`, behind the unmeasured nodes, or inside the sensors."""
    is_surface = _find_surface_nodes(problem)
    sensors, nodes = problem.points[~is_surface], problem.points[is_surface]
    if sources is not None:
        return _build_known_radiator(problem, sources, sensors, is_conjugate)
    if len(nodes) and len(sensors):
        _validate_surface(nodes)
    if len(nodes) and (plane := find_plane(nodes)):
        # Without sensors off the surface, as in a vibrometer's scan, its normals give the side.
        front = sensors if len(sensors) else (nodes + problem.normals)[problem.has_dudn]
        if (plane := plane.orient_towards(front)) is None:
            raise ValueError(
                "The unmeasured nodes lie in one plane, and the sensors are not all on one side of "
                "it. Check that both have the same unit. Otherwise outline the radiator with a "
                "closed surface, or pass sources=."
            )
        is_rigid = find_rigid_nodes(problem)[is_surface]
        _validate_surface(nodes[~is_rigid])
        surface = FlatSurface(plane, nodes, is_rigid)
        return _build_flat_radiator(problem, surface, sensors, is_conjugate)
    if len(nodes) and len(sensors):
        layers = _place_curved_layers(problem, nodes, sensors)
    elif is_enclosing(problem.points):
        layers = _place_inner_layers(problem)
    else:
        raise ValueError(
            'prior="radiating" needs to know where the sources are, and the nodes enclose '
            "nothing. Add the radiating surface to the problem, as nodes with u = NaN off the "
            "sensors' plane, or pass sources=. For one regular plane, solve_angular_spectrum needs "
            "only a direction."
        )
    mixtures = _mix_layers(list(layers), is_closed=True)
    return Radiator([SourcePrior(*each, None, is_conjugate) for each in mixtures])


def _build_known_radiator(
    problem: CauchyProblem, sources: Array, sensors: Array, is_conjugate: bool
) -> Radiator:
    layers, plane = [(sources, np.ones(len(sources)))], _find_sheet(problem, sources, sensors)
    if len(sources) <= MAX_SHELL_COUNT:
        layers += _place_shells(problem, sources)
    elif plane and not _is_near_field(problem, _compute_gap(plane, sensors)):
        # From afar a sheet stands for its aperture, which may need finer sources and a margin.
        surface = FlatSurface(plane, sources, np.full(len(sources), False))
        return _build_flat_radiator(problem, surface, sensors, is_conjugate)
    return Radiator([SourcePrior(*each, None, is_conjugate) for each in layers], plane)


def _compute_gap(plane: Plane, sensors: Array) -> float:
    """The distance of the nearer sensors from the plane."""
    return float(np.quantile(plane.compute_heights(sensors), 0.1)) if len(sensors) else 0


def _is_near_field(problem: CauchyProblem, gap: float) -> bool:
    return abs(problem.equation.k) * gap <= MAX_NEAR_FIELD_PHASE


def find_rigid_nodes(problem: CauchyProblem) -> Array:
    """A mask of the nodes that have ∂u/∂n = 0, and no u."""
    return (problem.dudn == 0) & ~problem.has_u


def _find_surface_nodes(problem: CauchyProblem) -> Array:
    """A mask of the nodes without u. Gaps in a planar scan, and velocity probes, are left out."""
    is_sensor = problem.has_u
    if not is_sensor.any():
        if not problem.hidden.any() or find_plane(problem.points) or is_enclosing(problem.points):
            return ~is_sensor
        is_sensor = problem.has_dudn & ~find_rigid_nodes(problem)
    scan_plane = find_plane(problem.points[is_sensor])
    return ~(is_sensor | (scan_plane.contains(problem.points) if scan_plane else False))


def _validate_surface(nodes: Array) -> None:
    dimension, nodes = nodes.shape[1], select_unique_points(nodes)
    is_enough = len(nodes) >= MIN_SURFACE_NODE_COUNT[dimension]
    if not is_enough or np.linalg.matrix_rank(nodes - nodes[0], rtol=1e-3) < dimension - 1:
        raise ValueError(
            f"The {len(nodes)} unmeasured nodes do not outline a radiating surface. Cover it with "
            "nodes whose u is NaN, or pass the positions of point sources as sources=."
        )


def _find_sheet(problem: CauchyProblem, sources: Array, sensors: Array) -> Plane | None:
    """The plane of sources that are so dense that they stand for an aperture."""
    if len(sources) < MIN_SURFACE_NODE_COUNT[problem.dimension]:
        return None
    spacing, plane = compute_spacing(sources), find_plane(sources)
    return (
        plane.orient_towards(sensors) if plane and spacing < _compute_wavelength(problem) else None
    )


def _place_shells(problem: CauchyProblem, sources: Array) -> Iterator[tuple[Array, Array]]:
    """Small shells around the sources, in case those are a little off, or are no monopoles."""
    gap = KDTree(problem.points).query(sources)[0].min()
    for size, count in SHELLS:
        radius = size * min(1 / abs(problem.equation.k), gap / 4)
        offsets = radius * spread_directions(problem.dimension, count * (problem.dimension - 1))
        positions = (sources[:, None] + offsets).reshape(-1, problem.dimension)
        yield positions, np.ones(len(positions))


def _compute_wavelength(problem: CauchyProblem) -> float:
    return 2 * np.pi / abs(problem.equation.k)


def _build_flat_radiator(
    problem: CauchyProblem, surface: FlatSurface, sensors: Array, is_conjugate: bool
) -> Radiator:
    sides, normal = surface.sides, surface.plane.normal
    gap = _compute_gap(surface.plane, sensors)
    min_spacing = (sides.prod() / MAX_FLAT_COUNT[problem.dimension]) ** (1 / len(sides))
    spacing = max(min_spacing, min(SPACING_TO_GAP * gap, sides.max() / MIN_STEP_COUNT))
    spacing = min(spacing, MAX_SPACING * _compute_wavelength(problem))
    count = int(np.prod(sides / spacing + 1))
    validate_matrix_size(problem, 4 * count, count, "Outline a smaller radiating surface.")
    spare_row_count = sides.max() * (1 / min_spacing - 1 / spacing)  # within MAX_FLAT_COUNT
    margin = int(np.clip(spare_row_count / 2, 0, MAX_SHEET_MARGIN))
    points, is_moving, _ = surface.build_grid(spacing, margin)
    points = points[ndimage.distance_transform_edt(~is_moving) <= margin]
    plane = Plane(surface.plane.origin - spacing * normal, normal)
    layers = [points - depth * spacing * normal for depth in FLAT_DEPTHS]
    if not _is_near_field(problem, gap) or spacing < min_spacing:
        return Radiator([SourcePrior(layers[0], np.ones(len(points)), None, is_conjugate)], plane)
    priors = [
        SourcePrior(*each, None, is_conjugate) for each in _mix_layers(layers, is_closed=False)
    ]
    families = build_vibration_modes(surface, spacing, problem.equation, is_conjugate)
    vibrations = [
        SourcePrior(positions, stds, modes, is_conjugate, stack)
        for positions, stack, modes, spectra in families
        for stds in spectra
    ]
    is_baffled = bool(surface.is_rigid.any())
    return Radiator(vibrations if is_baffled else priors + vibrations, plane, is_baffled)


def _place_curved_layers(problem: CauchyProblem, nodes: Array, sensors: Array) -> Iterator[Array]:
    nodes = select_unique_points(nodes)
    normals = orient_away(nodes, sensors)
    clearance = CLEARANCE_FRACTION * compute_clearance(nodes, np.arange(len(nodes)), normals)
    radius = np.linalg.norm(nodes - nodes.mean(axis=0), axis=1).max()
    depths = np.minimum(radius * np.array(CURVED_DEPTHS)[:, None], clearance)
    return _thin_layers(problem, nodes, nodes + depths[:, :, None] * normals)


def _place_inner_layers(problem: CauchyProblem) -> Iterator[Array]:
    nodes = select_unique_points(problem.points)
    centre = (nodes.min(axis=0) + nodes.max(axis=0)) / 2
    depths = np.array(CURVED_DEPTHS)[:, None, None]
    return _thin_layers(problem, nodes, nodes + depths * (centre - nodes))


def _thin_layers(problem: CauchyProblem, nodes: Array, layers: Array) -> Iterator[Array]:
    """As few of each layer's positions as its depth and the wavelength need."""
    node_spacing = compute_spacing(nodes)
    for index, positions in enumerate(layers):
        depth = np.median(np.linalg.norm(positions - nodes, axis=1))
        if depth > node_spacing / 2 or index >= len(layers) - 2:  # or it would not act as a layer
            size = np.ptp(positions, axis=0).max()
            spacing = min(depth / 2, size / 5, MAX_SPACING * _compute_wavelength(problem) / 2)
            order, gaps = sample_farthest_points(positions, MAX_CURVED_COUNT)
            yield positions[order[gaps > spacing]]


def _mix_layers(layers: list[Array], is_closed: bool) -> list[tuple[Array, Array]]:
    """Each layer's positions and deviations, with the next shallower layer added faintly.

    A closed layer lacks a mode at each interior resonance, so the next deeper one is added in full.
    """
    padded, amplitudes = [layers[0][:0], *layers, layers[0][:0]], [ROUGHNESS, 1, 1][: 2 + is_closed]
    groups = [padded[index : index + len(amplitudes)] for index in range(len(layers))]
    counts = np.array([[len(layer) for layer in group] for group in groups])
    return [
        (np.vstack(group), np.repeat(amplitudes / np.sqrt(count.clip(min=1)), count))
        for group, count in zip(groups, counts, strict=True)
    ]
