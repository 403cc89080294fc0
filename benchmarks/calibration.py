"""Score `solve_bayes` against reference solutions, and print Markdown tables.

Usage: python benchmarks/calibration.py [conditions] [tuning] [random] [decaying] [walls]
"""

from collections.abc import Callable
from functools import partial
from itertools import product

import families
import model_errors
import numpy as np
from measure import print_header, print_row, print_tables

import bknn_helpers as bk
from bknn_helpers.course import rooms
from bknn_helpers.solvers.kernel import bkm_matrix, create_knot_field
from bknn_helpers.solvers.linalg import compute_spectrum
from bknn_helpers.validation import Array

FIELD_COUNT, REALIZATION_COUNT = 40, 7


def solve_gcv_tikhonov(problem: bk.CauchyProblem) -> bk.Field:
    """The textbook baseline: a penalty on ‖α‖, with λ from generalized cross-validation."""
    spectrum = compute_spectrum(bkm_matrix(problem), problem.b)
    lam = spectrum.sigma[0] * np.logspace(-12, 0, 121)[:, None]
    filter_factors = spectrum.sigma**2 / (spectrum.sigma**2 + lam**2)
    squares = (
        np.sum(np.abs((1 - filter_factors) * spectrum.beta) ** 2, axis=1) + spectrum.residual_floor
    )
    best_lam = lam[np.argmin(squares / (spectrum.row_count - filter_factors.sum(axis=1)) ** 2)]
    alpha = spectrum.solve(best_lam.item())
    return create_knot_field(problem, alpha, problem.points)


def compute_scores(solution: bk.BayesSolution, points: Array, exact: Array) -> list[float]:
    """The coverage of the 95 % credible band, ‖std‖ / ‖error‖, and the relative error."""
    error, std = np.abs(solution.u(points) - exact), solution.std(points)
    coverage = np.mean(error < (1.73 if np.iscomplexobj(exact) else 1.96) * std)
    error_norm, std_norm, exact_norm = np.linalg.norm([error, std, exact], axis=1)
    return [float(coverage), std_norm / error_norm, error_norm / exact_norm]


def compute_band_scores(case: bk.Case, solution: bk.BayesSolution) -> list[float]:
    """The first two of those, on B₂."""
    return compute_scores(solution, case.hidden_points, case.exact.u(case.hidden_points))[:2]


def print_condition_table(family: str) -> None:
    print_header("Condition", "Coverage", "std / error", "Error", "Error / clean", "Warnings")
    clean_errors = None
    for condition in model_errors.CONDITIONS:
        scores = []
        for seed in range(FIELD_COUNT):
            trial = model_errors.sample_trial(family, condition, seed)
            solution = bk.solve_bayes(trial.problem)
            has_warning = solution.warning is not None
            scores.append([*compute_scores(solution, trial.points, trial.exact), has_warning])
        coverages, std_ratios, errors, warning_flags = np.transpose(scores)
        clean_errors = errors if clean_errors is None else clean_errors
        is_comparable = condition in model_errors.MISCALIBRATIONS
        print_row(
            condition,
            f"{coverages.mean():.0%}",
            f"{np.median(std_ratios):.1f}",
            f"{np.median(errors):.1%}",
            f"{np.median(errors) / np.median(clean_errors):.1f}" if is_comparable else "",
            f"{warning_flags.mean():.0%}",
        )


def score_problem(field_kind: str, is_additive: bool, seed: int) -> list[float]:
    """Coverage, ‖std‖ / ‖error‖, and the MSE relative to the diffuse prior's and to GCV's."""
    case, problem = families.sample_problem("test", field_kind, is_additive, seed)
    solution = bk.solve_bayes(problem)
    baselines = bk.solve_bayes(problem, "diffuse"), solve_gcv_tikhonov(problem)
    ratios = [case.mse(solution) / case.mse(baseline) for baseline in baselines]
    return [*compute_band_scores(case, solution), *ratios]


def print_random_table() -> None:
    print_header("Field", "Noise", "Coverage", "std / error", "MSE / diffuse", "MSE / GCV")
    for field_kind, is_additive in product(families.FIELD_KINDS, (False, True)):
        coverage, std_ratios, diffuse_ratios, gcv_ratios = np.transpose(
            [score_problem(field_kind, is_additive, seed) for seed in range(FIELD_COUNT)]
        )
        low, median, high = np.quantile(diffuse_ratios, [0.1, 0.5, 0.9])
        print_row(
            field_kind,
            "additive" if is_additive else "multiplicative",
            f"{coverage.mean():.0%}",
            f"{np.median(std_ratios):.1f}",
            f"{median:.2g} ({low:.1g} to {high:.2g})",
            f"{np.exp(np.log(gcv_ratios).mean()):.2g}",
        )


def print_decaying_table() -> None:
    def format_cell(decay_lengths: int, source_count: int) -> str:
        realizations = (
            families.sample_decaying_problem(decay_lengths, source_count, seed)
            for seed in range(FIELD_COUNT)
        )
        coverage, std_ratios = np.transpose(
            [compute_band_scores(case, bk.solve_bayes(p)) for case, p in realizations]
        )
        return f"{np.mean(coverage):.0%} ({np.median(std_ratios):.1f})"

    diameters = (2, 5, 10, 20, 40)
    print_header("Decay lengths across", *map(str, diameters))
    for source_count in (2, 40):
        print_row(
            f"{source_count} sources",
            *(format_cell(decay_lengths, source_count) for decay_lengths in diameters),
        )


def print_walls_table() -> None:
    def print_error_row(name: str, problems: list[bk.CauchyProblem], exact_u: Array) -> None:
        fields = [bk.solve_bayes(p).u(p.points[p.hidden]) for p in problems]
        errors = np.linalg.norm(fields - exact_u, axis=1) / np.linalg.norm(exact_u)
        low, median, high = np.quantile(errors, [0, 0.5, 1])
        print_row(name, f"{median:.1%} ({low:.1%} to {high:.1%})")

    print_header("Inaccessible wall", "Relative error")
    pipe = bk.polar_curve(lambda t: 1.0, 150).without(bk.polar_curve(lambda t: 0.5, 150))
    for k in (1, 3, 6):
        case = bk.Case(pipe, bk.Helmholtz(k), bk.point_source(k, [0.2, 0.1]))
        problems = [case.problem(0.01, seed) for seed in range(REALIZATION_COUNT)]
        print_error_row(f"pipe, k = {k}", problems, case.exact.u(case.hidden_points))
    for wall, frequency in product(("top", "right", "bottom"), (60, 100, 150, 200, 250, 300)):
        room = rooms.room(frequency)
        problems = [room.problem(wall, seed=seed) for seed in range(REALIZATION_COUNT)]
        print_error_row(f"room, {wall}, {frequency} Hz", problems, room.u[rooms.WALLS[wall]])


if __name__ == "__main__":
    tables: dict[str, Callable[[], None]] = {
        "conditions": partial(print_condition_table, "test"),
        "tuning": partial(print_condition_table, "tuning"),
        "random": print_random_table,
        "decaying": print_decaying_table,
        "walls": print_walls_table,
    }
    print_tables(tables)
