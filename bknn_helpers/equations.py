"""The equation ∇²u + κ²u = 0 for a complex κ, and its radial solutions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
from numpy import cos, exp, sin
from scipy import special
from scipy.spatial.distance import cdist
from scipy.special import j0, j1, y0, y1

from .bessel import (
    compute_phasor,
    evaluate_on_ray,
    evaluate_spherical_h0,
    evaluate_spherical_j0,
    evaluate_spherical_j1,
)
from .blocks import BLOCK_ENTRY_COUNT, map_row_blocks
from .validation import Array, as_number

# "regular" is the general solution u*, "singular" is infinite at its source, and "outgoing" is the
# field of a point source.
type RadialKind = Literal["regular", "singular", "outgoing"]
type RadialTable = dict[tuple[RadialKind, int], tuple[Callable[[Array], Array], ...]]

# By kind and dimension: f(z) and f′(z), for z = kr.
_OSCILLATING: RadialTable = {
    ("regular", 2): (j0, lambda z: -j1(z)),
    ("regular", 3): (evaluate_spherical_j0, lambda z: -evaluate_spherical_j1(z)),
    ("singular", 2): (y0, lambda z: -y1(z)),
    ("singular", 3): (lambda z: -cos(z) / z, lambda z: (sin(z) + cos(z) / z) / z),
    ("outgoing", 2): (lambda z: j0(z) + 1j * y0(z), lambda z: -j1(z) - 1j * y1(z)),
    ("outgoing", 3): (evaluate_spherical_h0, lambda z: evaluate_spherical_h0(z) * (1j - 1 / z)),
}
# SciPy's j0, j1, y0 and y1 are several times faster than these, but real only.
_LOSSY: RadialTable = _OSCILLATING | {
    ("regular", 2): (lambda z: special.jv(0, z), lambda z: -special.jv(1, z)),
    ("singular", 2): (
        lambda z: evaluate_on_ray(special.yv, 0, z),
        lambda z: -evaluate_on_ray(special.yv, 1, z),
    ),
    ("outgoing", 2): (
        lambda z: evaluate_on_ray(special.hankel1, 0, z),
        lambda z: -evaluate_on_ray(special.hankel1, 1, z),
    ),
}
_DECAYING: RadialTable = {
    ("regular", 2): (special.i0, special.i1),
    ("regular", 3): (partial(special.spherical_in, 0), partial(special.spherical_in, 1)),
    ("singular", 2): (special.k0, lambda z: -special.k1(z)),
    ("singular", 3): (lambda z: exp(-z) / z, lambda z: -exp(-z) * (1 + 1 / z) / z),
}
_DECAYING |= {("outgoing", dimension): _DECAYING["singular", dimension] for dimension in (2, 3)}


@dataclass(frozen=True)
class Equation:
    """The base of `Helmholtz` and `ModifiedHelmholtz`."""

    k: Any  # a float, or a complex number for a lossy medium
    decays: ClassVar[bool] = False

    def __post_init__(self) -> None:
        k = np.asarray(self.k).item() if np.ndim(self.k) == 0 else self.k
        if isinstance(k, complex) and k.imag and not self.decays:
            if not (np.isfinite(k) and k.real > 0):
                raise ValueError(f"k is {k!r}. Pass a finite number whose real part is positive.")
            object.__setattr__(self, "k", k)
        else:
            is_real = isinstance(k, complex) and not k.imag
            object.__setattr__(self, "k", as_number("k", k.real if is_real else k))

    @property
    def kappa(self) -> complex:
        """The κ of ∇²u + κ²u = 0."""
        return 1j * self.k if self.decays else self.k

    @property
    def is_lossy(self) -> bool:
        """Whether k is complex."""
        return isinstance(self.k, complex)

    def general_solution(self, r: Array, dimension: int) -> Array:
        """u* at the distance r from its source, which is J₀(κr) in 2-D and sin(κr)/(κr) in 3-D."""
        return self._get_radial_functions("regular", dimension)[0](self.k * r)

    def evaluate_radial_waves(
        self,
        kind: RadialKind,
        sources: Array,
        points: Array,
        normals: Array | None = None,
        min_distance: float = 0,
    ) -> Array:
        """Each source's wave at each point or, with `normals`, its normal derivative there.

        The shape is (points, sources). A point within `min_distance` of a source is an error.
        """
        arrays = [points] if normals is None else [points, normals]
        evaluate = partial(self._evaluate_block, kind, sources, min_distance)
        return map_row_blocks(evaluate, *arrays, size=1 + BLOCK_ENTRY_COUNT // max(len(sources), 1))

    def _evaluate_block(
        self,
        kind: RadialKind,
        sources: Array,
        min_distance: float,
        points: Array,
        normals: Array | None = None,
    ) -> Array:
        value, derivative = self._get_radial_functions(kind, points.shape[1])
        r = cdist(points, sources)
        if min_distance and r.min(initial=np.inf) < min_distance:
            raise ValueError(
                "points holds the position of a source, where the field is infinite. "
                "Leave out that point, or move the source behind the wall."
            )
        if normals is None:
            return value(self.k * r)
        origin = sources[0]  # nearby, so that no digits cancel in a domain far from (0, 0)
        projection = np.sum((points - origin) * normals, axis=1)[:, None]
        projection = projection - normals @ (sources - origin).T
        # ∂f/∂n = df/dr · (x − s)·n / r. At r = 0, the general solution's derivative is zero.
        return self.k * derivative(self.k * r) * projection / np.where(r > 0, r, 1)

    def evaluate_far_fields(self, sources: Array, directions: Array) -> Array:
        """Each outgoing wave at r × direction over exp(ikr) / r^((dimension − 1) / 2), r → ∞."""
        factor = 1 / (1j * self.k) if sources.shape[1] == 3 else np.sqrt(2 / (1j * np.pi * self.k))
        return factor * compute_phasor(-self.k * directions @ sources.T)

    def _get_radial_functions(
        self, kind: RadialKind, dimension: int
    ) -> tuple[Callable[[Array], Array], ...]:
        table = _DECAYING if self.decays else _LOSSY if self.is_lossy else _OSCILLATING
        return table[kind, dimension]


class Helmholtz(Equation):
    """The Helmholtz equation ∇²u + k²u = 0.

    Parameters
    ----------
    k
        The wavenumber 2π / wavelength, in the inverse of the points' unit of length. In a lossy
        medium it is complex, with Im k > 0 for the time factor exp(−iωt), and Im k < 0 for
        exp(+iωt).

    Examples
    --------
    >>> Helmholtz(2).general_solution(np.array([0.0, 1.0]), dimension=2).round(3)
    array([1.   , 0.224])
    """


class ModifiedHelmholtz(Equation):
    """The modified Helmholtz equation ∇²u − k²u = 0, whose fields decay instead of oscillating.

    Parameters
    ----------
    k
        One over the decay length, in the inverse of the points' unit of length.
    """

    decays = True


def validate_equation(equation: object) -> None:
    """Reject a bare k, or a class that was not instantiated."""
    if not isinstance(equation, Equation):
        raise ValueError(f"equation is {equation!r}, not an equation. Pass bk.Helmholtz(k).")
