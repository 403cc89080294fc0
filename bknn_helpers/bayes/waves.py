"""A few plane waves or point sources, found one at a time by a greedy search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..equations import Equation
from ..fields import evaluate_plane_waves
from ..geometry import spread_directions
from ..problem import CauchyProblem
from ..validation import Array
from .bases import Basis, SourceBasis
from .kernels import compute_row_power
from .observations import ObservationOperator

MAX_WAVE_COUNT = 8  # more are as well described by a diffuse field
MIN_GREEDY_COUNT = 3  # up to here, one wave's gain says little about the next one's
CURVATURE_RANGE = (0.02, 0.9)  # so a source lies between 1.1 and 50 radii from the centre
INITIAL_CURVATURES = (0.25, 0.6)  # Gauss–Newton reaches the others from these
MAX_SOURCE_DECAY_LENGTHS = 200  # from farther away, a decaying wave would underflow
MAX_CANDIDATE_COUNT = 1000  # directions; it bounds the cost in 3-D
PARAMETER_STD = 1.5  # of a direction or curvature, before the search: most of its range
FINITE_DIFFERENCE_STEP = 1e-6  # about the root of the Bessel functions' rounding error
SPREAD_STEP = 0.05  # in radians, of a second difference
MAX_ITERATIONS, INITIAL_DAMPING = 25, 10.0  # of Levenberg–Marquardt, on whitened residuals
MAX_REDUCED_CHI_SQUARE = 2  # a set of waves that fits worse is not worth a hypothesis


@dataclass(frozen=True, eq=False)
class WaveBasis(Basis):
    """Waves of unknown amplitude, linearized in their directions and curvatures.

    With those derivatives as features, the uncertainty of the parameters enters the error bars,
    and their Occam factor enters the evidence.

    Attributes
    ----------
    directions : (waves, dimension)
        Of travel, at the centre.
    curvatures : (waves,), or None for plane waves
        The radius over the distance of the wave's source. If negative, the wave runs towards its
        source, as it does under the opposite time convention.
    """

    equation: Equation
    radius: float
    is_real: bool
    directions: Array
    curvatures: Array | None
    amplitudes: Array

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        equation = replace(self.equation, k=k_factor * self.equation.k)
        waves, derivatives = replace(self, equation=equation).linearize(operator)
        amplitude_rms = np.linalg.norm(self.amplitudes) / np.sqrt(len(self.amplitudes))
        return np.hstack([amplitude_rms * waves, PARAMETER_STD * self.weigh(derivatives)])

    def evaluate_waves(self, operator: ObservationOperator) -> Array:
        """Each wave, scaled to be 1 at the centre."""
        if self.curvatures is None:
            wavevectors = self.equation.kappa * self.directions.T
            return operator.apply(partial(evaluate_plane_waves, wavevectors))
        positions = -(self.radius / self.curvatures)[:, None] * self.directions
        operator = ObservationOperator.from_points(0 * positions[:1]) + operator
        waves = np.empty(
            (len(operator), len(positions)), float if self.equation.decays else complex
        )
        for is_conjugate in set((self.curvatures < 0).tolist()):
            mask = (self.curvatures < 0) == is_conjugate
            sources = SourceBasis(self.equation, positions[mask], "outgoing", is_conjugate)
            waves[:, mask] = sources.evaluate(operator)
        return waves[1:] / waves[0]

    def linearize(self, operator: ObservationOperator) -> tuple[Array, Array]:
        """A column for each real or complex amplitude; derivatives (rows, parameters, waves)."""
        wave_count, dimension = self.directions.shape
        count = dimension - 1 if self.curvatures is None else dimension
        steps = FINITE_DIFFERENCE_STEP * np.eye(count + 1, count)[:, :, None]
        shifted = self.shift(steps).evaluate_waves(operator)
        shifted = shifted.reshape(len(operator), count + 1, wave_count)
        waves = shifted[:, -1]
        derivatives = (shifted[:, :-1] - waves[:, None]) / FINITE_DIFFERENCE_STEP
        return np.hstack([waves.real, -waves.imag]) if self.is_real else waves, derivatives

    def weigh(self, derivatives: Array) -> Array:
        """The Jacobian of the whole field with respect to the waves' parameters."""
        J = (derivatives * self.amplitudes).reshape(-1, np.prod(derivatives.shape[1:]))
        return J.real if self.is_real else J

    def select_waves(self, mask: Array) -> WaveBasis:
        """Some of the waves."""
        curvatures = None if self.curvatures is None else self.curvatures[mask]
        directions, amplitudes = self.directions[mask], self.amplitudes[mask]
        return replace(self, directions=directions, curvatures=curvatures, amplitudes=amplitudes)

    def shift(self, steps: Array) -> WaveBasis:
        """A copy of the waves for each of `steps` (copies, parameters, waves)."""
        dimension = self.directions.shape[1]
        rotations = steps[:, : dimension - 1, :, None] * _compute_tangents(self.directions)
        directions = (self.directions + rotations.sum(axis=1)).reshape(-1, dimension)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        curvatures = None if self.curvatures is None else (self.curvatures + steps[:, -1]).ravel()
        return replace(self, directions=directions, curvatures=curvatures)


