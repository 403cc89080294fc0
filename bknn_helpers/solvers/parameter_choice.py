"""Rules that choose Tikhonov's λ from a least-squares problem's spectrum, and so from the data."""

from functools import partial

import numpy as np
lazy from scipy import optimize

from ..validation import Array
from .linalg import Spectrum

LOG_LAMBDA_GRID = np.log(10) * np.linspace(-10, 4, 281)  # ln(λ / σ₁)
COST_TOLERANCE = 1e-6  # a shallower minimum of the cost is a plateau's rounding error
DISCREPANCY_FACTOR = 1.1  # one noise realization may well exceed its mean size


def compute_evidence_cost(spectrum: Spectrum, log_lam: Array) -> Array:
    """−2 ln(marginal likelihood) up to a constant, at the best noise variance for each ln(λ/σ₁)."""
    squares, log_determinant = spectrum.compute_evidence_terms(spectrum.sigma[0] * np.exp(log_lam))
    return spectrum.row_count * np.log(squares) + log_determinant


def maximize_evidence(spectrum: Spectrum) -> tuple[float, str]:
    """The λ of greatest marginal likelihood, and whether that is an interior maximum."""
    if spectrum.data_power == 0:
        return float(spectrum.sigma[0]), "the data are all zero, so every λ gives the same field"
    compute_cost, grid = partial(compute_evidence_cost, spectrum), LOG_LAMBDA_GRID
    # There may be several local minima, and the grid alone cannot rank two of nearly equal cost.
    costs = compute_cost(grid)
    minima = 1 + np.flatnonzero((costs[1:-1] <= costs[:-2]) & (costs[1:-1] <= costs[2:]))
    minima = minima[costs[minima] < min(costs[0], costs[-1]) - COST_TOLERANCE]
    if len(minima):
        refined = [
            optimize.minimize_scalar(compute_cost, bounds=grid[[i - 1, i + 1]]) for i in minima
        ]
        log_lam, stopped = min(refined, key=lambda r: r.fun).x, "λ maximizes the evidence"
    elif costs[0] < costs[-1] + COST_TOLERANCE:
        log_lam, stopped = grid[0], "no optimum: the data show no noise, so λ is the least tried"
    else:
        log_lam, stopped = grid[-1], "no optimum: the data look like noise alone, so û is near 0"
    return float(spectrum.sigma[0] * np.exp(log_lam)), stopped


def compute_squared_misfit(spectrum: Spectrum, lam: float) -> float:
    """The squared relative misfit that this λ leaves."""
    residual = spectrum.beta / (1 + (spectrum.sigma / lam) ** 2)
    return float(np.sum(abs(residual) ** 2) + spectrum.residual_floor) / (spectrum.data_power or 1)


def match_discrepancy(spectrum: Spectrum, noise: float) -> float:
    """The λ at which the relative misfit is DISCREPANCY_FACTOR times the noise's own, δ/√3."""
    if spectrum.data_power == 0:
        return float(spectrum.sigma[0])

    def compute_implied_noise(log_lam: float) -> float:
        """The noise level for which this λ would be the answer. It rises with λ."""
        lam = spectrum.sigma[0] * np.exp(log_lam)
        return np.sqrt(3 * compute_squared_misfit(spectrum, lam)) / DISCREPANCY_FACTOR

    bounds = LOG_LAMBDA_GRID[[0, -1]]
    minimum, maximum = map(compute_implied_noise, bounds)
    if not minimum <= noise <= maximum:
        cause = "no field fits the data that well" if noise < minimum else "that leaves no signal"
        raise ValueError(
            f"noise is {noise:g}, but {cause}. Pass a fraction between {minimum:.2g} and "
            f"{maximum:.2g} (0.01 for 1 %), or leave it out to choose λ from the data alone."
        )
    log_lam = optimize.brentq(lambda log_lam: compute_implied_noise(log_lam) - noise, *bounds)
    return float(spectrum.sigma[0] * np.exp(log_lam))
