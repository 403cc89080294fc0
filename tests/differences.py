"""Central finite differences: reference derivatives that are independent of the package."""

import numpy as np


def estimate_directional_derivative(function, points, directions, h=1e-5):
    return (function(points + h * directions) - function(points - h * directions)) / (2 * h)


def estimate_laplacian(function, points, h=1e-3):
    steps = h * np.eye(points.shape[1])
    neighbour_sum = sum(function(points + step) + function(points - step) for step in steps)
    return (neighbour_sum - 2 * len(steps) * function(points)) / h**2


def sample_points_and_directions(dimension, count=20, seed=0):
    points, directions = np.random.default_rng(seed).uniform(-0.7, 0.7, (2, count, dimension))
    return points, directions / np.linalg.norm(directions, axis=1, keepdims=True)
