import pickle

import numpy as np
import pytest
import scipy.linalg
import skfem
from hypothesis import given
from hypothesis import strategies as st
from markers import allow_poor_fit
from numpy.testing import assert_allclose
from scipy import special
from skfem.models import laplace, mass

import bknn_helpers as bk
from bknn_helpers.solvers.kernel import bkm_matrix, dirichlet_rows


def evaluate_bessel_series(k, points):
    """u and ∂u/∂r of Σ cₘ Jₘ(kr) exp(imθ)."""
    z, m = points @ [1, 1j], np.arange(-3, 5)[:, None]
    angular = (1 + 0.3j * m) / (1 + m**2) * np.exp(1j * m * np.angle(z))
    radial = special.jv(m, k * np.abs(z)), k * special.jvp(m, k * np.abs(z))
    return [np.sum(factor * angular, axis=0) for factor in radial]


@pytest.mark.parametrize("measured_count", [24, 30, 45], ids=["wide", "square", "tall"])
@pytest.mark.parametrize("solve", [bk.solve_bkm, lambda p: bk.solve_mpi(p, tol=1e-11)])
def test_cauchy_problem_on_a_disc_matches_a_bessel_series(solve, measured_count):
    theta = 2 * np.pi * np.arange(60) / 60
    circle = np.column_stack([np.cos(theta), np.sin(theta)])
    u, dudr = evaluate_bessel_series(3, circle)
    nan_padding = np.where(np.arange(60) < measured_count, 0, np.nan)
    solution = solve(
        bk.CauchyProblem(bk.Helmholtz(3), circle, u + nan_padding, circle, dudr + nan_padding)
    )
    assert_allclose(solution.u(circle), u, atol=2e-3)
    assert_allclose(solution.dudn(circle, circle), dudr, atol=2e-2)
    assert_allclose(solution.u(circle / 2), evaluate_bessel_series(3, circle / 2)[0], atol=1e-4)


def compute_finite_element_error(refinements):
    k, mesh = 2.0, skfem.MeshTri.init_circle(refinements)
    basis = skfem.Basis(mesh, skfem.ElementTriP1())
    points, boundary_indices = mesh.p.T, mesh.boundary_nodes()
    u = np.zeros(len(points))
    u[boundary_indices] = np.exp(points[boundary_indices, 0]) * (
        1 + points[boundary_indices, 1] ** 2
    )  # not a Helmholtz solution
    system = laplace.assemble(basis) - k**2 * mass.assemble(basis)
    u = skfem.solve(*skfem.condense(system, x=u, D=boundary_indices))

    solution = bk.solve_mpi(
        bk.CauchyProblem(bk.Helmholtz(k), points[boundary_indices], u=u[boundary_indices]),
        tol=1e-10,
    )
    return np.abs(solution.u(points) - u).max() / np.abs(u).max()


def test_finite_elements_converge_to_the_mpi_solution_at_second_order():
    coarse_error, fine_error = compute_finite_element_error(5), compute_finite_element_error(6)
    assert fine_error < 1e-3
    assert coarse_error / fine_error == pytest.approx(4, rel=0.1)


def test_three_dimensions_with_complex_data():
    surface = bk.polar_surface(lambda d: 1 + 0.2 * d[:, 0] * d[:, 1], nodes=300)
    case = bk.Case(surface, bk.Helmholtz(2), bk.plane_waves(2, [[1, 2, 2]], [1]), share=0.6)
    assert case.mse(bk.solve_bkm(case.problem())) < 1e-6
    assert case.mse(bk.solve_mpi(case.problem(noise=0.01))) < 1e-3


@pytest.mark.parametrize("tol", [1e-6, 1e-3, 0.5, 1e3])
@allow_poor_fit
def test_mpi_is_pinv_with_an_absolute_tolerance(tol):
    case = bk.example(2, share=0.3)
    problem = case.problem(noise=0.01)
    inverse, rank = scipy.linalg.pinv(bkm_matrix(problem), atol=tol, rtol=0, return_rank=True)
    solution = bk.solve_mpi(problem, tol=tol)
    expected = (
        dirichlet_rows(case.equation, case.hidden_points, problem.points) @ inverse @ problem.b
    )
    assert solution.rank == rank
    assert_allclose(solution.u(case.hidden_points), expected, atol=1e-6)


@allow_poor_fit
def test_unregularized_bkm_does_not_truncate():
    for case in (bk.example(3), bk.example(2, share=0.3), bk.example(3, share=0.6)):
        assert np.abs(bk.solve_bkm(case.problem(noise=0.01)).alpha).max() > 1e11


@given(
    example_number=st.integers(1, 4),
    angle=st.floats(0, 2 * np.pi),
    shift=st.tuples(st.floats(-1e3, 1e3), st.floats(-1e3, 1e3)),
    order=st.permutations(range(60)),
)
def test_mpi_is_invariant_to_translation_rotation_and_node_order(
    example_number, angle, shift, order
):
    case = bk.example(example_number, nodes=60)
    p, x, n = case.problem(noise=0.02), case.hidden_points, case.hidden_normals
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    transformed_problem = bk.CauchyProblem(
        p.equation,
        p.points[order] @ rotation + shift,
        p.u[order],
        p.normals[order] @ rotation,
        p.dudn[order],
    )
    baseline, solution = bk.solve_mpi(p), bk.solve_mpi(transformed_problem)
    assert_allclose(solution.u(x @ rotation + shift), baseline.u(x), atol=1e-7)
    assert_allclose(
        solution.dudn(x @ rotation + shift, n @ rotation), baseline.dudn(x, n), atol=1e-7
    )


def test_solution_supports_repr_block_evaluation_and_pickling():
    case = bk.example(1)
    solution = pickle.loads(pickle.dumps(bk.solve_mpi(case.problem(noise=0.03))))
    assert solution.misfit == pytest.approx(0.03 / 3**0.5, rel=0.15)
    assert "BKM-MPI" in repr(solution)
    assert "<th>relative misfit</th>" in solution._repr_html_()
    points = case.interior(5000)
    assert_allclose(solution.u(points), case.exact.u(points), atol=0.02)
    assert solution.u(np.empty((0, 2))).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: bk.solve_mpi(p, tol=-1), "tol is -1"),
        (lambda p: bk.solve_mpi(bk.example(1)), "problem is a Case.*case.problem"),
        (lambda p: bk.solve_mpi(p).u([0.1, 0.2]), r"points has shape \(2,\).*\[\[x, y\]\]"),
        (lambda p: bk.solve_mpi(p).u(np.ones((5, 3))), r"not \(n, 2\)"),
        (lambda p: bk.solve_mpi(p).dudn([[0, 0]], [[0, 0]]), "zero vector"),
        (lambda p: bk.solve_bkm(bk.CauchyProblem(p.equation, [[0, 0]] * 2, [1, 2])), "solve_mpi"),
    ],
)
def test_invalid_calls_are_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call(bk.example(1, nodes=20).problem())
