"""What a finished inference says about the data, in the terms of `BayesSolution`."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..fields import Field
from ..node_geometry import normals_point_inward
from ..problem import CauchyProblem, compute_rms
from ..solvers.residual_checks import DIAGNOSIS_ADVICE, describe_static_scan
from ..validation import Array
from .calibration import DRIFT_KEY, GAIN_KEY, K_KEY
from .components import Key, Role
from .gaussian import State
from .inference import Inference
from .posterior import Posterior
from .radiation import Radiator
from .solution import UnscaledPredictor

# Beyond these relative errors, the model is not slightly wrong but wrong.
MAX_SYSTEMATIC_ERROR, MAX_K_ERROR = 0.15, 0.1
# One kind of data absorbs most of a mistake into its field, so what is left over is smaller.
MAX_ERROR_OF_ONE_KIND = 0.04
MAX_CREDIBLE_NOISE = 0.25  # relative; unless it is stated, more is probably an unresolved field
MIN_REPORTED_ERROR = 5e-4  # relative; the table would show a smaller one as 0.0 %


@dataclass(frozen=True, eq=False)
class Summary:
    """For a problem whose scaled field has this `unit`."""

    problem: CauchyProblem
    unit: float
    inference: Inference
    states: list[State]
    posterior: Posterior
    scaled_log_evidence: float
    radiator: Radiator | None

    @property
    def row_units(self) -> Array:
        return self.unit / self.problem.row_scale

    @property
    def is_inlier(self) -> Array:
        return np.asarray(self.inference.measurements.inflation == 0)

    @property
    def noise_factor(self) -> float:
        return float(np.mean([state.noise_factor for state in self.states]))

    @cached_property
    def predictor(self) -> UnscaledPredictor:
        inference = self.inference
        is_interior = self.problem.hidden.any() and not self.radiator
        boundary = inference.model.factory.boundary if is_interior else None
        offsets = inference.calibration.offsets
        predictor = self.posterior.build_predictor(offsets, inference.common_gain, boundary)
        noise = inference.measurements.noise.scale(self.noise_factor)
        if self.radiator and self.radiator.plane:
            predictor = predictor.restrict_to_front(self.radiator.plane)
        sign = (-1 if inference.model.factory.is_conjugate else 1) if self.radiator else 0
        measurements = inference.measurements
        noise_power = noise.compute_variances(measurements.b)[self.is_inlier].mean()
        is_noise_field = not measurements.is_noise_stated and noise_power > MAX_CREDIBLE_NOISE**2
        return UnscaledPredictor(self.problem, self.unit, predictor, noise, sign, is_noise_field)

    @property
    def field(self) -> Field:
        compute_mean = self.predictor.compute_mean
        return Field(self.problem.dimension, compute_mean, compute_mean)

    @cached_property
    def field_values(self) -> Array:
        """The posterior mean at the sensors, in scaled units."""
        operator = self.inference.measurements.operator
        return self.predictor.predictor.mean.evaluate_in_blocks(operator)

    @cached_property
    def errors(self) -> dict[str, Array]:
        """The posterior mean, in each bin, of each kind of systematic error that was found."""
        totals: dict[str, Array] = {}
        for each in self.posterior.components:
            if each.role is Role.ERROR or each.key == DRIFT_KEY:
                values = each.features @ self.posterior.means[each.key]
                totals[each.name] = totals.get(each.name, 0) + values
        return {name: v for name, v in totals.items() if compute_rms(v) > MIN_REPORTED_ERROR}

    @cached_property
    def fitted_measurements(self) -> Array:
        """The fit to each measurement, with the sensors' systematic errors if those improve it."""
        values, bins = self.field_values, self.inference.measurements.bins
        errors = (v[bins] for name, v in self.errors.items() if name != "equation error")
        gains = self.problem.repeat_by_kind(1, self.summarize_factor(GAIN_KEY, 1)[0])
        fits = self.row_units * gains * sum(errors, values), self.row_units * values
        return min(
            fits,
            key=lambda fit: self.problem.compute_misfit(
                np.where(self.is_inlier, fit, self.problem.b)
            ),
        )

    @property
    def warning(self) -> str | None:
        """Why the model is more than slightly wrong, if it is. The misfit may not show that."""
        k_error = abs(self.summarize_factor(K_KEY, self.inference.calibration.k_unit)[0] - 1)
        sensor_errors = (
            self.fitted_measurements / (self.row_units if self.unit else 1) - self.field_values
        )
        equation_errors = self.errors.get("equation error", np.zeros(1))
        systematic_error = np.hypot(compute_rms(sensor_errors), compute_rms(equation_errors))
        is_untested = not self.inference.linearized[0].is_estimated
        limit = MAX_ERROR_OF_ONE_KIND if is_untested else MAX_SYSTEMATIC_ERROR
        if not self.radiator and normals_point_inward(self.inference.problem):
            cause = "The normals seem to point inward."
        elif k_error > MAX_K_ERROR:
            cause = f"The data need a k that is {k_error:.0%} off the stated one."
        elif systematic_error > limit:
            cause = f"The fit needs systematic errors of {systematic_error:.0%}."
        else:
            return describe_static_scan(self.problem) if self.radiator else None
        return f"{cause} {DIAGNOSIS_ADVICE}"

    def summarize_factor(self, key: Key, unit: float) -> tuple[complex, float]:
        """The mean and deviation of a factor whose logarithm is `unit` times a weight."""
        if key not in self.posterior.means:
            return np.ones(1, self.problem.b.dtype).item(), 0.0
        factor = np.exp(unit * self.posterior.means[key][0]).item()
        return factor, abs(factor) * unit * float(np.linalg.norm(self.posterior.roots[key]))

    def count_priors(self) -> dict[str, float]:
        """The fraction of the states that belongs to each family of priors."""
        common = [c for c in self.posterior.components if c.key not in self.posterior.rare]

        def classify_state(state: State) -> str:
            on = [each for each in common if each.key in state.variances]
            if any(each.name == "few_waves" for each in on):
                return "few_waves"
            return "sources" if any(c.role is Role.SOURCES for c in on) else state.background[0]

        counts = Counter(map(classify_state, self.states))
        return {name: count / len(self.states) for name, count in counts.most_common()}

    @property
    def log_evidence(self) -> float:
        """From the sampler's estimate for the binned, scaled and calibrated data."""
        gain = np.exp(self.inference.calibration.log_gain.real)
        scales = (self.row_units if self.unit else 1) * self.problem.repeat_by_kind(1, gain)
        within_bins = self.inference.measurements.compute_log_density_within_bins(self.noise_factor)
        log_jacobian = self.problem.component_count * np.log(scales).sum()
        return float(self.scaled_log_evidence + within_bins - log_jacobian)
