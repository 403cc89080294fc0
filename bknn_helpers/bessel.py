"""Only for speed: Bessel functions for a complex k, spherical ones, and sines."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import special
lazy from scipy.interpolate import CubicSpline

from .validation import Array

type Bessel = Callable[[int, Array], Array]

MIN_VALUE_COUNT = 500  # fewer do not repay a table
MIN_ARGUMENT, MAX_ARGUMENT = 1e-7, 256  # of a table; a longer one costs too much
STEP = 0.02  # in ln|z| for a small z, and in |z| for a large one; it gives about nine digits
MIN_SPHERICAL_ARGUMENT = 0.1  # below it, the two terms of j₁ cancel


def evaluate_on_ray(function: Bessel, order: int, z: Array) -> Array:
    """function(order, z), where all of z has one complex argument."""
    t = np.abs(z)
    if t.size < MIN_VALUE_COUNT or not MIN_ARGUMENT < t.min() <= t.max() < MAX_ARGUMENT:
        return function(order, z)
    angle, end = round(float(np.angle(z.flat[0])), 13), 4 ** max(2, np.ceil(np.log2(t.max()) / 2))
    return _build_spline(function, order, angle, end)(t)


@lru_cache(maxsize=16)
def _build_spline(function: Bessel, order: int, angle: float, end: float) -> CubicSpline:
    t = np.logaddexp(0, np.arange(np.log(MIN_ARGUMENT), end + STEP, STEP))
    return CubicSpline(t, function(order, t * np.exp(1j * angle)))


def compute_cos_and_sin(phase: Array) -> tuple[Array, Array]:
    """Both from the tangent of the half angle, which NumPy often computes several times faster."""
    if np.iscomplexobj(phase):  # that formula cancels here, and NumPy's complex sine is slow
        cos, sin = compute_cos_and_sin(phase.real)
        cosh, sinh = np.cosh(phase.imag), np.sinh(phase.imag)
        return cos * cosh - 1j * (sin * sinh), sin * cosh + 1j * (cos * sinh)
    t = np.tan(phase / 2)
    ratio = 2 / (1 + t * t)
    return ratio - 1, ratio * t


def evaluate_spherical_j0(z: Array) -> Array:
    """sin(z) / z."""
    z = np.where(z == 0, 1e-20, z)
    return compute_cos_and_sin(z)[1] / z


def evaluate_spherical_j1(z: Array) -> Array:
    cos, sin = compute_cos_and_sin(z)
    with np.errstate(all="ignore"):
        values = (sin / z - cos) / z
    is_small = np.abs(z) < MIN_SPHERICAL_ARGUMENT
    values[is_small] = special.spherical_jn(1, z[is_small])
    return values


def compute_phasor(phase: Array) -> Array:
    """exp(i phase)."""
    if np.iscomplexobj(phase):  # the cosine and the sine would cancel
        return np.exp(1j * phase)
    values = np.empty(phase.shape, complex)
    values.real, values.imag = compute_cos_and_sin(phase)
    return values


def evaluate_spherical_h0(z: Array) -> Array:
    """exp(iz) / (iz)."""
    return compute_phasor(z) * (-1j * (1 / z))
