"""The checks that end every solve, so that no implausible field is returned without a warning."""

import warnings
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..fields import Field
from ..problem import CauchyProblem, compute_rms, subsample_indices
from ..validation import Array

MAX_RELATIVE_MISFIT = 0.25  # a larger one is reported even if it may be noise
MIN_REPORTED_MISFIT = 0.02  # and a smaller one never is
MIN_SAMPLE_COUNT = 10  # measurements among which a correlation can be told from chance
MAX_FIELD_RATIO = 5  # of the RMS on B₂ to that on B₁; standing waves and holes stay below it
RMS_NODE_COUNT = 64  # enough to estimate an RMS within some 10 %
ALIASING_K_DIAMETER = 60  # beyond it, a few hundred waves can fit arbitrary data
MIN_RADIATING_K_DIAMETER = 0.05  # that of half a metre in air at 5 Hz
DIAGNOSIS_ADVICE = "Do not trust it: run bk.diagnose(problem) to look for the cause."


class PoorFitWarning(UserWarning):
    """The solution misses the measurements, or they do not support its field on B₂."""


def check_fit(
    problem: CauchyProblem,
    field: Field,
    fitted: Array,
    *solver_warnings: str | None,
    inlier_mask: Array | None = None,
    poor_fit_hint: str | None = None,
) -> dict[str, Any]:
    """The arguments of `Solution` that describe `field`, whose prediction of `b` is `fitted`."""
    mask = np.full(len(fitted), True) if inlier_mask is None else inlier_mask
    poor_fit = _describe_poor_fit(problem, fitted, mask)
    if poor_fit and not any(map(is_poor_fit, solver_warnings)):  # give the advice once
        poor_fit = f"{poor_fit} {DIAGNOSIS_ADVICE}"
    messages = [poor_fit, *solver_warnings]
    messages.append(poor_fit_hint if any(map(is_poor_fit, messages)) else None)
    warning = " ".join(filter(None, [*messages, _describe_large_field(problem, field)])) or None
    if warning:
        warnings.warn(warning, PoorFitWarning, stacklevel=3)
    return vars(field) | {"misfit": problem.compute_misfit(fitted), "warning": warning}


def is_poor_fit(warning: str | None) -> bool:
    """Whether a solution's warning is about its data, and not only about its field on B₂."""
    return DIAGNOSIS_ADVICE in (warning or "")


def find_neighbours(problem: CauchyProblem, count: int = 1) -> tuple[Array, Array]:
    """Distances to the nearest other sensors of the same kind, and their rows in `problem.b`."""
    x = problem.points[problem.measured_nodes]
    # An extra coordinate keeps the two kinds apart.
    x = np.column_stack([x, problem.repeat_by_kind(0, 10 * problem.radius)])
    sensors, first_rows = np.unique(x, axis=0, return_index=True)
    distances, nearest = KDTree(sensors).query(x, np.arange(2, count + 2))
    return distances, first_rows[nearest.clip(max=len(first_rows) - 1)]


def _describe_poor_fit(problem: CauchyProblem, fitted: Array, inlier_mask: Array) -> str | None:
    b, residual = problem.row_scale * problem.b, problem.row_scale * (fitted - problem.b)
    if (data_rms := compute_rms(b[inlier_mask])) == 0:
        return None
    misfit = compute_rms(residual[inlier_mask]) / data_rms
    message = f"The fit misses the measurements by {misfit:.0%}"
    if not misfit < MAX_RELATIVE_MISFIT:  # NaN as well
        return f"{message}."
    if misfit > MIN_REPORTED_MISFIT and _is_correlated(problem, residual, data_rms):
        return f"{message}, too smoothly for that to be noise."
    if problem.k_diameter > ALIASING_K_DIAMETER and len(b) >= MIN_SAMPLE_COUNT:
        distances, rows = find_neighbours(problem)
        # Uncorrelated neighbours would differ by √2 times their RMS, which is twice this bound.
        is_smooth = compute_rms(b - b[rows[:, 0]]) < 0.7 * compute_rms(b)
        if is_smooth and abs(problem.equation.k) * np.median(distances) > 2 * np.pi:
            return "The sensors are over a wavelength apart, yet their readings vary smoothly."
    return None


def _is_correlated(problem: CauchyProblem, residual: Array, data_rms: float) -> bool:
    """Whether the residuals of either kind are significant, and alike at neighbouring sensors."""
    differences = residual - residual[find_neighbours(problem)[1][:, 0]]
    for kind in np.split(np.abs([residual, differences]), [problem.has_u.sum()], axis=1):
        if (count := kind.shape[1]) >= MIN_SAMPLE_COUNT:
            size, difference = np.quantile(kind, 0.75, axis=1)
            # Independent errors differ from their neighbours by √2 times their size. The margin
            # for chance shrinks with the number of sensors.
            margin = 1.2 * (1 + 7 / np.sqrt(count))
            if size > max(margin * difference / np.sqrt(2), MIN_REPORTED_MISFIT * data_rms):
                return True
    return False


def _describe_large_field(problem: CauchyProblem, field: Field) -> str | None:
    def estimate_field_rms(mask: Array) -> float:
        points = problem.points[mask][subsample_indices(mask.sum(), RMS_NODE_COUNT)]
        return compute_rms(field.value(points))

    data_rms = compute_rms(problem.row_scale * problem.b)
    hidden_rms = estimate_field_rms(problem.hidden)
    if hidden_rms <= MAX_FIELD_RATIO * data_rms:
        return None
    # Derivatives alone can be small where the field itself is not.
    ratio = hidden_rms / max(data_rms, estimate_field_rms(~problem.hidden))
    if ratio <= MAX_FIELD_RATIO:
        return None
    return (
        f"The field on B₂ is {ratio:.2g} times as large as on B₁. Unless a source lies close "
        "behind B₂, that is amplified noise, and the method needs more regularization."
    )


def describe_static_scan(problem: CauchyProblem) -> str | None:
    """Outgoing waves of any k fit one surface, so only the size of k can show a wrong unit."""
    if problem.k_diameter >= MIN_RADIATING_K_DIAMETER:
        return None
    return (
        f"k times the diameter is only {problem.k_diameter:.2g}, so there is almost no wave. "
        "Check that k is in the inverse of the points' unit."
    )
