"""The data as the sampler sees them: weighted by their noise and, if there are many, in bins."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from ..node_geometry import sample_farthest_points
from ..problem import CauchyProblem, subsample_indices
from ..validation import Array
from .fit import Fit
from .noise import INITIAL_VARIANCE, NoiseModel, OutlierTest
from .observations import ObservationOperator

MIN_BIN_COUNT, BINS_PER_MODE = 400, 3  # enough to resolve the patches, and the waves
MIN_ROWS_PER_BIN = 1.5  # with fewer, binning saves too little
CANDIDATES_PER_BIN = 5  # rows among which the bins' centres are spread evenly
MIN_RESIDUAL_FRACTION = 0.3  # of an error's variance; a residual that shows less is unreliable


def estimate_mode_count(problem: CauchyProblem) -> int:
    """The number of modes of a diffuse field that the boundary can show."""
    kr = abs(problem.equation.k) * problem.radius
    degree = kr + 4 * np.cbrt(kr) + 2
    return int(2 * degree if problem.dimension == 2 else degree**2)


@dataclass(frozen=True, eq=False)
class Measurements:
    """The measurements `b` of `operator`, and what the last fit has shown of their errors.

    Attributes
    ----------
    variances, inflation
        Of each row, and the part of that which sets an outlier aside.
    bin_rows, bins
        The row that represents each bin of neighbouring rows, and each row's bin.
    predicted
        The last fit's value in each row, or None before the first.
    """

    operator: ObservationOperator
    b: Array
    noise: NoiseModel
    is_noise_stated: bool
    outlier_test: OutlierTest
    variances: Array
    inflation: Array
    bin_rows: Array
    bins: Array
    predicted: Array | None = None

    @classmethod
    def from_values(
        cls, b: Array, mode_count: int, outlier_test: OutlierTest, noise: NoiseModel | None
    ) -> Self:
        """For inliers of unit mean square. Without `noise`, it is estimated."""
        operator = outlier_test.operator
        model = noise or NoiseModel(operator, np.full(len(b), INITIAL_VARIANCE), np.zeros(len(b)))
        inflation = outlier_test.screen()
        variances = model.compute_variances(b) + inflation
        bin_rows = bins = np.arange(len(b))
        count = max(MIN_BIN_COUNT, BINS_PER_MODE * mode_count)
        x = operator.coordinates
        if len(b) > MIN_ROWS_PER_BIN * count:
            pool = subsample_indices(len(b), CANDIDATES_PER_BIN * count)
            order, gaps = sample_farthest_points(x[pool], count)
            bin_rows = np.sort(pool[order[gaps > 0]])
            bins = KDTree(x[bin_rows]).query(x)[1]
        is_stated = noise is not None
        return cls(
            operator, b, model, is_stated, outlier_test, variances, inflation, bin_rows, bins
        )

    @property
    def is_binned(self) -> bool:
        return len(self.bin_rows) < len(self.b)

    @property
    def inlier_values(self) -> Array:
        """The representative of each bin, or zero for an outlier."""
        return np.where(self.inflation == 0, self.b, 0)[self.bin_rows]

    @cached_property
    def bin_variances(self) -> Array:
        if self.predicted is None:
            return self.variances[self.bin_rows]
        return 1 / np.bincount(self.bins, 1 / self.variances)

    @cached_property
    def bin_values(self) -> Array:
        """A residual is noise plus something small and smooth, so its mean loses no information."""
        if self.predicted is None or not self.is_binned:
            return self.b[self.bin_rows]
        sums = np.zeros(len(self.bin_rows), self.b.dtype)
        np.add.at(sums, self.bins, (self.b - self.predicted) / self.variances)
        return self.predicted[self.bin_rows] + sums * self.bin_variances

    def exclude_bins(self, bins: Array) -> Self:
        """With these bins' representatives as outliers, whatever a later fit shows."""
        outlier_test = self.outlier_test.exclude_rows(self.bin_rows[bins])
        inflation = outlier_test.screen()
        variances = self.noise.compute_variances(self.b) + inflation
        return replace(self, outlier_test=outlier_test, variances=variances, inflation=inflation)

    def compute_log_density_within_bins(self, noise_factor: float) -> float:
        """What the rows add to the log evidence of the bins."""
        assert self.predicted is not None
        exponent = 1 if np.iscomplexobj(self.b) else 0.5

        def compute_log_density(residuals: Array, variances: Array) -> float:
            v = noise_factor * variances
            return -exponent * np.sum(np.abs(residuals) ** 2 / v + np.log(np.pi / exponent * v))

        bin_residuals = self.bin_values - self.predicted[self.bin_rows]
        rows_part = compute_log_density(self.b - self.predicted, self.variances)
        return float(rows_part - compute_log_density(bin_residuals, self.bin_variances))

    def reestimate(self, fit: Fit, bin_errors: Array) -> Self:
        """With the noise and the outliers that the residuals of this fit show."""
        fitted = fit.field.evaluate_in_blocks(self.operator) if self.is_binned else fit.field_values
        predicted, factor = fitted + bin_errors[self.bins], fit.state.noise_factor
        weights = self.bin_variances[self.bins] / self.variances
        if self.predicted is None:
            weights = np.isin(np.arange(len(self.b)), self.bin_rows)
        # A fit leans towards each measurement, so a residual shows only a fraction of its error.
        # Where that is too small to go by, the present estimate fills in.
        fractions = (1 - fit.leverages[self.bins] * weights).clip(min=1e-12)
        residuals, clipped = self.b - predicted, fractions.clip(min=MIN_RESIDUAL_FRACTION)
        values = self.b - residuals / clipped  # so that no variance depends on its own measurement
        noise = self.noise
        if not self.is_noise_stated:
            filler = (clipped - fractions) * factor * (self.variances - self.inflation)
            squares = (np.abs(residuals) ** 2 + filler) / clipped
            noise = noise.estimate(values, squares, self.inflation == 0, self.b)
        variances = noise.compute_variances(values)
        prediction_variances = variances + factor * self.variances * (1 / fractions - 1)
        inflation = self.outlier_test.compute_inflation(residuals / fractions, prediction_variances)
        return replace(
            self,
            noise=noise,
            variances=variances + inflation,
            inflation=inflation,
            predicted=predicted,
        )
