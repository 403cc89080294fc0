"""Every derivative against finite differences, and every exact field against its equation."""

import autograd.numpy as anp
import differences
import numpy as np
import pytest
from autograd import elementwise_grad, grad
from numpy.testing import assert_allclose

import bknn_helpers as bk
from bknn_helpers.solvers import bknn, kernel, network, pinn, training
from bknn_helpers.solvers.backpropagation import create_input_jet, propagate_jet

each_activation = pytest.mark.parametrize("activation", ["arctan", "sine"])
each_dimension = pytest.mark.parametrize("dimension", [2, 3])


@each_dimension
def test_neumann_rows_are_the_derivative_of_dirichlet_rows(dimension):
    equation = bk.Helmholtz(2.3)
    points, normals = differences.sample_points_and_directions(dimension)
    sources = np.vstack([points[:5], 2 * points[5:]])  # the first 5 coincide with points: r = 0
    expected = differences.estimate_directional_derivative(
        lambda x: kernel.dirichlet_rows(equation, x, sources), points, normals
    )
    assert_allclose(kernel.neumann_rows(equation, points, normals, sources), expected, atol=1e-8)


def create_knot_solution(dimension):
    points, _ = differences.sample_points_and_directions(dimension, seed=1)
    problem = bk.CauchyProblem(bk.Helmholtz(2.3), points, u=points[:, 0] + 1j)
    return bk.solve_mpi(problem, tol=0.1)


EXACT_FIELDS = {
    **{f"example {n}": (bk.example(n).equation.k, bk.example(n).exact) for n in (1, 2, 3, 4)},
    "waves 2-D": (3, bk.plane_waves(3, [[1, 2], [-3, 1]], [1, 2j])),
    "waves 3-D": (3, bk.plane_waves(3, [[1, 2, 5]], [1j]).real_part()),
    "source 2-D": (3, bk.point_source(3, [2, 1])),
    "source 3-D": (3, bk.point_source(3, [2, 1, 0])),
    "lossy waves": (3 + 1j, bk.plane_waves(3 + 1j, [[1, 2]], [1])),
    "lossy source 2-D": (3 + 0.3j, bk.point_source(3 + 0.3j, [2, 1])),
    "lossy source 3-D": (3 - 0.3j, bk.point_source(3 - 0.3j, [2, 1, 0])),
    "knots 2-D": (2.3, create_knot_solution(2)),
    "knots 3-D": (2.3, create_knot_solution(3)),
}


@pytest.mark.parametrize("name", EXACT_FIELDS)
def test_field_solves_the_equation_and_dudn_matches_finite_differences(name):
    k, field = EXACT_FIELDS[name]
    points, normals = differences.sample_points_and_directions(field.dimension)
    assert np.abs(field.u(points)).max() > 0.05
    assert_allclose(
        differences.estimate_laplacian(field.u, points), -(k**2) * field.u(points), atol=1e-4
    )
    expected = differences.estimate_directional_derivative(field.u, points, normals)
    assert_allclose(field.dudn(points, 7 * normals), expected, atol=1e-8)


@each_dimension
@pytest.mark.parametrize("layers", [1, 4])
@each_activation
def test_propagated_jet_matches_finite_differences(dimension, layers, activation):
    weights = network.initial_weights(dimension, 2, layers=layers, width=5, seed=3)
    weights = [(omega, g + 0.2) for omega, g in weights]
    points, normals = differences.sample_points_and_directions(dimension)
    jet, _ = propagate_jet(weights, create_input_jet(points, with_derivatives=True), activation)
    value, gradient, laplacian = jet[0], jet[1:-1], jet[-1]

    def evaluate_network(x):
        return network.forward(weights, x, activation)

    assert_allclose(value, evaluate_network(points))
    normal_derivative = np.sum(gradient * normals.T[:, None], axis=0)
    assert_allclose(
        normal_derivative,
        differences.estimate_directional_derivative(evaluate_network, points, normals),
        atol=1e-8,
    )
    assert_allclose(
        laplacian, differences.estimate_laplacian(evaluate_network, points, h=2e-4), 1e-5, 1e-5
    )


def create_mixed_data_problem(dimension, k):
    """Complex data, with u at some nodes, ∂u/∂n at others, and both or neither at the rest."""
    points, normals = differences.sample_points_and_directions(dimension)
    index = np.arange(len(points))
    u, dudn = np.where(index < 12, 1 + 0.1j * index, np.nan), np.where(index % 3, np.nan, 0.5j)
    return bk.CauchyProblem(bk.Helmholtz(k), points, u=u, normals=normals, dudn=dudn)


