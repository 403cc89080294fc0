"""The outer iteration: sample, then update the calibration, the noise model and the outliers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..problem import compute_rms, subsample_indices
from ..validation import Array
from .calibration import Calibration
from .components import SPREAD_KEY, Component
from .fit import Fit
from .gaussian import State
from .measurements import Measurements, estimate_mode_count
from .model import MAX_LOG_ODDS, Model
from .noise import find_zeros
from .observations import ObservationOperator
from .sampler import Sampler
from .selection import prepare_backgrounds
from .waves import build_candidates, refine_waves, search_wave_kinds

MAX_ROUND_COUNT, LAST_SEARCH_ROUND = 9, 5  # a wrong k or a rough field takes about five rounds
MAX_BURN_IN_SWEEP_COUNT, MIN_BURN_IN_GAIN = 6, 5  # a round ends when the log likelihood gains less
# The few suffice if only rare components vary, since their conditionals are averaged exactly.
MIN_SWEEP_COUNT, MAX_SWEEP_COUNT = 7, 14
# In log evidence for each row. An error can still enter later in one step, and sources cannot.
ERROR_START_PENALTY = 0.1
MAX_PLAUSIBLE_ERROR = 0.04  # a larger one at the start stands in for missing sources
MAX_RECOVERABLE_ERROR, MAX_RECOVERABLE_LOG_K = 0.4, 0.4  # beyond these, more rounds only cost time
MAX_VARIANCE_CHANGE = 0.3  # the spread of ln(variance) that is not worth another round
MAX_CHEAP_RANK = 600  # a larger SVD takes seconds, so it is repeated only if that is essential
MAX_WAVE_ROW_COUNT = 400  # measurements are plenty to find a few waves


class Inference:
    """The iteration on a scaled problem. Its attributes hold the latest estimates."""

    def __init__(
        self,
        measurements: Measurements,
        calibration: Calibration,
        model: Model,
        needs_waves: bool,
        report_progress: Callable[[], object],
    ) -> None:
        self.problem, self.measurements = model.factory.problem, measurements
        self.calibration, self.needs_waves = calibration, needs_waves
        self.report_progress, self.rng = report_progress, np.random.default_rng(0)
        b = measurements.inlier_values
        self.drift_modes, self.common_gain = model.factory.build_drift_modes(b)
        self.linearized: list[Component] = []
        self.bin_errors = np.zeros_like(b)
        self.is_costly = min(len(b), estimate_mode_count(self.problem)) > MAX_CHEAP_RANK
        model, self.measurements = prepare_backgrounds(model, measurements, self.is_costly)
        self.model = model.rebuild(self.problem.equation, self.measurements.bin_variances)
        self.state = State(self.model.backgrounds[0].component.key)

    def run(self) -> tuple[Sampler, list[State]]:
        """Iterate until nothing changes, and then sample."""
        self._update_estimates(self._burn_in([]))
        self._run_rounds(*self._choose_start())
        sampler = self._build_sampler(self._list_components(), is_burn_in=False)
        states = self._sample_states(sampler, self.state, MIN_SWEEP_COUNT)
        statistics = sampler.statistics
        common = {key for key, each in statistics.items() if not each.is_rare}
        hypotheses = {(s.background, *(s.variances.keys() - statistics.keys())) for s in states}
        is_varied = common - self.calibration.offsets.keys() or len(hypotheses) > 1
        if is_varied and self._is_recoverable():
            states += self._sample_states(sampler, states[-1], MAX_SWEEP_COUNT - MIN_SWEEP_COUNT)
        return sampler, states

    def _choose_start(self) -> tuple[Fit, bool]:
        """A fit with errors alone or with sources alone, and whether the two agree.

        Errors and sources can imitate each other, and whichever enters first tends to stay.
        """
        with_errors = self._burn_in([*self.linearized, *self.model.errors])
        with_sources = self._burn_in(self.model.fields)
        log_odds = with_errors.log_evidence - with_sources.log_evidence
        is_plausible = with_errors.error_rms < MAX_PLAUSIBLE_ERROR
        is_likelier = log_odds > ERROR_START_PENALTY * len(self.drift_modes)
        prefers_errors = not self.model.fields or (is_plausible and is_likelier)
        return with_errors if prefers_errors else with_sources, abs(log_odds) < MAX_LOG_ODDS

    def _run_rounds(self, fit: Fit, is_complete: bool) -> None:
        """Alternate estimates and burn-in. Waves are searched for once, when those are stable."""
        has_searched = False
        for index in range(MAX_ROUND_COUNT):
            is_stable = self._update_estimates(fit) and (is_complete or index > 0)
            if not has_searched and (is_stable or index == LAST_SEARCH_ROUND):
                self._search_waves(fit)
                has_searched, is_stable = True, is_stable and not self.model.waves
            if is_stable or (index > 0 and not self._is_recoverable()):
                return
            fit = self._burn_in(self._list_components())

    def _is_recoverable(self) -> bool:
        """If not, the problem is so wrong that the solution will carry a warning in any case."""
        is_k_near = abs(self.calibration.log_k) <= MAX_RECOVERABLE_LOG_K
        return is_k_near and compute_rms(self.bin_errors) <= MAX_RECOVERABLE_ERROR

    def _list_components(self) -> list[Component]:
        return [*self.linearized, *self.model.errors, *self.model.fields, *self.model.spreads]

    def _build_sampler(self, components: list[Component], is_burn_in: bool) -> Sampler:
        model, measurements = self.model, self.measurements
        b = measurements.bin_values + self.calibration.compute_offset(components)
        options = measurements.is_noise_stated, self.needs_waves, self.rng, is_burn_in
        return Sampler(model.backgrounds, model.wave_sets, components, b, *options)

    def _sample_states(self, sampler: Sampler, state: State, count: int) -> list[State]:
        states = [state]
        for _ in range(count):
            states.append(sampler.run_sweep(states[-1]))
            self.report_progress()
        return states[1:]

    def _burn_in(self, components: list[Component]) -> Fit:
        sampler = self._build_sampler(components, True)
        return self._sample_until_stable(sampler, sampler.choose_start(self.state))

    def _sample_until_stable(self, sampler: Sampler, state: State) -> Fit:
        previous = sampler.compute_log_likelihood(sampler.condition(state))
        for _ in range(MAX_BURN_IN_SWEEP_COUNT):
            (state,) = self._sample_states(sampler, state, 1)
            if sampler.log_likelihoods[-1] < previous + MIN_BURN_IN_GAIN:
                break
            previous = sampler.log_likelihoods[-1]
        return Fit(sampler, state)

    def _update_estimates(self, fit: Fit) -> bool:
        """Refit everything outside the sampler. Return whether all of it is stable."""
        old, calibration, self.state = self.measurements, self.calibration, fit.state
        if all(each.is_estimated for each in self.linearized):
            operator, is_zero = self.model.factory.operator, find_zeros(old.b)[old.bin_rows]
            self.linearized = calibration.build_components(fit, operator, self.drift_modes, is_zero)
        if fit.sampler.components:
            self.model = self.model.drop_unlikely(fit.sampler.scores, fit.state)

        errors = fit.values - calibration.compute_offset(fit.sampler.components) - fit.field_values
        new, self.bin_errors = old.reestimate(fit, errors), errors
        change = np.log(new.bin_variances / old.bin_variances).std()
        is_noise_stable = (
            (self.is_costly or change < MAX_VARIANCE_CHANGE)
            and np.array_equal(new.inflation > 0, old.inflation > 0)
            and not (old.is_binned and old.predicted is None)
        )
        if is_noise_stable:
            new = replace(old, predicted=new.predicted)
        else:
            self.model = self.model.reweight(new.bin_variances)
            self.state = replace(self.state, noise_factor=1)

        self.calibration = calibration.take_step(fit, self.problem.radius)
        gains = np.where(old.operator.is_value, 1, np.exp(self.calibration.log_gain))
        self.measurements = replace(new, b=self.problem.b / gains)
        if self.calibration.log_k != calibration.log_k:
            self.model = self.model.rebuild(self.calibration.equation, new.bin_variances)
        if not self.model.spreads:
            self.state = self.state.switch_off({SPREAD_KEY})
        is_stable = is_noise_stable and self.calibration == calibration
        if self.model.waves and not is_stable:
            equation, data = self.calibration.equation, self._get_wave_data(errors)
            waves = {
                index: refine_waves(replace(each, equation=equation), *data)
                for index, each in self.model.waves.items()
            }
            self.model = self.model.set_waves(equation, waves)
        return is_stable

    def _get_wave_data(self, errors: Array) -> tuple[ObservationOperator, Array, Array]:
        """The operator, values and variances to which waves are fitted."""
        variances = self.state.noise_factor * self.measurements.bin_variances
        rows = subsample_indices(len(variances), MAX_WAVE_ROW_COUNT)
        values = self.measurements.bin_values - errors
        return self.model.factory.operator[rows], values[rows], variances[rows]

    def _search_waves(self, fit: Fit) -> None:
        problem = replace(self.problem, equation=self.calibration.equation)
        kinds = [kind for kind in ("plane waves", "point sources") if kind in self.model.choices]
        candidates = [build_candidates(problem, kind == "point sources") for kind in kinds]
        rank = fit.count_parameters()
        results = search_wave_kinds(candidates, *self._get_wave_data(self.bin_errors), rank)
        wave_sets = [waves for waves, _ in results]
        if compute_rms(self.bin_errors) > fit.noise_std:  # the errors may stand in for a source
            results = search_wave_kinds(candidates, *self._get_wave_data(0 * self.bin_errors), rank)
            wave_sets += [waves for waves, fits in results if fits]
        self.model = self.model.set_waves(problem.equation, dict(enumerate(wave_sets)))
