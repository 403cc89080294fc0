"""The posterior of u and ∂u/∂n at any points, in scaled units."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from ..blocks import BLOCK_SIZE, split_rows
from ..node_geometry import Plane
from ..problem import subsample_indices
from ..validation import Array
from .bases import Basis, FieldSum, HalfSpaceField
from .gaussian import sample_standard_normal
from .kernels import KernelBasis, compute_covariance, compute_row_power, factorize_covariance
from .observations import ObservationOperator

# A sample's remainder is correlated through this many knots, from this many of its points.
MAX_REMAINDER_RANK, REMAINDER_POOL_SIZE = 300, 1000
NEGLIGIBLE_REMAINDER = 1e-6  # of a prior variance; the knots leave less wherever they suffice


@dataclass(frozen=True, eq=False)
class PosteriorPredictor:
    """The field is `mean`, plus each basis times its `roots` times shared standard normal numbers.

    A kernel's basis leaves out a remainder of its prior, whose variance is in `remainders`.
    """

    mean: FieldSum
    roots: dict[Basis, Array]
    remainders: dict[KernelBasis, float]
    is_complex: bool

    def restrict_to_front(self, plane: Plane) -> PosteriorPredictor:
        """For a sheet of sources that was measured from the front of its `plane` alone.

        Behind it, the sheet's field is a mirror image. The true one may be that, or its negative
        as for dipoles, or nothing, so the image gets a standard normal factor.
        """
        roots = {basis: np.pad(root, [(0, 0), (0, 1)]) for basis, root in self.roots.items()}
        column_count = next(iter(roots.values())).shape[1]
        roots[HalfSpaceField(self.mean, plane, False)] = np.eye(1, column_count, column_count - 1)
        mean = FieldSum({HalfSpaceField(self.mean, plane, True): np.ones(1)})
        return replace(self, mean=mean, roots=roots)

    def compute_mean(self, operator: ObservationOperator) -> Array:
        return self.mean.evaluate(operator)[:, 0].astype(complex if self.is_complex else float)

    def compute_variance(self, operator: ObservationOperator) -> Array:
        features = {basis: basis.evaluate(operator) for basis in self.roots}
        variance = compute_row_power(self._multiply(features, self._square_root))
        for basis, v in self.remainders.items():
            prior = basis.kernel.evaluate(operator, operator).real
            variance += v * (prior - compute_row_power(features[basis])).clip(min=0)
        return variance

    def sample(self, operator: ObservationOperator, count: int, rng: np.random.Generator) -> Array:
        """Jointly Gaussian samples of all rows, shape (count, rows)."""
        samples = np.empty((count, len(operator)), complex if self.is_complex else float)
        pool = operator[subsample_indices(len(operator), REMAINDER_POOL_SIZE)]
        remainders = {basis: _build_remainder(basis, pool) for basis in self.remainders}
        for batch in np.array_split(samples, 1 + count // BLOCK_SIZE):

            def sample_normal(row_count: int, batch: Array = batch) -> Array:
                return sample_standard_normal(rng, (row_count, len(batch)), self.is_complex)

            weights = self._square_root @ sample_normal(self._square_root.shape[1])
            remainder_weights = {basis: sample_normal(MAX_REMAINDER_RANK) for basis in remainders}
            for rows in split_rows(len(operator), BLOCK_SIZE):
                block = operator[rows]
                features = {basis: basis.evaluate(block) for basis in self.roots}
                total = self.compute_mean(block)[:, None] + self._multiply(features, weights)
                for basis, v in self.remainders.items():
                    extra, stds = remainders[basis](block, features[basis])
                    total += np.sqrt(v) * extra @ remainder_weights[basis][: extra.shape[1]]
                    total[stds > 0] += (
                        np.sqrt(v) * stds[stds > 0, None] * sample_normal(int(np.sum(stds > 0)))
                    )
                batch[:, rows] = total.T
        return samples

    @cached_property
    def _square_root(self) -> Array:
        """The stacked roots, with no more columns than rows."""
        return np.linalg.qr(np.vstack(list(self.roots.values())).conj().T, mode="r").conj().T.copy()

    def _multiply(self, features: dict[Basis, Array], matrix: Array) -> Array:
        """All features times `matrix`. Most are real, and real arithmetic is twice as fast."""
        blocks = list(features.values())
        product = np.hstack([F.real for F in blocks]) @ matrix.view(float)
        product = product.view(matrix.dtype)
        for F, rows in zip(
            blocks, np.split(matrix, np.cumsum([F.shape[1] for F in blocks])[:-1]), strict=True
        ):
            if np.iscomplexobj(F):
                product += 1j * (np.ascontiguousarray(F.imag) @ rows.view(float)).view(complex)
        return product


def _build_remainder(
    basis: KernelBasis, pool: ObservationOperator
) -> Callable[[ObservationOperator, Array], tuple[Array, Array]]:
    """From rows and their features: further features, and the deviation that those leave out."""
    pool_features = basis.evaluate(pool)
    L, pivots = factorize_covariance(basis.kernel, pool, MAX_REMAINDER_RANK, pool_features)

    def evaluate(operator: ObservationOperator, features: Array) -> tuple[Array, Array]:
        extra = compute_covariance(basis.kernel, operator, pool[pivots])
        extra = extra - features @ pool_features[pivots].conj().T
        extra = linalg.solve_triangular(L[pivots], extra.conj().T, lower=True).conj().T
        prior = basis.kernel.evaluate(operator, operator).real
        left = prior - compute_row_power(features) - compute_row_power(extra)
        return extra, np.sqrt(np.where(left > NEGLIGIBLE_REMAINDER * prior, left, 0))

    return evaluate
