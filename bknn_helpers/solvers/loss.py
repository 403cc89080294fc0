"""A network's loss as a sum of squares, with its gradient and its Jacobian."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import batched, chain
from typing import Any

import numpy as np
from autograd.extend import defvjp_argnums, primitive

from ..validation import Array
from .backpropagation import Adjoints, propagate_jet, stack_point_gradients, sum_gradient
from .network import Weights, join_complex, split_complex


@dataclass(frozen=True, eq=False)
class Loss:
    """L = ‖values @ mixing − target‖² + floor. Call it with the weights, under autograd too.

    A point's value is a linear combination of the network's jet there, real or complex.

    Attributes
    ----------
    input_jet : (channels, dimension, points)
    coefficients : (channels, points)
        Of that linear combination.
    target : (residuals,)
    mixing : (points, residuals), optional
        Combines the points' values into residuals. Without it, each point gives one.
    floor
        The part of the loss that no weights can remove.
    """

    input_jet: Array
    coefficients: Array
    target: Array
    mixing: Array | None = None
    floor: float = 0.0
    activation: str = "arctan"

    def __call__(self, weights: Weights) -> float:
        return _evaluate_loss(self, *chain.from_iterable(weights))

    def compute_residual(self, weights: Weights) -> Array:
        """A real vector; for complex data, the real parts and then the imaginary ones."""
        return split_complex(self._propagate(weights)[0]).ravel()

    def compute_value_and_gradient(self, weights: Weights) -> tuple[float, Weights]:
        """L, and its derivative with respect to each ω and g."""
        residual, backpropagate = self._propagate(weights)
        cotangent = residual if self.mixing is None else (self.mixing @ residual.conj()).conj()
        value = np.vdot(residual, residual).real + self.floor
        return float(value), sum_gradient(backpropagate(2 * cotangent))

    def compute_jacobian(self, weights: Weights) -> Array:
        """The derivative of `compute_residual` with respect to the flattened weights."""
        _, backpropagate = self._propagate(weights)
        units = [1 + 0j, 1j] if np.iscomplexobj(self.target) else [1.0]
        J = join_complex(np.array([stack_point_gradients(backpropagate(unit)) for unit in units]))
        return np.hstack(list(split_complex(J if self.mixing is None else J @ self.mixing))).T

    def _propagate(self, weights: Weights) -> tuple[Array, Callable[[Any], Adjoints]]:
        """The residual, and a function from c to the adjoints of Re Σ conj(c) × values."""
        jet, backpropagate = propagate_jet(weights, self.input_jet, self.activation)
        values = (self.coefficients * join_complex(jet.swapaxes(0, 1))).sum(axis=0)
        residual = (values if self.mixing is None else values @ self.mixing) - self.target
        return residual, lambda c: backpropagate(
            split_complex(c * self.coefficients.conj()).swapaxes(0, 1)
        )


@primitive
def _evaluate_loss(loss: Loss, *arrays: Array) -> float:
    residual = loss.compute_residual(_pair_arrays(arrays))
    return residual @ residual + loss.floor


def _create_vjp(argnums: list[int], _value: float, arguments: Any, _keywords: Any) -> Any:
    loss, *arrays = arguments
    gradients = list(chain(*loss.compute_value_and_gradient(_pair_arrays(arrays))[1]))
    return lambda cotangent: [cotangent * gradients[argnum - 1] for argnum in argnums]


def _pair_arrays(arrays: Any) -> Weights:
    return [(omega, g) for omega, g in batched(arrays, 2, strict=True)]


defvjp_argnums(_evaluate_loss, _create_vjp)
