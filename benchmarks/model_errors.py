"""Seeded problems whose model is slightly wrong, in a tuning family and a held-out test family.

Both have 60 random waves unless a condition says otherwise.

- "tuning": smooth curves of 180 nodes, 55 % measured, complex data, 1 % additive noise, and
  k × radius from 2 to 6.
- "test": polygons and ellipses of 100 to 500 nodes, 45 to 70 % measured, 0.3 to 3 % noise, and
  k × radius from 2 to 8. Every third problem is real, if its condition allows that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import families
import finite_elements
import numpy as np

import bknn_helpers as bk
from bknn_helpers.fields import evaluate_plane_waves
from bknn_helpers.validation import Array

WAVE_COUNT = 60


@dataclass(frozen=True)
class Trial:
    """A problem, and the exact field at the points where its solution is scored."""

    problem: bk.CauchyProblem
    points: Array
    exact: Array


@dataclass(frozen=True)
class Scenario:
    """What the conditions of one seed have in common, so that their errors can be compared."""

    boundary: bk.Boundary
    radius: float
    k: float
    share: float
    noise_level: float
    is_real: bool
    rng: np.random.Generator

    @property
    def accessible(self) -> Array:
        count = len(self.boundary.points)
        return np.arange(count) < round(self.share * count)

    def sample_waves(self, k: complex, dimension: int = 2) -> bk.Field:
        return bk.random_waves(k, WAVE_COUNT, dimension=dimension, seed=self.sample_seed())

    def sample_seed(self) -> int:
        return int(self.rng.integers(2**31))

    def measure(self, field: bk.Field, gains: Array | float = 1, length: float = 0) -> Trial:
        """Cauchy data times `gains` (2, nodes), with noise that is correlated over `length`."""
        x, n, is_measured = self.boundary.points, self.boundary.normals, self.accessible
        field = field.real_part() if self.is_real else field
        data = gains * np.array([field.u(x), field.dudn(x, n)])
        errors = sample_gaussian(self.rng, data.shape, self.is_real)
        if length:
            correlation = np.exp(-np.linalg.norm(x[:, None] - x, axis=2) / length)
            errors = errors @ np.linalg.cholesky(correlation).T
        rms = np.sqrt(np.mean(np.abs(data[:, is_measured]) ** 2, axis=1, keepdims=True))
        u, dudn = np.where(is_measured, data + self.noise_level * rms * errors, np.nan)
        problem = bk.CauchyProblem(bk.Helmholtz(self.k), x, u, n, dudn)
        return Trial(problem, x[~is_measured], field.u(x[~is_measured]))


def sample_gaussian(rng: np.random.Generator, shape: tuple[int, ...], is_real: bool) -> Array:
    return rng.normal(size=(*shape, 2)) @ ([1, 0] if is_real else [0.5**0.5, 0.5**0.5 * 1j])


def sample_scenario(family: str, seed: int) -> Scenario:
    rng = np.random.default_rng([2, family == "test", seed])
    if family == "tuning":
        boundary, k_radius = families.sample_smooth_curve(rng, 180), rng.uniform(2, 6)
        share, noise_level = 0.55, 0.01
    else:
        boundary, k_radius = families.sample_polygon_or_ellipse(rng), rng.uniform(2, 8)
        share, noise_level = rng.uniform(0.45, 0.7), 0.003 * 10 ** rng.random()
    radius = np.linalg.norm(boundary.points - boundary.points.mean(axis=0), axis=1).mean()
    is_real = family == "test" and seed % 3 == 0
    return Scenario(boundary, radius, k_radius / radius, share, noise_level, is_real, rng)


def sample_miscalibrated(
    scenario: Scenario,
    k_error: float = 0,
    loss: float = 0,
    gain_error: float = 0,
    phase_degrees: float = 0,
    drift_degrees: float = 0,
    correlation_radii: float = 0,
) -> Trial:
    """Each error has a random sign. The drift is linear along the scan, from a random zero."""
    if loss or phase_degrees or drift_degrees:
        scenario = replace(scenario, is_real=False)
    signs, drift_origin = scenario.rng.choice([-1, 1], 4), scenario.rng.random()
    field = scenario.sample_waves(scenario.k * (1 + signs[0] * k_error + 1j * loss))
    progress = np.arange(len(scenario.accessible)) / scenario.accessible.sum() - drift_origin
    gain = (1 + signs[1] * gain_error) * np.exp(1j * signs[2] * np.radians(phase_degrees))
    gains = np.outer([1, gain], np.exp(1j * signs[3] * np.radians(drift_degrees) * progress))
    gains = gains.real if scenario.is_real else gains
    return scenario.measure(field, gains, correlation_radii * scenario.radius)


def sample_hidden_source(scenario: Scenario, depth_radii: float) -> Trial:
    """The waves, and a source behind B₂ that is as strong there as they are."""
    x, n = scenario.boundary.points, scenario.boundary.normals
    for node in scenario.rng.permutation(np.flatnonzero(~scenario.accessible)):
        position = x[node] + depth_radii * scenario.radius * n[node]
        if np.linalg.norm(x - position, axis=1).min() > 0.8 * depth_radii * scenario.radius:
            break
    source = bk.point_source(scenario.k, position)
    size = np.sqrt(np.mean(np.abs(source.u(x[~scenario.accessible])) ** 2))
    amplitudes = np.array([1, np.exp(2j * np.pi * scenario.rng.random()) / size])
    fields = [scenario.sample_waves(scenario.k), source]
    return scenario.measure(families.superpose_fields(amplitudes, fields))


def sample_tilted(scenario: Scenario, has_common_axis: bool) -> Trial:
    """A 3-D field read as 2-D: its waves leave the plane at up to 10°, together or one by one."""
    angles, tilt = scenario.rng.uniform(0, 2 * np.pi, WAVE_COUNT), np.radians(10)
    if has_common_axis:
        elevations = np.arcsin(np.sin(tilt * scenario.rng.uniform(0.5, 1)) * np.cos(angles))
    else:
        elevations = scenario.rng.uniform(-tilt, tilt, WAVE_COUNT)
    w = scenario.k * np.cos(elevations) * np.array([np.cos(angles), np.sin(angles)])
    a = sample_gaussian(scenario.rng, (WAVE_COUNT,), is_real=False)

    def evaluate_field(x: Array, n: Array | None = None) -> Array:
        return evaluate_plane_waves(w, x, n) @ a

    return scenario.measure(bk.Field(2, evaluate_field, evaluate_field))


def sample_room(scenario: Scenario, feature: str) -> Trial:
    """A finite-element room. The noise is additive for some seeds, and otherwise multiplicative."""
    rng = scenario.rng
    k, boundary, data, is_hidden = finite_elements.solve_random_room(rng, feature)
    is_additive = rng.random() < 0.5
    size = np.sqrt(np.mean(np.abs(data[0]) ** 2)) * np.array([[1], [k]]) if is_additive else data
    noisy = data + scenario.noise_level * size * sample_gaussian(rng, data.shape, is_real=False)
    u, dudn = np.where(is_hidden, np.nan, noisy)
    problem = bk.CauchyProblem(bk.Helmholtz(k), boundary.points, u, boundary.normals, dudn)
    return Trial(problem, boundary.points[is_hidden], data[0, is_hidden])


def sample_fin(scenario: Scenario) -> Trial:
    """Lesson 14's cooling fin, with random amplitudes of its three modes."""
    # Unannotated, these arrays make mypy try NumPy's overloads for minutes.
    across: Array = np.pi * np.arange(3)
    mu: Array = np.sqrt(1 + across**2)
    a: Array = np.array([1, 0.3, 0.1]) * [1, *scenario.rng.uniform(-1.5, 1.5, 2)] / np.cosh(2 * mu)

    def compute_derivative(x: Array, n: Array) -> Array:
        along = -mu * np.cos(across * x[:, 1:]) * np.sinh(mu * (2 - x[:, :1]))
        sideways = -across * np.sin(across * x[:, 1:]) * np.cosh(mu * (2 - x[:, :1]))
        return (n[:, :1] * along + n[:, 1:] * sideways) @ a

    def compute_value(x: Array) -> Array:
        profiles = np.cos(across * x[:, 1:])
        return (profiles * np.cosh(mu * (2 - x[:, :1]))) @ a

    field = bk.Field(2, compute_value, compute_derivative)
    outline = bk.polygon([[0, 0], [2, 0], [2, 1], [0, 1]], nodes=240)
    case = bk.Case(outline, bk.ModifiedHelmholtz(1), field, share=5 / 6)
    problem = case.problem(scenario.noise_level, scenario.sample_seed())
    return Trial(problem, case.hidden_points, field.u(case.hidden_points))


