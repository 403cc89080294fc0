"""Gaussian random fields that are given by a covariance kernel, and their finite bases."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import linalg, special

from ..bessel import compute_cos_and_sin
from ..blocks import map_row_blocks
from ..solvers.quadrature import (
    PlaneWaveCache,
    PlaneWaveQuadrature,
    build_quadrature,
    count_waves,
    estimate_degree,
)
from ..validation import Array
from .bases import Basis
from .observations import ObservationOperator

RANK_TOLERANCE = 1e-13  # a variance this small, relative to the largest, is rounding error
CACHE_ENTRY_COUNT = 10_000  # in a block of a kernel matrix, so that its temporaries fit the cache
PIVOT_BLOCK_SIZE = 16  # the fewest candidate pivots whose columns are computed together
PIVOT_THRESHOLD = 0.03  # a pivot's variance, relative to the largest, that keeps the factor stable
MAX_WAVES_PER_KNOT = 15  # a plane wave costs about this much less than an entry of the kernel


class Kernel(ABC):
    """A covariance g₀(z·z), where z = κx − κ̄y − shift."""

    kappa: complex
    is_real: bool

    @abstractmethod
    def evaluate(self, first: ObservationOperator, second: ObservationOperator) -> Array:
        """The covariance of two operators' rows. It broadcasts over their leading axes."""

    def create_column_function(
        self, operator: ObservationOperator
    ) -> Callable[[ObservationOperator], Array]:
        """A function from knots to their covariances with the operator's rows."""
        return partial(compute_covariance, self, operator)

    @abstractmethod
    def _evaluate_radial(self, q: Array, dimension: int, has_derivatives: bool) -> list[Array]:
        """g₀ at q = z·z and, with derivatives, also g₁ = −2 dg₀/dq and g₂ = −2 dg₁/dq."""

    def _apply_operators(
        self, first: ObservationOperator, second: ObservationOperator, shift: Array
    ) -> Array:
        kappa, axes = self.kappa, range(len(shift))
        z = [kappa * first.x[..., i] - np.conj(kappa) * second.x[..., i] - shift[i] for i in axes]
        has_derivatives = not (first.is_value.all() and second.is_value.all())
        q = np.asarray(sum(part**2 for part in z))
        g0, *derivatives = self._evaluate_radial(q, len(z), has_derivatives)
        if not has_derivatives:
            return g0
        g1, g2 = derivatives
        along_first = kappa * sum(z[i] * first.n[..., i] for i in axes)
        along_second = np.conj(kappa) * sum(z[i] * second.n[..., i] for i in axes)
        between = abs(kappa) ** 2 * sum(first.n[..., i] * second.n[..., i] for i in axes)
        mixed = first.is_value * along_second - second.is_value * along_first + between
        return first.is_value * second.is_value * g0 + g1 * mixed - g2 * along_first * along_second


@dataclass(frozen=True, eq=False)
class MaternKernel(Kernel):
    """The Matérn-3/2 covariance (1 + κr) exp(−κr), whose correlation length is √3/κ."""

    kappa: float
    is_real: bool = True

    def evaluate(self, first: ObservationOperator, second: ObservationOperator) -> Array:
        return self._apply_operators(first, second, np.zeros(first.x.shape[-1]))

    def _evaluate_radial(self, q: Array, dimension: int, has_derivatives: bool) -> list[Array]:
        s = np.sqrt(q)
        decay = np.exp(-s)
        g0 = (1 + s) * decay
        return [g0, decay, decay / np.where(s == 0, 1, s)] if has_derivatives else [g0]


