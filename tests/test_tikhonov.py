import numpy as np
import pytest
from markers import allow_poor_fit
from numpy.testing import assert_allclose
from scipy import stats

import bknn_helpers as bk
from bknn_helpers.solvers.kernel import bkm_matrix, dirichlet_rows
from bknn_helpers.solvers.linalg import Spectrum
from bknn_helpers.solvers.parameter_choice import maximize_evidence


@pytest.mark.parametrize("dimension", [2, 3])
@allow_poor_fit
def test_given_parameter_solves_the_dense_normal_equations(dimension):
    create_boundary = bk.polar_curve if dimension == 2 else bk.polar_surface
    wave = bk.plane_waves(5, [[1, 2, 2][:dimension]], [1])
    problem = bk.Case(create_boundary(lambda d: 1.0, nodes=12), bk.Helmholtz(5), wave).problem(0.05)
    scale = np.repeat([1, 1 / 5], 6)
    A, b = scale[:, None] * bkm_matrix(problem), scale * problem.b
    K = dirichlet_rows(problem.equation, problem.points, problem.points)
    expected = np.linalg.solve(A.T @ A + 0.3**2 * K, A.T @ b)
    assert_allclose(bk.solve_tikhonov(problem, parameter=0.3).alpha, expected, atol=1e-8)


def test_default_parameter_maximizes_the_marginal_likelihood():
    boundary = bk.example(3, nodes=40).boundary
    u = bk.point_source(3, [2, 1]).u(boundary.points).real
    u += np.random.default_rng(0).normal(0, 0.02, 40)
    problem = bk.CauchyProblem(bk.Helmholtz(3), boundary.points, u)
    K = dirichlet_rows(problem.equation, problem.points, problem.points)

    def compute_log_likelihood(lam):
        C = K + lam**2 * np.eye(40)
        return stats.multivariate_normal(cov=C * (u @ np.linalg.solve(C, u)) / 40).logpdf(u)

    max_log_likelihood = compute_log_likelihood(bk.solve_tikhonov(problem).parameter)
    assert max_log_likelihood >= max(map(compute_log_likelihood, np.logspace(-3, 2, 200))) - 1e-6


def test_evidence_search_finds_the_global_of_two_optima():
    sigma, grid = np.repeat([1, 1e-4], 5), np.logspace(-8, 2, 20_001)
    selected_optima = set()
    for weak_amplitude in np.linspace(1, 6, 51):  # of the last 5 modes, in units of the noise
        beta = np.repeat([100, weak_amplitude], 5)
        variances = 1 + (sigma / grid[:, None]) ** 2
        cost = 100 * np.log(np.sum(beta**2 / variances, axis=1) + 90) + np.log(variances).sum(
            axis=1
        )
        lam, stopped = maximize_evidence(Spectrum(sigma, np.eye(10), beta, 90.0, 100))
        assert lam == pytest.approx(grid[cost.argmin()], rel=2e-3)
        assert stopped == "λ maximizes the evidence"
        selected_optima.add(bool(lam < 1e-3))
    assert selected_optima == {True, False}


def test_grid_endpoint_is_not_reported_as_an_optimum():
    sigma = np.logspace(0, -3, 8)
    assert "no optimum" in maximize_evidence(Spectrum(sigma, np.eye(8), sigma, 0.0, 50))[1]
    p = bk.example(1).problem()
    alternating_problem = bk.CauchyProblem(p.equation, p.points, (-1.0) ** np.arange(300))
    with pytest.warns(bk.PoorFitWarning):
        assert "noise alone" in bk.solve_tikhonov(alternating_problem).stopped


@pytest.mark.parametrize("noise", [1e-4, 0.03, 0.2])
def test_discrepancy_principle_matches_the_given_noise(noise):
    solution = bk.solve_tikhonov(bk.example(3).problem(noise), noise=noise)
    assert solution.misfit == pytest.approx(1.1 * noise / 3**0.5, rel=1e-4)


@pytest.mark.parametrize("k", [6, 8, 10])
def test_error_is_bounded_for_every_noise_realization_at_high_k(k):
    case = bk.Case(bk.example(3).boundary, bk.Helmholtz(k), bk.point_source(k, [0, 3]).real_part())
    errors = [case.mse(bk.solve_tikhonov(case.problem(0.01, seed))) for seed in range(30)]
    assert max(errors) < np.mean(case.exact.u(case.hidden_points) ** 2)
    assert max(errors) < 30 * np.median(errors)


@pytest.mark.parametrize(("length_scale", "value_scale"), [(1e3, 1e9), (1e-3, 1e-9)])
def test_solution_is_invariant_to_units_and_translation(length_scale, value_scale):
    case = bk.example(4)
    p, x = case.problem(0.02), case.hidden_points
    transformed_problem = bk.CauchyProblem(
        bk.Helmholtz(1 / length_scale),
        length_scale * (p.points + 3000),
        value_scale * p.u,
        p.normals,
        value_scale / length_scale * p.dudn,
    )
    actual = bk.solve_tikhonov(transformed_problem).u(length_scale * (x + 3000)) / value_scale
    assert_allclose(actual, bk.solve_tikhonov(p).u(x), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": 0.01, "parameter": 1}, "both given"),
        ({"noise": 3}, "noise is 3.*leaves no signal.*0.01 for 1 %"),
        ({"noise": 0.001}, "no field fits the data that well"),
        ({"parameter": -1}, "parameter is -1"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(ValueError, match=message):
        bk.solve_tikhonov(bk.example(3).problem(0.03), **options)
