"""Levenberg–Marquardt steps with second-order corrections."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg

from ..validation import Array

MAX_CORRECTION_COUNT = 5  # further ones rarely lower the loss
# μ relative to the largest diagonal entry of JJᵀ: at the start, and where the steps vanish.
INITIAL_DAMPING, MAX_DAMPING = 1e-3, 1e8


def marquardt_steps(
    residual: Callable[[Array], Array], jacobian: Callable[[Array], Array], w: Array
) -> Iterator[tuple[Array, float]]:
    """Yield w and ‖residual(w)‖² after each step, until no step lowers it.

    A step minimizes ‖r + JΔ‖² + μ‖Δ‖². The damping μ falls after a success and rises after a
    failure. The linear model misses the remainder r(w + Δ) − r − JΔ, so we measure that, add it to
    r, and solve again with the same J. The first such correction is known as geodesic acceleration.
    """
    r, mu = residual(w), None
    while True:
        J = jacobian(w)
        is_wide = J.shape[0] < J.shape[1]
        gram = J @ J.T if is_wide else J.T @ J
        scale = gram.diagonal().max()
        mu = mu or INITIAL_DAMPING * scale
        while True:
            if not 0 < mu < MAX_DAMPING * scale:
                return
            step, r_new = _compute_corrected_step(residual, w, r, J, gram + mu * np.eye(len(gram)))
            if r_new @ r_new < r @ r:
                break
            mu *= 4
        w, r, mu = w + step, r_new, mu / 3
        yield w, float(r @ r)


def _compute_corrected_step(
    residual: Callable[[Array], Array], w: Array, r: Array, J: Array, damped_gram: Array
) -> tuple[Array, Array]:
    """The best step at one damping and its residual, or a zero step if none helps."""
    try:
        cholesky = linalg.cho_factor(damped_gram, check_finite=False)
    except linalg.LinAlgError:  # too little damping to outweigh rounding
        return np.zeros_like(w), r

    def solve_damped(r: Array) -> Array:
        if J.shape[0] < J.shape[1]:
            return -J.T @ linalg.cho_solve(cholesky, r, check_finite=False)
        return -linalg.cho_solve(cholesky, J.T @ r, check_finite=False)

    step = solve_damped(r)
    r_new = residual(w + step)
    for _ in range(MAX_CORRECTION_COUNT):
        corrected = solve_damped(r_new - J @ step)
        r_corrected = residual(w + corrected)
        if not r_corrected @ r_corrected < r_new @ r_new:
            break
        step, r_new = corrected, r_corrected
    return step, r_new