@dataclass(frozen=True, eq=False)
class DirectionalKernel(Kernel):
    """Plane waves exp(iκ d·x) from all directions d, with the power exp(concentration·d).

    With zero concentration this is a diffuse field, whose covariance is the general solution.
    """

    kappa: complex
    concentration: Array
    is_real: bool

    def evaluate(self, first: ObservationOperator, second: ObservationOperator) -> Array:
        shift = 1j * self.concentration if self.concentration.any() else self.concentration
        (power,) = self._evaluate_radial(np.asarray(shift @ shift), len(shift), False)
        total = self._apply_operators(first, second, shift) / power
        return total.real if self.is_real else total

    def create_column_function(
        self, operator: ObservationOperator
    ) -> Callable[[ObservationOperator], Array]:
        degree = estimate_degree(self.compute_phase(operator, operator))
        if count_waves(operator.x.shape[1], degree) > len(operator):
            return super().create_column_function(operator)
        quadrature = build_quadrature(self.kappa, operator.x.shape[1], degree)
        waves = operator.apply(quadrature.evaluate)
        return lambda knots: waves @ self.expand(quadrature, knots)

    def compute_phase(self, first: ObservationOperator, second: ObservationOperator) -> float:
        """The range of phase that a sum of plane waves must span to give these covariances."""
        extent = sum(np.linalg.norm(each.x, axis=1).max(initial=0) for each in (first, second))
        return float(abs(self.kappa) * extent + np.linalg.norm(self.concentration))

    def expand(self, quadrature: PlaneWaveQuadrature, knots: ObservationOperator) -> Array:
        """The amplitudes (waves, knots) of the quadrature's waves in each knot's covariance."""
        # The wave along ±d is even ± phase × odd, and has the kernel's power in that direction.
        phase, sign = 1j if self.kappa.real else -1, np.array([1, -1])[:, None, None]
        weights = np.split(quadrature.weights, 2)[0][:, None] / 2
        power = weights * np.exp(sign * (self.concentration @ quadrature.directions)[:, None])
        even, odd = np.split(knots.apply(quadrature.evaluate).T, 2)
        waves = power / power.sum() * np.conj(even + sign * phase * odd)
        amplitudes = np.vstack([waves.sum(axis=0), phase * (waves[0] - waves[1])])
        return amplitudes.real if self.is_real else amplitudes

    def _evaluate_radial(self, q: Array, dimension: int, has_derivatives: bool) -> list[Array]:
        """With s = √q, g₀ and g₁ are J₀(s) and J₁(s)/s, or their spherical counterparts."""
        q = np.where(q == 0, 1e-40, q)
        s = np.sqrt(q)
        if dimension == 3:
            cos, sin = compute_cos_and_sin(s)
            g0 = sin / s
        else:
            g0 = special.jv(0, s) if np.iscomplexobj(s) else special.j0(s)
        if not has_derivatives:
            return [g0]
        if dimension == 3:  # the closed form cancels near zero
            series = np.polyval([1 / 3991680, -1 / 45360, 1 / 840, -1 / 30, 1 / 3], q)
            g1 = np.where(np.abs(q) < 0.05, series, (g0 - cos) / q)
        else:
            g1 = (special.jv(1, s) if np.iscomplexobj(s) else special.j1(s)) / s
        return [g0, g1, (dimension * g1 - g0) / q]


@dataclass(frozen=True, eq=False)
class KernelBasis(Basis):
    """A kernel's covariances with a few `knots`, times the `coefficients` that decorrelate them.

    If `has_remainder`, the variance that these features leave out counts in every error bar.
    """

    kernel: Kernel
    knots: ObservationOperator
    coefficients: Array
    has_remainder: bool = True
    cache: PlaneWaveCache = field(default_factory=PlaneWaveCache, init=False)

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        return np.matmul(*self._factorize(operator, k_factor))

    def evaluate_sum(self, operator: ObservationOperator, w: Array, k_factor: float = 1) -> Array:
        functions, coefficients = self._factorize(operator, k_factor)
        return functions @ (coefficients @ w)

    def _factorize(self, operator: ObservationOperator, k_factor: float) -> tuple[Array, Array]:
        """Two factors of the features: plane waves if few will do, and otherwise covariances."""
        x, n, kernel, knots = k_factor * operator.x, k_factor * operator.n, self.kernel, self.knots
        if isinstance(kernel, DirectionalKernel):
            expansion = self.cache.find_expansion(
                kernel.kappa,
                x.shape[1],
                kernel.compute_phase(knots, operator),
                min(len(x), MAX_WAVES_PER_KNOT * len(knots)),
                lambda quadrature: kernel.expand(quadrature, knots) @ self.coefficients,
            )
            if expansion:
                return ObservationOperator(x, n).apply(expansion[0].evaluate), expansion[1]
        return compute_covariance(kernel, ObservationOperator(x, n), knots), self.coefficients


