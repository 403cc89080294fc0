"""A network's derivatives by the chain rule, which is several times faster than autograd's tape.

Each layer carries a jet: an array (channels, neurons, points). Its channels are the value alone, or
the value, each partial derivative with respect to position, and the Laplacian. Lesson 06 derives
the forward pass, and lesson 05 the backward one.
"""

from collections.abc import Callable

import numpy as np

from ..validation import Array
from .network import Weights

# For each layer: its input jet X, and the derivative of a sum with respect to its jet Z = ωX + g.
type Adjoints = list[tuple[Array, Array]]


def create_input_jet(points: Array, with_derivatives: bool) -> Array:
    """The jet of the position itself."""
    dimension = points.shape[1]
    jet = np.zeros((dimension + 2 if with_derivatives else 1, dimension, len(points)))
    jet[0] = points.T
    if with_derivatives:
        jet[1:-1] = np.eye(dimension)[:, :, None]
    return jet


def propagate_jet(
    weights: Weights, X: Array, activation: str
) -> tuple[Array, Callable[[Array], Adjoints]]:
    """The output jet, and a function from a cotangent of that shape to every layer's adjoints."""
    inputs, pullbacks = [], []
    for index, (omega, g) in enumerate(weights, start=1):
        inputs.append(X)
        X = omega @ X
        X[0] += g
        if index < len(weights):
            X, pullback = _apply_activation(X, activation)
            pullbacks.append(pullback)

    def backpropagate(G: Array) -> Adjoints:
        adjoints = [G]
        for (omega, _), pullback in zip(weights[:0:-1], pullbacks[::-1], strict=True):
            adjoints.append(pullback(omega.T @ adjoints[-1]))
        return list(zip(inputs, adjoints[::-1], strict=True))

    return X, backpropagate


def sum_gradient(adjoints: Adjoints) -> Weights:
    """The derivative with respect to each ω and g."""
    return [((G @ X.mT).sum(axis=0), G[0].sum(axis=1, keepdims=True)) for X, G in adjoints]


def stack_point_gradients(adjoints: Adjoints) -> Array:
    """Each point's own term of that derivative, shape (flattened weights, points)."""
    parts = [(np.einsum("cin,cjn->ijn", G, X).reshape(-1, X.shape[2]), G[0]) for X, G in adjoints]
    return np.vstack([part for layer in parts for part in layer])


def _apply_activation(Z: Array, activation: str) -> tuple[Array, Callable[[Array], Array]]:
    """The jet of φ(Z), and the function that maps its cotangent to that of Z."""
    z = Z[0]
    value = np.sin(z) if activation == "sine" else np.arctan(z)
    first = np.cos(z) if activation == "sine" else 1 / (1 + z * z)
    if len(Z) == 1:
        return value[None], lambda G: first * G
    second = -value if activation == "sine" else -2 * z * first**2
    gradient_square = np.einsum("cin,cin->in", Z[1:-1], Z[1:-1])
    Y = first * Z
    Y[0] = value
    Y[-1] += second * gradient_square

    def pull_back(G: Array) -> Array:
        third = -first if activation == "sine" else first**2 * (6 - 8 * first)
        result = first * G
        result[1:-1] += 2 * second * G[-1] * Z[1:-1]
        result[0] += second * np.einsum("cin,cin->in", G[1:], Z[1:])
        result[0] += third * G[-1] * gradient_square
        return result

    return Y, pull_back
