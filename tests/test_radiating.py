"""The "radiating" prior and its far field, and the default prior on data that radiate."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import bknn_helpers as bk
from bknn_helpers.bayes.surface import orient_away
from bknn_helpers.course.plate import MICROPHONES, UP, Plate, build_grid
from bknn_helpers.geometry import spread_directions


def compute_error(estimate, exact):
    return np.linalg.norm(estimate - exact) / np.linalg.norm(exact)


def compute_coverage(estimate, std, exact):
    return np.mean(np.abs(estimate - exact) < 1.73 * std)


def add_noise(u, level=0.01, seed=0):
    errors = np.random.default_rng(seed).normal(size=(len(u), 2)) @ [1, 1j] / np.sqrt(2)
    return u + level * np.sqrt(np.mean(np.abs(u) ** 2)) * errors


def create_monopoles(k, dimension, centre=0, seed=0):
    """Four monopoles' field and positions, and their far field, from the field at a distance."""
    rng = np.random.default_rng(seed)
    positions = centre + rng.uniform(-0.2, 0.2, (4, dimension))
    terms = list(zip(rng.normal(size=(4, 2)) @ [1, 1j], positions, strict=True))
    field = bk.Field(
        dimension,
        lambda x: sum(a * bk.point_source(k, s).u(x) for a, s in terms),
        lambda x, n: sum(a * bk.point_source(k, s).dudn(x, n) for a, s in terms),
    )
    r = 1e8
    return (
        field,
        positions,
        lambda d: field.u(r * d) * r ** (dimension / 2 - 0.5) / np.exp(1j * k * r),
    )


def create_problem(k, sensors, u, surface=None):
    surface = sensors[:0] if surface is None else surface
    values = np.append(u, np.full(len(surface), np.nan))
    return bk.CauchyProblem(bk.Helmholtz(k), np.vstack([sensors, surface]), values)


def solve(problem, **options):
    return bk.solve_bayes(problem, "radiating", **{"time_convention": "-iwt"} | options)


def create_cube(count, half_side):
    face = build_grid((count, count), (2, 2), z=1)
    faces = [np.roll(face * [1, 1, sign], axis, 1) for axis in range(3) for sign in (1, -1)]
    return half_side * np.vstack(faces)


@pytest.fixture(scope="module")
def plate_solution():
    return solve(Plate(700).create_problem())


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("geometry", ["sensors alone", "surface", "sources", "inexact sources"])
def test_far_field_of_monopoles_is_within_one_percent_far_from_the_origin(dimension, geometry):
    centre = np.array([30, -4, 7])[:dimension]
    field, positions, compute_far_field = create_monopoles(6, dimension, centre)
    sensors = centre + spread_directions(dimension, 70 * dimension)
    surface = centre + 0.45 * spread_directions(dimension, 100 * dimension)
    problem = create_problem(
        6, sensors, add_noise(field.u(sensors)), surface if geometry == "surface" else None
    )
    sources = {"sources": positions, "inexact sources": positions + 0.02}.get(geometry)
    solution, d = solve(problem, sources=sources, k_std=0), spread_directions(dimension, 99)
    estimate, std = solution.compute_far_field(2 * d, return_std=True)
    assert solution.warning is None
    assert compute_error(estimate, compute_far_field(d)) < 0.01
    assert compute_coverage(estimate, std, compute_far_field(d)) > 0.85
    assert np.linalg.norm(std) < 0.015 * np.linalg.norm(estimate)


def test_far_field_band_covers_a_wavenumber_that_is_one_percent_off():
    field, _, compute_far_field = create_monopoles(6.06, 3)
    sensors, d = spread_directions(3, 200), spread_directions(3, 99)
    solution = solve(create_problem(6, sensors, add_noise(field.u(sensors))))
    assert compute_coverage(*solution.compute_far_field(d, True), compute_far_field(d)) > 0.9


def test_scattered_sensors_recover_dudn_on_a_box_and_find_a_wrong_k():
    field = create_monopoles(5.05, 3)[0]
    sensors = spread_directions(3, 250) * np.random.default_rng(0).uniform(0.8, 1.6, (250, 1))
    box = create_cube(8, 0.35)
    normals = np.where(np.abs(box) == 0.35, box, 0)
    solution = solve(create_problem(5, sensors, add_noise(field.u(sensors)), box))
    estimate, exact = solution.dudn(box, normals), field.dudn(box, normals)
    assert solution.k.real == pytest.approx(5.05, abs=0.015)
    assert compute_error(estimate, exact) < 0.2
    assert compute_coverage(estimate, solution.std(box, normals), exact) > 0.85


@pytest.mark.parametrize(("radius", "sign"), [(3, -1), (0.1, 1)])
def test_sources_go_on_the_side_of_a_closed_surface_away_from_the_sensors(radius, sign):
    box, sensors = create_cube(7, 1), radius * spread_directions(3, 40)
    sensors = sensors[sensors[:, 2] > 0]
    assert (sign * np.vecdot(orient_away(box, sensors), box) > 0).all()