def compute_covariance(
    kernel: Kernel, first: ObservationOperator, second: ObservationOperator
) -> Array:
    """The kernel's matrix, of shape (rows of `first`, rows of `second`)."""
    columns = second[None]
    return map_row_blocks(
        lambda x, n: kernel.evaluate(ObservationOperator(x[:, None], n[:, None]), columns),
        first.x,
        first.n,
        size=1 + CACHE_ENTRY_COUNT // max(len(second), 1),
    )


def build_kernel_basis(
    kernel: Kernel, operator: ObservationOperator, max_rank: int | None = None
) -> tuple[KernelBasis, Array]:
    """A basis with enough knots to describe the field under `operator`, and its features there."""
    L, pivots = factorize_covariance(kernel, operator, max_rank)
    inverse = linalg.get_lapack_funcs("trtri", (L,))(np.tril(L[pivots]), lower=True)[0]
    return KernelBasis(kernel, operator[pivots], inverse.conj().T), L


def factorize_covariance(
    kernel: Kernel,
    operator: ObservationOperator,
    max_rank: int | None = None,
    known_columns: Array | None = None,
) -> tuple[Array, Array]:
    """A pivoted Cholesky factor of the operator's covariance, and the row of each pivot.

    Candidate pivots are drawn in proportion to the variance that is left in their rows, so the
    cost is linear in the rows at a fixed rank. The factor continues any `known_columns`.
    """
    diagonal, compute_columns = (
        kernel.evaluate(operator, operator),
        kernel.create_column_function(operator),
    )
    L = np.zeros((len(operator), 0), diagonal.dtype) if known_columns is None else known_columns
    known_count, pivots, rng = L.shape[1], np.zeros(0, int), np.random.default_rng(0)
    # Known columns come from other knots, and carry more rounding error.
    tolerance = (1e4 if known_count else 1) * RANK_TOLERANCE * diagonal.real.max(initial=0)
    variances = diagonal.real - compute_row_power(L)
    while variances.max(initial=0) > tolerance and len(pivots) < (max_rank or np.inf):
        keys = -variances / rng.exponential(size=len(variances))
        rows = np.append(
            np.argsort(keys)[: PIVOT_BLOCK_SIZE + len(pivots) // 2], variances.argmax()
        )
        rows = rows if len(pivots) else rows[:-1]
        threshold = max(tolerance, PIVOT_THRESHOLD * variances.max())
        if max_rank is None and len(pivots) > len(operator) / 6:  # finish a high rank in one step
            rows, threshold = np.flatnonzero(variances > tolerance), tolerance
        columns = compute_columns(operator[rows]) - (L[rows].conj() @ L.T).T
        # Slightly unequal weights break the ties of a stationary kernel, which rounding would.
        weights = np.linspace(1, 0.999, len(rows))
        factor, order, rank, _ = linalg.get_lapack_funcs("pstrf", (columns,))(
            weights[:, None] * columns[rows] * weights, tol=threshold, lower=True
        )
        if rank == 0:
            break
        order = order[:rank] - 1
        new = (
            linalg.solve_triangular(
                factor[:rank, :rank], (columns * weights)[:, order].conj().T, lower=True
            )
            .conj()
            .T
        )
        L, pivots = np.hstack([L, new]), np.append(pivots, rows[order])
        variances -= compute_row_power(new)
        variances[pivots] = 0
    return L[:, known_count:][:, :max_rank], pivots[:max_rank]


def compute_row_power(matrix: Array) -> Array:
    """The squared norm of each row."""
    return np.vecdot(matrix, matrix).real
