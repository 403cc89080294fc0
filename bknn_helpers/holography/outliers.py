"""Find the values of a grid that are too weak for any wave to explain, as from a dead sensor."""

import numpy as np
from scipy import fft

from ..problem import compute_rms
from ..validation import Array

WINDOW_RADIUS = 3  # steps; the filter's response to one value is mostly within it
MIN_EXPLAINED_FRACTION = 0.8  # of the residuals' power in the window
MIN_RELATIVE_ERROR = 0.2  # of the values' RMS in the window; a smaller one does little harm
MIN_RESIDUAL_RATIO = 6  # to the median; among millions of values, noise stays below it
MAX_READING_FRACTION = 0.3  # of the estimate; a value that is too large may be a source's peak
MAX_OUTLIER_COUNT = 10


def estimate_outlier_errors(values: Array, residuals: Array, gain: Array) -> Array:
    """The error of each outlier, and zero elsewhere. `residuals` are what the filter removed.

    An error in one value leaves the filter's impulse response in the residuals.
    """
    errors, response = np.zeros_like(values), _compute_response(gain)
    residuals, peak_response = residuals.copy(), response.flat[0]
    threshold = MIN_RESIDUAL_RATIO * np.median(np.abs(residuals))
    for _ in range(MAX_OUTLIER_COUNT if peak_response > 0 else 0):
        index = np.unravel_index(np.abs(residuals).argmax(), values.shape)
        if abs(residuals[index]) <= threshold:
            break
        ranges = [
            np.arange(count)[max(int(i) - WINDOW_RADIUS, 0) : i + WINDOW_RADIUS + 1]
            for i, count in zip(index, values.shape, strict=True)
        ]
        window, error = np.ix_(*ranges), residuals[index] / peak_response
        offsets = np.ix_(*(each - i for each, i in zip(ranges, index, strict=True)))
        remainder = residuals[window] - error * response[offsets]
        unexplained = np.sum(np.abs(remainder) ** 2) / (np.sum(np.abs(residuals[window]) ** 2) or 1)
        is_small = abs(error) <= MIN_RELATIVE_ERROR * compute_rms(values[window].ravel())
        is_weak = abs(values[index]) < MAX_READING_FRACTION * abs(values[index] - error)
        if is_small or not is_weak or unexplained > 1 - MIN_EXPLAINED_FRACTION:
            break
        errors[index], residuals[window] = errors[index] + error, remainder
    return errors


def _compute_response(gain: Array) -> Array:
    """Of 1 − gain, at offsets up to the window's radius; negative offsets index from the end."""
    offsets = np.roll(np.arange(-WINDOW_RADIUS, WINDOW_RADIUS + 1), -WINDOW_RADIUS)
    response = 1 - gain
    for count in gain.shape:  # the gain is even along each axis
        cosines = np.cos(2 * np.pi * np.outer(fft.fftfreq(count), offsets)) / count
        response = np.tensordot(response, cosines, (0, 0))
    return response
