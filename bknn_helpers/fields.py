"""A field that can be evaluated anywhere, and the exact fields that make test problems."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .blocks import map_row_blocks
from .equations import Equation, Helmholtz
from .pickling import CloudPicklable
from .problem import CauchyProblem
from .validation import Array, as_array, as_count, as_directions, as_normals, as_points, as_rng


@dataclass(frozen=True, eq=False)
class Field(CloudPicklable):
    """A function of position, with its derivative in any direction.

    Parameters
    ----------
    dimension
        2 or 3.
    value
        Maps points (m, dimension) to u, shape (m,).
    derivative
        Maps points and unit vectors, both (m, dimension), to ∂u/∂n, shape (m,).
    """

    dimension: int
    value: Callable[[Array], Array]
    derivative: Callable[[Array, Array], Array]

    def u(self, points: ArrayLike) -> Array:
        """The field at `points` (m, dimension), shape (m,)."""
        return self._evaluate(self.value, as_points("points", points, self.dimension))

    def dudn(self, points: ArrayLike, normals: ArrayLike) -> Array:
        """The derivative along `normals`, which are scaled to unit length, shape (m,)."""
        points = as_points("points", points, self.dimension)
        normals = as_normals(normals, points, required_mask=np.full(len(points), True))
        return self._evaluate(self.derivative, points, normals)

    def at(self, problem: CauchyProblem) -> Array:
        """What this field predicts for each measurement in `problem.b`."""
        return problem.observe(lambda x, *n: self.dudn(x, *n) if n else self.u(x))

    def real_part(self) -> Field:
        """The real part, which solves the same equation if k is real."""
        return Field(
            self.dimension, lambda x: self.value(x).real, lambda x, n: self.derivative(x, n).real
        )

    def imaginary_part(self) -> Field:
        """The imaginary part. For a point source, this is the part that is singular."""
        return Field(
            self.dimension, lambda x: self.value(x).imag, lambda x, n: self.derivative(x, n).imag
        )

    def _evaluate(self, function: Callable[..., Array], *arrays: Array) -> Array:
        return map_row_blocks(function, *arrays)


def plane_waves(k: complex | Equation, directions: ArrayLike, amplitudes: ArrayLike) -> Field:
    """The complex field Σⱼ aⱼ exp(ik dⱼ·x), for directions (m, 2 or 3) and amplitudes (m,).

    Here and below, an equation may take the place of k, and then its κ is used.

    >>> plane_waves(np.pi, [[1, 0]], [2]).u([[1, 5]]).real
    array([-2.])
    """
    directions, a = as_directions("directions", directions), as_array("amplitudes", amplitudes)
    if a.shape != (len(directions),) or np.isnan(a).any():
        raise ValueError(f"amplitudes is {a}. Pass one number for each of the directions.")
    wavevectors = _as_equation(k).kappa * directions.T
    return Field(
        directions.shape[1],
        lambda x: evaluate_plane_waves(wavevectors, x) @ a,
        lambda x, n: evaluate_plane_waves(wavevectors, x, n) @ a,
    )


def evaluate_plane_waves(wavevectors: Array, points: Array, normals: Array | None = None) -> Array:
    """exp(i w·x) for each point and each column w or, with `normals`, its normal derivative."""
    waves = np.exp(1j * (points @ wavevectors))
    return waves if normals is None else 1j * (normals @ wavevectors) * waves


def random_waves(k: complex | Equation, count: int, *, dimension: int = 2, seed: int = 0) -> Field:
    """`count` plane waves with random directions and Gaussian amplitudes, of mean square 1."""
    rng = as_rng(seed)
    amplitudes = rng.normal(size=(as_count("count", count), 2)) @ [1, 1j] / np.sqrt(2 * count)
    return plane_waves(k, rng.normal(size=(count, as_count("dimension", dimension))), amplitudes)


def point_source(k: complex | Equation, position: ArrayLike) -> Field:
    """The outgoing wave from `position`: H₀⁽¹⁾(kr) in 2-D, exp(ikr)/(ikr) in 3-D.

    Im k < 0 implies the time factor exp(+iωt), whose outgoing wave has −i in place of i.
    """
    equation, source = _as_equation(k), as_points("position", np.reshape(position, (1, -1)))

    is_conjugate = equation.k.imag < 0
    equation = Helmholtz(equation.k.conjugate()) if is_conjugate else equation

    def evaluate(points: Array, normals: Array | None = None) -> Array:
        values = equation.evaluate_radial_waves("outgoing", source, points, normals)[:, 0]
        return values.conj() if is_conjugate else values

    return Field(source.shape[1], evaluate, evaluate)


def _as_equation(k: complex | Equation) -> Equation:
    return k if isinstance(k, Equation) else Helmholtz(k)