def test_plate_velocity_and_far_field_are_recovered_within_their_bands(plate_solution):
    plate = Plate(700)
    x, n, d = plate.nodes, np.tile(UP, (len(plate.nodes), 1)), spread_directions(3, 200)[:90]
    estimate, exact = plate_solution.dudn(x, n), plate.compute_dudn(x)
    assert compute_error(estimate, exact) < 0.11
    assert compute_coverage(estimate, plate_solution.std(x, n), exact) > 0.9
    far_field, std = plate_solution.compute_far_field(d, return_std=True)
    assert compute_error(far_field, plate.compute_far_field(d)) < 0.05
    assert compute_coverage(far_field, std, plate.compute_far_field(d)) > 0.9


def test_a_sheet_has_no_back_lobe_but_a_band_that_allows_one(plate_solution):
    solution = pickle.loads(pickle.dumps(plate_solution))
    (front, back), (_, back_std) = solution.compute_far_field([UP, -UP], return_std=True)
    assert back == 0
    assert back_std == pytest.approx(abs(front), rel=0.05)
    samples = solution.samples([[0, 0, -1]], count=2000)
    assert samples.std() == pytest.approx(solution.std([[0, 0, -1]])[0], rel=0.1)


def test_result_does_not_depend_on_convention_units_orientation_or_normals(plate_solution):
    plate, rotation = Plate(700), Rotation.random(rng=0)
    problem, x = plate.create_problem(), plate.nodes
    points, n = 1000 * rotation.apply(problem.points.copy()) + 50, np.tile(UP, (len(x), 1))
    normals = np.tile(rotation.apply(-UP), (len(points), 1))
    moved = bk.CauchyProblem(bk.Helmholtz(plate.k / 1000), points, problem.u.conj(), normals)
    solution = solve(moved, time_convention="+iwt")
    estimate = -1000 * solution.dudn(points[problem.hidden], normals[problem.hidden]).conj()
    assert compute_error(estimate, plate_solution.dudn(x, n)) < 0.02
    shift = np.exp(-1j * plate.k / 1000 * 50 * rotation.apply(UP).sum())
    expected = 1000 * shift * plate_solution.compute_far_field([UP])
    assert_allclose(solution.compute_far_field([rotation.apply(UP)]).conj(), expected, rtol=0.01)


def test_a_stated_baffle_outlines_a_round_piston():
    k, nodes = 15, build_grid((24, 30), (0.6, 0.48))
    is_piston, fine = np.hypot(*nodes.T[:2]) < 0.15, build_grid((100, 100), (0.3, 0.3))
    r = np.linalg.norm(MICROPHONES[:, None] - fine[np.hypot(*fine.T[:2]) < 0.15], axis=2)
    u = add_noise(-(np.exp(1j * k * r) / r).sum(axis=1) * 0.003**2 / (2 * np.pi))
    problem = create_problem(k, MICROPHONES, u, nodes)
    dudn = np.append(np.full(len(u), np.nan), np.where(is_piston, np.nan, 0))
    solution = solve(replace(problem, normals=np.tile(UP, (len(dudn), 1)), dudn=dudn))
    estimate = solution.dudn(nodes, np.tile(UP, (len(nodes), 1)))
    assert solution.warning is None
    assert compute_error(estimate[np.hypot(*nodes.T[:2]) < 0.12], np.ones(1).repeat(112)) < 0.15
    assert np.abs(estimate[np.hypot(*nodes.T[:2]) > 0.18]).max() < 0.1


def test_far_field_band_of_a_baffled_piston_covers_the_rayleigh_integral():
    k, fine = 27.5, build_grid((60, 60), (0.16, 0.16))
    sources, directions = fine[np.hypot(*fine.T[:2]) < 0.08], spread_directions(3, 200)[:70]
    r = np.linalg.norm(MICROPHONES[:, None] - sources, axis=2)
    u = add_noise((np.exp(1j * k * r) / r).sum(axis=1))
    solution = solve(create_problem(k, MICROPHONES, u, build_grid((9, 9), (0.2, 0.2))))
    estimate, std = solution.compute_far_field(directions, return_std=True)
    exact = np.exp(-1j * k * directions @ sources.T).sum(axis=1)
    assert compute_error(estimate, exact) < 0.005
    assert compute_coverage(estimate, std, exact) > 0.85


def test_dead_microphones_are_set_aside_and_do_no_harm(plate_solution):
    problem, x = Plate(700).create_problem(), 0.5 * MICROPHONES
    u = problem.u.copy()
    u[[70, 105]] = 0
    solution = solve(replace(problem, u=u))
    assert solution.outliers.tolist() == [70, 105]
    assert compute_error(solution.u(x), plate_solution.u(x)) < 0.02