@dataclass(frozen=True, eq=False)
class WaveSpread(Basis):
    """Each wave's second derivatives in its direction, by which a narrow beam differs from it."""

    waves: WaveBasis

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        waves = self.waves
        equation = replace(waves.equation, k=k_factor * waves.equation.k)
        wave_count, dimension = waves.directions.shape
        steps = SPREAD_STEP * np.eye(dimension - 1, dimension)
        steps = np.vstack([steps, -steps, np.zeros(dimension)])[:, :, None]
        shifted = replace(waves, equation=equation).shift(steps).evaluate_waves(operator)
        shifted = shifted.reshape(len(operator), len(steps), wave_count) * waves.amplitudes
        forward, backward = np.hsplit(shifted[:, :-1], 2)
        F = (forward + backward - 2 * shifted[:, -1:]) / SPREAD_STEP**2
        F = np.hstack(F.transpose(1, 0, 2))
        return np.hstack([F.real, F.imag]) if waves.is_real else F


def build_candidates(problem: CauchyProblem, is_curved: bool) -> WaveBasis:
    """So many waves that any other is close to one of them."""
    kr, is_real = abs(problem.equation.k) * problem.radius, problem.component_count == 1
    count = 24 + 5 * kr if problem.dimension == 2 else 100 + 4 * kr**2  # a few to a main lobe
    directions = spread_directions(problem.dimension, min(int(count), MAX_CANDIDATE_COUNT))
    curvatures = None
    if is_curved:
        choices = np.outer([1] if is_real else [1, -1], INITIAL_CURVATURES).ravel()
        curvatures = np.tile(choices, len(directions))
        directions = directions.repeat(len(choices), axis=0)
    return WaveBasis(problem.equation, problem.radius, is_real, directions, curvatures, np.zeros(0))


def search_wave_kinds(
    kinds: list[WaveBasis], operator: ObservationOperator, b: Array, variances: Array, rank: float
) -> Iterator[tuple[WaveBasis, bool]]:
    """Search each kind of candidate. A later kind has more unknowns, so more waves cannot win."""
    max_count = MAX_WAVE_COUNT
    for candidates in kinds:
        for waves, fits in _search_waves(candidates, operator, b, variances, rank, max_count):
            max_count = min(max_count, len(waves.directions)) if fits else max_count
            yield waves, fits


def _search_waves(
    candidates: WaveBasis,
    operator: ObservationOperator,
    b: Array,
    variances: Array,
    rank: float,
    max_count: int,
) -> Iterator[tuple[WaveBasis, bool]]:
    """The best sets of one wave, two, and so on, up to `rank` unknowns; and whether each fits.

    A set that does not fit is left out, unless it is the last.
    """
    weights = 1 / np.sqrt(variances)
    columns, data = weights[:, None] * candidates.evaluate_waves(operator), weights * b
    power, Q, residual = compute_row_power(columns.T), np.zeros((len(b), 0)), data
    directions, curvatures = candidates.directions[:0], candidates.curvatures
    # A wave has a complex amplitude, a direction and any curvature. A complex unknown counts two.
    real_count = 1 + directions.shape[1] + (curvatures is not None)
    max_count = int(np.clip(1.5 + rank * (2 - candidates.is_real) / real_count, 1, max_count))
    has_fitted = False
    for count in range(1, max_count + 1):
        # Score each candidate by what it adds to the waves so far, allowing those to move.
        novelty = power * (1 + 1e-12) - compute_row_power(columns.T @ Q.conj())
        best = np.argmax(np.abs(residual.conj() @ columns) ** 2 / (novelty + 1))
        directions = np.vstack([directions, candidates.directions[best]])
        if curvatures is not None and candidates.curvatures is not None:
            curvatures = np.append(curvatures[: count - 1], candidates.curvatures[best])
        start = replace(candidates, directions=directions, curvatures=curvatures)
        waves = refine_waves(start, operator, b, variances)
        directions, curvatures = waves.directions, waves.curvatures
        Q = np.linalg.qr(weights[:, None] * waves.evaluate(operator))[0]
        previous_cost, residual = np.vdot(residual, residual).real, data - Q @ (Q.conj().T @ data)
        cost = np.vdot(residual, residual).real
        gain, excess = previous_cost - cost, cost - MAX_REDUCED_CHI_SQUARE * len(b)
        # An unknown costs about ln(rows) / 2 in evidence, so a smaller gain ends the search.
        if count > 1 and excess < 0 and gain < real_count * np.log(len(b)) * cost / len(b) / 4:
            return
        # So does an excess that further waves, each with twice this gain, could not remove.
        if excess > 2 * gain * (MAX_WAVE_COUNT - count) and MIN_GREEDY_COUNT <= count < max_count:
            return
        if count == max_count or excess < 0:
            yield waves, excess < 0
        if excess < 0 and not has_fitted:
            has_fitted = True
            yield from ((each, True) for each in _prune_waves(waves, operator, b, variances))


