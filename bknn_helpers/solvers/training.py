"""Minimize a network's loss. Only the loss, and so only the data, decides when to stop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from autograd import value_and_grad
from tqdm import tqdm
lazy from scipy import optimize

from ..validation import Array, as_choice, as_count
from .loss import Loss
from .marquardt import marquardt_steps
from .network import Weights, flatten
from .threads import limit_blas_threads

MAX_ITERATIONS = {"LM": 500, "BFGS": 8000, "L-BFGS-B": 8000}
NO_DESCENT = "no step lowers the loss"
PLATEAU_STEPS, PLATEAU_RATIO = 10, 1.00001  # LM stops once so many steps gain less than this factor

type StoppingRule = Callable[[list[float]], str | None]  # from the losses so far, a reason to stop


@dataclass(frozen=True)
class Training:
    """The trained weights and how they were reached, named as in `Solution`."""

    weights: Weights
    iterations: int
    stopped: str
    history: Array

    def describe_failure(self) -> str:
        """The warning for a run that ended short of its goal."""
        return (
            f"Training ended short of its goal ({self.stopped}), so the field may be inaccurate. "
            "Leave out layers, width and max_iterations, or increase them."
        )


def validate_training_options(optimizer: str, **counts: int | None) -> None:
    """Reject bad options before any work is done."""
    as_choice("optimizer", optimizer, MAX_ITERATIONS)
    for name, count in counts.items():
        if count is not None:
            as_count(name, count)


def train(
    loss: Loss,
    weights: Weights,
    optimizer: str,
    max_iterations: int | None = None,
    progress: bool = True,
    stopping_rule: StoppingRule = lambda history: None,
) -> Training:
    """Minimize `loss`, starting from `weights`.

    "L-BFGS-B" and "BFGS" take any function of the weights, and stop as late as the paper's fmincon.
    "LM" also stops when `stopping_rule` gives a reason, or on a plateau.
    """
    max_iterations = max_iterations or MAX_ITERATIONS[optimizer]
    history = [float(loss(weights))]
    # An explicit disable=False would override the TQDM_DISABLE of the environment.
    create_bar = tqdm if progress else partial(tqdm, disable=True)

    def record_loss(value: float) -> str | None:
        history.append(value)
        bar.set_postfix_str(f"loss {value:.2e}", refresh=False)
        bar.update()
        return stopping_rule(history)

    with limit_blas_threads(), create_bar(total=max_iterations, desc="training", delay=1) as bar:
        if optimizer != "LM":
            weights, stopped = _run_quasi_newton(
                loss, weights, max_iterations, record_loss, optimizer
            )
        elif not (stopped := stopping_rule(history)):
            weights, stopped = _run_marquardt(loss, weights, max_iterations, record_loss, history)
    iterations = len(history) - 1
    default_reason = f"reached {max_iterations=}" if iterations >= max_iterations else NO_DESCENT
    return Training(weights, iterations, stopped or default_reason, np.array(history))


def _run_marquardt(
    loss: Loss,
    weights: Weights,
    max_iterations: int,
    record_loss: Callable[[float], str | None],
    history: list[float],
) -> tuple[Weights, str | None]:
    w, unflatten = flatten(weights)
    steps = marquardt_steps(
        lambda w: loss.compute_residual(unflatten(w)),
        lambda w: loss.compute_jacobian(unflatten(w)),
        w,
    )
    for w, squares in islice(steps, max_iterations):
        if reason := record_loss(squares + loss.floor):
            return unflatten(w), reason
        if (
            len(history) > PLATEAU_STEPS
            and history[-1 - PLATEAU_STEPS] < PLATEAU_RATIO * history[-1]
        ):
            return unflatten(w), "the loss has reached a plateau"
    return unflatten(w), None


def _run_quasi_newton(
    loss: Loss,
    weights: Weights,
    max_iterations: int,
    record_loss: Callable[[float], object],
    method: str,
) -> tuple[Weights, str | None]:
    start, unflatten = flatten(weights)
    options = {"maxiter": max_iterations, "gtol": 1e-15}  # the paper's fmincon settings
    if method == "L-BFGS-B":
        options |= {"maxfun": max(16_000, 2 * max_iterations), "ftol": 0}
    differentiate = (
        loss.compute_value_and_gradient if isinstance(loss, Loss) else value_and_grad(loss)
    )

    def evaluate_objective(w: Array) -> tuple[float, Array]:
        value, gradient = differentiate(unflatten(w))
        return value, np.concatenate([array.ravel() for layer in gradient for array in layer])

    def record_step(intermediate_result: optimize.OptimizeResult) -> None:
        record_loss(intermediate_result.fun)

    result = optimize.minimize(
        evaluate_objective, start, jac=True, method=method, callback=record_step, options=options
    )
    is_exhausted = result.nfev > options.get("maxfun", np.inf)
    return unflatten(result.x), f"reached maxfun={options['maxfun']}" if is_exhausted else None
