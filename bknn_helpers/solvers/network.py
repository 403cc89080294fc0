"""A fully connected network: a list of pairs (ω, g), and Y = φ(ωX + g) in each layer.

As in the paper, a point is a column: X has shape (inputs, points), ω (outputs, inputs) and
g (outputs, 1). The last layer has no activation φ.
"""

from collections.abc import Callable
from itertools import pairwise

import autograd.numpy as anp
import numpy as np
from autograd import misc

from ..validation import Array, as_count, as_rng

type Weights = list[tuple[Array, Array]]

PAPER_LAYERS = PAPER_WIDTH = 6
ACTIVATIONS = {"arctan": anp.arctan, "sine": anp.sin}


def initial_weights(inputs: int, outputs: int, *, layers: int, width: int, seed: int) -> Weights:
    """He-normal ω and zero g, for `layers` hidden layers of `width` neurons."""
    sizes = [inputs, *[as_count("width", width)] * as_count("layers", layers), outputs]
    rng = as_rng(seed)
    return [
        (rng.normal(0, np.sqrt(2 / fan_in), (fan_out, fan_in)), np.zeros((fan_out, 1)))
        for fan_in, fan_out in pairwise(sizes)
    ]


def forward(weights: Weights, points: Array, activation: str = "arctan") -> Array:
    """The network's outputs at points (n, inputs), shape (outputs, n). autograd can trace it."""
    X = points.T
    for omega, g in weights[:-1]:
        X = ACTIVATIONS[activation](omega @ X + g)
    omega, g = weights[-1]
    return omega @ X + g


def flatten(weights: Weights) -> tuple[Array, Callable[[Array], Weights]]:
    """All weights in one vector, as optimizers take them, and the function that undoes this."""
    flat, unflatten = misc.flatten(weights)
    # autograd differentiates plain indexing three times as fast as its own `unflatten`.
    indices = [(i.astype(int), j.astype(int)) for i, j in unflatten(np.arange(len(flat)))]
    return flat, lambda vector: [(vector[i], vector[j]) for i, j in indices]


def split_complex(values: Array) -> Array:
    """Values as a real network sees them: along a new first axis, one part or Re and Im."""
    return np.stack([values.real, values.imag]) if np.iscomplexobj(values) else values[None]


def join_complex(outputs: Array) -> Array:
    """The inverse of `split_complex`."""
    return outputs[0] + 1j * outputs[1] if len(outputs) == 2 else outputs[0]