def _prune_waves(
    waves: WaveBasis, operator: ObservationOperator, b: Array, variances: Array
) -> Iterator[WaveBasis]:
    """Smaller sets that fit too. A later wave can make an earlier choice needless."""
    count, weights = len(waves.directions), 1 / np.sqrt(variances)

    def compute_cost(subset: WaveBasis) -> float:
        Q = np.linalg.qr(weights[:, None] * subset.evaluate(operator))[0]
        return float(np.linalg.norm(weights * b - Q @ (Q.conj().T @ (weights * b))) ** 2)

    if count > 1:
        subset = min(
            (waves.select_waves(np.arange(count) != i) for i in range(count)), key=compute_cost
        )
        if compute_cost(subset) < MAX_REDUCED_CHI_SQUARE * len(b):
            subset = refine_waves(subset, operator, b, variances)
            yield from list(_prune_waves(subset, operator, b, variances)) or [subset]


def refine_waves(
    start: WaveBasis, operator: ObservationOperator, b: Array, variances: Array
) -> WaveBasis:
    """Levenberg–Marquardt on the waves' parameters, with the amplitudes projected out."""
    count, weights = len(start.directions), 1 / np.sqrt(variances)
    data = weights * b
    # A prior on the amplitudes keeps two waves from merging into a huge difference.
    amplitude_std = 3 * np.quantile(np.abs(b), 0.8) or 1.0
    decay_lengths = abs(start.equation.kappa.imag) * start.radius
    min_curvature = max(CURVATURE_RANGE[0], decay_lengths / MAX_SOURCE_DECAY_LENGTHS)

    def fit_amplitudes(waves: WaveBasis) -> tuple[float, WaveBasis, Array, Array]:
        """The cost, the waves with their amplitudes, and the normal equations of a step."""
        if waves.curvatures is not None:
            sizes = np.abs(waves.curvatures).clip(min_curvature, CURVATURE_RANGE[1])
            waves = replace(waves, curvatures=np.copysign(sizes, waves.curvatures))
        W, derivatives = waves.linearize(operator)
        Q, R = np.linalg.qr(np.vstack([weights[:, None] * W, np.eye(W.shape[1]) / amplitude_std]))
        Qh = Q[: len(data)].conj().T
        a = np.linalg.solve(R, Qh @ data)
        r = data - weights * (W @ a)
        waves = replace(waves, amplitudes=a[:count] + 1j * a[count:] if start.is_real else a)
        J = weights[:, None] * waves.weigh(derivatives)
        gradient = (r.conj() @ J).real
        J = np.vstack([J, np.zeros((len(R), J.shape[1]))]) - Q @ (Qh @ J)
        cost = np.vdot(r, r).real + np.vdot(a, a).real / amplitude_std**2
        return cost, waves, (J.conj().T @ J).real, gradient

    (cost, waves, gram, gradient), damping = fit_amplitudes(start), INITIAL_DAMPING
    for _ in range(MAX_ITERATIONS):
        step = np.linalg.solve(gram + (damping + 1e-12 * gram.max()) * np.eye(len(gram)), gradient)
        trial = fit_amplitudes(waves.shift(step.reshape(1, -1, count)))
        if (gain := cost - trial[0]) > 0:
            (cost, waves, gram, gradient), damping = trial, damping / 10
        else:
            damping = max(10 * damping, 0.3 * step @ gram @ step / (step @ step + 1e-300))
        # Stop within a fraction of a standard deviation, or when these waves cannot fit anyway.
        excess = cost - MAX_REDUCED_CHI_SQUARE * len(data)
        if abs(gain) <= 0.05 * cost / len(data) or (count > 1 and 0 < gain < 0.01 * excess):
            break
    return waves


def _compute_tangents(directions: Array) -> Array:
    """Unit vectors across each direction: shape (dimension − 1, directions, dimension)."""
    if directions.shape[1] == 2:
        return (directions[:, ::-1] * [-1, 1])[None]
    first = np.cross(directions, np.eye(3)[np.abs(directions).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.array([first, np.cross(directions, first)])
