"""The independent errors of the measurements: their variance a + b·|u|², and outliers."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ..validation import Array
from .observations import KIND_SEPARATION, ObservationOperator

ADDITIVE_FRACTIONS = np.array([1, 0.5, 0.2, 0.1, 0.03, 0.01, 1e-3, 1e-4])  # of a typical variance
RELATIVE_NOISE_PENALTY = 3  # in deviance, so that chance alone does not bring in b
MIN_SAMPLE_COUNT = 20  # measurements from which a variance of their own is estimated
INITIAL_VARIANCE = 0.01  # of the data's mean square
# An outlier is many standard deviations from the model, and many times farther than its neighbours.
OUTLIER_DEVIATIONS, NEIGHBOUR_COUNT, OUTLIER_TO_NEIGHBOURS = 4, 8, 7
MAX_NEIGHBOUR_ERROR = 0.25  # relative; neighbours that are predicted worse cannot contradict
GROSS_ERROR = 100  # relative to the neighbours' values; no peak of a field is that isolated
OUTLIER_INFLATION = 1e4  # an outlier's variance, relative to its squared residual


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """An inlier of `operator` has the variance additive + relative·|its value|²."""

    operator: ObservationOperator
    additive: Array
    relative: Array

    def compute_variances(self, values: Array) -> Array:
        """At the sensors."""
        return self.additive + self.relative * np.abs(values) ** 2

    def scale(self, factor: float) -> NoiseModel:
        """With every variance multiplied by `factor`."""
        return NoiseModel(self.operator, factor * self.additive, factor * self.relative)

    def interpolate(self, operator: ObservationOperator) -> NoiseModel:
        """The noise of each row's nearest sensor, which is of the same kind if there is one."""
        rows = KDTree(self.operator.coordinates).query(operator.coordinates)[1]
        return NoiseModel(operator, self.additive[rows], self.relative[rows])

    def estimate(
        self, values: Array, squares: Array, is_inlier: Array, measured: Array
    ) -> NoiseModel:
        """The model that best explains the inliers' squared errors, for u and ∂u/∂n separately.

        `values` predict the `measured` ones.
        """
        power, is_value = np.abs(values) ** 2, self.operator.is_value
        groups = [
            mask if mask.sum() >= MIN_SAMPLE_COUNT else is_inlier
            for mask in (is_inlier & is_value, is_inlier & ~is_value)
        ]
        a, b = np.transpose([_maximize_likelihood(power[mask], squares[mask]) for mask in groups])
        kinds = np.where(is_value, 0, 1)
        a, b = a[kinds], b[kinds]
        # The variance fitted to known zeros is the model's misfit, so only readings set the floor.
        is_reading = is_inlier & ~find_zeros(measured)
        typical = np.median((a + b * power)[is_reading if is_reading.any() else is_inlier])
        additive = np.maximum(a, compute_variance_floor(measured) * typical + 1e-200)
        return replace(self, additive=additive, relative=b)


class OutlierTest:
    """Compares each measurement with its nearest neighbours of the same kind."""

    def __init__(self, operator: ObservationOperator, b: Array) -> None:
        self.operator, count = operator, min(NEIGHBOUR_COUNT + 1, len(b))
        tree = KDTree(operator.coordinates)
        self._neighbours = tree.query(tree.data, range(min(2, count), count + 1))[1]
        # The field's typical size near each row. Either kind counts, since one may be zero.
        sizes = np.median(np.abs(b[self._neighbours]), axis=1)
        opposite = np.column_stack([operator.x, KIND_SEPARATION * ~operator.is_value])
        has_both_kinds = 0 < operator.is_value.sum() < len(b)
        self._local_sizes = (
            np.maximum(sizes, sizes[tree.query(opposite)[1]]) if has_both_kinds else sizes
        )
        self._jumps, self._excluded_rows = self._compute_jumps(b), np.zeros(0, int)

    def rescale(self, factor: float) -> OutlierTest:
        """The test for data that were multiplied by `factor`."""
        rescaled = copy(self)
        rescaled._local_sizes, rescaled._jumps = factor * self._local_sizes, factor * self._jumps
        return rescaled

    def exclude_rows(self, rows: Array) -> OutlierTest:
        """The test that these rows always fail."""
        test = copy(self)
        test._excluded_rows = rows
        return test

    def screen(self) -> Array:
        """The variance to add to each row before any fit, when only its neighbours can judge."""
        return self._compute_outlier_variances(self._jumps, np.arange(len(self._jumps)))

    def compute_inflation(self, errors: Array, variances: Array) -> Array:
        """The variance to add to each row, given the error of predicting it from the others."""
        is_suspect = np.abs(errors) ** 2 > OUTLIER_DEVIATIONS**2 * variances
        # A misfit that neighbours share is the model's, and so is a jump that the data lack.
        jumps = self._compute_jumps(errors)
        return self._compute_outlier_variances(
            jumps, np.flatnonzero(is_suspect & (self._jumps > jumps / 2))
        )

    def _compute_jumps(self, values: Array) -> Array:
        """The distance of each value from the median of its nearest neighbours."""
        nearest = values[self._neighbours[:, : NEIGHBOUR_COUNT // 2]]
        parts = (np.real, np.imag) if np.iscomplexobj(values) else (np.real,)
        return np.hypot.reduce([np.abs(f(values) - np.median(f(nearest), axis=1)) for f in parts])

    def _compute_outlier_variances(self, jumps: Array, rows: Array) -> Array:
        inflation, jump, size = np.zeros(len(jumps)), jumps[rows], self._local_sizes[rows]
        nearby_jump = np.median(jumps[self._neighbours[rows]], axis=1)
        can_contradict = (nearby_jump < MAX_NEIGHBOUR_ERROR * size) | (jump > GROSS_ERROR * size)
        is_outlier = can_contradict & (jump > OUTLIER_TO_NEIGHBOURS * nearby_jump)
        inflation[rows] = (len(jumps) > NEIGHBOUR_COUNT) * is_outlier * OUTLIER_INFLATION * jump**2
        rows = self._excluded_rows
        inflation[rows] = OUTLIER_INFLATION * np.maximum(jumps[rows], 1) ** 2
        return inflation


def compute_variance_floor(values: Array) -> float:
    """The smallest variance that a measurement may have, as a fraction of the typical one.

    Many zeros mean a known wall, such as a rigid one. They show no noise, but the finite model
    cannot follow them exactly.
    """
    return 0.3 if find_zeros(values).mean() > 0.1 else 1e-4


def find_zeros(values: Array) -> Array:
    """A mask of the values that are zero, to the precision of a simulation."""
    power = np.abs(values) ** 2
    return power <= 1e-5 * np.quantile(power, 0.9)


def _maximize_likelihood(power: Array, squares: Array) -> tuple[float, float]:
    """(a, b), for errors with these squares at values with this power."""
    mean = power.mean() or 1.0
    fractions = ADDITIVE_FRACTIONS[: None if len(power) >= MIN_SAMPLE_COUNT else 1]
    shapes = fractions[:, None] + (1 - fractions[:, None]) * power / mean
    scales = np.mean(squares / shapes, axis=1) + 1e-200
    deviance = np.log(scales[:, None] * shapes).sum(axis=1) + RELATIVE_NOISE_PENALTY * (
        fractions < 1
    )
    best = np.argmin(deviance)
    return scales[best] * fractions[best], scales[best] * (1 - fractions[best]) / mean
