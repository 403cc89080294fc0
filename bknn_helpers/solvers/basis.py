"""Factor the BKM matrix once. Its rank is set by the size of the domain in wavelengths, not by N.

A few dozen plane waves (`quadrature`) make up the general solution between any two nodes, so the
N × N matrices never have to be formed.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..blocks import map_row_blocks
from ..problem import CauchyProblem
from ..validation import Array
from .kernel import bkm_matrix, dirichlet_rows
from .limits import validate_matrix_size
from .linalg import compute_svd
from .quadrature import build_quadrature, count_waves, estimate_degree

# At a Dirichlet eigenvalue of the domain, the knots move inward by this fraction of ℓ: enough to
# restore the lost mode, and too little to lose another.
KNOT_OFFSET = 0.2
MAX_DERIVATIVE_DEFICIT = 1e-4  # away from an eigenvalue, the deficit is about 1e-6
MIN_SIGNIFICANT_NORM = 1e-3  # relative; a weaker mode needs coefficients that amplify the noise


@dataclass(frozen=True, eq=False)
class Basis:
    """The matrices A = AQ Qᴴ and K = Q diag(norms²) Qᴴ. For a real k, K holds u*(sᵢ, sⱼ).

    Otherwise u* is no covariance, and K is a positive counterpart of that matrix.

    Attributes
    ----------
    knots : (nodes, dimension)
        The sources sⱼ.
    Q : (nodes, rank)
        Orthonormal modes of the coefficients. Any part of α outside their span makes no field.
    AQ : (measurements, rank)
        The data that each mode produces.
    norms : (rank,)
        The Herglotz norm of each mode's field. A field's squared norm is αᴴKα.
    """

    knots: Array
    Q: Array
    AQ: Array
    norms: Array

    def predict_data(self, alpha: Array) -> Array:
        """Aα."""
        return self.AQ @ (self.Q.conj().T @ alpha)


def build_basis(problem: CauchyProblem, knots: Array | None = None) -> Basis:
    """The basis of the nodes, through plane waves unless there would be more waves than nodes."""
    equation, knots = problem.equation, problem.points if knots is None else knots
    degree = estimate_degree(problem.k_diameter)
    wave_count = count_waves(problem.dimension, degree)
    validate_matrix_size(problem, max(len(knots), len(problem.b)), min(wave_count, len(knots)))
    if wave_count > len(knots):
        K = dirichlet_rows(equation, knots, knots)
        _, squares, Qh = np.linalg.svd(K, hermitian=not equation.is_lossy)
        Q = Qh.conj().T
        return Basis(knots, Q, bkm_matrix(problem, knots) @ Q, np.sqrt(squares))

    quadrature = build_quadrature(equation.kappa, problem.dimension, degree)
    root = np.sqrt(np.abs(quadrature.weights))
    U, norms, Vt = compute_svd(root * map_row_blocks(quadrature.evaluate, knots - problem.centre))
    amplitudes = (quadrature.weights / root)[:, None] * Vt.T * norms  # of each wave, in each mode

    def evaluate_modes(points: Array, *normals: Array) -> Array:
        return quadrature.evaluate(points - problem.centre, *normals) @ amplitudes

    return Basis(knots, U.conj(), problem.observe(partial(map_row_blocks, evaluate_modes)), norms)


def build_complete_basis(problem: CauchyProblem) -> Basis:
    """The basis of the nodes or, if k is an eigenvalue of the domain, of knots a little inside.

    A mode that vanishes at every knot is no sum of their waves, although sensors of ∂u/∂n see it.
    """
    basis = build_basis(problem)
    # Only a real k can be an eigenvalue.
    if problem.equation.kappa.imag or not problem.has_dudn.any():
        return basis
    if (deficit := _compute_derivative_deficit(problem, basis)) < MAX_DERIVATIVE_DEFICIT:
        return basis
    inward = KNOT_OFFSET * problem.length / problem.radius * (problem.centre - problem.points)
    moved = build_basis(problem, problem.points + inward)
    return moved if _compute_derivative_deficit(problem, moved) < deficit / 10 else basis


def _compute_derivative_deficit(problem: CauchyProblem, basis: Basis) -> float:
    """The fraction of a diffuse field's mean square ∂u/∂n that the significant modes lack."""
    is_significant = basis.norms > MIN_SIGNIFICANT_NORM * basis.norms.max()
    rows = (
        basis.AQ[problem.has_u.sum() :, is_significant]
        / basis.norms[is_significant]
        / problem.equation.k
    )
    return abs(1 - problem.dimension * np.sum(rows**2) / len(rows))
