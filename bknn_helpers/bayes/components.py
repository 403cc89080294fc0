"""The components of the model, and the priors on their variances.

    measurements = Σ_g sqrt(v_g) Φ_g w_g + noise,    w_g ~ N(0, I)

The data have a mean square of one. A field component is scaled by its peak variance on the whole
boundary, so one that no sensor can detect keeps its prior, and widens the error bars.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse import diags_array

from ..equations import Equation
from ..node_geometry import select_complementary_rows
from ..problem import CauchyProblem, subsample_indices
from ..validation import Array
from .bases import FieldMap, SourceBasis
from .kernels import (
    DirectionalKernel,
    MaternKernel,
    build_kernel_basis,
    compute_row_power,
    factorize_covariance,
)
from .observations import ObservationOperator
from .patches import place_sources
from .radiation import SourcePrior
from .waves import WaveBasis, WaveSpread, build_candidates

type Key = tuple[str, int]
# Outgoing waves from sources; or plane waves, along an axis or, for None, in all directions alike.
type BackgroundPrior = SourcePrior | Array | None
SPREAD_KEY = "spread", 0

# The values that a variance may take. The range spans a decay by 50 lengths, and exact data.
VARIANCE_GRID = np.append(0, np.logspace(-16, 16, 129))


@dataclass(frozen=True)
class VariancePrior:
    """Spike and slab: a variance is nonzero with `probability`, and then log-uniform.

    The slab's density falls as v^±2 outside its range, so strong evidence can leave the range. With
    `is_bounded`, it is zero above. `low` of None is the noise's variance.
    `probability` of None is that of any of `patch_count` patches being on, at their shared rate.
    """

    probability: float | None
    low: float | None = None
    high: float = 30  # the peak of a field seldom has over 30 times its mean square at the sensors
    is_bounded: bool = False
    patch_count: int = 1

    def compute_log_masses(self, noise_variance: float, patch_rate: float) -> Array:
        """The log probability of each entry of VARIANCE_GRID."""
        v, low = VARIANCE_GRID[1:], self.low or min(noise_variance, self.high / 10)
        upper = v <= self.high if self.is_bounded else 1 / (1 + (v / self.high) ** 2)
        slab = upper / (1 + (low / v) ** 2)
        slab = np.isclose(v, low, atol=0) if low == self.high else slab
        probability = self.probability or 1 - (1 - patch_rate) ** self.patch_count
        with np.errstate(divide="ignore"):
            return np.log(np.append(1 - probability, probability * slab / slab.sum()))


BACKGROUND_PRIOR = VariancePrior(1)
BACKGROUND_PRIOR_WITH_WAVES = VariancePrior(0.5)  # a few waves may be all that there is
WAVES_PRIOR = VariancePrior(1, 1, 1)  # the search has found their size
SPREAD_PRIOR = VariancePrior(0.5, 1e-5, 3e-3)  # (s²/2)², for a beam's half-width s of 5° to 20°
PATCH_PRIOR = VariancePrior(None)
LAYER_PRIOR = VariancePrior(0.1)  # many sources all round are an exception
# Where the data show sources, the wall that they cannot show is probably rough too.
HIDDEN_PRIOR = VariancePrior(None, 1e-3, patch_count=15)
PATCH_RATE_PRIOR = (1, 30)  # Beta parameters: 3 % of patches at first, and more if others are on
CERTAIN_PRIOR = VariancePrior(1, 0.1)  # a hole scatters, and a resonance is excited
KNOWN_SOURCES_PRIOR = VariancePrior(0.75, 0.1)  # for each time convention
ERROR_PRIOR = VariancePrior(0.1, high=0.08**2, is_bounded=True)  # a few per cent
EQUATION_ERROR_PRIOR = VariancePrior(0.03, high=1)
# Log odds against the diffuse field. They charge for the parameters that the data have chosen.
BEAM_LOG_ODDS, WAVES_LOG_ODDS, LOG_ODDS_PER_WAVE = -2.0, -1.0, -2.0

BEAM_CONCENTRATION = 8  # a beam's power falls to half at 24° from its axis
ERROR_LENGTHS = (0.2, 0.8)  # correlation lengths of the smooth errors, in radii
ERROR_RANKS = (32, 16)  # the finer modes of each are left to the white noise
EQUATION_ERROR_LENGTH, EQUATION_ERROR_RANK = 2.0, 48  # the length is in units of ℓ
DRIFT_LENGTH, DRIFT_RANK = 1.5, 10  # the length is in radii: a drift is slow
MAX_RESONANCE_RATIO = 0.05  # of a mode's observed data to its unobserved data, on the boundary
BOUNDARY_NODE_COUNT, HIDDEN_KNOT_COUNT = 200, 60  # enough to find a peak, and to span B₂


class Role(Enum):
    """What a component stands for. WAVES and SOURCES make up the field that obeys the equation."""

    WAVES, SOURCES, ERROR, CALIBRATION = auto(), auto(), auto(), auto()


@dataclass(frozen=True, eq=False)
class Component:
    """A block of features with one variance.

    Attributes
    ----------
    role, name, index
        What it stands for, and which of those it is.
    features : (measurements, weights)
        Its effect on the data.
    field_map
        Its effect on the field. That of an error of measurement is empty.
    log_odds
        For a background or a set of waves, which exclude the others of their kind.
    is_estimated
        If not, its weights stay zero, and only their variance enters the error bars.
    """

    role: Role
    name: str
    index: int
    prior: VariancePrior
    features: Array
    field_map: FieldMap = field(default_factory=dict)
    log_odds: float = 0
    is_estimated: bool = True

    @property
    def key(self) -> Key:
        """It identifies the component when the features are rebuilt for another k."""
        return self.name, self.index

    @property
    def obeys_equation(self) -> bool:
        return self.role in (Role.WAVES, Role.SOURCES)


@dataclass(frozen=True, eq=False)
class ComponentFactory:
    """Builds the components of a scaled problem, for the measurements of `operator`.

    `is_conjugate` is whether the time factor is exp(+iωt), or None if that was not stated.
    """

    problem: CauchyProblem
    operator: ObservationOperator
    is_conjugate: bool | None = None
    _mode_features: dict[tuple[Equation, int, int], Array] = field(default_factory=dict, init=False)

    def build_backgrounds(
        self, equation: Equation, priors: dict[int, BackgroundPrior]
    ) -> Iterator[Component]:
        """The fields of high rank, of which one is on."""
        for index, prior in priors.items():
            if isinstance(prior, SourcePrior):
                yield self._build_radiating_background(equation, index, prior)
            else:
                yield self._build_directional_background(equation, index, prior)

    def _build_directional_background(
        self, equation: Equation, index: int, axis: Array | None
    ) -> Component:
        is_real = self.problem.component_count == 1 or (axis is None and not equation.is_lossy)
        concentration = 0 * self.problem.centre if axis is None else BEAM_CONCENTRATION * axis
        kernel = DirectionalKernel(equation.kappa, concentration, is_real)
        basis, features = build_kernel_basis(kernel, self._knot_pool)
        scale = kernel.evaluate(self.boundary, self.boundary).real.max() ** -0.5
        name, log_odds = ("diffuse", 0) if axis is None else ("beam", BEAM_LOG_ODDS)
        features = scale * features[: len(self.operator)]
        return Component(
            Role.WAVES, name, index, BACKGROUND_PRIOR, features, {basis: scale}, log_odds
        )

    def _build_radiating_background(
        self, equation: Equation, index: int, prior: SourcePrior
    ) -> Component:
        """It is scaled at the sensors, since the field at a radiator may be far stronger."""
        basis = SourceBasis(
            equation, prior.positions, "outgoing", prior.is_conjugate, stack=prior.stack
        )
        key = equation, id(prior.positions), id(prior.modes)  # many priors differ only in `stds`
        if key not in self._mode_features:
            F = basis.evaluate(self.operator)
            self._mode_features[key] = F if prior.modes is None else F @ prior.modes
        features = self._mode_features[key]
        stds = prior.stds / np.sqrt(compute_row_power(features * prior.stds).mean())
        matrix = diags_array(stds) if prior.modes is None else prior.modes * stds
        return Component(
            Role.WAVES, "radiating", index, BACKGROUND_PRIOR, features * stds, {basis: matrix}
        )

    def find_beam_axes(self, b: Array) -> list[Array]:
        """The direction whose plane wave matches `b` best, and any strong one that opposes it."""
        waves = build_candidates(self.problem, is_curved=False)
        d = waves.directions
        match = np.abs(b.conj() @ waves.evaluate_waves(self.operator)) ** 4 + 1e-300

        def find_mode(axis: Array) -> Array:  # by mean shift, with a kernel wider than the beam
            for _ in range(5):
                axis = (match * np.exp(3 * d @ axis)) @ d
                axis /= np.hypot.reduce(axis)
            return axis

        axes = [find_mode(d[match.argmax()])]
        opposite = match * (d @ axes[0] < 0)
        has_second = np.iscomplexobj(b) and opposite.max() > match.max() / 3
        return [*axes, find_mode(d[opposite.argmax()])] if has_second else axes

    def build_waves(self, equation: Equation, index: int, waves: WaveBasis) -> Component:
        """A set of plane waves or point sources that the search has found."""
        basis = replace(waves, equation=equation)
        is_plane = waves.curvatures is None
        kind = (Role.WAVES, "few_waves") if is_plane else (Role.SOURCES, "point sources")
        log_odds = WAVES_LOG_ODDS + LOG_ODDS_PER_WAVE * len(waves.directions)
        return Component(
            *kind, index, WAVES_PRIOR, basis.evaluate(self.operator), {basis: 1}, log_odds
        )

    def build_spread(self, equation: Equation, waves: WaveBasis) -> Component:
        """The width of those waves, if they stand for narrow beams."""
        basis = WaveSpread(replace(waves, equation=equation))
        return Component(
            Role.WAVES, *SPREAD_KEY, SPREAD_PRIOR, basis.evaluate(self.operator), {basis: 1}
        )

    def build_patches(self, equation: Equation) -> Iterator[Component]:
        """Sources behind the boundary, at several depths, and in any hole."""
        if not self._patches:
            return
        ends = np.cumsum([len(positions) for _, positions in self._patches])
        sources = SourceBasis(equation, np.vstack([positions for _, positions in self._patches]))
        blocks = np.hsplit(sources.evaluate(self._operator_and_boundary), ends[:-1])
        priors = {
            "hole": CERTAIN_PRIOR,
            "layer": LAYER_PRIOR,
            "hidden layer": HIDDEN_PRIOR,
            "patch": PATCH_PRIOR,
        }
        for index, (name, positions) in enumerate(self._patches):
            bases, features = [SourceBasis(equation, positions)], blocks[index]
            if name == "hole" and not equation.decays:
                # A scattered wave has a regular part too, which values alone cannot tell apart.
                bases.append(SourceBasis(equation, positions, "regular"))
                features = np.hstack([features, bases[1].evaluate(self._operator_and_boundary)])
                yield from self.build_outgoing_waves("scatterer", equation, positions)
            yield self._scale_sources(name, index, priors[name], bases, features)

    def build_outgoing_waves(
        self, name: str, equation: Equation, positions: Array
    ) -> Iterator[Component]:
        """The waves that leave these positions, in each time convention that the data allow."""
        is_real = self.problem.component_count == 1
        is_open = self.is_conjugate is None and not (is_real or equation.decays)
        prior = KNOWN_SOURCES_PRIOR if is_open else CERTAIN_PRIOR
        for index in (0, 1) if is_open else (int(bool(self.is_conjugate)),):
            basis = SourceBasis(equation, positions, "outgoing", bool(index), is_real)
            features = basis.evaluate(self._operator_and_boundary)
            yield self._scale_sources(name, index, prior, [basis], features)

    def build_resonance(self, equation: Equation) -> Iterator[Component]:
        """The modes of the diffuse field that neither the data nor u on B₂ would show."""
        rows, normals = select_complementary_rows(self.problem)
        if len(rows) == 0:
            return
        unobserved = ObservationOperator(self.problem.points[rows], normals)
        kernel = DirectionalKernel(equation.kappa, 0 * self.problem.centre, not equation.is_lossy)
        basis, F = build_kernel_basis(kernel, self._knot_pool + unobserved)
        parts = np.split(F, [len(self._knot_pool)])
        Q, R = linalg.qr(np.vstack([part / np.sqrt(len(part)) for part in parts]), mode="economic")
        # A generalized singular value decomposition of the two parts.
        _, ratios, Vh = linalg.svd(Q[: len(self._knot_pool)], full_matrices=False)
        modes = linalg.solve_triangular(R, Vh[ratios < MAX_RESONANCE_RATIO].conj().T)
        modes = modes[:, np.linalg.norm(modes, axis=0) < 1 / MAX_RESONANCE_RATIO]
        if modes.size:
            basis = replace(basis, coefficients=basis.coefficients @ modes, has_remainder=False)
            yield Component(
                Role.WAVES,
                "resonance",
                0,
                CERTAIN_PRIOR,
                F[: len(self.operator)] @ modes,
                {basis: 1},
            )

    def build_equation_error(self) -> Component:
        """A smooth field that does not obey the equation, for where that is only approximate."""
        kernel = MaternKernel(np.sqrt(3) / EQUATION_ERROR_LENGTH)
        basis, features = build_kernel_basis(kernel, self.operator, EQUATION_ERROR_RANK)
        return Component(
            Role.ERROR, "equation error", 0, EQUATION_ERROR_PRIOR, features, {basis: 1}
        )

    def build_smooth_errors(self) -> Iterator[Component]:
        """Errors that neighbouring sensors share, of u and of ∂u/∂n."""
        for index, (length, rank) in enumerate(zip(ERROR_LENGTHS, ERROR_RANKS, strict=True)):
            modes, is_value = (
                _compute_smooth_modes(self.operator.x, length * self.problem.radius, rank),
                self.operator.is_value,
            )
            for name, mask in [("u error", is_value), ("dudn error", ~is_value)]:
                if mask.any():
                    yield Component(Role.ERROR, name, index, ERROR_PRIOR, mask[:, None] * modes)

    def build_drift_modes(self, b: Array) -> tuple[Array, float]:
        """A slow variation along the scan less its mean, weighted by |b|²; and the mean's std."""
        length = DRIFT_LENGTH * self.problem.radius
        modes = _compute_smooth_modes(self.operator.x, length, DRIFT_RANK)
        mean = np.average(modes, axis=0, weights=np.abs(b) ** 2 + 1e-300)
        return modes - mean, float(np.linalg.norm(mean))

    def _scale_sources(
        self, name: str, index: int, prior: VariancePrior, bases: list[SourceBasis], features: Array
    ) -> Component:
        """Each of the bases has an equal block of the features."""
        features, boundary_features = np.split(features, [len(self.operator)])
        scale = compute_row_power(boundary_features).max() ** -0.5
        matrices = np.split(scale * np.eye(features.shape[1]), len(bases))
        return Component(
            Role.SOURCES,
            name,
            index,
            prior,
            scale * features,
            dict(zip(bases, matrices, strict=True)),
        )

    @cached_property
    def _patches(self) -> list[tuple[str, Array]]:
        return place_sources(self.problem)

    @cached_property
    def boundary(self) -> ObservationOperator:
        """u at enough nodes to find a peak."""
        points = self.problem.points
        return ObservationOperator.from_points(
            points[subsample_indices(len(points), BOUNDARY_NODE_COUNT)]
        )

    @cached_property
    def _operator_and_boundary(self) -> ObservationOperator:
        return self.operator + self.boundary

    @cached_property
    def _knot_pool(self) -> ObservationOperator:
        points = self.problem.points[self.problem.hidden]
        points = points[subsample_indices(len(points), HIDDEN_KNOT_COUNT)]
        return self.operator + ObservationOperator.from_points(points)


def _compute_smooth_modes(points: Array, length: float, rank: int) -> Array:
    """Features of a smooth function of position, with this correlation length."""
    kernel = MaternKernel(np.sqrt(3) / length)
    return factorize_covariance(kernel, ObservationOperator.from_points(points), rank)[0]
