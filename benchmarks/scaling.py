"""Seconds (and peak megabytes) of each call on one core, as Markdown tables.

Usage: python benchmarks/scaling.py [solvers] [evaluation] [diagnosis] [options]
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from measure import (
    format_cost,
    format_two_digits,
    measure_seconds,
    print_header,
    print_row,
    print_tables,
)

import bknn_helpers as bk
from bknn_helpers.course import rooms
from bknn_helpers.course.plate import UP, Plate, build_grid
from bknn_helpers.geometry import spread_directions

LINEAR_SOLVERS: list[Callable[..., bk.Solution]] = [
    bk.solve_bkm,
    bk.solve_mpi,
    bk.solve_tikhonov,
    bk.solve_bayes,
]
NETWORK_SOLVERS: list[Callable[..., bk.Solution]] = [bk.solve_bknn, bk.solve_pinn]
# Dimension, nodes, k.
SIZES = [
    *[(2, nodes, 2) for nodes in (30, 300, 3000, 30_000)],
    *[(2, 300, k) for k in (0.1, 10, 50)],
    *[(2, nodes, 50) for nodes in (3000, 30_000)],
    *[(3, nodes, 2) for nodes in (30, 300, 3000, 30_000)],
    *[(3, 300, k) for k in (0.1, 10, 50)],
    (3, 3000, 10),
    (3, 30_000, 50),
]


def create_problem(dimension: int, nodes: int, k: float) -> bk.CauchyProblem:
    """60 real waves with 1 % noise, on half of a smooth shape of radius about one."""
    boundary = (
        bk.polar_curve(lambda t: 0.9 + 0.1 * np.sin(3 * t), nodes)
        if dimension == 2
        else bk.polar_surface(lambda d: 0.8 + 0.2 * d[:, 0] ** 2, nodes)
    )
    field = bk.random_waves(k, 60, dimension=dimension, seed=7).real_part()
    return bk.Case(boundary, bk.Helmholtz(k), field).problem(0.01)


def print_solver_table() -> None:
    print_header(
        "Problem", "BKM", "MPI", "Tikhonov", "Bayes", "diffuse", "regularized BKNN", "PINN by LM"
    )
    for dimension, nodes, k in SIZES:
        problem = create_problem(dimension, nodes, k)
        cells = [format_cost(partial(solve, problem)) for solve in LINEAR_SOLVERS]
        cells.append(format_cost(partial(bk.solve_bayes, problem, "diffuse")))
        for solve in NETWORK_SOLVERS:
            train = partial(solve, problem, progress=False)
            cells.append(format_cost(train) if nodes <= 3000 else "")
        print_row(f"{dimension}-D, {nodes:,} nodes, k = {k}", *cells)
    largest = format_cost(partial(bk.solve_bayes, create_problem(2, 100_000, 2)))
    print_row("2-D, 100,000 nodes, k = 2", "", "", "", largest, "", "", "")


def print_evaluation_table() -> None:
    def print_evaluation_row(
        name: str, problem: bk.CauchyProblem, count: int = 10**6, box_scale: float = 1
    ) -> None:
        """At random points in the box around the nodes, or in one smaller by this factor."""
        rng, offsets = np.random.default_rng(0), box_scale * (problem.points - problem.centre)
        shape = (count, problem.dimension)
        x = problem.centre + rng.uniform(offsets.min(axis=0), offsets.max(axis=0), shape)
        n = rng.normal(size=shape)
        linear, bayes = bk.solve_tikhonov(problem), bk.solve_bayes(problem)
        calls = [partial(linear.u, x), partial(linear.dudn, x, n), partial(bayes.u, x)]
        print_row(
            name, *map(format_cost, [*calls, partial(bayes.dudn, x, n), partial(bayes.std, x)])
        )

    print_header("A million points", "Tikhonov `u`", "`dudn`", "Bayes `u`", "`dudn`", "`std`")
    for dimension, nodes, k in [(2, 300, 2), (2, 30_000, 2), (2, 3000, 50), (3, 300, 2)]:
        print_evaluation_row(
            f"{dimension}-D, {nodes:,} nodes, k = {k}", create_problem(dimension, nodes, k)
        )
    print_evaluation_row("the room, 200 Hz", rooms.room(200).problem("top"))
    print_evaluation_row(
        "3-D, 300 nodes, k = 10, well inside", create_problem(3, 300, 10), box_scale=0.6
    )
    print_evaluation_row("the same, only 10,000 points", create_problem(3, 300, 10), count=10_000)


def print_diagnosis_table() -> None:
    print_header("Problem", "`diagnose`, s")
    for dimension, nodes, k in [*SIZES[:4], (2, 300, 50), (3, 300, 2), (3, 3000, 2)]:
        seconds = measure_seconds(partial(bk.diagnose, create_problem(dimension, nodes, k)))
        print_row(f"{dimension}-D, {nodes:,} nodes, k = {k}", format_two_digits(seconds))


def list_option_calls(node_count: int) -> dict[str, Callable[[], object]]:
    """The options of the interior solvers, on a star at k = 5."""
    star = bk.polar_curve(lambda t: 1 + 0.2 * np.cos(4 * t), node_count)
    problem, lossy = (
        bk.Case(star, equation, bk.random_waves(equation, 60, seed=3)).problem(0.01)
        for equation in (bk.Helmholtz(5), bk.Helmholtz(5 + 0.1j))
    )
    stds, solution = np.linspace(0.005, 0.02, node_count), bk.solve_bayes(problem)
    return {
        "`solve_tikhonov`, complex k": partial(bk.solve_tikhonov, lossy),
        "`solve_bayes`": partial(bk.solve_bayes, problem),
        "with a complex k": partial(bk.solve_bayes, lossy),
        "with `k_std=0`": partial(bk.solve_bayes, problem, k_std=0),
        "with noise for each node": partial(bk.solve_bayes, problem, u_std=stds, dudn_std=5 * stds),
        "`sample_cauchy_data`": partial(solution.sample_cauchy_data, star.points, star.normals),
    }


def list_radiating_calls(count: int) -> dict[str, Callable[[], object]]:
    """A plate at 900 Hz, with about `count` microphones, points and directions."""
    x = build_grid((round(count**0.5),) * 2, (0.6, 0.5)) + 0.04 * UP
    problem, normals = Plate(900).create_problem(microphones=x), np.tile(UP, (len(x), 1))
    solve = partial(bk.solve_bayes, problem, "radiating", time_convention="-iwt")
    solution, directions = solve(), spread_directions(3, count)
    return {
        '`"radiating"`': solve,
        "its `u`": partial(solution.u, x + 0.1 * UP),
        "its `std`": partial(solution.std, x + 0.1 * UP),
        "its `sample_cauchy_data`": partial(solution.sample_cauchy_data, x, normals),
        "its `compute_far_field`": partial(solution.compute_far_field, directions),
        "the same, with `return_std`": partial(solution.compute_far_field, directions, True),
    }


def print_option_table() -> None:
    counts = (100, 10_000)
    print_header("Call", *(f"{count:,} points, s" for count in counts))
    columns = [list_option_calls(count) | list_radiating_calls(count) for count in counts]
    for name in columns[0]:
        print_row(name, *(format_two_digits(measure_seconds(calls[name])) for calls in columns))
    run_import = partial(subprocess.run, [sys.executable, "-c", "import bknn_helpers"], check=True)
    seconds = np.median([measure_seconds(run_import) for _ in range(7)])
    print_row("starting Python and importing the package", format_two_digits(seconds), "")


if __name__ == "__main__":
    print_tables(
        {
            "solvers": print_solver_table,
            "evaluation": print_evaluation_table,
            "diagnosis": print_diagnosis_table,
            "options": print_option_table,
        }
    )
