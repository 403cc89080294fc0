"""Checks for lesson 16, your own data."""

import numpy as np

from ...geometry import polygon
from .verdict import Answer, exercise, is_close, require, validate_array


@exercise("16.1")
def exercise_1(convert_velocity_to_dudn: Answer) -> None:
    for v, frequency, density in [(1e-3 + 2e-3j, 100.0, 1.2), (-0.5j, 3.0, 1000.0)]:
        dudn = validate_array(convert_velocity_to_dudn(v, frequency, density))
        # Newton's second law, by central differences at t = 0 and at a quarter period.
        t = np.array([0, 0.25])[:, None] / frequency + np.array([-1e-7, 1e-7])
        time_factor = np.exp(-2j * np.pi * frequency * t)
        force = density * np.diff((v * time_factor).real)[:, 0] / 2e-7
        gradient = (dudn * time_factor).real.mean(axis=1)
        require(not is_close(gradient, force, 1e-3), "The sign is wrong: ∂/∂t becomes −iω.")
        require(not is_close(-2 * np.pi * gradient, force, 1e-3), "Use ω = 2πf, not f.")
        require(
            is_close(-gradient, force, 1e-3), "Newton's law does not hold. Replace ∂/∂t by −iω."
        )


@exercise("16.2")
def exercise_2(estimate_normals: Answer) -> None:
    corners = np.array([[0, 0], [3, 0], [3, 1], [1, 1], [1, 3], [0, 3]]) + 5
    for orientation in (1, -1):
        boundary = polygon(corners[::orientation], nodes=60)
        normals = validate_array(estimate_normals(boundary.points), (60, 2))
        require(is_close(np.linalg.norm(normals, axis=1), np.ones(60)), "Scale them to length one.")
        cosines = np.sum(normals * boundary.normals, axis=1)
        require(abs(cosines).min() > 0.7, "They are not across the outline. Turn the tangent.")
        require(cosines.max() > 0, "They point inward. The outline may run either way round.")
        require(cosines.min() > 0, "Some point inward. The outline need not be convex.")


@exercise("16.3")
def exercise_3(compute_exceedance_probability: Answer) -> None:
    samples = np.array([[1, 2j, 0], [-3, 0, 0], [0, 1.9 + 1.9j, 4], [1, 1, 1j], [0, 0, 0]])
    for limit, expected_count in [(2.5, 2), (1.5, 3), (0.5, 4)]:
        probability = validate_array(compute_exceedance_probability(samples, limit))
        require(0 <= probability <= 1, "Return a fraction between 0 and 1.")
        require(
            np.isclose(probability * 5, expected_count),
            "Count the samples whose magnitude is over the limit at any one of their points.",
        )


@exercise("16.4")
def exercise_4(compute_probe_gain: Answer) -> None:
    for k, epsilon, cosine in [(18.3, 0.04, 1.0), (5.0, 0.3, -0.6)]:
        gain = validate_array(compute_probe_gain(k, epsilon, cosine))
        # Simulate the probe at the origin, where u = 1.
        outer, inner = np.exp(1j * k * cosine * np.array([epsilon, -epsilon]) / 2)
        u_ratio, dudn_ratio = (outer + inner) / 2, (outer - inner) / (1j * k * cosine * epsilon)
        require(
            not is_close(gain, dudn_ratio),
            "That is the ratio for ∂u/∂n alone. Divide it by the ratio for u.",
        )
        require(
            is_close(gain, dudn_ratio / u_ratio),
            "The gain differs from that of a simulated probe, whose microphones read u·exp(±iψ).",
        )
