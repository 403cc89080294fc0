import numpy as np
import pytest
import scipy.linalg
from markers import allow_poor_fit
from numpy.testing import assert_allclose

import bknn_helpers as bk
from bknn_helpers.solvers.basis import build_basis
from bknn_helpers.solvers.kernel import bkm_matrix, dirichlet_rows
from bknn_helpers.solvers.linalg import compute_spectrum


@pytest.mark.parametrize("k", [1e-3, 0.5, 3, 20, 150])
@pytest.mark.parametrize("dimension", [2, 3])
def test_factors_reproduce_the_dense_matrices(dimension, k):
    rng = np.random.default_rng(0)
    points, normals = rng.uniform(-0.5, 0.5, (2, 400, dimension))
    u, dudn = np.where(rng.random((2, 400)) < 0.5, 1.0, np.nan)
    problem = bk.CauchyProblem(bk.Helmholtz(k), points + 7, u, normals, dudn)
    basis = build_basis(problem)
    K = dirichlet_rows(problem.equation, problem.points, problem.points)
    assert_allclose(basis.Q.T @ basis.Q, np.eye(len(basis.norms)), atol=1e-12)
    assert_allclose(basis.Q * basis.norms**2 @ basis.Q.T, K, atol=1e-12)
    assert_allclose(basis.AQ @ basis.Q.T, bkm_matrix(problem), atol=1e-12 * max(k, 1))


def test_spectrum_of_a_tall_matrix_matches_the_direct_svd():
    M = np.random.default_rng(0).normal(size=(10_001, 7)) * np.logspace(0, -9, 7)
    spectrum = compute_spectrum(M, M @ np.ones(7))
    assert_allclose(spectrum.sigma, scipy.linalg.svdvals(M), rtol=1e-6)
    assert_allclose(spectrum.Vt.T @ (spectrum.beta / spectrum.sigma), 1, rtol=1e-5)


def test_rank_is_independent_of_node_count():
    coarse_basis, fine_basis = (
        build_basis(bk.example(3, nodes=nodes).problem()) for nodes in (300, 30_000)
    )
    assert len(coarse_basis.norms) == len(fine_basis.norms) < 50


@pytest.mark.parametrize("relative_tol", [1e-9, 1e-6, 1e-3])
@pytest.mark.parametrize("example_number", [1, 2, 3, 4])
@allow_poor_fit
def test_mpi_matches_the_dense_pseudoinverse(example_number, relative_tol):
    case = bk.example(example_number, nodes=500)
    problem = case.problem(0.01)
    A = bkm_matrix(problem)
    tol = relative_tol * np.linalg.norm(A, 2)
    U, sigma, Vt = scipy.linalg.svd(A)
    is_kept = sigma > tol
    alpha = Vt[is_kept].T @ (U.T[is_kept] @ problem.b / sigma[is_kept])
    expected = dirichlet_rows(case.equation, case.hidden_points, problem.points) @ alpha
    assert_allclose(bk.solve_mpi(problem, tol).u(case.hidden_points), expected, atol=1e-6)
