"""Finite sets of fields φⱼ, the features, whose sum Σ wⱼ φⱼ(x) has independent weights wⱼ."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import iadd

import numpy as np

from ..blocks import BLOCK_SIZE, split_rows
from ..equations import Equation, RadialKind
from ..node_geometry import Plane
from ..validation import Array
from .observations import FarFieldOperator, ObservationOperator

MIN_SOURCE_DISTANCE = 1e-6  # in scaled units; a nearer point counts as the source's position


class Basis(ABC):
    """Features that can be evaluated anywhere."""

    @abstractmethod
    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        """Shape (rows, features), with the wavenumber multiplied by `k_factor`."""

    def evaluate_sum(self, operator: ObservationOperator, w: Array, k_factor: float = 1) -> Array:
        """The field with the weights w."""
        return self.evaluate(operator, k_factor) @ w


# A linear map from weights to a field: for each basis, a matrix or a scalar that gives its weights.
type FieldMap = dict[Basis, Array | float]
type Stack = tuple[tuple[float, tuple[float, ...]], ...]  # weights and offsets


@dataclass(frozen=True, eq=False)
class SourceBasis(Basis):
    """Point sources at fixed `positions`.

    The "singular" part of a source's wave suits either time convention, and its regular part is
    a diffuse field. With `is_conjugate`, an "outgoing" wave has the time factor exp(+iωt). With a
    `stack`, each feature is a weighted sum of sources at those offsets from its position.
    """

    equation: Equation
    positions: Array
    kind: RadialKind = "singular"
    is_conjugate: bool = False
    is_real: bool = False
    stack: Stack = ()

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        if self.stack:
            layers = [
                (c, replace(self, positions=self.positions + x, stack=())) for c, x in self.stack
            ]
            return reduce(iadd, (c * layer.evaluate(operator, k_factor) for c, layer in layers))
        k = k_factor * self.equation.k
        equation = replace(self.equation, k=np.conj(k) if self.is_conjugate else k)
        evaluate = partial(equation.evaluate_radial_waves, min_distance=MIN_SOURCE_DISTANCE)
        if isinstance(operator, FarFieldOperator):
            waves = equation.evaluate_far_fields(self.positions, operator.x)
        else:
            waves = operator.apply(partial(evaluate, self.kind, self.positions))
        if self.is_real and np.iscomplexobj(waves):
            return np.hstack([waves.real, waves.imag])
        return waves.conj() if self.is_conjugate else waves


@dataclass(frozen=True, eq=False)
class FieldSum(Basis):
    """One feature: the sum of several bases' fields, each with fixed weights."""

    terms: dict[Basis, Array]

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        fields = (basis.evaluate_sum(operator, w, k_factor) for basis, w in self.terms.items())
        return sum(fields, np.zeros(len(operator)))[:, None]

    def evaluate_in_blocks(self, operator: ObservationOperator) -> Array:
        """Shape (rows,), in bounded memory."""
        blocks = split_rows(len(operator), BLOCK_SIZE)
        return np.concatenate([self.evaluate(operator[rows])[:, 0] for rows in blocks])


@dataclass(frozen=True, eq=False)
class HalfSpaceField(Basis):
    """One feature: a `field` in front of a `plane`, and zero behind it; or the other way round."""

    field: FieldSum
    plane: Plane
    is_front: bool

    def evaluate(self, operator: ObservationOperator, k_factor: float = 1) -> Array:
        origin = 0 if isinstance(operator, FarFieldOperator) else self.plane.origin
        mask = ((operator.x - origin) @ self.plane.normal >= -1e-9) == self.is_front
        values = np.zeros((len(operator), 1), complex)
        values[mask] = self.field.evaluate(operator[mask], k_factor)
        return values


def map_weights(pairs: Iterable[tuple[FieldMap, Array]]) -> dict[Basis, Array]:
    """Each basis's total weights, for several maps and the weights that each is applied to."""
    totals: dict[Basis, Array] = {}
    for field_map, w in pairs:
        for basis, matrix in field_map.items():
            totals[basis] = totals.get(basis, 0) + (
                matrix * w if np.isscalar(matrix) else matrix @ w
            )
    return totals


def merge_sources(weights: dict[Basis, Array]) -> dict[Basis, Array]:
    """Only for speed: the same field, with each position of a kind of source in it once."""
    merged, groups = dict(weights), defaultdict(list)
    for basis in weights:
        if isinstance(basis, SourceBasis) and not basis.is_real:
            key = basis.equation, basis.kind, basis.is_conjugate, basis.stack
            groups[key].append((basis.positions, merged.pop(basis)))
    for (equation, kind, is_conjugate, stack), group in groups.items():
        positions, w = map(np.concatenate, zip(*group, strict=True))
        positions, indices = np.unique(positions, axis=0, return_inverse=True)
        total = np.zeros((len(positions), *w.shape[1:]), w.dtype)
        merged[SourceBasis(equation, positions, kind, is_conjugate, stack=stack)] = total
        np.add.at(total, indices, w)
    return merged
