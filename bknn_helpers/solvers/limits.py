"""Reject a problem that is too large, before any memory is allocated for it."""

from ..problem import CauchyProblem

MAX_ENTRY_COUNT = 30_000_000  # in a solver's main matrix; with its copies, that is about 2 GB
MAX_DECAY_LENGTHS = 50  # |Im κ| × diameter; beyond it, the decay exceeds double precision
DEFAULT_REMEDY = (
    "Keep fewer nodes (three to a wavelength are enough), or solve in a smaller region."
)
UNIT_ADVICE = "Check that k is in the inverse of the points' unit."


def validate_matrix_size(
    problem: CauchyProblem, row_count: int, column_count: int, remedy: str = DEFAULT_REMEDY
) -> None:
    """Raise a ValueError unless a matrix of this shape is within the limits."""
    decay_lengths = 2 * problem.radius * abs(problem.equation.kappa.imag)
    if decay_lengths > MAX_DECAY_LENGTHS:
        raise ValueError(
            f"problem is {decay_lengths:.3g} decay lengths across, and the limit is "
            f"{MAX_DECAY_LENGTHS}. No measurement reaches that far, so solve in a smaller region "
            f"near the sensors. {UNIT_ADVICE}"
        )
    if int(row_count) * int(column_count) > MAX_ENTRY_COUNT:
        raise ValueError(
            f"problem is too large: with k × diameter = {problem.k_diameter:.3g} in "
            f"{problem.dimension}-D, it needs a matrix of {row_count:,} × {column_count:,}, and "
            f"the limit is {MAX_ENTRY_COUNT:,} entries. {remedy} {UNIT_ADVICE}"
        )


def validate_network_size(
    problem: CauchyProblem, point_count: int, layers: int, width: int
) -> None:
    """The same for the Jacobian of a network's outputs with respect to its weights."""
    outputs = problem.component_count
    weight_count = width * (problem.dimension + 1) + (width + 1) * ((layers - 1) * width + outputs)
    remedy = "Use fewer points, a smaller network, or solve_tikhonov."
    validate_matrix_size(problem, max(point_count * outputs, weight_count), weight_count, remedy)