def keep_values(problem: bk.CauchyProblem) -> bk.CauchyProblem:
    return bk.CauchyProblem(problem.equation, problem.points, problem.u)


def sample_rod(scenario: Scenario) -> Trial:
    """Values alone on a circle around a rod that scatters; scored on the rod."""
    rng, k = scenario.rng, scenario.k * scenario.radius
    rod_radius = rng.uniform(0.2, 0.5)
    boundary = bk.polar_curve(lambda t: 1.0, 120).without(bk.polar_curve(lambda t: rod_radius, 60))
    positions = 0.5 * rod_radius * rng.uniform(-1, 1, (3, 2))
    fields = [scenario.sample_waves(k), *(bk.point_source(k, each) for each in positions)]
    field = families.superpose_fields(np.append(1, sample_gaussian(rng, (3,), False)), fields)
    trial = replace(scenario, boundary=boundary, k=k, share=2 / 3).measure(field)
    return replace(trial, problem=keep_values(trial.problem))


def sample_resonance(scenario: Scenario) -> Trial:
    """Values on all of a rectangle at an eigenvalue; scored inside, where its mode is excited."""
    rng = scenario.rng
    sides = np.array([1, rng.uniform(0.6, 1.6)])
    wavenumbers = np.pi * rng.integers(1, 4, 2) / sides
    k, signs = float(np.hypot(*wavenumbers)), np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    mode = bk.plane_waves(k, signs * wavenumbers, -signs.prod(axis=1) / 4)
    incident = bk.random_waves(k, int(rng.choice([1, WAVE_COUNT])), seed=scenario.sample_seed())
    field = families.superpose_fields(np.array([1, rng.normal()]), [incident, mode])
    field = field.real_part() if scenario.is_real else field
    boundary = bk.polygon(sides * [[0, 0], [1, 0], [1, 1], [0, 1]], nodes=80)
    problem = replace(scenario, boundary=boundary, k=k, share=1).measure(field).problem
    points = boundary.interior(50)
    return Trial(keep_values(problem), points, field.u(points))