def compute_data_loss(problem, function):
    x, has_dudn = problem.points, problem.has_dudn
    dudn = differences.estimate_directional_derivative(
        function, x[has_dudn], problem.normals[has_dudn]
    )
    dirichlet = np.nanmean(np.abs(function(x) - problem.u) ** 2)
    return dirichlet + np.mean(np.abs(dudn - problem.dudn[has_dudn]) ** 2)


@each_dimension
@pytest.mark.parametrize("method", ["PINN", "BKNN"])
@pytest.mark.parametrize("k", [1.7, 1.7 + 0.4j])
def test_loss_matches_the_paper_and_its_derivatives_match_finite_differences(dimension, method, k):
    problem = create_mixed_data_problem(dimension, k)
    weights = network.initial_weights(dimension, 2, layers=2, width=3, seed=0)

    def evaluate_network(x):
        return [1, 1j] @ network.forward(weights, x)

    if method == "PINN":
        collocation = problem.points[:7] / 2
        loss, x = (
            pinn.pinn_loss(problem, collocation),
            np.vstack([collocation, problem.points[problem.hidden]]),
        )
        residual = differences.estimate_laplacian(
            evaluate_network, x, h=2e-4
        ) + k**2 * evaluate_network(x)
        expected = compute_data_loss(problem, evaluate_network) + np.mean(np.abs(residual) ** 2)
    else:
        loss, s = bknn.bknn_loss(problem), problem.points
        expected = compute_data_loss(
            problem, lambda x: kernel.dirichlet_rows(problem.equation, x, s) @ evaluate_network(s)
        )
    assert_allclose(loss(weights), expected, rtol=1e-6)

    flat_weights, unflatten = network.flatten(weights)
    expected_gradient = [
        differences.estimate_directional_derivative(lambda w: loss(unflatten(w)), flat_weights, e)
        for e in np.eye(len(flat_weights))
    ]
    assert_allclose(
        grad(lambda w: loss(unflatten(w)))(flat_weights), expected_gradient, rtol=1e-5, atol=1e-7
    )

    def compute_flat_residual(w):
        return loss.compute_residual(unflatten(w)).ravel()

    columns = [
        differences.estimate_directional_derivative(compute_flat_residual, flat_weights, e)
        for e in np.eye(len(flat_weights))
    ]
    assert_allclose(loss.compute_jacobian(weights), np.transpose(columns), rtol=1e-5, atol=1e-7)


def create_reference_loss(method, problem, collocation, activation):
    """The paper's loss as autograd traces it, with dense matrices and nested derivatives."""
    x, n, B1 = problem.points, problem.normals, problem.has_u
    if method == "BKNN":
        A = kernel.bkm_matrix(problem)
        return lambda w: anp.sum((A @ network.forward(w, x)[0] - problem.b) ** 2) / B1.sum()

    def compute_loss(weights):
        def evaluate(points):
            return network.forward(weights, points, activation)[0]

        gradient, interior = elementwise_grad(evaluate), np.vstack([x[~B1], collocation])
        second_derivatives = [
            elementwise_grad(lambda y, a=a: gradient(y)[:, a])(interior)[:, a] for a in (0, 1)
        ]
        residuals = [
            evaluate(x[B1]) - problem.u[B1],
            anp.sum(gradient(x[B1]) * n[B1], axis=1) - problem.dudn[B1],
            sum(second_derivatives) + problem.equation.k**2 * evaluate(interior),
        ]
        return sum(anp.mean(residual**2) for residual in residuals)

    return compute_loss


@pytest.mark.parametrize(
    ("method", "activation"), [("BKNN", "arctan"), ("PINN", "arctan"), ("PINN", "sine")]
)
def test_gradient_and_iterates_match_autograd(method, activation):
    case = bk.example(3, nodes=60)
    problem, collocation = case.problem(0.03), case.interior(40)
    reference_loss = create_reference_loss(method, problem, collocation, activation)
    is_bknn = method == "BKNN"
    loss = bknn.bknn_loss(problem) if is_bknn else pinn.pinn_loss(problem, collocation, activation)
    initial_weights = network.initial_weights(2, 1, layers=6, width=6, seed=0)

    expected = network.flatten(grad(reference_loss)(initial_weights))[0]
    actual = network.flatten(loss.compute_value_and_gradient(initial_weights)[1])[0]
    assert_allclose(actual, expected, atol=1e-12 * abs(expected).max())
    actual_run, reference_run = (
        training.train(L, initial_weights, "L-BFGS-B", 15) for L in (loss, reference_loss)
    )
    assert_allclose(actual_run.history, reference_run.history, rtol=1e-7)
