"""Gross mistakes, which are too far from the stated problem for its posterior to reach."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
lazy from scipy import optimize

from ..bayes.solution import MIN_LOG_ODDS, BayesSolution
from ..bayes.solve import solve_bayes
from ..equations import Equation, Helmholtz, ModifiedHelmholtz
from ..node_geometry import classify_normals
from ..problem import CauchyProblem, compute_rms, subsample_indices
from ..solvers.basis import build_basis
from ..solvers.limits import MAX_DECAY_LENGTHS
from ..solvers.parameter_choice import LOG_LAMBDA_GRID, compute_evidence_cost
from ..solvers.residual_checks import find_neighbours, is_poor_fit
from ..solvers.tikhonov import build_standard_form
from ..validation import Array

MIN_MISFIT_RATIO = 1.4  # where any k fits, a repair must also fit this much more closely
MIN_K_CHANGE = 0.03  # relative; the posterior finds a smaller error by itself
MIN_K_RADIUS, MAX_K_RADIUS = 0.05, 50  # the range of the scan, which the sensors' spacing may cut
RELATIVE_STEP, PHASE_STEP = 0.4, 1.5  # of the scan, whichever is shorter; the phase is in radians
SCAN_NODE_COUNT = 150  # of the sensors, and of the rest: enough to tell a gross mistake
MAX_INWARD_COSINE = -0.5  # around a corner, neighbouring normals may be at right angles
MIN_MEASUREMENT_COUNT = 10  # fewer fit anything


def reverse_inward_normals(
    problem: CauchyProblem, solution: BayesSolution
) -> tuple[CauchyProblem, BayesSolution, Array]:
    """With the normals reversed that seem to point inward, if the data agree; and their rows."""
    rows = _find_inward_rows(problem) if _is_suspect(solution) else np.zeros(0, int)
    if problem.has_dudn[rows].any():
        signs = np.where(np.isin(np.arange(len(problem.points)), rows), -1, 1)
        variant = replace(problem, normals=signs[:, None] * problem.normals)
        rival = solve_bayes(variant)
        if rival.log_evidence > solution.log_evidence + MIN_LOG_ODDS:
            return variant, rival, rows
    return problem, solution, rows[:0]


def find_best_variant(
    problem: CauchyProblem, solution: BayesSolution
) -> tuple[CauchyProblem, BayesSolution, float]:
    """The problem with the best equation and k, its solution, and the factor applied to `dudn`.

    A quick scan under the diffuse prior proposes, and `solve_bayes` decides.
    """
    if len(problem.b) < MIN_MEASUREMENT_COUNT or not problem.b.any():
        return problem, solution, 1
    # Outliers would mislead the scan, which has no defence against them.
    sensors = np.setdiff1d(np.flatnonzero(~problem.hidden), solution.outliers)
    rows = [
        each[subsample_indices(len(each), SCAN_NODE_COUNT)]
        for each in (sensors, np.flatnonzero(problem.hidden))
    ]
    sample = problem.select_rows(np.concatenate(rows))
    scans = [
        (*_scan_k(sample, *variant), variant[1])
        for variant in _list_variants(sample, _is_suspect(solution))
    ]
    _, equation, factor = min(scans, key=lambda scan: scan[0])
    is_same_kind = equation.decays == problem.equation.decays
    is_near = is_same_kind and abs(equation.k / problem.equation.k.real - 1) < MIN_K_CHANGE
    is_found = is_same_kind and abs(equation.k / solution.k.real - 1) < MIN_K_CHANGE
    if factor == 1 and (is_near or (is_found and not is_poor_fit(solution.warning))):
        return problem, solution, 1
    equation = replace(equation, k=problem.equation.k) if is_near else equation
    variant = replace(problem, equation=equation, dudn=factor * problem.dudn)
    rival = solve_bayes(variant, k_std=MIN_K_CHANGE * equation.k if not is_near else None)
    log_jacobian = problem.component_count * problem.has_dudn.sum() * np.log(abs(factor))
    is_likelier = rival.log_evidence + log_jacobian > solution.log_evidence + MIN_LOG_ODDS
    # Almost any k fits one kind of data on a boundary, or any data with sources behind it.
    is_testable = problem.has_u.any() and problem.has_dudn.any() and not _needs_sources(rival)
    is_closer = is_poor_fit(solution.warning) or solution.misfit > MIN_MISFIT_RATIO * rival.misfit
    if is_likelier and not is_poor_fit(rival.warning) and (is_testable or is_closer):
        return variant, rival, factor
    return problem, solution, 1


def drop_measurements(problem: CauchyProblem, is_dropped: Array) -> CauchyProblem:
    """The problem without the measurements that a mask over `problem.b` marks."""
    data = np.array([problem.u, problem.dudn])
    data[~np.isnan(data)] = np.where(is_dropped, np.nan, problem.b)
    return replace(problem, u=data[0], dudn=data[1])


def _find_inward_rows(problem: CauchyProblem) -> Array:
    """Where the outline is ambiguous, a normal is compared with the nearest one that it is not."""
    inward, outward = classify_normals(problem, len(problem.points))
    if len(inward) == 0:
        return inward
    normals = np.vstack([-problem.normals[inward], problem.normals[outward]])
    nearest = KDTree(problem.points[np.append(inward, outward)]).query(problem.points)[1]
    return np.flatnonzero(np.vecdot(problem.normals, normals[nearest]) < MAX_INWARD_COSINE)


def _needs_sources(solution: BayesSolution) -> bool:
    return solution.priors.get("sources", 0) > 0.5


def _is_suspect(solution: BayesSolution) -> bool:
    return (
        is_poor_fit(solution.warning)
        or _needs_sources(solution)
        or bool(solution.systematic_errors)
    )


def _list_variants(
    problem: CauchyProblem, is_suspect: bool
) -> Iterator[tuple[type[Equation], float]]:
    """Each is a kind of equation, and a factor for `dudn`."""
    yield type(problem.equation), 1
    if is_suspect and problem.has_u.any() and problem.has_dudn.any():
        yield Helmholtz if problem.equation.decays else ModifiedHelmholtz, 1
        u_rms, dudn_rms = (
            compute_rms(problem.u[problem.has_u]),
            compute_rms(problem.dudn[problem.has_dudn]),
        )
        ratio = u_rms / (problem.length * dudn_rms) if u_rms and dudn_rms else 1
        for factor in sorted({-1, 10 ** round(np.log10(ratio))} - {1}):  # a sign, or a unit
            yield type(problem.equation), factor


def _scan_k(problem: CauchyProblem, kind: type[Equation], factor: float) -> tuple[float, Equation]:
    """−2 ln(evidence) under the diffuse prior, and the equation, at the best k."""
    problem = replace(problem, equation=kind(1 / problem.radius), dudn=factor * problem.dudn)
    sizes = [float(np.linalg.norm(np.nan_to_num(values))) for values in (problem.u, problem.dudn)]
    has_both = min(sizes) > 1e-6 * max(sizes)
    length = sizes[0] / sizes[1] if has_both else problem.radius  # the same weights for every k

    def compute_cost(log_k: float) -> float:
        trial = replace(problem, equation=kind(np.exp(log_k)))
        form = build_standard_form(trial, build_basis(trial), trial.repeat_by_kind(1, length))
        cost = compute_evidence_cost(form.spectrum, LOG_LAMBDA_GRID[::4]).min()
        return cost - 2 * problem.has_dudn.sum() * np.log(abs(factor) * length)

    spacing = min(np.median(find_neighbours(problem)[0]), 2 * problem.radius)
    limit = MAX_DECAY_LENGTHS / 3 if problem.equation.decays else MAX_K_RADIUS
    grid = [MIN_K_RADIUS / problem.radius]
    while grid[-1] < min(np.pi / spacing, limit / problem.radius):
        grid.append(grid[-1] + min(RELATIVE_STEP * grid[-1], PHASE_STEP / problem.radius))
    logs = np.log([grid[0] / 2, *grid, 1.1 * grid[-1]])
    best = np.argmin([compute_cost(log_k) for log_k in logs[1:-1]])
    result = optimize.minimize_scalar(
        compute_cost, bounds=logs[[best, best + 2]], options={"xatol": MIN_K_CHANGE / 10}
    )
    return result.fun, kind(np.exp(result.x))
