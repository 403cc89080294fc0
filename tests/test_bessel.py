"""The fast spherical Bessel functions, against SciPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from bknn_helpers import bessel


@pytest.mark.parametrize("k", [1, 1 + 0.05j])
def test_spherical_functions_match_scipy(k):
    z = k * np.append(0, np.geomspace(1e-9, 300, 2000))
    for order, function in enumerate([bessel.evaluate_spherical_j0, bessel.evaluate_spherical_j1]):
        assert_allclose(function(z), special.spherical_jn(order, z), rtol=1e-12, atol=1e-15)
    assert_allclose(bessel.evaluate_spherical_h0(z[1:]), np.exp(1j * z[1:]) / (1j * z[1:]), 1e-13)
