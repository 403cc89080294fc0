"""The boundary knot expansion u(x) = Σⱼ αⱼ u*(x, sⱼ), with a source sⱼ at every node."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..blocks import BLOCK_ENTRY_COUNT, map_row_blocks, split_rows
from ..equations import Equation
from ..fields import Field
from ..problem import CauchyProblem
from ..validation import Array
from .quadrature import PlaneWaveCache, PlaneWaveQuadrature


def dirichlet_rows(equation: Equation, points: Array, sources: Array) -> Array:
    """u*(xᵢ, sⱼ), shape (points, sources)."""
    return equation.evaluate_radial_waves("regular", sources, points)


def neumann_rows(equation: Equation, points: Array, normals: Array, sources: Array) -> Array:
    """∂u*(xᵢ, sⱼ)/∂n, shape (points, sources)."""
    return equation.evaluate_radial_waves("regular", sources, points, normals)


def bkm_matrix(problem: CauchyProblem, knots: Array | None = None) -> Array:
    """The A of Aα = b (the paper's Eq. 12): a row per measurement, a column per node."""
    sources = problem.points if knots is None else knots
    return problem.observe(partial(problem.equation.evaluate_radial_waves, "regular", sources))


def create_knot_field(problem: CauchyProblem, alpha: Array, knots: Array) -> Field:
    """The field that the coefficients `alpha` describe (the paper's Eqs. 14 and 15)."""
    equation, centre, cache = problem.equation, problem.centre, PlaneWaveCache()

    def compute_amplitudes(quadrature: PlaneWaveQuadrature) -> Array:
        blocks = split_rows(len(knots), 1 + BLOCK_ENTRY_COUNT // len(quadrature.weights))
        parts = (alpha[rows] @ quadrature.evaluate(knots[rows] - centre) for rows in blocks)
        return quadrature.weights * sum(parts)

    def evaluate(points: Array, *normals: Array) -> Array:
        """Sum over the knots or, where that is faster, over plane waves that reach the points."""
        distance = problem.radius + np.linalg.norm(points - centre, axis=1).max(initial=0)
        phase, max_wave_count = abs(equation.k) * distance, min(2 * len(knots), len(points))
        if expansion := cache.find_expansion(
            equation.kappa, problem.dimension, phase, max_wave_count, compute_amplitudes
        ):
            return _multiply_rows(expansion[0].evaluate, expansion[1], points - centre, *normals)
        compute_rows = partial(equation.evaluate_radial_waves, "regular", knots)
        return _multiply_rows(compute_rows, alpha, points, *normals)

    return Field(problem.dimension, evaluate, evaluate)


def _multiply_rows(compute_rows: Callable[..., Array], vector: Array, *arrays: Array) -> Array:
    """compute_rows(*arrays) @ vector, in blocks, and without converting real rows to complex."""
    parts = np.column_stack([vector.real, vector.imag]) if np.iscomplexobj(vector) else vector
    block_size = 1 + BLOCK_ENTRY_COUNT // len(vector)
    total = map_row_blocks(lambda *block: compute_rows(*block) @ parts, *arrays, size=block_size)
    return total @ [1, 1j] if np.iscomplexobj(vector) else total
