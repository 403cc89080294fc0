"""The evidence for a background alone with white noise, and the outliers that it shows."""

import numpy as np
from scipy import linalg

from ..validation import Array

MIN_OUTLIER_LOG_ODDS, MAX_OUTLIER_FRACTION = 20, 0.05  # noise alone stays far below those odds
MIN_OUTLIER_ERROR = 0.1  # of the data's RMS; on exact data, a smaller one is the model's
NOISE_RATIOS = np.logspace(-12, 1, 53)[:, None]  # of the noise's variance to the largest mode's


def score_without_outliers(
    features: dict[int, Array], b: Array, is_testable: Array
) -> tuple[dict[int, float], Array]:
    """Each background's log evidence, and a mask of the rows that it counts."""
    mask, penalties = np.full(len(b), True), np.where(is_testable, MIN_OUTLIER_LOG_ODDS, np.inf)
    evidences = {index: compute_log_evidences(F, b) for index, F in features.items()}
    best = max(evidences, key=lambda index: (evidences[index][1] - penalties).max())
    whole, without = max(each[0] for each in evidences.values()), evidences[best][1]
    while (without - penalties[mask]).max() > whole and mask.mean() > 1 - MAX_OUTLIER_FRACTION:
        mask[np.flatnonzero(mask)[(without - penalties[mask]).argmax()]] = False
        whole, without = compute_log_evidences(features[best][mask], b[mask])
    if not mask.all():
        evidences = {i: compute_log_evidences(F[mask], b[mask]) for i, F in features.items()}
    return {index: each[0] for index, each in evidences.items()}, mask


def compute_log_evidences(features: Array, b: Array) -> tuple[float, Array]:
    """Of all rows, and with each in turn as an outlier that is independent of the others.

    Each is up to one constant, at the best variances of the weights and of white noise.
    """
    count, exponent = len(b), 1 if np.iscomplexobj(b) else 0.5
    variances, U = linalg.eigh(features @ features.conj().T, check_finite=False)
    totals = variances.clip(min=0) / variances[-1] + NOISE_RATIOS
    beta, log_determinants = U.conj().T @ b, np.log(totals).sum(axis=1, keepdims=True)
    squares = (np.abs(beta) ** 2 / totals).sum(axis=1, keepdims=True) + 1e-300
    deviances = count * np.log(np.e * squares / count) + log_determinants
    # Leaving out a row is a Schur complement of the inverse covariance.
    precisions, solved = (1 / totals) @ np.abs(U.T) ** 2, (beta / totals) @ U.T
    others = np.maximum(squares - np.abs(solved) ** 2 / precisions, 1e-9 * squares)
    without = (count - 1) * np.log(np.e * others / (count - 1)) + np.log(precisions)
    power = np.mean(np.abs(b) ** 2) + 1e-300
    without += log_determinants + np.log(np.e * (np.abs(b) ** 2 + power))
    without[np.abs(solved / precisions) < MIN_OUTLIER_ERROR * np.sqrt(power)] = np.inf
    return -exponent * float(deviances.min()), -exponent * without.min(axis=0)
