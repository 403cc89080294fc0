"""Before any sampling: compare backgrounds by their evidence, and localize layers of sources."""

from dataclasses import replace

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree

from ..validation import Array
from .bases import SourceBasis
from .components import BackgroundPrior, ComponentFactory
from .evidence import score_without_outliers
from .kernels import compute_row_power
from .measurements import Measurements
from .model import Model
from .noise import find_zeros
from .radiation import SourcePrior

ROW_COUNT = 250  # enough to rank the backgrounds
MAX_LOG_ODDS = 8  # against the likeliest background, for one that is kept
PEAK_NEIGHBOUR_COUNT = 5  # a sensor, and the four around it in a grid
MAX_BACKGROUND_COUNT = 3  # of many alternatives, the likeliest few show how they differ
# A source's variance is estimated from this many neighbours, and this weight on its last value.
NEIGHBOUR_COUNT, PRIOR_WEIGHT = 12, 0.3
LOCALIZATION_STEP_COUNT, LOCALIZATION_NOISE = 2, 1e-3  # a rough map of the sources is enough


def prepare_backgrounds(
    model: Model, measurements: Measurements, is_costly: bool
) -> tuple[Model, Measurements]:
    """The model with only its likeliest backgrounds, or with one if each is costly.

    An outlier would favour a rough background that can follow it, so those are found here too.
    """
    if not is_costly and "radiating" not in model.choices:
        return model, measurements
    if len(model.priors) > 1:
        count = 1 if is_costly else MAX_BACKGROUND_COUNT
        selected, outliers = select_backgrounds(model, measurements, count)
        model, measurements = replace(model, priors=selected), measurements.exclude_bins(outliers)
    is_inlier = measurements.inflation[measurements.bin_rows] == 0
    factory = replace(model.factory, operator=model.factory.operator[is_inlier])
    priors = {
        index: localize_sources(prior, factory, measurements.inlier_values[is_inlier])
        for index, prior in model.priors.items()
        if isinstance(prior, SourcePrior) and prior.modes is None
    }
    return replace(model, priors=model.priors | priors), measurements


def localize_sources(prior: SourcePrior, factory: ComponentFactory, b: Array) -> SourcePrior:
    """Let the sources' variance vary smoothly with position, by MacKay's updates.

    Most radiators are strong in a small part. Under one variance, that part would pass for noise.
    A source that the sensors cannot see keeps its variance.
    """
    x, equation = prior.positions, factory.problem.equation
    F = SourceBasis(equation, x, "outgoing", prior.is_conjugate).evaluate(factory.operator)
    nearest = KDTree(x).query(x, range(1, min(NEIGHBOUR_COUNT, len(x)) + 1))[1]
    F, stds = F * prior.stds, np.ones(len(x))
    F /= np.sqrt(compute_row_power(F).mean())
    for _ in range(LOCALIZATION_STEP_COUNT):
        C = linalg.blas.zherk(1, F * stds, lower=True) + LOCALIZATION_NOISE * np.eye(len(b))
        L = linalg.cholesky(C, lower=True, check_finite=False)
        Z = linalg.solve_triangular(L, np.column_stack([F * stds, b]), lower=True)
        squares = np.abs(Z[:, -1].conj() @ Z[:, :-1]) ** 2
        resolutions = compute_row_power(Z[:, :-1].T)
        totals = (stds**2 * squares)[nearest].sum(axis=1) + PRIOR_WEIGHT * stds**2
        stds = np.sqrt(totals / (resolutions[nearest].sum(axis=1) + PRIOR_WEIGHT))
    return replace(prior, stds=prior.stds * stds)


def select_backgrounds(
    model: Model, measurements: Measurements, count: int
) -> tuple[dict[int, BackgroundPrior], Array]:
    """Up to `count` of the model's backgrounds, which best fit the part of a scan around its peak.

    A sample from all over the scan would be too sparse for the waves. The bins that hold outliers
    are returned too.
    """
    factory, b = model.factory, measurements.inlier_values
    distances = np.linalg.norm(factory.operator.x - factory.operator.x[np.abs(b).argmax()], axis=1)
    is_baffle = find_zeros(b) & ~factory.operator.is_value
    rows = np.sort(np.lexsort([distances.round(6), is_baffle])[:ROW_COUNT])
    nodes = factory.problem.measured_nodes[measurements.bin_rows[rows]]
    problem = factory.problem.select_rows(np.unique(nodes))
    factory = replace(factory, problem=problem, operator=factory.operator[rows])
    weights = measurements.bin_variances[rows] ** -0.5
    features = {
        each.index: weights[:, None] * each.features
        for each in factory.build_backgrounds(problem.equation, model.priors)
    }
    # A peak may be a source just behind its sensor, which no uniform background expects.
    x, sizes = factory.operator.coordinates, np.abs(b[rows])
    neighbours = KDTree(x).query(x, range(1, min(PEAK_NEIGHBOUR_COUNT, len(x)) + 1))[1]
    is_testable = (sizes < sizes[neighbours].max(axis=1)) & factory.operator.is_value
    is_testable &= "radiating" in model.choices
    scores, is_inlier = score_without_outliers(features, weights * b[rows], is_testable)
    ranking = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
    kept = [index for index in ranking if scores[index] > scores[ranking[0]] - MAX_LOG_ODDS]
    return {index: model.priors[index] for index in kept}, rows[~is_inlier]
