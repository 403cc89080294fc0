import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bknn_helpers as bk

NAN = np.nan
VALID_ARGUMENTS = {
    "points": [[0, 0], [1, 0], [1, 1], [0, 2]],
    "u": [1, 2, NAN, NAN],
    "normals": [[0, -2], [3, 4], [NAN, NAN], [0, 1]],
    "dudn": [5, 6, NAN, NAN],
}


def create_problem(**overrides):
    return bk.CauchyProblem(**{"equation": bk.Helmholtz(1), **VALID_ARGUMENTS, **overrides})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"points": np.transpose(VALID_ARGUMENTS["points"])}, "points has shape .2, 4.*transpose"),
        ({"points": [0, 1, 2, 3]}, "points has shape .4,.*column_stack"),
        ({"points": np.zeros((4, 4))}, "points has shape .4, 4"),
        ({"points": [[0, 0], [1], [1, 1], [0, 2]]}, "points is not an array.*equal length"),
        ({"points": [[0, 0], [1, NAN], [1, 1], [0, 2]]}, "points has NaN in row 1"),
        ({"points": [[0, 0], [1, 0], [np.inf, 1], [0, 2]]}, "points is infinite in row 2"),
        ({"points": 1j * np.ones((4, 2))}, "points is complex"),
        ({"u": [1, 2]}, "u has length 2 but points has length 4.*NaN"),
        ({"u": np.ones((4, 1))}, "u has shape .4, 1.*ravel"),
        ({"u": [1, -np.inf, 0, np.inf]}, "u is infinite in row 1 and 1 more"),
        ({"u": ["a", "b", "c", "d"]}, "u is not an array of numbers"),
        ({"u": pd.Series(["1,5", "2", None, None])}, "u is not an array of numbers"),
        ({"u": [True, False, True, True]}, "u is not an array of numbers"),
        ({"dudn": [1, 2, 3]}, "dudn has length 3"),
        ({"normals": None}, "dudn was given without normals"),
        ({"dudn": [1, 2, 3, 4]}, "normals has NaN in row 2.*dudn needs a normal"),
        ({"normals": np.zeros((4, 2))}, "normals is the zero vector in row 0"),
        ({"normals": np.ones((4, 3))}, r"normals has shape \(4, 3\), not \(n, 2\)"),
        ({"normals": np.ones((3, 2))}, "normals has length 3"),
        ({"u": None, "dudn": None}, "Nothing was measured"),
        ({"u": [NAN] * 4, "dudn": [NAN] * 4}, "Nothing was measured"),
        ({"equation": 2.0}, r"equation is 2.0.*Helmholtz\(k\)"),
        ({"equation": bk.Helmholtz}, r"not an equation.*Helmholtz\(k\)"),
    ],
)
def test_invalid_input_error_names_argument_cause_and_remedy(overrides, message):
    with pytest.raises(ValueError, match=message):
        create_problem(**overrides)


@pytest.mark.parametrize(
    "k", [0, -1, NAN, np.inf, 1j, -2 + 1j, complex(2, NAN), "2", None, True, [1, 2]]
)
def test_k_must_have_a_positive_real_part(k):
    with pytest.raises(ValueError, match=r"k is .*is positive"):
        bk.Helmholtz(k)


@pytest.mark.parametrize("k", [2, np.float32(2), np.int64(2), np.array(2.0), 2 + 0j])
def test_k_accepts_any_real_type(k):
    assert bk.Helmholtz(k) == bk.Helmholtz(2.0)


@pytest.mark.parametrize(
    "u",
    [
        (1, 2, None, None),
        [1, 2, pd.NA, pd.NA],
        np.ma.array([1, 2, 3, 4], mask=[0, 0, 1, 1]),
        np.ma.masked_invalid([1, 2, np.inf, NAN]),
        pd.Series([1, 2, None, None], dtype="Int64", index=[9, 3, 7, 5]),
        pd.Series([1, 2, None, None], dtype="Float32"),
    ],
)
def test_every_missing_value_marker_becomes_nan(u):
    problem = create_problem(u=u)
    assert_array_equal(problem.u, VALID_ARGUMENTS["u"])
    assert problem.u.dtype == float


def test_dataframes_and_complex_values_are_accepted():
    normals = pd.DataFrame(VALID_ARGUMENTS["normals"]).convert_dtypes()
    problem = create_problem(
        points=pd.DataFrame(VALID_ARGUMENTS["points"]), normals=normals, u=[1j, 2, pd.NA, None]
    )
    assert_allclose(problem.normals, [[0, -1], [0.6, 0.8], [NAN, NAN], [0, 1]])
    assert_array_equal(problem.b, [1j, 2, 5, 6])
    assert list(problem.hidden) == [False, False, True, True]


def test_inputs_are_copied_and_not_modified():
    arrays = {name: np.array(values, dtype=float) for name, values in VALID_ARGUMENTS.items()}
    problem = create_problem(**arrays)
    bk.solve_mpi(problem).dudn(arrays["points"][:2], arrays["normals"][:2])
    for name, array in arrays.items():
        assert_array_equal(array, VALID_ARGUMENTS[name])
        assert array.flags.writeable
        assert not np.shares_memory(array, getattr(problem, name))
        assert not getattr(problem, name).flags.writeable


def test_noise_is_multiplicative_uniform_and_seeded():
    case = bk.example(1, nodes=4000)
    exact, noisy = case.problem().b, case.problem(noise=0.05, seed=3).b
    xi = (noisy / exact - 1) / 0.05
    assert np.abs(xi).max() <= 1
    assert np.std(xi) == pytest.approx(3**-0.5, rel=0.03)
    assert abs(np.corrcoef(xi[:2000], xi[2000:])[0, 1]) < 0.06
    assert_array_equal(noisy, case.problem(noise=0.05, seed=3).b)
    assert not np.array_equal(noisy, case.problem(noise=0.05, seed=4).b)
