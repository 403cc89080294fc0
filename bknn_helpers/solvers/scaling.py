"""Work in variables of order one, so that units and position do not matter."""

from dataclasses import replace

from ..problem import CauchyProblem, compute_rms
from ..validation import Array


def scale_points(problem: CauchyProblem, points: Array) -> Array:
    """Positions measured from the problem's centre, in units of its length ℓ."""
    return (points - problem.centre) / problem.length


def scale_problem(problem: CauchyProblem) -> tuple[CauchyProblem, float]:
    """The problem at scaled points and with data of unit RMS, and the unit of its field."""
    unit = compute_rms(problem.row_scale * problem.b)
    scaled = CauchyProblem(
        replace(problem.equation, k=problem.equation.k * problem.length),
        scale_points(problem, problem.points),
        problem.u / (unit or 1),
        problem.normals,
        problem.dudn * problem.length / (unit or 1),
    )
    return scaled, unit


def unscale_weights(
    problem: CauchyProblem, weights: list[tuple[Array, Array]], unit: float
) -> list[tuple[Array, Array]]:
    """The network that takes the problem's own points, and gives `unit` times the output."""
    (first, g_first), *middle, (last, g_last) = weights
    first = first / problem.length
    first_layer = first, g_first - first @ problem.centre[:, None]
    return [first_layer, *middle, (unit * last, unit * g_last)]
