"""The physics-informed neural network: a network maps x to u, and the loss holds the equation."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from ..fields import Field
from ..geometry import spread_directions
from ..problem import CauchyProblem, validate_problem
from ..solution import Solution
from ..validation import Array, as_choice, as_points, as_rng
from .backpropagation import create_input_jet, propagate_jet
from .basis import build_complete_basis
from .limits import UNIT_ADVICE, validate_network_size
from .linalg import compute_spectrum
from .loss import Loss
from .network import (
    ACTIVATIONS,
    PAPER_LAYERS,
    PAPER_WIDTH,
    Weights,
    forward,
    initial_weights,
    join_complex,
)
from .parameter_choice import compute_squared_misfit
from .residual_checks import MAX_RELATIVE_MISFIT, check_fit
from .scaling import scale_points, scale_problem, unscale_weights
from .tikhonov import build_standard_form
from .training import train, validate_training_options

MIN_COLLOCATION_COUNT = 400  # the course's choice for the paper's examples
SINE_K_DIAMETER = 6  # from about one wavelength on, sines are the more accurate
MAX_ARCTAN_K_DIAMETER = 10  # beyond it, a network of the paper's size fits B₁ and misses B₂
MAX_HIDDEN_STD = MAX_RELATIVE_MISFIT / 2  # the 95 % band on B₂ is then within that misfit
FIRST_LAYER_SCALE = 0.3  # for LM: an arctan network that starts smooth extrapolates better
NEGLIGIBLE_LOSS, ADEQUATE_LOSS = 1e-9, 1e-5  # on exact data: where LM stops, and what it must reach
NOISE_MARGIN, FAILURE_MARGIN = 1.1, 2  # the same for noisy data, as multiples of the noise's loss


def solve_pinn(
    problem: CauchyProblem,
    collocation: ArrayLike | None = None,
    *,
    layers: int | None = None,
    width: int | None = None,
    activation: str | None = None,
    seed: int = 0,
    optimizer: str = "LM",
    max_iterations: int | None = None,
    progress: bool = True,
) -> Solution:
    """Train a network to match the measurements and to obey the equation.

    Parameters
    ----------
    collocation : (m, dimension), optional
        Points inside the domain at which the equation is imposed, besides the unmeasured nodes.
        By default, 400 or more between the nodes, where their normals do not place them outside.
    layers, width
        The number of hidden layers, and of neurons in each. For ``"arctan"`` both default to the
        paper's 6. For ``"sine"`` there is one layer, which grows with k × diameter.
    activation
        ``"arctan"`` is the paper's. ``"sine"`` is the default for ``"LM"`` on a domain that is
        over a wavelength across, unless you give `layers` or `width`.
    seed, optimizer, max_iterations, progress
        As in `solve_bknn`. With ``"LM"``, training stops when the loss is down to the noise.
    """
    validate_problem(problem)
    validate_training_options(optimizer, layers=layers, width=width, max_iterations=max_iterations)
    is_automatic = activation is None and optimizer == "LM"
    is_oscillatory = problem.k_diameter > SINE_K_DIAMETER and not problem.equation.decays
    if activation is None:
        activation = (
            "sine" if is_automatic and is_oscillatory and not (layers or width) else "arctan"
        )
    if as_choice("activation", activation, ACTIVATIONS) == "sine":
        layers, width = layers or 1, width or _estimate_sine_width(problem)
    layers, width = layers or PAPER_LAYERS, width or PAPER_WIDTH

    distinct = problem.remove_duplicates()
    if collocation is None:
        count = max(MIN_COLLOCATION_COUNT, 2 * width if activation == "sine" else 0)
        validate_network_size(problem, count, layers, width)
        collocation = _sample_collocation_points(distinct, count)
    collocation = as_points("collocation", collocation, problem.dimension)
    if len(collocation) == 0:
        raise ValueError("collocation is empty. Pass points inside the domain, or leave it out.")
    validate_network_size(
        problem, len(problem.b) + problem.hidden.sum() + len(collocation), layers, width
    )
    if is_automatic and activation == "arctan":
        _validate_arctan_network(problem, layers * width)
    start = initial_weights(
        problem.dimension, problem.component_count, layers=layers, width=width, seed=seed
    )

    warnings: list[str | None] = []
    if optimizer == "LM":
        problem, (scaled, unit) = distinct, scale_problem(distinct)
        form = build_standard_form(scaled, build_complete_basis(scaled), scaled.row_scale)
        lam, _, prior_warning = form.choose_parameter()
        loss = pinn_loss(scaled, scale_points(problem, collocation), activation)
        if activation == "arctan":
            start[0] = FIRST_LAYER_SCALE * start[0][0], start[0][1]
        else:
            if is_automatic:
                _validate_hidden_std(np.sqrt(form.compute_hidden_variance(lam)))
            start = _fit_output_layer(
                _initialize_plane_waves(start, scaled, seed), loss, scaled, lam
            )
        # Tikhonov's misfit estimates the noise, and so how low the loss should go.
        noise_loss = compute_squared_misfit(form.spectrum, lam) * np.sum(abs(loss.target) ** 2)
        check_noise = partial(_check_noise_level, noise_loss)
        training = train(loss, start, optimizer, max_iterations, progress, check_noise)
        has_failed = training.history[-1] > max(FAILURE_MARGIN * noise_loss, ADEQUATE_LOSS)
        warnings = [prior_warning, training.describe_failure() if unit and has_failed else None]
        training = replace(training, weights=unscale_weights(problem, training.weights, unit))
    else:
        start = _initialize_plane_waves(start, problem, seed) if activation == "sine" else start
        loss = pinn_loss(problem, collocation, activation)
        training = train(loss, start, optimizer, max_iterations, progress)
    field = network_field(training.weights, activation)
    fit = check_fit(problem, field, field.at(problem), *warnings)
    return Solution(**fit, **vars(training), method="PINN", activation=activation)


def network_field(weights: Weights, activation: str = "arctan") -> Field:
    """The field that a network with these weights describes."""

    def evaluate_derivative(points: Array, normals: Array) -> Array:
        jet, _ = propagate_jet(weights, create_input_jet(points, with_derivatives=True), activation)
        return join_complex(np.sum(normals.T[:, None] * jet[1:-1], axis=0))

    dimension = weights[0][0].shape[1]
    return Field(
        dimension, lambda x: join_complex(forward(weights, x, activation)), evaluate_derivative
    )


def pinn_loss(problem: CauchyProblem, collocation: Array, activation: str = "arctan") -> Loss:
    """L_DC + L_NC + L_GE (the paper's Eqs. 4 to 6) as a function of the network's weights."""
    x, equation = problem.points, problem.equation
    groups = [x[problem.has_u], x[problem.has_dudn], np.vstack([x[problem.hidden], collocation])]
    points, counts = np.vstack(groups), [len(group) for group in groups]

    # Every residual has the form c₀ u + c₁·∇u + c₂ ∇²u − target, so one pass serves all three.
    c0 = np.repeat([1, 0, -(equation.k**2) if equation.decays else equation.k**2], counts)
    c1 = np.pad(problem.normals[problem.has_dudn].T, [(0, 0), (counts[0], counts[2])])
    c2 = np.repeat([0, 0, 1], counts)
    root = np.sqrt(np.repeat(counts, counts))  # turns each group's sum into its mean
    jet, target = create_input_jet(points, with_derivatives=True), np.pad(problem.b, (0, counts[2]))
    return Loss(jet, np.vstack([c0, c1, c2]) / root, target / root, activation=activation)


def _estimate_sine_width(problem: CauchyProblem) -> int:
    """About 1.5 neurons for each angular mode that a field has on this domain."""
    degree = problem.k_diameter / 2 + 7
    return int(3 * degree if problem.dimension == 2 else 1.5 * (degree - 2) ** 2)


def _initialize_plane_waves(weights: Weights, problem: CauchyProblem, seed: int) -> Weights:
    """Make each sine of the first layer a plane wave, and the output zero."""
    (first, _), *middle, (last, g_last) = weights
    # A sine and a cosine for each direction, of which the opposite one adds nothing.
    index = np.arange(len(first))
    directions = spread_directions(problem.dimension, len(first) + len(first) % 2)[index // 2]
    phases = as_rng(seed).uniform(0, 2 * np.pi, len(first))[index // 2] + np.pi / 2 * (index % 2)
    return [(abs(problem.equation.k) * directions, phases[:, None]), *middle, (0 * last, g_last)]


def _fit_output_layer(weights: Weights, loss: Loss, problem: CauchyProblem, lam: float) -> Weights:
    """Replace a zero output layer by the ridge regression that matches Tikhonov's λ."""
    last, g_last = weights[-1]
    J = loss.compute_jacobian(weights)[:, -last.size - len(last) : -len(last)]
    spectrum = compute_spectrum(J, -loss.compute_residual(weights))
    # The squared Herglotz norm of W sines is W/2 times that of their amplitudes.
    ridge = lam * np.sqrt(last.shape[1] / 2 / problem.n1)
    return [*weights[:-1], (spectrum.solve(ridge).reshape(last.shape), g_last)]


def _validate_arctan_network(problem: CauchyProblem, neuron_count: int) -> None:
    if problem.k_diameter > MAX_ARCTAN_K_DIAMETER and neuron_count <= PAPER_LAYERS * PAPER_WIDTH:
        remedy = "" if problem.equation.decays else "Leave out layers and width, to get sines. "
        raise ValueError(
            f"problem has k × diameter = {problem.k_diameter:.3g}, and the limit for a PINN of "
            f"{neuron_count} arctan neurons is {MAX_ARCTAN_K_DIAMETER}. {remedy}solve_bayes and "
            f"solve_bknn have the equation built in. {UNIT_ADVICE}"
        )


def _validate_hidden_std(hidden_std: float) -> None:
    if hidden_std > MAX_HIDDEN_STD:
        raise ValueError(
            f"The data leave the field on B₂ uncertain by {hidden_std:.1%} of their RMS, and the "
            f"limit for the default PINN is {MAX_HIDDEN_STD:.1%}. Check them with bk.diagnose, "
            "measure more of the boundary, or use solve_bayes, which has error bars. "
            'activation="sine" trains regardless.'
        )


def _check_noise_level(noise_loss: float, history: list[float]) -> str | None:
    """Stop when the loss is down to the noise and has slowed. Further steps would fit the noise."""
    if history[-1] < NEGLIGIBLE_LOSS:
        return "the loss is negligible"
    has_slowed = len(history) > 2 and history[-3] <= 1.02 * history[-1]
    is_at_noise = has_slowed and history[-1] <= NOISE_MARGIN * noise_loss
    return "the loss has reached the noise" if is_at_noise else None


def _sample_collocation_points(problem: CauchyProblem, count: int) -> Array:
    """Points on random chords, except those on the outer side of their nearest node."""
    rng, candidate_count = np.random.default_rng(0), 10 * count
    start, end = rng.choice(problem.points, (2, candidate_count))
    points = start + rng.random((candidate_count, 1)) * (end - start)
    _, nearest = KDTree(problem.points).query(points)
    is_outside = np.sum((points - problem.points[nearest]) * problem.normals[nearest], axis=1) > 0
    # If the normals point inward, nearly every point seems outside, and those fill the list.
    return points[np.argsort(is_outside, kind="stable")[:count]]
