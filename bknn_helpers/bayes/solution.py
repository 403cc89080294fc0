"""What `solve_bayes` returns: a solution that also knows its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import map_row_blocks
from ..problem import CauchyProblem
from ..solution import Solution
from ..solvers.scaling import scale_points
from ..solvers.threads import limit_blas_threads
from ..validation import Array, as_count, as_directions, as_normals, as_points, as_rng
from .gaussian import sample_standard_normal
from .interpolation import evaluate_interpolated
from .noise import NoiseModel
from .observations import FarFieldOperator, ObservationOperator
from .predictor import PosteriorPredictor

MAX_SAMPLE_VALUE_COUNT = 125_000_000  # in one call; complex values then take 2 GB
MIN_LOG_ODDS = 7  # to prefer one fit to another; each `log_evidence` is good to about 2


@dataclass(frozen=True, eq=False)
class UnscaledPredictor:
    """The posterior in the problem's own units. Without normals, a method is about u itself.

    The field goes as exp(`phase_sign` × ikr) far away. It is zero unless the field is outgoing.
    With `is_noise_field`, what was fitted as noise may be detail that the sensors do not resolve.
    """

    problem: CauchyProblem
    unit: float
    predictor: PosteriorPredictor
    noise: NoiseModel
    phase_sign: int
    is_noise_field: bool

    def compute_mean(self, points: Array, normals: Array | None = None) -> Array:
        return self._get_unit(normals) * self.predictor.compute_mean(self._scale(points, normals))

    def compute_std(self, points: Array, normals: Array | None, has_noise: bool) -> Array:
        # In scaled units, a variance can neither overflow nor underflow.
        variance = evaluate_interpolated(
            lambda *arrays: self.predictor.compute_variance(self._scale(*arrays)),
            points,
            normals,
            is_variance=True,
        )
        unit = self._get_unit(normals)
        if has_noise or self.is_noise_field:
            mean = evaluate_interpolated(self.compute_mean, points, normals) / (unit or 1)
            noise = self.noise.interpolate(self._scale(points, normals))
            variance += noise.compute_variances(np.sqrt(np.abs(mean) ** 2 + variance))
        return unit * np.sqrt(variance)

    def compute_far_field(self, directions: Array, k: complex, is_std: bool) -> Array:
        """The scaled problem's origin is the centre, and moving it turns the phase."""
        predictor, problem = self.predictor, self.problem
        compute = predictor.compute_variance if is_std else predictor.compute_mean
        values = map_row_blocks(lambda d: compute(FarFieldOperator.from_points(d)), directions)
        factors = np.exp(-1j * self.phase_sign * k * (directions @ problem.centre))
        factors *= self.unit * problem.length ** ((problem.dimension - 1) / 2)
        return np.abs(factors) * np.sqrt(values) if is_std else factors * values

    def sample(
        self, points: Array, kinds: list[Array | None], count: int, seed: int
    ) -> list[Array]:
        """Joint samples of u, for each of `kinds` that is None, and of ∂u/∂n for given normals."""
        count, rng = as_count("count", count), as_rng(seed)
        if (total := count * len(points) * len(kinds)) > MAX_SAMPLE_VALUE_COUNT:
            raise ValueError(
                f"count={count:,} at {len(points):,} points is {total:,} values, and the limit is "
                f"{MAX_SAMPLE_VALUE_COUNT:,}. Pass fewer points, or sample with several seeds."
            )
        first, *others = (self._scale(points, normals) for normals in kinds)
        operator = sum(others, first)
        with limit_blas_threads():
            samples = self.predictor.sample(operator, count, rng)
        if self.is_noise_field:
            stds = np.sqrt(self.noise.interpolate(operator).compute_variances(samples))
            samples += stds * sample_standard_normal(rng, samples.shape, np.iscomplexobj(samples))
        parts = np.hsplit(samples, len(kinds))
        for part, normals in zip(parts, kinds, strict=True):
            part *= self._get_unit(normals)
        return parts

    def _scale(self, points: Array, normals: Array | None = None) -> ObservationOperator:
        return ObservationOperator.from_points(scale_points(self.problem, points), normals)

    def _get_unit(self, normals: Array | None) -> float:
        return self.unit if normals is None else self.unit / self.problem.length


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BayesSolution(Solution):
    """A `Solution` whose `u` and `dudn` are posterior means.

    Attributes
    ----------
    k, k_std
        The wavenumber's posterior mean, which is complex for complex data, and its standard
        deviation.
    gain, gain_std
        The same for the factor by which the measurements of ∂u/∂n are too high, relative to u.
    systematic_errors
        The RMS of each kind that was found, relative to that of the data: "drift", "u error",
        "dudn error" and "equation error".
    priors
        The posterior probability of each family of priors, the largest first.
    log_evidence
        An estimate of the logarithm of the data's probability density. Only differences on the
        same data matter.
    outliers
        The rows of the problem whose measurement was set aside.
    """

    k: complex
    k_std: float
    gain: complex
    gain_std: float
    systematic_errors: dict[str, float]
    priors: dict[str, float]
    log_evidence: float
    outliers: Array
    _posterior: UnscaledPredictor

    def std(
        self, points: ArrayLike, normals: ArrayLike | None = None, *, measurement: bool = False
    ) -> Array:
        """The standard deviation of u or, if `normals` are given, of ∂u/∂n; shape (m,).

        It is the root of the expected `|û − u|²`. A 95 % band is ±1.96 of it for real data, and a
        disc of radius 1.73 for complex data. With `measurement`, it includes a sensor's noise.
        """
        return self._posterior.compute_std(*self._validate(points, normals), measurement)

    def samples(
        self, points: ArrayLike, normals: ArrayLike | None = None, *, count: int = 1, seed: int = 0
    ) -> Array:
        """Whole fields drawn from the posterior: u or, with `normals`, ∂u/∂n; shape (count, m)."""
        x, n = self._validate(points, normals)
        return self._posterior.sample(x, [n], count, seed)[0]

    def sample_cauchy_data(
        self, points: ArrayLike, normals: ArrayLike, count: int = 100, seed: int = 0
    ) -> tuple[Array, Array]:
        """u and ∂u/∂n of the same sampled fields, each of shape (count, m).

        Use them for a quantity that needs both, such as an intensity or an impedance.
        """
        x, n = self._validate(points, normals)
        if n is None:
            raise ValueError(
                "normals is None. Pass one for each point, or call samples for u alone."
            )
        u, dudn = self._posterior.sample(x, [None, n], count, seed)
        return u, dudn

    def compute_far_field(
        self, directions: ArrayLike, return_std: bool = False
    ) -> Array | tuple[Array, Array]:
        """The far-field pattern F in `directions` (m, dimension), and optionally its deviation.

        u(r d) → F(d) exp(±ikr) / r^((dimension − 1) / 2), with r measured from the origin, and the
        plus sign for ``"-iwt"``. It needs ``prior="radiating"``.
        """
        if not self._posterior.phase_sign:
            raise ValueError(
                "This solution has incoming waves too, so it has no far field. Solve with "
                'prior="radiating" and a time_convention.'
            )
        d = as_directions("directions", directions, self.dimension)
        mean = self._posterior.compute_far_field(d, self.k, is_std=False)
        return (mean, self._posterior.compute_far_field(d, self.k, True)) if return_std else mean

    def _evaluate(self, function: Callable[..., Array], *arrays: Array) -> Array:
        return evaluate_interpolated(function, *arrays)

    def _validate(self, points: ArrayLike, normals: ArrayLike | None) -> tuple[Array, Array | None]:
        x = as_points("points", points, self.dimension)
        return x, None if normals is None else as_normals(normals, x, np.full(len(x), True))

    def _format_table(self) -> dict[str, str]:
        priors = (f"{name} {p:.0%}" for name, p in self.priors.items() if p >= 0.005)
        errors = (f"{name} {rms:.1%}" for name, rms in self.systematic_errors.items())
        stated_k = self._posterior.problem.equation.k
        rows = {
            **super()._format_table(),
            "wavenumber": f"k = {format_estimate(self.k, self.k_std, stated_k)}",
            "gain of dudn": format_estimate(self.gain, self.gain_std) if self.gain_std else "",
            "systematic errors": ", ".join(errors),
            "prior": ", ".join(priors),
            "log evidence": f"{self.log_evidence:.0f}",
            "outliers": str(len(self.outliers)),
        }
        return {name: text for name, text in rows.items() if text}


def format_estimate(mean: complex, std: float, stated: complex | None = None) -> str:
    """Such as "18.31 ± 0.02, stated 18.50", to the first digit of `std` and at least three."""
    exponent = np.floor(np.log10(min(std or abs(mean) / 1e4, abs(mean) / 100)))
    decimals = int(max(0, -exponent))

    def format_number(value: complex) -> str:
        has_imaginary_part = round(value.imag, decimals) != 0
        return f"{value if has_imaginary_part else value.real:.{decimals}f}"

    text = f"{format_number(mean)} ± {format_number(std)}"
    return text if stated is None else f"{text}, stated {format_number(stated)}"
