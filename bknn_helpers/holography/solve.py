"""`solve_angular_spectrum`: validate a planar scan, and wrap its spectrum as a solution."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from ..equations import Helmholtz
from ..problem import CauchyProblem, compute_rms, validate_problem
from ..solution import Solution
from ..solvers.residual_checks import MAX_RELATIVE_MISFIT, PoorFitWarning, describe_static_scan
from ..time_convention import validate_radiating_data
from ..validation import Array, as_directions, format_items
from .grid import find_grid
from .outliers import estimate_outlier_errors
from .propagation import AngularSpectrum
from .spectrum import BORDER_WIDTH, continue_borders

MAX_VALUE_COUNT = 4_200_000  # 2,048 × 2,048; its transforms take about 2 GB
MAX_STEP = 1  # wavelengths; beyond it, even a beam along the normal has grating lobes


class AngularSpectrumSolution(Solution):
    """It evaluates all points in one call, since those at one height share a transform."""

    def _evaluate(self, function: Callable[..., Array], *arrays: Array) -> Array:
        return function(*arrays)


def solve_angular_spectrum(
    problem: CauchyProblem, direction: ArrayLike, time_convention: str | None = None
) -> Solution:
    """Propagate values on one regular planar grid forward or backward, by FFT.

    The values are continued past the scan's edge by linear prediction. A Wiener filter, which is
    fitted to the data, removes the evanescent waves that noise dominates. It gives no error bars.

    Parameters
    ----------
    problem
        The nodes with a value of u must fill a rectangular grid or, in 2-D, be evenly spaced on a
        line. Their order and orientation are free. Other nodes, and `dudn`, are not used.
    direction : (dimension,)
        A vector that crosses the plane in the direction in which the waves travel.
    time_convention
        The data's time factor: ``"-iwt"`` for exp(−iωt), or ``"+iwt"``. It is required.

    Examples
    --------
    >>> import bknn_helpers as bk
    >>> source = bk.point_source(20, [0, -0.3])
    >>> x = np.column_stack([np.linspace(-3, 3, 61), np.zeros(61)])
    >>> problem = bk.CauchyProblem(bk.Helmholtz(20), x, source.u(x))
    >>> solution = bk.solve_angular_spectrum(problem, [0, 1], "-iwt")
    >>> bool(np.isclose(solution.u([[0.2, 0.5]]), source.u([[0.2, 0.5]]), rtol=0.01).item())
    True
    """
    validate_problem(problem)
    is_conjugate = validate_radiating_data(problem, time_convention)
    if np.size(direction) != problem.dimension:
        raise ValueError(
            f"direction is {direction!r}. Pass one vector of {problem.dimension} numbers."
        )
    (direction,) = as_directions("direction", np.reshape(direction, (1, -1)), problem.dimension)
    if problem.has_u.sum() > MAX_VALUE_COUNT:
        raise ValueError(
            f"problem has {problem.has_u.sum():,} values of u, and the limit is "
            f"{MAX_VALUE_COUNT:,}. Keep every second row and column, or crop the scan."
        )
    problem = problem.remove_duplicates()
    grid, indices = find_grid(problem.points[problem.has_u], direction)
    convert = np.conj if is_conjugate else np.asarray
    values = np.zeros(grid.shape, complex)
    values.flat[indices] = convert(problem.u[problem.has_u])
    equation = Helmholtz(convert(problem.equation.k).item())
    spectrum, residuals = _filter_values(equation, values, grid.steps)
    errors = estimate_outlier_errors(values, residuals, spectrum.filtered_spectrum.gain)
    if errors.any():
        spectrum, residuals = _filter_values(equation, values - errors, grid.steps)
    corner = np.append(BORDER_WIDTH * grid.steps, 0)

    def evaluate(points: Array, normals: Array | None = None) -> Array:
        normals = None if normals is None else normals @ grid.frame.T
        return convert(spectrum.evaluate(grid.compute_coordinates(points) + corner, normals))

    misfit = compute_rms((residuals + errors).ravel()) / (compute_rms(values.ravel()) or 1)
    outliers = problem.points[problem.has_u][errors.flat[indices] != 0]
    if warning := describe_static_scan(problem) or _describe_poor_fit(spectrum, misfit, outliers):
        warnings.warn(warning, PoorFitWarning, stacklevel=2)
    return AngularSpectrumSolution(
        problem.dimension,
        evaluate,
        evaluate,
        method="angular spectrum",
        misfit=misfit,
        warning=warning,
    )


def _filter_values(
    equation: Helmholtz, values: Array, steps: Array
) -> tuple[AngularSpectrum, Array]:
    """Their spectrum, and what its filter removes from each."""
    spectrum = AngularSpectrum(equation, continue_borders(values), steps)
    window = tuple(slice(BORDER_WIDTH, BORDER_WIDTH + count) for count in values.shape)
    return spectrum, values - fft.ifftn(spectrum.filtered_spectrum.amplitudes)[window]


def _describe_poor_fit(spectrum: AngularSpectrum, misfit: float, outliers: Array) -> str | None:
    if (step := spectrum.steps.max() * spectrum.equation.k.real / (2 * np.pi)) > MAX_STEP:
        return (
            f"The points are {step:.3g} wavelengths apart, so oblique waves are aliased. Check "
            "that k is in the inverse of the points' unit, or scan with half a wavelength or less."
        )
    if len(outliers):
        positions = format_items([str(each) for each in outliers.round(6).tolist()], 3)
        return (
            f"No wave explains the value at {positions}, so it was replaced by an estimate from "
            "its neighbours. Check that sensor."
        )
    if misfit > MAX_RELATIVE_MISFIT:
        return (
            f"The filter removed {misfit:.0%} of the values as noise. Unless they are that noisy, "
            "check k, its unit, and that each value belongs to its position."
        )
    return None
