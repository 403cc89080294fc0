"""Time our solvers beside their peers, on one core, and print Markdown tables.

Usage: python benchmarks/compare.py [linear] [bknn] [pinn] [sines]
The last two need DeepXDE.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import peers
from defaults import DISC, create_wave_case
from measure import print_header, print_row, print_tables

import bknn_helpers as bk

type Trial = tuple[bk.Case, bk.CauchyProblem, int]
type Solver = Callable[[bk.CauchyProblem, int], bk.Field]

# Example, accessible fraction, noise: Tables 1 and 2, and Examples 3 and 4.
PAPER_CASES = [
    *[(1, 0.5, noise) for noise in (0.01, 0.03, 0.05)],
    *[(2, share, 0.01) for share in (0.3, 0.4, 0.5, 0.6)],
    (3, 0.5, 0.03),
    (4, 0.5, 0.01),
]
DEEPXDE_TRIAL_COUNT = 3  # each takes minutes


def create_trials(case: bk.Case, noise: float, count: int) -> list[Trial]:
    return [(case, case.problem(noise, seed), seed) for seed in range(count)]


def compare_solvers(task: str, trials: list[Trial], solvers: dict[str, Solver]) -> None:
    """Print a row for each solver. The first is the peer; they alternate on each trial."""
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in solvers}
    for case, problem, seed in trials:
        for name, solve in solvers.items():
            start = time.perf_counter()
            field = solve(problem, seed)
            results[name].append((time.perf_counter() - start, case.mse(field)))
    medians = {name: np.median(rows, axis=0) for name, rows in results.items()}
    peer_seconds = next(iter(medians.values()))[0]
    for name, (seconds, mse) in medians.items():
        print_row(task, name, f"{seconds:.3g}", f"{peer_seconds / seconds:.1f}", f"{mse:.1e}")


def bind_options(solve: Callable[..., bk.Field], **options: object) -> Solver:
    return lambda problem, seed: solve(problem, seed=seed, progress=False, **options)


def compare_linear_solvers() -> None:
    for node_count, trial_count in [(300, 21), (2000, 3)]:
        trials = create_trials(bk.example(1, nodes=node_count), 0.01, trial_count)
        task = f"Example 1, {node_count:,} nodes"
        mpi: dict[str, Solver] = {
            "dense `pinv`": lambda problem, seed: peers.solve_dense_pinv(problem, 1e-3),
            "`solve_mpi`": lambda problem, seed: bk.solve_mpi(problem, 1e-3),
        }
        tikhonov: dict[str, Solver] = {
            "pytikhonov": lambda problem, seed: peers.solve_pytikhonov(problem),
            "`solve_tikhonov`": lambda problem, seed: bk.solve_tikhonov(problem),
        }
        compare_solvers(task, trials, mpi)
        compare_solvers(task, trials, tikhonov)


def compare_bknn() -> None:
    cases = [(bk.example(number, share=share), noise) for number, share, noise in PAPER_CASES]
    trials = [(case, case.problem(noise, seed), seed) for seed, (case, noise) in enumerate(cases)]
    solvers: dict[str, Solver] = {
        "plain autograd": peers.solve_autograd_bknn,
        "`solve_bknn`, L-BFGS-B": bind_options(bk.solve_bknn, optimizer="L-BFGS-B"),
        "`solve_bknn`": bind_options(bk.solve_bknn),
    }
    compare_solvers("The paper's nine cases", trials, solvers)


def compare_pinn() -> None:
    case = bk.example(3)
    solve = partial(bk.solve_pinn, collocation=(collocation := case.interior(400)))
    solvers: dict[str, Solver] = {
        "DeepXDE": partial(peers.solve_deepxde, collocation),
        "`solve_pinn`, L-BFGS-B": bind_options(solve, optimizer="L-BFGS-B"),
        "`solve_pinn`": bind_options(solve),
    }
    compare_solvers("Example 3", create_trials(case, 0.03, DEEPXDE_TRIAL_COUNT), solvers)


def compare_sine_pinn() -> None:
    collocation = DISC.interior(400)
    solvers: dict[str, Solver] = {
        "DeepXDE, sines": partial(peers.solve_deepxde, collocation, activation="sine"),
        "`solve_pinn`": bind_options(bk.solve_pinn, collocation=collocation),
    }
    for k_diameter in (24, 48):
        case = create_wave_case(DISC, k_diameter / 2, seed=1, share=0.75)
        trials = create_trials(case, 0.01, DEEPXDE_TRIAL_COUNT)
        compare_solvers(f"Disc, k × diameter = {k_diameter}", trials, solvers)


if __name__ == "__main__":
    print_header("Task", "Solver", "Seconds", "Speed-up", "MSE on B₂")
    print_tables(
        {
            "linear": compare_linear_solvers,
            "bknn": compare_bknn,
            "pinn": compare_pinn,
            "sines": compare_sine_pinn,
        }
    )
