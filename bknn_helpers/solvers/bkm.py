"""The boundary knot method, plain and with the Moore–Penrose inverse."""

import numpy as np
from scipy import linalg

from ..problem import CauchyProblem, validate_problem
from ..solution import Solution
from ..validation import Array, as_number
from .basis import build_basis
from .kernel import bkm_matrix, create_knot_field
from .limits import validate_matrix_size
from .linalg import compute_spectrum
from .residual_checks import check_fit


def solve_bkm(problem: CauchyProblem) -> Solution:
    """Solve Aα = b with no regularization: by LU if A is square, else by QR.

    This is the paper's baseline. It is accurate on exact data; on noisy data it fails, by an
    amount that depends on rounding errors and so differs between computers.
    """
    validate_problem(problem)
    knots = problem.points
    validate_matrix_size(problem, len(problem.b), len(knots), "Use solve_mpi or solve_tikhonov.")
    A = bkm_matrix(problem)
    try:
        alpha = _solve_untruncated(A, problem.b)
    except np.linalg.LinAlgError as error:
        raise ValueError(
            "problem has an exactly singular BKM matrix, as repeated nodes or a very small k "
            "can cause. Use solve_mpi, which needs no inverse."
        ) from error
    fit = check_fit(problem, create_knot_field(problem, alpha, knots), A @ alpha)
    return Solution(**fit, method="BKM", alpha=alpha, knots=knots)


def solve_mpi(problem: CauchyProblem, tol: float = 1e-3) -> Solution:
    """Solve Aα = b as α = A⁺b, ignoring the singular values of A that are at most `tol`.

    `tol` is absolute, as in MATLAB's ``pinv(A, tol)``, which the paper uses. A good value depends
    on the noise, the number of nodes and the unit of length.
    """
    validate_problem(problem)
    tol = as_number("tol", tol, allow_zero=True)
    basis = build_basis(problem)
    spectrum = compute_spectrum(basis.AQ, problem.b)
    rank = int(np.sum(spectrum.sigma > tol))
    amplitudes = spectrum.Vt[:rank].conj().T @ (spectrum.beta[:rank] / spectrum.sigma[:rank])
    alpha, knots = basis.Q @ amplitudes, basis.knots
    fit = check_fit(problem, create_knot_field(problem, alpha, knots), basis.AQ @ amplitudes)
    return Solution(**fit, method="BKM-MPI", alpha=alpha, knots=knots, parameter=tol, rank=rank)


def _solve_untruncated(A: Array, b: Array) -> Array:
    row_count, column_count = A.shape
    if row_count == column_count:
        return np.linalg.solve(A, b)
    if row_count > column_count:  # least squares
        Q, R = linalg.qr(A, mode="economic")
        return linalg.solve_triangular(R, Q.conj().T @ b)
    Q, R = linalg.qr(A.conj().T, mode="economic")  # the solution of least norm
    return Q @ linalg.solve_triangular(R, b, trans="C")
