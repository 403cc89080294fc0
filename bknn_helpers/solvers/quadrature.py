"""The general solution as a mean of plane waves over all directions d:

    u*(x, s) = mean of cos(κ d·(x − s)) = mean of [cos κd·x cos κd·s + sin κd·x sin κd·s].

Within a given distance, a few dozen directions give that mean to rounding error. For an imaginary
κ, cosh and sinh keep the waves real, and the plus turns into a minus.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..bessel import compute_cos_and_sin
from ..validation import Array


@dataclass(frozen=True, eq=False)
class PlaneWaveQuadrature:
    """An even wave for each of `directions` (dimension, m), and then an odd one for each.

    u*(x, s) is the sum over those 2m waves of weight × wave(x) × wave(s).
    """

    kappa: complex
    directions: Array
    weights: Array

    def evaluate(self, points: Array, normals: Array | None = None) -> Array:
        """Each wave at each point or, with `normals`, its normal derivative there."""
        decays = self.kappa.real == 0
        wavevectors = (self.kappa.imag if decays else self.kappa) * self.directions
        phase = points @ wavevectors
        even, odd = (np.cosh(phase), np.sinh(phase)) if decays else compute_cos_and_sin(phase)
        if normals is None:
            return np.hstack([even, odd])
        rate = normals @ wavevectors
        return np.hstack([(rate if decays else -rate) * odd, rate * even])


@dataclass(frozen=True, eq=False)
class PlaneWaveCache:
    """The expansions in plane waves of one sum over knots, by the degree of their quadrature."""

    expansions: dict[int, tuple[PlaneWaveQuadrature, Array]] = field(default_factory=dict)

    def find_expansion(
        self,
        kappa: complex,
        dimension: int,
        phase: float,
        max_wave_count: int,
        compute_amplitudes: Callable[[PlaneWaveQuadrature], Array],
    ) -> tuple[PlaneWaveQuadrature, Array] | None:
        """The waves and their amplitudes for this range of phase, unless too many are needed."""
        degree = estimate_degree(phase)
        if count_waves(dimension, degree) > max_wave_count:
            return None
        if degree not in self.expansions:
            quadrature = build_quadrature(kappa, dimension, degree)
            self.expansions[degree] = quadrature, compute_amplitudes(quadrature)
        return self.expansions[degree]


def estimate_degree(phase: float) -> int:
    """The last angular harmonic that counts, to 16 digits, in a wave over this range of phase.

    Harmonic m has the size Jₘ(phase), which vanishes within some phase^(1/3) past m = phase.
    """
    return int(phase + 11.5 * np.cbrt(phase) + 6)


def count_waves(dimension: int, degree: int) -> int:
    """The number of waves that `build_quadrature` gives."""
    return 2 * (degree // 2 + 1) ** (dimension - 1)


def build_quadrature(kappa: complex, dimension: int, degree: int) -> PlaneWaveQuadrature:
    """Directions that average harmonics up to `degree` exactly; of two opposite ones, only one."""
    count = degree // 2 + 1
    angle = np.pi * np.arange(count) / count
    d, weights = np.array([np.cos(angle), np.sin(angle)]), np.full(count, 1 / count)
    if dimension == 3:
        height, weights = np.polynomial.legendre.leggauss(count)
        radius = np.sqrt(1 - height**2)
        d = np.array([*(np.outer(radius, axis).ravel() for axis in d), height.repeat(count)])
        weights = weights.repeat(count) / (2 * count)
    return PlaneWaveQuadrature(kappa, d, np.append(weights, weights if kappa.real else -weights))
