"""Least-squares problems in the coordinates of their singular value decomposition."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ..validation import Array
from .threads import limit_blas_threads

# A tall matrix is factored in blocks that fit the cache, and that are still far from square.
MIN_BLOCK_ROWS, MIN_BLOCK_ASPECT, MIN_BLOCK_COUNT = 1500, 12, 4


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The problem Mx ≈ b, given M = U diag(sigma) Vt and beta = Uᴴb.

    ‖Mx − b‖² = ‖sigma · Vt x − beta‖² + residual_floor.
    """

    sigma: Array
    Vt: Array
    beta: Array
    residual_floor: float
    row_count: int

    @property
    def data_power(self) -> float:
        """‖b‖²."""
        return float(np.sum(np.abs(self.beta) ** 2) + self.residual_floor)

    def solve(self, lam: float) -> Array:
        """The x that minimizes ‖Mx − b‖² + λ²‖x‖²."""
        return self.Vt.conj().T @ (self.sigma * self.beta / (self.sigma**2 + lam**2))

    def compute_evidence_terms(self, lam: Array) -> tuple[Array, Array]:
        """bᴴC⁻¹b and ln det C, for C = I + MMᴴ/λ² and each λ.

        If x and the noise are Gaussian, and λ is the ratio of the noise's standard deviation to
        that of x, then C is the covariance of b in units of the noise's variance.
        """
        variances = 1 + (self.sigma / np.asarray(lam)[..., None]) ** 2
        squares = np.sum(np.abs(self.beta) ** 2 / variances, axis=-1) + self.residual_floor
        return squares, np.log(variances).sum(axis=-1)


def compute_spectrum(M: Array, b: Array) -> Spectrum:
    """Diagonalize the least-squares problem Mx ≈ b."""
    U, sigma, Vt = compute_svd(M)
    beta = U.conj().T @ b
    return Spectrum(sigma.astype(float), Vt, beta, float(np.linalg.norm(b - U @ beta) ** 2), len(b))


def compute_svd(M: Array) -> tuple[Array, Array, Array]:
    """The thin SVD."""
    with limit_blas_threads():
        block_count = len(M) // max(MIN_BLOCK_ROWS, MIN_BLOCK_ASPECT * M.shape[1])
        if block_count < MIN_BLOCK_COUNT:
            return linalg.svd(M, full_matrices=False)
        Qs, Rs = reduce_row_blocks(np.array_split(M, block_count), with_q=True)
        U, sigma, Vt = linalg.svd(Rs, full_matrices=False)
        return np.vstack(list(map(np.matmul, Qs, np.split(U, block_count), strict=True))), sigma, Vt


def reduce_row_blocks(blocks: Iterable[Array], with_q: bool = False) -> tuple[list[Array], Array]:
    """Each block's Q, if requested, and the stack of their Rs, which has the same Gram matrix."""
    if not with_q:
        return [], np.vstack([np.linalg.qr(block, mode="r") for block in blocks])
    Qs, Rs = zip(*(linalg.qr(block, mode="economic") for block in blocks), strict=True)
    return list(Qs), np.vstack(Rs)
