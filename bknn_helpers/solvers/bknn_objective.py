"""The BKNN's loss with a residual for each mode, and the regularized BKNN's use of it."""

from dataclasses import replace

import numpy as np

from ..problem import CauchyProblem
from ..validation import Array, as_rng
from .backpropagation import create_input_jet
from .limits import validate_network_size
from .linalg import compute_spectrum
from .loss import Loss
from .network import Weights, split_complex
from .tikhonov import StandardForm

MIN_SINGULAR_VALUE = 1e-14  # relative; the rest is rounding error
OUTPUT_SCALE = 10  # LM converges sooner if the raw outputs need only be about 1 / OUTPUT_SCALE
CONVERGED_EXCESS = 0.1  # of one measurement's term in the loss
ROUNDING_ERROR = 1e-14  # of the residual, for each knot and unit of gain; it limits exact data
# The paper's network converges up to about this numerical rank (its examples have at most 21), and
# down to about this λ / σ₁, which corresponds to 0.01 % noise.
MAX_PAPER_NETWORK_RANK, MIN_PAPER_NETWORK_PENALTY = 32, 1e-5
MIN_FIXED_SIZE_PENALTY = 1e-6  # λ / σ₁; on exact data, less needs more digits than LM reaches
NEURONS_PER_MODE = 1.25  # spare neurons keep the output layer's least-squares problem well posed


class RegularizedObjective:
    """Tikhonov's objective as a `loss` of the weights, with α = `gain` × the network's output."""

    def __init__(self, form: StandardForm, lam: float | None, is_size_automatic: bool) -> None:
        self.form = form
        self.default_lam, _, warning = form.choose_parameter()
        if not is_size_automatic:
            self.default_lam = max(
                self.default_lam, MIN_FIXED_SIZE_PENALTY * form.spectrum.sigma[0]
            )
        self.lam, self.warning = (self.default_lam, warning) if lam is None else (lam, None)
        default_loss = self._build_loss(self.default_lam)
        self.gain = OUTPUT_SCALE * self._estimate_alpha_rms(default_loss)
        loss = default_loss if lam is None else self._build_loss(lam)
        self.loss = replace(loss, coefficients=self.gain * loss.coefficients)

    def expects_paper_convergence(self) -> bool:
        """Whether LM is likely to take six layers of six neurons to the minimum."""
        is_noisy = self.default_lam >= MIN_PAPER_NETWORK_PENALTY * self.form.spectrum.sigma[0]
        return is_noisy and len(self.form.norms) <= MAX_PAPER_NETWORK_RANK

    def check_convergence(self, history: Array | list[float]) -> str | None:
        """The reason to stop, once the last loss is indistinguishable from the minimum."""
        tolerance = CONVERGED_EXCESS * history[-1] / self.form.spectrum.row_count
        tolerance += (ROUNDING_ERROR * self.gain * len(self.form.Q)) ** 2
        has_converged = history[-1] - self.loss.floor <= tolerance
        return "the loss is within the noise of its minimum" if has_converged else None

    def initialize_wide_network(self, seed: int) -> Weights:
        """One layer with more neurons than modes, and the output layer that fits best.

        The loss is quadratic in the output layer, so least squares replaces hundreds of LM steps.
        """
        problem, loss, rank = self.form.problem, self.loss, len(self.form.norms)
        rng, width = as_rng(seed), int(NEURONS_PER_MODE * rank) + 1
        # Each neuron's step passes through a node, and is about as narrow as the finest mode.
        weight_std = rank ** (1 / (problem.dimension - 1)) / (2 * problem.radius)
        omega = rng.normal(0, weight_std, (width, problem.dimension))
        g = -np.sum(omega * rng.choice(problem.points, width), axis=1, keepdims=True)
        # At the minimum, α agrees with Tikhonov's in every mode.
        alpha = self.form.solve(max(self.lam, MIN_SINGULAR_VALUE * self.form.spectrum.sigma[0]))
        features, Qh = np.arctan(omega @ problem.points.T + g), self.form.Q.conj().T
        output = split_complex(np.linalg.lstsq(Qh @ features.T, Qh @ alpha / (self.gain or 1))[0])
        weights = [(omega, g), (output, np.zeros((len(output), 1)))]
        if not self.check_convergence([loss(weights)]):  # only then is a Jacobian needed
            validate_network_size(problem, len(problem.points), 1, width)
        return weights

    def _build_loss(self, lam: float) -> Loss:
        form, spectrum = self.form, self.form.spectrum
        M, penalties = spectrum.sigma[:, None] * spectrum.Vt * form.norms, lam * form.norms
        return compress_loss(
            form.problem, form.Q, M, spectrum.beta, penalties, spectrum.residual_floor
        )

    def _estimate_alpha_rms(self, loss: Loss) -> float:
        """The RMS of the α that minimizes `loss`, without the terms that are below the noise."""
        squares, sigma = abs(loss.target) ** 2, np.linalg.norm(np.asarray(loss.mixing), axis=0)
        is_above_noise = np.cumsum(squares[::-1])[::-1] > loss.floor / self.form.spectrum.row_count
        return float(np.sqrt(np.sum((squares / sigma**2)[is_above_noise]) / len(self.form.Q)))


def compress_loss(
    problem: CauchyProblem, Q: Array, M: Array, b: Array, penalties: Array, floor: float = 0
) -> Loss:
    """(‖Mc − b‖² + ‖penalties · c‖² + floor) / n₁ for c = Qᴴα, with a residual for each mode."""
    root_n1 = np.sqrt(problem.n1)
    M, b = np.vstack([M, np.diag(penalties)]), np.pad(b, (0, len(penalties)))
    spectrum = compute_spectrum(M / root_n1, b / root_n1)
    is_kept = spectrum.sigma >= MIN_SINGULAR_VALUE * spectrum.sigma[0]
    return Loss(
        create_input_jet(problem.points, with_derivatives=False),
        coefficients=np.ones((1, len(Q))),
        target=spectrum.beta[is_kept],
        mixing=Q.conj() @ spectrum.Vt[is_kept].T * spectrum.sigma[is_kept],
        floor=floor / root_n1**2 + spectrum.residual_floor + sum(abs(spectrum.beta[~is_kept]) ** 2),
    )