def test_a_peak_above_a_close_source_is_no_outlier():
    sources = [bk.point_source(27, x) for x in (MICROPHONES[70] * [1, 1, -0.3], [0.1, 0.1, -0.05])]
    u = add_noise(sum(each.u(MICROPHONES) for each in sources))
    solution = solve(create_problem(27, MICROPHONES, u, build_grid((12, 12), (0.5, 0.4))))
    assert len(solution.outliers) == 0


def test_a_wavenumber_per_millimetre_gives_a_warning():
    problem = Plate(700).create_problem()
    with pytest.warns(bk.PoorFitWarning, match="inverse of the points' unit"):
        solve(replace(problem, equation=bk.Helmholtz(problem.equation.k / 1000)))


def test_a_known_velocity_alone_gives_the_radiated_field():
    plate = Plate(700)
    x = plate.nodes
    problem = bk.CauchyProblem(
        bk.Helmholtz(plate.k), x, normals=np.tile(UP, (len(x), 1)), dudn=plate.compute_dudn(x)
    )
    assert compute_error(solve(problem).u(MICROPHONES), plate.compute_u(MICROPHONES)) < 0.03


def test_a_line_of_sensors_with_a_gap_predicts_ahead_in_two_dimensions():
    field, t = create_monopoles(8, 2, np.array([0, -0.4]))[0], np.linspace(-3, 3, 90)
    sensors, surface, ahead = (np.column_stack([t, np.full(90, y)]) for y in (0.3, 0, 0.8))
    u = np.where(np.arange(90) == 40, np.nan, add_noise(field.u(sensors)))
    solution = solve(create_problem(8, sensors, u, surface))
    assert compute_error(solution.u(ahead[15:-15]), field.u(ahead[15:-15])) < 0.03


PLANE = build_grid((12, 12), (2, 2), z=0.6)
PLANE_PROBLEM = create_problem(6, PLANE, add_noise(create_monopoles(6, 3)[0].u(PLANE)))
SHEET = PLANE * [1, 1, 0]


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        (PLANE_PROBLEM, {"time_convention": None}, "network analysers.*COMSOL"),
        (PLANE_PROBLEM, {"time_convention": "iwt"}, "time_convention is 'iwt'"),
        (PLANE_PROBLEM, {}, "where the sources are"),
        (replace(PLANE_PROBLEM, u=abs(PLANE_PROBLEM.u)), {}, "u is real"),
        (replace(PLANE_PROBLEM, equation=bk.ModifiedHelmholtz(1)), {}, "do not travel"),
        (replace(PLANE_PROBLEM, equation=bk.Helmholtz(6 - 0.1j)), {}, "would grow"),
        (create_problem(6, PLANE, PLANE_PROBLEM.u, SHEET[:12]), {}, "do not outline"),
        (
            create_problem(6, spread_directions(3, 144), PLANE_PROBLEM.u, SHEET / 3),
            {},
            "not all on one side",
        ),
    ],
)
def test_bad_input_is_rejected_with_its_cause(problem, options, message):
    with pytest.raises(ValueError, match=message):
        solve(problem, **options)


def test_another_prior_has_no_far_field():
    with pytest.raises(ValueError, match='prior="radiating"'):
        bk.solve_bayes(bk.example(1, nodes=40).problem(0.01), "diffuse").compute_far_field([[1, 0]])


@pytest.mark.parametrize("sources", [None, SHEET])
def test_default_prior_objects_to_values_in_one_plane(sources):
    with pytest.warns(bk.PoorFitWarning, match='one plane.*"radiating"'):
        bk.solve_bayes(PLANE_PROBLEM, sources=sources)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("geometry", ["values", "Cauchy data", "scattered"])
def test_default_prior_objects_to_a_source_inside_the_sensors(dimension, geometry):
    field, n = create_monopoles(4, dimension)[0], spread_directions(dimension, 40 * dimension)
    x = n * (
        np.random.default_rng(0).uniform(0.5, 1.5, (len(n), 1)) if geometry == "scattered" else 1
    )
    dudn = add_noise(field.dudn(x, n), seed=1) if geometry == "Cauchy data" else None
    with pytest.warns(bk.PoorFitWarning, match='"radiating"'):
        bk.solve_bayes(bk.CauchyProblem(bk.Helmholtz(4), x, add_noise(field.u(x)), n, dudn))


def test_default_prior_accepts_values_on_a_closed_boundary_without_a_source():
    x = spread_directions(2, 80)
    problem = create_problem(4, x, add_noise(bk.random_waves(4, 60).u(x)))
    assert bk.solve_bayes(problem).warning is None


@pytest.mark.parametrize("time_convention", [None, "-iwt"])
def test_default_prior_with_known_sources_predicts_outgoing_waves(time_convention):
    (field, positions, _), x = create_monopoles(4, 3), spread_directions(3, 100)
    problem = create_problem(4, x, add_noise(field.u(x)))
    solution = bk.solve_bayes(problem, sources=positions, time_convention=time_convention)
    assert compute_coverage(solution.u(2 * x), solution.std(2 * x), field.u(2 * x)) > 0.9
    assert compute_error(solution.u(2 * x), field.u(2 * x)) < 0.05
