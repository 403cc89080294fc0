import numpy as np
import pytest
from numpy.testing import assert_allclose

import bknn_helpers as bk

L_SHAPE = np.array([[0, 0], [4, 0], [4, 1], [1, 1], [1, 3], [0, 3]])


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e3, 4e6)])
def test_ellipse_normals_are_independent_of_orientation_and_scale(direction, scale, shift):
    curve = bk.parametric_curve(
        lambda t: (scale * 2 * np.cos(t) + shift, scale * np.sin(direction * t)), nodes=37
    )
    gradient = (curve.points - [shift, 0]) / [4, 1]
    expected = gradient / np.linalg.norm(gradient, axis=1, keepdims=True)
    assert_allclose(curve.normals, expected, atol=1e-7)


def test_ellipsoid_normals_and_interior():
    axes = np.array([1, 2, 0.5])
    surface = bk.polar_surface(lambda d: 1 / np.linalg.norm(d / axes, axis=1), nodes=90)
    gradient = surface.points / axes**2
    expected = gradient / np.linalg.norm(gradient, axis=1, keepdims=True)
    assert_allclose(surface.normals, expected, atol=1e-8)
    radii = np.linalg.norm(surface.interior(4000) / axes, axis=1)
    assert radii.max() < 1
    assert np.mean(radii < 0.5) == pytest.approx(1 / 8, abs=0.02)


@pytest.mark.parametrize("vertices", [L_SHAPE, L_SHAPE[::-1], np.vstack([L_SHAPE, L_SHAPE[:1]])])
@pytest.mark.parametrize("nodes", [6, 14, 101])
def test_non_convex_polygon(vertices, nodes):
    def is_inside(points):
        x, y = points.T
        return (x > 0) & (y > 0) & (((x < 4) & (y < 1)) | ((x < 1) & (y < 3)))

    boundary = bk.polygon(vertices, nodes)
    assert boundary.points.shape == (nodes, 2)
    assert is_inside(boundary.points - 0.01 * boundary.normals).all()
    assert not is_inside(boundary.points + 0.01 * boundary.normals).any()
    assert_allclose(np.sort(np.abs(boundary.normals)), [[0, 1]] * nodes)
    assert np.linalg.norm(boundary.points[:, None] - L_SHAPE, axis=2).min() > 0.01
    samples = boundary.interior(3000)
    assert is_inside(samples).all()
    assert np.mean(samples[:, 0] > 1) == pytest.approx(0.5, abs=0.03)


def test_normal_is_nan_at_a_corner():
    diamond = bk.polar_curve(lambda t: 1 / (np.abs(np.cos(t)) + np.abs(np.sin(t))), nodes=8)
    assert np.isnan(diamond.normals[::2]).all()
    assert_allclose(diamond.normals[1], [0.5**0.5] * 2)
    problem = bk.Case(diamond, bk.Helmholtz(1), bk.example(1).exact).problem()
    assert list(problem.has_dudn[:4]) == [False, True, False, True]


def test_normal_is_nan_at_a_cusp():
    cardioid = bk.parametric_curve(lambda t: (1 - np.cos(t)) * np.array([np.cos(t), np.sin(t)]), 12)
    assert list(np.flatnonzero(np.isnan(cardioid.normals[:, 0]))) == [0]


@pytest.mark.parametrize("example_number", [1, 2, 3, 4])
def test_examples_have_outward_normals_and_nodes_at_equal_angles(example_number):
    boundary = bk.example(example_number).boundary
    assert not boundary.contains(boundary.points + 0.01 * boundary.normals).any()
    assert boundary.contains(boundary.points - 0.01 * boundary.normals).all()
    angles = np.unwrap(np.angle(boundary.points @ [1, 1j]))
    assert_allclose(angles, 2 * np.pi * np.arange(300) / 300, atol=1e-12)


def create_l_shape_case(exact):
    return bk.Case(bk.polygon(L_SHAPE), bk.Helmholtz(3), exact)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bk.polygon([[0, 0], [2, 1], [2, 0], [0, 3]]), "vertices crosses itself"),
        (lambda: bk.polygon([[0, 0], [1, 1], [2, 2]]), "no area"),
        (lambda: bk.polygon([[1, 1]] * 3), "no area"),
        (lambda: bk.polygon(L_SHAPE.T), "transposed"),
        (lambda: bk.polygon(L_SHAPE, nodes=5), "nodes is 5.*at least 6"),
        (lambda: bk.polar_curve(np.cos), "radius is not positive"),
        (lambda: bk.polar_curve(lambda t: 1 + t), "does not close"),
        (lambda: bk.polar_curve(lambda t: 1, nodes=2.5), "nodes is 2.5"),
        (lambda: bk.parametric_curve(lambda t: (np.sin(t), np.sin(2 * t))), "crosses itself"),
        (lambda: bk.parametric_curve(lambda t: (np.cos(2 * t), np.sin(2 * t))), "more than once"),
        (lambda: bk.parametric_curve(np.cos), "Return the pair"),
        (lambda: bk.polar_curve(1.0), "radius is 1.0, not a function"),
        (lambda: bk.parametric_curve(L_SHAPE), "use bk.polygon"),
        (lambda: bk.plane_waves(2, [[0, 0]], [1]), "directions is the zero vector"),
        (lambda: bk.plane_waves(2, [[1, 0]], [1, 2]), "amplitudes is"),
        (
            lambda: create_l_shape_case(bk.plane_waves(3.05, [[1, 0]], [1])),
            "exact does not solve.*same k",
        ),
        (lambda: create_l_shape_case(bk.plane_waves(3, [[1, 0, 0]], [1])), "not a 2-D field"),
        (lambda: create_l_shape_case(np.sin), "not a 2-D field"),
        (lambda: bk.example(1).mse(np.ones(150)), "solution is not a field"),
        (lambda: bk.example(5), "1, 2, 3 or 4"),
        (lambda: bk.example(1, share=50), "share is 50"),
        (lambda: bk.example(1).problem(noise=-0.1), "noise is -0.1"),
        (lambda: bk.example(1, share=1).mse(bk.example(1).exact), "No node is hidden"),
    ],
)
def test_invalid_shapes_and_cases_are_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_hole_is_excluded_and_its_normals_point_into_it():
    outer, hole = bk.polar_curve(lambda t: 1.0, 20), bk.polar_curve(lambda t: 0.5, 10)
    pipe = outer.without(hole)
    assert pipe.contains(pipe.points - 0.01 * pipe.normals).all()
    assert not pipe.contains(pipe.points + 0.01 * pipe.normals).any()
    assert np.linalg.norm(pipe.interior(200), axis=1).min() > 0.499
    with pytest.raises(ValueError, match="not wholly inside"):
        hole.without(outer)


def test_hole_that_crosses_a_concave_boundary_is_rejected():
    u_shape = bk.polygon([[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]], 200)
    with pytest.raises(ValueError, match="not wholly inside"):
        u_shape.without(bk.polygon([[0.5, 2], [2.5, 2], [2.5, 2.5], [0.5, 2.5]], 40))