MISCALIBRATIONS: dict[str, Callable[[Scenario], Trial]] = {
    "clean": sample_miscalibrated,
    "k off by 0.3 %": partial(sample_miscalibrated, k_error=0.003),
    "k off by 1 %": partial(sample_miscalibrated, k_error=0.01),
    "k off by 3 %": partial(sample_miscalibrated, k_error=0.03),
    "loss of 1 %": partial(sample_miscalibrated, loss=0.01),
    "loss of 3 %": partial(sample_miscalibrated, loss=0.03),
    "gain off by 5 %": partial(sample_miscalibrated, gain_error=0.05),
    "gain off by 3°": partial(sample_miscalibrated, phase_degrees=3),
    "drift of 5°": partial(sample_miscalibrated, drift_degrees=5),
    "correlated noise": partial(sample_miscalibrated, correlation_radii=0.3),
    "all of these": partial(
        sample_miscalibrated,
        k_error=0.02,
        loss=0.02,
        gain_error=0.05,
        phase_degrees=3,
        drift_degrees=5,
        correlation_radii=0.3,
    ),
}
CONDITIONS: dict[str, Callable[[Scenario], Trial]] = {
    **MISCALIBRATIONS,
    "source at 0.05 radii": partial(sample_hidden_source, depth_radii=0.05),
    "source at 0.15 radii": partial(sample_hidden_source, depth_radii=0.15),
    "source at 0.4 radii": partial(sample_hidden_source, depth_radii=0.4),
    "room, loudspeaker": partial(sample_room, feature="loudspeaker"),
    "room, absorber": partial(sample_room, feature="absorber"),
    "room, corner": partial(sample_room, feature="corner"),
    "fin": sample_fin,
    "tilted plane": partial(sample_tilted, has_common_axis=True),
    "tilted waves": partial(sample_tilted, has_common_axis=False),
    "values around a rod": sample_rod,
    "at an eigenvalue": sample_resonance,
}


def sample_trial(family: str, condition: str, seed: int) -> Trial:
    """One problem of the "tuning" or the "test" family."""
    return CONDITIONS[condition](sample_scenario(family, seed))
