"""The data of a Cauchy problem, validated once, here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from .equations import Equation, validate_equation
from .validation import Array, as_normals, as_points, as_values, make_read_only


@dataclass(frozen=True, eq=False, init=False)
class CauchyProblem:
    """An equation, the nodes, and whatever was measured at them.

    Parameters
    ----------
    equation
        The equation that the field obeys: ``Helmholtz(k)`` or ``ModifiedHelmholtz(k)``.
    points : (n, 2) or (n, 3)
        Every node, measured or not. The unmeasured ones outline the hidden boundary B₂.
    u : (n,), optional
        Values of the field, real or complex; NaN where there is no measurement.
    normals : shaped as `points`, optional
        Outward normals, of any length. They may be NaN where `dudn` is.
    dudn : (n,), optional
        Values of ∂u/∂n, real or complex; NaN where there is no measurement.

    Examples
    --------
    >>> import bknn_helpers as bk
    >>> bk.CauchyProblem(bk.Helmholtz(2), [[0, 0], [1, 0], [0, 1]], u=[1.0, 0.2, np.nan])
    CauchyProblem: Helmholtz(k=2.0) in 2-D, real data
    3 nodes: u measured at 2, dudn at 0, nothing at 1
    extent 1 by 1, so k times the diameter is 2.98
    """

    equation: Equation
    points: Array
    u: Array
    normals: Array
    dudn: Array

    def __init__(
        self,
        equation: Equation,
        points: ArrayLike,
        u: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        dudn: ArrayLike | None = None,
    ) -> None:
        validate_equation(equation)
        points = as_points("points", points)
        missing = np.broadcast_to(np.nan, points.shape)
        u = as_values("u", missing[:, 0] if u is None else u, len(points))
        dudn = as_values("dudn", missing[:, 0] if dudn is None else dudn, len(points))
        has_dudn = ~np.isnan(dudn)
        if normals is None and has_dudn.any():
            raise ValueError(
                "dudn was given without normals, so its direction is unknown. "
                "Pass normals=, the outward normal at each point."
            )
        normals = as_normals(missing if normals is None else normals, points, has_dudn)
        if np.isnan(u).all() and not has_dudn.any():
            raise ValueError(
                "Nothing was measured: u and dudn are both missing or all NaN. "
                "Pass at least one measured value as u= or dudn=."
            )
        if equation.is_lossy:  # its fields are complex even where the data happen to be real
            u, dudn = (make_read_only(values.astype(complex)) for values in (u, dudn))
        vars(self).update(equation=equation, points=points, u=u, normals=normals, dudn=dudn)

    @property
    def dimension(self) -> int:
        """The number of coordinates of a node, 2 or 3."""
        return self.points.shape[1]

    @property
    def has_u(self) -> Array:
        """A mask of the nodes at which u was measured."""
        return ~np.isnan(self.u)

    @property
    def has_dudn(self) -> Array:
        """A mask of the nodes at which ∂u/∂n was measured."""
        return ~np.isnan(self.dudn)

    @property
    def hidden(self) -> Array:
        """A mask of the nodes at which nothing was measured."""
        return ~(self.has_u | self.has_dudn)

    @property
    def b(self) -> Array:
        """All measurements in one vector, first those of u and then those of ∂u/∂n."""
        return np.concatenate([self.u[self.has_u], self.dudn[self.has_dudn]])

    @property
    def measured_nodes(self) -> Array:
        """The node at which each entry of `b` was measured."""
        return np.concatenate([np.flatnonzero(self.has_u), np.flatnonzero(self.has_dudn)])

    @property
    def n1(self) -> int:
        """The paper's n₁, here the larger of the numbers of measurements of u and of ∂u/∂n."""
        return int(max(self.has_u.sum(), self.has_dudn.sum()))

    @property
    def component_count(self) -> int:
        """The real numbers in one value, which is 2 for complex data and otherwise 1."""
        return 2 if np.iscomplexobj(self.b) else 1

    @cached_property
    def centre(self) -> Array:
        """The mean of the nodes."""
        return self.points.mean(axis=0)

    @cached_property
    def radius(self) -> float:
        """The distance from the centre to the farthest node (1/k if all nodes coincide)."""
        max_distance = np.linalg.norm(self.points - self.centre, axis=1).max()
        return float(max_distance) or 1 / abs(self.equation.k)

    @property
    def length(self) -> float:
        """The length scale ℓ of the field, which is 1/k or, if that is smaller, the radius."""
        return min(1 / abs(self.equation.k), self.radius)

    @property
    def k_diameter(self) -> float:
        """k × diameter, which is the size of the domain in radians of phase."""
        return 2 * self.radius * abs(self.equation.k)

    @property
    def row_scale(self) -> Array:
        """1 in the rows of u and ℓ in those of ∂u/∂n. Multiplied by it, all of `b` has one unit."""
        return self.repeat_by_kind(1, self.length)

    @cached_property
    def first_occurrences(self) -> Array:
        """For each node, the first one that has exactly the same position, normal and data."""
        table = np.column_stack([self.points, self.u, self.normals, self.dudn]) + 0.0  # −0 is 0
        first_rows: dict[bytes, int] = {}
        return np.array([first_rows.setdefault(row.tobytes(), i) for i, row in enumerate(table)])

    def select_rows(self, rows: Array) -> CauchyProblem:
        """The problem with only these nodes."""
        arrays = (self.points, self.u, self.normals, self.dudn)
        return CauchyProblem(self.equation, *(array[rows] for array in arrays))

    def remove_duplicates(self) -> CauchyProblem:
        """Each node once. A duplicate row would make the data seem noise-free."""
        if len(np.unique(self.points @ np.cbrt([1, 2, 3])[: self.dimension])) == len(self.points):
            return self  # only for speed: no two nodes share a position
        return self.select_rows(np.unique(self.first_occurrences))

    def repeat_by_kind(self, u_value: complex, dudn_value: complex) -> Array:
        """A vector shaped as `b`, with one number in the rows of u and another in the rest."""
        return np.repeat([u_value, dudn_value], [self.has_u.sum(), self.has_dudn.sum()])

    def compute_misfit(self, fitted: Array) -> float:
        """‖fitted − b‖ / ‖b‖, with ∂u/∂n multiplied by ℓ so that all rows have one unit."""
        data_rms = compute_rms(self.row_scale * self.b) or 1.0
        return compute_rms(self.row_scale * (fitted - self.b)) / data_rms

    def observe(self, evaluate: Callable[..., Array]) -> Array:
        """A row for each entry of `b`, from evaluate(points) or evaluate(points, normals)."""
        x, has_dudn = self.points, self.has_dudn
        return np.concatenate(
            [evaluate(x[self.has_u]), evaluate(x[has_dudn], self.normals[has_dudn])]
        )

    def __repr__(self) -> str:
        kind = "complex" if np.iscomplexobj(self.b) else "real"
        extent = " by ".join(f"{side:.3g}" for side in np.ptp(self.points, axis=0))
        return (
            f"CauchyProblem: {self.equation} in {self.dimension}-D, {kind} data\n"
            f"{len(self.points)} nodes: u measured at {self.has_u.sum()}, "
            f"dudn at {self.has_dudn.sum()}, nothing at {self.hidden.sum()}\n"
            f"extent {extent}, so k times the diameter is {self.k_diameter:.3g}"
        )


def validate_problem(problem: object) -> None:
    """Reject the commonest wrong argument to a solver: the case in place of its problem."""
    if not isinstance(problem, CauchyProblem):
        raise ValueError(
            f"problem is a {type(problem).__name__}, not a CauchyProblem. "
            "Pass bk.CauchyProblem(...), or case.problem(noise=..., seed=...) for an example."
        )


def compute_rms(values: Array) -> float:
    """The root mean square. Unlike NumPy's norm, SciPy's does not overflow in extreme units."""
    return float(linalg.norm(values, check_finite=False) / np.sqrt(max(len(values), 1)))


def subsample_indices(count: int, limit: int) -> Array:
    """All of `count` indices, or a fixed random choice of `limit`, which no ordering can bias."""
    return np.sort(np.random.default_rng(0).permutation(count)[:limit])
