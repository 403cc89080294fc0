"""`solve_angular_spectrum`, against a Gaussian beam and the Rayleigh integral."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import bknn_helpers as bk
from bknn_helpers.course.plate import UP, Plate, build_grid
from bknn_helpers.holography import propagation
from bknn_helpers.holography.grid import find_grid

K, RAYLEIGH_RANGE = 2 * np.pi, 20
GRID = build_grid((50, 60), (18, 15))
NORMAL = np.array([0.6, -0.48, 0.64])


def compute_beam(x):
    """A point source at a complex position, which is an exact Gaussian beam along +z."""
    r = np.sqrt(x[:, 0] ** 2 + x[:, 1] ** 2 + (x[:, 2] - 1j * RAYLEIGH_RANGE) ** 2)
    r = np.where(r.imag > 0, -r, r)
    return np.exp(1j * K * r - K * RAYLEIGH_RANGE) / r


def compute_error(estimate, exact):
    return np.linalg.norm(estimate - exact) / np.linalg.norm(exact)


def create_problem(points=GRID, noise=0.01):
    u = compute_beam(points)
    errors = np.random.default_rng(0).normal(size=(len(u), 2)) @ [1, 1j]
    return bk.CauchyProblem(bk.Helmholtz(K), points, u + noise * np.std(u) * errors)


SOLUTION = bk.solve_angular_spectrum(create_problem(), UP, "-iwt")
TARGETS = {
    "on the grid": GRID + 5 * UP,
    "close ahead": 0.4 * GRID + 0.2 * UP,
    "behind": GRID - 0.5 * UP,
    "far behind": 0.3 * GRID - 40 * UP,
    "between grid points": 0.37 * GRID + 20 * UP,
    "scattered": np.random.default_rng(0).uniform(-3, 3, (40, 3)),
    "far ahead and wider": 200 * GRID[::50] + 1e4 * UP,
}


@pytest.mark.parametrize("name", TARGETS)
def test_beam_and_its_derivative_are_within_the_noise(name):
    x, step = TARGETS[name], 1e-5 * NORMAL
    derivative = (compute_beam(x + step) - compute_beam(x - step)) / 2e-5
    assert compute_error(SOLUTION.u(x), compute_beam(x)) < 0.015
    assert compute_error(SOLUTION.dudn(x, np.tile(NORMAL, (len(x), 1))), derivative) < 0.015


def test_interpolating_an_oversampled_transform_matches_the_sum(monkeypatch):
    x = TARGETS["between grid points"]
    expected = SOLUTION.u(x)
    monkeypatch.setattr(propagation, "MAX_SUM_COST", 0)
    assert compute_error(SOLUTION.u(x), expected) < 1e-4


def test_order_orientation_units_convention_and_rounding_do_not_matter():
    problem, rotation, x = create_problem(), Rotation.random(rng=1), TARGETS["scattered"]
    rows = np.random.default_rng(0).permutation(len(GRID))
    points = (1000 * rotation.apply(GRID[rows]) + 7).round()
    moved = bk.CauchyProblem(bk.Helmholtz(K / 1000), points, problem.u[rows].conj())
    solution = bk.solve_angular_spectrum(moved, rotation.apply([0.3, 0, 1]), "+iwt")
    assert compute_error(solution.u(1000 * rotation.apply(x) + 7).conj(), SOLUTION.u(x)) < 0.003


@pytest.mark.parametrize(("frequency", "limit"), [(300, 0.15), (700, 0.2), (1500, 0.2)])
def test_plate_velocity_is_recovered_with_a_filter_from_the_data(frequency, limit):
    plate = Plate(frequency)
    solution, x = bk.solve_angular_spectrum(plate.create_problem(), UP, "-iwt"), plate.nodes
    assert compute_error(solution.dudn(x, np.tile(UP, (len(x), 1))), plate.compute_dudn(x)) < limit


def test_lossy_line_in_two_dimensions():
    source, t = bk.point_source(20 + 1j, [0, -0.3]), np.linspace(-4, 4, 101)
    x, ahead = np.column_stack([t, 0 * t]), np.column_stack([t, 0 * t + 0.5])[30:-30]
    problem = bk.CauchyProblem(bk.Helmholtz(20 + 1j), x, source.u(x))
    assert_allclose(
        bk.solve_angular_spectrum(problem, [0, 1], "-iwt").u(ahead), source.u(ahead), rtol=0.01
    )


@pytest.mark.slow
def test_a_million_values_are_propagated_and_are_too_many_for_solve_bayes():
    points = build_grid((1000, 1000), (100, 100))
    problem = create_problem(points)
    solution = bk.solve_angular_spectrum(problem, UP, "-iwt")
    assert compute_error(solution.u(points + 9 * UP), compute_beam(points + 9 * UP)) < 0.01
    with pytest.raises(ValueError, match="scattered distances"):
        solution.u(np.random.default_rng(0).uniform(1, 9, (5000, 3)))
    with pytest.raises(ValueError, match="solve_angular_spectrum"):
        bk.solve_bayes(problem, "radiating", time_convention="-iwt")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(4, 30), st.integers(4, 30), st.floats(0.2, 5), st.integers(0, 99))
def test_any_rectangular_grid_is_recognized(row_count, column_count, aspect, seed):
    points = build_grid((row_count, column_count), (column_count * aspect, row_count))
    rotation = Rotation.random(rng=seed)
    points = rotation.apply(np.random.default_rng(seed).permutation(points))
    grid, indices = find_grid(points, rotation.apply(UP))
    expected = np.transpose(np.unravel_index(indices, grid.shape)) * grid.steps
    assert_allclose(grid.compute_coordinates(points)[:, :2], expected, atol=1e-9)


def test_dead_sensors_are_replaced_and_named():
    problem, x = create_problem(), TARGETS["close ahead"]
    u = problem.u.copy()
    u[[1475, 1830]] = 0
    with pytest.warns(bk.PoorFitWarning, match="No wave explains") as records:
        solution = bk.solve_angular_spectrum(replace(problem, u=u), UP, "-iwt")
    assert str(GRID[1475].round(6).tolist()) in str(records[0].message)
    assert compute_error(solution.u(x), compute_beam(x)) < 0.015


@pytest.mark.parametrize(("factor", "message"), [(1e3, "aliased"), (1e-4, "almost no wave")])
def test_a_wrong_unit_of_k_gives_a_warning(factor, message):
    problem = replace(create_problem(), equation=bk.Helmholtz(factor * K))
    with pytest.warns(bk.PoorFitWarning, match=message):
        bk.solve_angular_spectrum(problem, UP, "-iwt")


def test_values_in_the_wrong_order_give_a_warning():
    problem = create_problem()
    shuffled = replace(problem, u=np.random.default_rng(0).permutation(problem.u))
    with pytest.warns(bk.PoorFitWarning, match="belongs to its position"):
        bk.solve_angular_spectrum(shuffled, UP, "-iwt")


@pytest.mark.parametrize(
    ("points", "direction", "message"),
    [
        (GRID[np.arange(3000) != 77], UP, "1 have no value"),
        (np.vstack([GRID, GRID[77]]), UP, "1 have several"),
        (np.vstack([GRID, GRID + UP]), UP, "no regular planar grid"),
        (GRID + 0.01 * GRID[:, :1] ** 2 * UP, UP, "one plane"),
        (GRID * (1 + 0.002 * GRID**2), UP, "evenly spaced"),
        (GRID + 0.3 * GRID[:, 1:2] * [1, 0, 0], UP, "perpendicular"),
        (np.random.default_rng(0).uniform(-1, 1, (200, 3)) * [1, 1, 0], UP, "solve_bayes"),
        (GRID[:60], UP, "no regular planar grid"),
        (GRID[:5], UP, "5 points"),
        (GRID, [1, 0, 0], "lies in the plane"),
        (GRID, [0, 1], "one vector of 3"),
    ],
)
def test_other_points_are_refused(points, direction, message):
    with pytest.raises(ValueError, match=message):
        bk.solve_angular_spectrum(create_problem(points), direction, "-iwt")


def test_time_convention_is_required():
    with pytest.raises(ValueError, match="time_convention is None"):
        bk.solve_angular_spectrum(create_problem(), UP)
