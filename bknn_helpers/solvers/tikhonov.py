"""Tikhonov regularization, with its parameter chosen from the data."""

from dataclasses import dataclass

import numpy as np

from ..problem import CauchyProblem, subsample_indices, validate_problem
from ..solution import Solution
from ..validation import Array, as_number
from .basis import Basis, build_complete_basis
from .kernel import create_knot_field, dirichlet_rows
from .linalg import Spectrum, compute_spectrum
from .parameter_choice import (
    LOG_LAMBDA_GRID,
    compute_evidence_cost,
    match_discrepancy,
    maximize_evidence,
)
from .residual_checks import RMS_NODE_COUNT, check_fit

MIN_MODE_NORM = 3e-8  # relative; a weaker mode needs coefficients so large that rounding dominates
# A source close behind B₁ puts fine detail into the data, which the evidence explains by a huge
# prior variance. Such a prior is accepted only if the data still determine the field on B₂. Each
# entry is a prior variance, and the most posterior variance on B₂ that may go with a larger one, in
# units of the data's mean square. A larger prior understates its error by more.
MAX_PRIOR_VARIANCE = 4
HIDDEN_VARIANCE_BOUNDS = {MAX_PRIOR_VARIANCE: 0.03, 1000: 0.003}
CAPPED_PRIOR_WARNING = (
    "The evidence favours a field far larger than the data, so λ was raised to limit it. The error "
    "on B₂ may be as large as the field. The usual causes are a source close to the boundary, "
    "which solve_bayes models, and too few measured nodes."
)


def solve_tikhonov(
    problem: CauchyProblem, *, noise: float | None = None, parameter: float | None = None
) -> Solution:
    """Minimize ‖Aα − b‖² + λ² αᴴKα: the misfit plus a penalty on the field's Herglotz norm.

    The rows of ∂u/∂n are multiplied by `problem.length`, so the answer does not depend on units.
    By default λ maximizes the marginal likelihood of the data, unless that implies a field far
    larger than they are. `solution.parameter` holds λ, and `solution.stopped` its origin.

    Parameters
    ----------
    noise
        The noise level δ, if known, to choose λ by the discrepancy principle instead. As in
        `Case.problem`, errors are up to δ times each value: δ is √3 times their relative RMS.
    parameter
        A λ of your own.
    """
    validate_problem(problem)
    if noise is not None and parameter is not None:
        raise ValueError("noise and parameter were both given, and each sets λ. Pass only one.")
    noise = None if noise is None else as_number("noise", noise)
    parameter = None if parameter is None else as_number("parameter", parameter)

    problem = problem.remove_duplicates()
    basis = build_complete_basis(problem)
    unit = 2.0 ** np.frexp(np.abs(problem.b).max())[1]  # or extreme data would overflow as squares
    form, warning = build_standard_form(problem, basis, problem.row_scale, unit), None
    if parameter is not None:
        lam, stopped = parameter, "λ was given"
    elif noise is not None:
        lam, stopped = (
            match_discrepancy(form.spectrum, noise),
            "the misfit matches the stated noise",
        )
    else:
        lam, stopped, warning = form.choose_parameter()
    alpha, knots = unit * form.solve(lam), basis.knots
    field = create_knot_field(problem, alpha, knots)
    fit = check_fit(problem, field, basis.predict_data(alpha), warning)
    return Solution(
        **fit, method="Tikhonov", alpha=alpha, knots=knots, parameter=lam, stopped=stopped
    )


@dataclass(frozen=True, eq=False)
class StandardForm:
    """The problem ‖Mz − b‖² + λ²‖z‖², with α = Q (z / norms). `spectrum` is that of M and b."""

    problem: CauchyProblem
    knots: Array
    Q: Array
    norms: Array
    spectrum: Spectrum

    def solve(self, lam: float) -> Array:
        """The α that minimizes it."""
        return self.Q @ (self.spectrum.solve(lam) / self.norms)

    def choose_parameter(self) -> tuple[float, str, str | None]:
        """The default λ, how it was found, and any warning."""
        lam, stopped = maximize_evidence(self.spectrum)
        # The prior's variance at the sensors, per unit of γ².
        sensor_power = np.sum(self.spectrum.sigma**2) / self.spectrum.row_count
        prior_variance = sensor_power * self._estimate_gamma_squared(lam)
        bounds = [
            bound for prior, bound in HIDDEN_VARIANCE_BOUNDS.items() if prior_variance > prior
        ]
        if not bounds or self.compute_hidden_variance(lam) <= min(bounds):
            return lam, stopped, None
        lambdas = self.spectrum.sigma[0] * np.exp(LOG_LAMBDA_GRID)
        is_allowed = sensor_power * self._estimate_gamma_squared(lambdas) <= MAX_PRIOR_VARIANCE
        costs = compute_evidence_cost(self.spectrum, LOG_LAMBDA_GRID[is_allowed])
        stopped = "λ maximizes the evidence among fields of the data's size"
        return float(lambdas[is_allowed][costs.argmin()]), stopped, CAPPED_PRIOR_WARNING

    def compute_hidden_variance(self, lam: float) -> float:
        """The mean posterior variance of u on B₂, in units of the data's mean square."""
        hidden, Vt = self.problem.points[self.problem.hidden], self.spectrum.Vt
        points = hidden[subsample_indices(len(hidden), RMS_NODE_COUNT)]
        fields = dirichlet_rows(self.problem.equation, points, self.knots) @ self.Q / self.norms
        observed = fields @ Vt.conj().T
        total = np.sum(abs(observed) ** 2 / (1 + (self.spectrum.sigma / lam) ** 2))
        total += np.sum(abs(fields - observed @ Vt) ** 2)  # modes that no sensor detects
        return float(self._estimate_gamma_squared(lam) * total / max(len(points), 1))

    def _estimate_gamma_squared(self, lam: float | Array) -> Array:
        """The most likely prior variance γ² of each zᵢ, in units of the data's mean square."""
        squares, _ = self.spectrum.compute_evidence_terms(np.asarray(lam))
        return squares / lam**2 / (self.spectrum.data_power or 1)


def build_standard_form(
    problem: CauchyProblem, basis: Basis, row_scale: Array, unit: float = 1
) -> StandardForm:
    """The problem with each row multiplied by `row_scale`, and its data measured in `unit`."""
    is_kept = basis.norms > MIN_MODE_NORM * basis.norms.max()
    M = row_scale[:, None] * basis.AQ[:, is_kept] / basis.norms[is_kept]
    spectrum = compute_spectrum(M, row_scale * problem.b / unit)
    if spectrum.sigma[0] < MIN_MODE_NORM:
        raise ValueError(
            "problem has only derivatives across a line or plane that holds every node, and waves "
            "centred there have none. Add the nodes of the rest of the boundary, with NaN as data."
        )
    return StandardForm(problem, basis.knots, basis.Q[:, is_kept], basis.norms[is_kept], spectrum)
