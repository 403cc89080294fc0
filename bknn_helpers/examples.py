"""Test problems with a known answer: the paper's four examples, or your own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import cos, exp, sin, sqrt

from .equations import Equation, Helmholtz
from .fields import Field
from .geometry import Boundary, polar_curve
from .problem import CauchyProblem
from .validation import Array, as_count, as_number, as_rng


@dataclass(frozen=True, eq=False)
class Case:
    """A boundary, an equation and an exact solution, from which problems are drawn.

    The exact solution stays here, where no solver can use it: it makes data and scores answers.

    Parameters
    ----------
    boundary, equation, exact
        The domain, its equation, and a field that solves the equation there.
    share
        The first ``round(share * n)`` nodes are accessible (B₁); the rest are hidden (B₂).
    """

    boundary: Boundary
    equation: Equation
    exact: Field
    share: float = 0.5

    def __post_init__(self) -> None:
        if as_number("share", self.share) > 1 or not self.accessible.any():
            raise ValueError(
                f"share is {self.share!r}. Pass the fraction of nodes that are measured: "
                "at most 1, and large enough to cover one node."
            )
        dimension = self.boundary.points.shape[1]
        if not isinstance(self.exact, Field) or self.exact.dimension != dimension:
            raise ValueError(
                f"exact is not a {dimension}-D field, as the boundary needs. "
                "Make it with bk.plane_waves, bk.point_source or bk.Field."
            )
        if not self._is_exact_solution():
            raise ValueError(
                f"exact does not solve {self.equation}. Give both the same k and, if you wrote "
                "the field yourself, check its derivative. With a complex k, a real part is no "
                "solution."
            )

    def _is_exact_solution(self) -> bool:
        x, dudn = self.boundary.points[:: 1 + len(self.boundary.points) // 20], self.exact.dudn
        h = 1e-5 * min(1 / abs(self.equation.k), np.ptp(self.boundary.outline, axis=0).max())
        axes = [np.broadcast_to(axis, x.shape) for axis in np.eye(x.shape[1])]
        terms = [(dudn(x + h * e, e) - dudn(x - h * e, e)) / (2 * h) for e in axes]
        terms.append(self.equation.kappa**2 * self.exact.u(x))
        return bool(np.linalg.norm(sum(terms)) <= 1e-3 * np.linalg.norm(terms))

    @property
    def accessible(self) -> Array:
        """B₁, as a mask over the nodes."""
        node_count = len(self.boundary.points)
        return np.arange(node_count) < round(self.share * node_count)

    @property
    def hidden_points(self) -> Array:
        """The nodes of B₂."""
        return self.boundary.points[~self.accessible]

    @property
    def hidden_normals(self) -> Array:
        """The normals of B₂."""
        return self.boundary.normals[~self.accessible]

    def problem(self, noise: float = 0.0, seed: int = 0) -> CauchyProblem:
        """Measure u and ∂u/∂n on B₁, each value times its own 1 + noise·U[−1, 1]."""
        noise = as_number("noise", noise, allow_zero=True)
        rng = as_rng(seed)
        points, normals, B1 = self.boundary.points, self.boundary.normals, self.accessible

        def add_noise(mask: Array, exact: Array) -> Array:
            values = np.full(len(points), np.nan, dtype=np.result_type(exact, float))
            values[mask] = exact * (1 + noise * rng.uniform(-1, 1, len(exact)))
            return values

        has_normal = B1 & ~np.isnan(normals[:, 0])
        u = add_noise(B1, self.exact.u(points[B1]))
        dudn = add_noise(has_normal, self.exact.dudn(points[has_normal], normals[has_normal]))
        return CauchyProblem(self.equation, points, u=u, normals=normals, dudn=dudn)

    def interior(self, count: int, *, seed: int = 0) -> Array:
        """`count` points drawn uniformly from the domain, one to a row."""
        return self.boundary.interior(count, seed=seed)

    def mse(self, solution: Field) -> float:
        """The mean of `|û − u|²` over the nodes of B₂ (the paper's Eq. 17)."""
        if not isinstance(solution, Field):
            raise ValueError("solution is not a field. Pass what a solver returned, as it is.")
        points = self.hidden_points
        if len(points) == 0:
            raise ValueError("No node is hidden, so there is no B₂ to score. Use a share below 1.")
        return float(np.mean(np.abs(solution.u(points) - self.exact.u(points)) ** 2))

    def __repr__(self) -> str:
        return f"Case: {self.equation}; {self.boundary}, {self.accessible.sum()} of them accessible"


def example(number: int, *, share: float = 0.5, nodes: int = 300) -> Case:
    """Example 1 (peanut), 2 (triangle), 3 (star) or 4 (irregular) of the paper.

    The fields and wavenumbers are the paper's. It gives no formulas for its curves: these are ours.

    >>> example(2, share=0.3)
    Case: Helmholtz(k=1.4142135623730951); Boundary with 300 nodes in 2-D, 90 of them accessible
    """
    if as_count("number", number) > 4:
        raise ValueError(f"number is {number}, but the paper has four examples. Pass 1, 2, 3 or 4.")
    radius, k, u, gradient = _EXAMPLES[number - 1]
    exact = Field(
        2, lambda x: u(*x.T), lambda x, n: np.sum(np.column_stack(gradient(*x.T)) * n, axis=1)
    )
    return Case(polar_curve(radius, nodes), Helmholtz(k), exact, share)


_Formula = Callable[..., Any]
_ROOT_2, _K_Y = sqrt(2), sqrt(1 - 0.5**2)

# The radius at angle t, the wavenumber, the field, and its gradient.
_EXAMPLES: list[tuple[_Formula, float, _Formula, _Formula]] = [
    (
        lambda t: sqrt(cos(2 * t) + sqrt(1.1 - sin(2 * t) ** 2)),
        1,
        lambda x, y: sin(x) + cos(y),
        lambda x, y: (cos(x), -sin(y)),
    ),
    (
        lambda t: np.cbrt(cos(3 * t) + sqrt(2 - sin(3 * t) ** 2)),
        _ROOT_2,
        lambda x, y: x * sin(_ROOT_2 * y),
        lambda x, y: (sin(_ROOT_2 * y), _ROOT_2 * x * cos(_ROOT_2 * y)),
    ),
    (
        lambda t: 1 + 0.3 * cos(5 * t),
        _ROOT_2,
        lambda x, y: sin(x) * sin(y),
        lambda x, y: (cos(x) * sin(y), sin(x) * cos(y)),
    ),
    (
        lambda t: exp(sin(t)) * sin(2 * t) ** 2 + exp(cos(t)) * cos(2 * t) ** 2,
        1,
        lambda x, y: cos(0.5 * x + _K_Y * y),
        lambda x, y: (-0.5 * sin(0.5 * x + _K_Y * y), -_K_Y * sin(0.5 * x + _K_Y * y)),
    ),
]
